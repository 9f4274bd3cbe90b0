"""Comparing two reports."""

import json
import random

import pytest

from benchmarks.comparisons import KINDS, alarm_rates, report_of
from monitor.errors import InputError
from monitor.regression import compare, evaluate, read_report
from monitor.regression.comparison.intervals import t_quantile
from tests.regression.sets import case, turn, write_set
from tests.support.service import cli


def steady(count=30, **levels):
    rng = random.Random(count)
    wobbles = [rng.uniform(-0.04, 0.04) for _ in range(count)]
    return report_of([{name: level + w for name, level in levels.items()} for w in wobbles])


def test_a_real_drop_is_a_rollback_and_its_reverse_ships():
    good, bad = steady(tone=0.9, facts=0.9), steady(tone=0.88, facts=0.7)
    found = compare(good, bad)
    assert (found.recommendation, found.regressions) == ("rollback", ["facts"])
    assert found.neutral == ["pass rate", "tone"]
    facts = found.dimensions[1]
    assert facts.candidate - facts.baseline == pytest.approx(facts.difference) == -0.2
    assert facts.interval.low < -0.2 < facts.interval.high < -0.1
    back = compare(bad, good)
    assert (back.recommendation, back.improvements) == ("ship", ["facts"])


def test_a_change_must_exceed_the_smallest_that_counts():
    good, lower = steady(facts=0.9), steady(facts=0.85)
    assert compare(good, lower).recommendation == "ship"
    assert compare(good, lower, min_change=0.04).recommendation == "rollback"


@pytest.mark.parametrize(
    ("count", "expected"), [(1, "investigate"), (4, "investigate"), (5, "rollback")]
)
def test_it_says_when_there_are_too_few_cases(count, expected):
    found = compare(report_of([{"a": 1.0}] * count), report_of([{"a": 0.0}] * count))
    assert found.recommendation == expected
    assert found.too_few_cases == ("too few cases" in found.to_markdown()) == (count < 5)


def test_flips_that_cancel_out_are_listed_and_are_no_regression():
    found = compare(*(report_of([{"a": float(n != odd)} for n in range(40)]) for odd in (3, 7)))
    assert (found.recommendation, found.newly_failing, found.newly_passing) == (
        "ship",
        ["c7"],
        ["c3"],
    )


def test_a_trade_is_for_a_person_to_weigh():
    assert compare(steady(a=0.3, b=0.9), steady(a=0.9, b=0.7)).recommendation == "investigate"


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda r: r.cases.pop(), "missing 1 case"),
        (lambda r: setattr(r.cases[0], "status", "error"), "1 case in error"),
        (lambda r: setattr(r.dimensions["a"], "threshold", 0.95), "under its threshold of 0.95"),
        (lambda r: setattr(r.dimensions["a"], "fingerprints", ["y"]), "other settings"),
        (lambda r: r.dimensions.clear(), "on the baseline only"),
    ],
)
def test_what_keeps_a_better_candidate_from_shipping(spoil, reason):
    baseline, candidate = steady(a=0.7), steady(a=0.9)
    baseline.dimensions["a"].fingerprints = candidate.dimensions["a"].fingerprints = ["x"]
    spoil(candidate)
    found = compare(baseline, candidate)
    assert (found.recommendation, len(found.reasons)) == ("investigate", 1)
    assert reason in found.reasons[0]


def test_equal_ids_in_two_files_stay_apart_wherever_the_files_are(tmp_path):
    reports = []
    for checkout, answer in (("old", "One"), ("new", "Two")):
        for folder, expected in (("a", "One"), ("b", "Two")):
            write_set(tmp_path / checkout / folder / "s.json", case("hi", turn("Hi", expected)))
        reports.append(evaluate(tmp_path / checkout, lambda _, answer=answer: answer))
    found = compare(*reports)
    assert (found.newly_failing, found.newly_passing) == (["a/s.json::hi"], ["b/s.json::hi"])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("cases", "dimensions"), [(8, 1), (30, 1), (20, 7)])
def test_equal_agents_seldom_get_a_regression(kind, cases, dimensions):
    false, bare = alarm_rates(kind, cases, dimensions, trials=300)
    assert false <= 0.05 < bare


def test_a_real_drop_is_found():
    assert alarm_rates("five points", 50, 7, trials=50, drop=0.3)[0] > 0.9


def test_t_quantiles_match_the_tables():
    for probability, freedom, value in [(0.975, 5, 2.571), (0.995, 5, 4.032), (0.999, 30, 3.385)]:
        assert t_quantile(probability, freedom) == pytest.approx(value, rel=0.01)


def test_the_command_in_each_format(tmp_path):
    good, bad = steady(a=0.9), steady(a=0.2)
    good.cases[0].id = bad.cases[0].id = "`|@team [x](y)\x1b[0m\n# <b>"
    (tmp_path / "good.json").write_text(good.to_json(), encoding="utf-8-sig")
    (tmp_path / "bad.json").write_text(bad.to_json())
    shipped = cli("compare", "bad.json", "good.json", "--format", "json", cwd=tmp_path)
    assert (shipped.returncode, json.loads(shipped.stdout)["recommendation"]) == (0, "ship")
    table = cli("compare", "good.json", "bad.json", cwd=tmp_path)
    assert (table.returncode, "\x1b" in table.stdout) == (1, False)
    assert "Recommendation: rollback" in table.stdout
    markdown = cli("compare", "good.json", "bad.json", "--format", "markdown", cwd=tmp_path).stdout
    assert markdown.startswith("## Recommendation: rollback\n")
    assert "**Newly failing (30, the first 25):** `__@team [x](y)\ufffd[0m # <b>`, `c1`" in markdown


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a report"),
        ('{"eval_cases": []}', "not a report"),
        ('{"format": 2}', "its format is 2"),
        (steady(a=0.9).to_json().replace('"a": 0.9', '"a": 9.9'), "<= 1"),
    ],
    ids=range(4),
)
def test_what_is_not_a_report_is_refused(tmp_path, text, cause):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(InputError, match=f"r.json: .*{cause}"):
        read_report(tmp_path / "r.json")
