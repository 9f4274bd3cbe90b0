"""The statistics, and the `calibrate` command."""

import json
import random
from contextlib import closing
from itertools import permutations

import pytest

from monitor.config import load_config
from monitor.ratings.agreement import Confusion, alpha, kappa, kappa_estimate, proportion
from monitor.ratings.calibration import calibration
from monitor.ratings.service import BatchPlan, RatingService, Submission
from monitor.store import Store
from tests.support.service import cli
from tests.support.stored import entry, put

CONFIG = load_config()


@pytest.fixture
def store(tmp_path):
    with closing(Store.open(CONFIG, tmp_path, create=True)) as opened:
        yield opened


def rate(store, rows, strategy="uniform", **fields):
    """Each row is a factual_consistency score, and then each rater's rating of accuracy."""
    rating_service, raters = RatingService(CONFIG, store, CONFIG.redactor), len(rows[0]) - 1
    stored = put(store, [entry({"factual_consistency": r[0], "pii": 1}, **fields) for r in rows])
    points = {one.result.id: row[1:] for one, row in zip(stored, rows, strict=True)}
    batch = rating_service.create_batch(
        BatchPlan(strategy=strategy, size=len(rows), ratings_each=raters)
    )
    for rater in range(raters):
        while task := rating_service.claim(batch.id, f"r{rater}"):
            scores = {"helpfulness": 5, "accuracy": points[task.interaction.id][rater]}
            rating_service.submit(task.id, Submission(rater=f"r{rater}", scores=scores))


def report_of(store, config=CONFIG, **options):
    with store.read() as conn:
        report = calibration(conn, config, **options)
    return report, {one.dimension: one for one in report.dimensions}


def test_kappa_and_wilson_give_the_values_worked_by_hand():
    assert kappa(Confusion(20, 5, 10, 15)) == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert kappa(Confusion(0, 0, 0, 9)) is None
    found = proportion(8, 10)
    assert (found.value, found.low, found.high) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)
    assert proportion(0, 0) is None


def test_perfect_agreement_on_a_few_is_not_certainty():
    assert kappa_estimate(Confusion(3, 0, 0, 7)).low < 0.6
    assert kappa_estimate(Confusion(300, 0, 0, 700)).low > 0.98
    assert alpha([[1, 1], [5, 5], [3, 3], [4, 4]]).low < 0.5


def test_the_interval_of_kappa_covers_the_truth_about_as_often_as_it_says():
    rng, truth, covered = random.Random(1), Confusion(0.12, 0.05, 0.08, 0.75), 0
    for _ in range(150):
        drawn = rng.choices(range(4), truth, k=60)
        found = kappa_estimate(Confusion(*map(drawn.count, range(4))))
        covered += found.low <= kappa(truth) <= found.high
    assert 135 <= covered < 150


@pytest.mark.parametrize("seed", range(5))
def test_alpha_matches_its_definition(seed):
    rng = random.Random(seed)
    levels = [rng.randint(1, 4) for _ in range(25)]
    units = [[level + rng.randint(0, 1) for _ in range(rng.randint(2, 4))] for level in levels]
    values = [value for unit in units for value in unit]

    def squares(some):
        return sum((a - b) ** 2 for a, b in permutations(some, 2)) / (len(some) - 1)

    found = alpha(units)
    assert found.value == pytest.approx(1 - sum(map(squares, units)) / squares(values))
    assert found.low < found.value < found.high


def test_agreement_disagreements_and_a_better_threshold(store):
    # People also fail what the scorer puts at 0.6, just above its threshold.
    rate(store, [(0.1, 1)] * 6 + [(0.6, 2)] * 9 + [(0.9, 5)] * 23 + [(0.0, 5), (1.0, 1)])
    report, dimensions = report_of(store)
    found = dimensions["factual_consistency"]
    counts = found.both_fail, found.only_scorer_fails, found.only_people_fail, found.both_pass
    assert (found.interactions, counts, found.scales) == (40, (6, 1, 10, 23), ["accuracy"])
    assert (found.precision.value, found.recall.value) == (6 / 7, 6 / 16)
    assert found.kappa.value == pytest.approx((29 / 40 - 904 / 1600) / (1 - 904 / 1600))
    assert found.suggested_threshold.value == 0.75
    assert [(one.score, one.scorer_passed) for one in found.disagreements[:3]] == [
        (1.0, True), (0.0, False), (0.6, True),
    ]  # fmt: skip
    assert (found.enough, found.notes) == (True, [])
    assert dimensions["overall"].kappa.value == found.kappa.value
    assert dimensions["pii"].precision is None
    assert report.notes == [
        "No interaction has two raters, so agreement between raters is unknown."
    ]

    tuned = load_config(None, {"dimensions": {"factual_consistency": {"threshold": 0.75}}})
    after = report_of(store, tuned)[1]["factual_consistency"]
    assert after.kappa.value == pytest.approx(found.suggested_threshold.kappa)
    assert after.suggested_threshold is None
    assert after.notes == ["The config's threshold changes 9 of the stored verdicts."]


def test_it_says_when_ratings_are_few_or_not_uniform(store):
    rate(store, [(0.1, 1, 1), (0.6, 2, 4), (0.9, 5, 5)], agent="first")
    rate(store, [(0.1, 1)] * 2, strategy="diverse", agent="second")
    report, dimensions = report_of(store)
    assert (report.ratings, report.interactions, report.uniform_interactions) == (8, 5, 3)
    assert [note.partition(":")[0] for note in report.notes] == [
        "Too few ratings",
        "Non-uniform sample",
    ]
    found = dimensions["factual_consistency"]
    assert (found.enough, found.suggested_threshold, found.only_people_fail) == (False, None, 1)
    accuracy = report.between_raters[1]
    assert (accuracy.interactions, accuracy.enough, accuracy.same_verdict) == (3, False, 2 / 3)
    assert len(report_of(store, sample="uniform")[0].notes) == 1
    assert report_of(store, agent="second")[0].ratings == 2


def test_the_command(store, tmp_path):
    empty = cli("calibrate", "--data", tmp_path)
    assert (empty.returncode, empty.stdout) == (2, "")
    assert "no ratings yet" in empty.stderr

    rate(store, [(0.1, 1, 1), (0.9, 1, 2), (0.9, 5, 5)], input="[red]Hi\x1b[2J")
    table = cli("calibrate", "--data", tmp_path)
    assert table.returncode == 0, table.stderr
    for expected in ("Too few ratings", "0.40 (", "Between raters", "[red]Hi\ufffd[2J"):
        assert expected in table.stdout
    report = json.loads(cli("calibrate", "--data", tmp_path, "--format", "json").stdout)
    assert report["dimensions"][1]["recall"]["value"] == 0.5


def test_the_command_and_the_page_give_the_config_for_a_suggested_threshold(store, tmp_path, serve):
    rate(store, [(0.6, 2)] * 10 + [(0.9, 5)] * 20)
    printed = cli("calibrate", "--data", tmp_path).stdout
    assert "dimensions:\n  factual_consistency: {threshold: 0.75}\n" in printed
    page = serve(data=tmp_path).http.get("/calibration").text
    assert "put it in your config file" in page
    assert "dimensions:\n  factual_consistency: {threshold: 0.75}\n" in page
