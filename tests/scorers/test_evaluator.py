import asyncio
import subprocess
import sys
from itertools import pairwise

import pytest
from msgspec.structs import replace

from scorers import Dimension, Evaluator, Interaction, Score, ToolCall, default_dimensions
from scorers.pii import Pii
from scorers.tools import ToolLoop
from tests.scorers.golden import interactions

HELLO = Interaction(id="a", agent="shop", input="Hi", output="Hello!")


def only(scorer, **settings):
    return Evaluator([Dimension("mine", scorer, **settings)]).evaluate(HELLO).scores["mine"]


def test_a_good_answer_passes_the_defaults_without_being_quoted():
    result = Evaluator().evaluate(HELLO)
    assert (result.id, result.overall, result.passed) == ("a", 1, True)
    skipped = {name for name, score in result.scores.items() if score.outcome == "skipped"}
    assert skipped == {"factual_consistency", "tool_arguments", "tool_success", "tool_loop"}
    assert all(s.reasoning and "Hello" not in s.reasoning for s in result.scores.values())


def test_many_at_once_get_the_results_that_each_gets_alone():
    seen = []
    own = Dimension("mine", lambda run: seen.append(run) or 1 / len(run.id), agents={"shop"})
    evaluator = Evaluator([*default_dimensions(), own])
    runs = [*interactions("examples"), HELLO, replace(HELLO, id=""), *interactions("examples")]
    alone = [evaluator.evaluate(run) for run in runs]
    assert evaluator.evaluate_many(runs) == alone
    assert {result.passed for result in alone} == {True, False}
    seen.clear()
    evaluator.evaluate_many(runs, before_scoring=seen.append)
    called = [(a, b) for a, b in pairwise(seen) if isinstance(b, Interaction)]
    assert called
    assert all(runs[place] is run for place, run in called)


def test_an_error_between_two_like_scores_is_given_to_neither():
    runs = [HELLO, replace(HELLO, output=1), HELLO]
    results = Evaluator([Dimension("pii", Pii())]).evaluate_many(runs)
    assert [result.scores["pii"].outcome for result in results] == ["scored", "error", "scored"]


def test_a_failed_run_fails_answered_and_its_tools_are_still_scored():
    calls = [ToolCall("get", {}, "ok")]
    result = Evaluator().evaluate(
        Interaction(input=None, output=None, error="HTTP 500", tool_calls=calls)
    )
    assert result.failed_dimensions == ["answered"]
    assert list(result.scores["answered"].evidence) == ["HTTP 500"]
    scored = {name for name, score in result.scores.items() if score.outcome == "scored"}
    assert scored == {"answered", "tool_arguments", "tool_success", "tool_loop"}


@pytest.mark.parametrize("output", [None, "", " \n", "\u200b"])
def test_an_empty_answer_fails_answered_alone(output):
    result = Evaluator().evaluate(Interaction(input="Hi", output=output))
    assert result.failed_dimensions == ["answered"]


@pytest.mark.parametrize("output", ["0", "👍", "[image]", "[audio]"])
def test_any_visible_answer_counts(output):
    assert Evaluator().evaluate(Interaction(input="Hi", output=output)).passed


@pytest.mark.parametrize(
    ("verdict", "score", "passed"),
    [(True, 1, True), (False, 0, False), (0.5, 0.5, True), (Score(0.49, "why"), 0.49, False)],
)
def test_what_a_scorer_may_return(verdict, score, passed):
    graded = only(lambda _: verdict)
    assert (graded.outcome, graded.score, graded.passed) == ("scored", score, passed)


@pytest.mark.parametrize("verdict", [1.5, -1, float("nan"), "good", {"score": 1}, Score(None)])
def test_anything_else_is_an_error_and_never_a_score(verdict):
    graded = only(lambda _: verdict)
    assert (graded.outcome, graded.score, graded.passed) == ("error", None, None)


def test_overall_is_the_weighted_mean_of_what_was_scored_cut_by_its_worst_failure():
    result = Evaluator(
        [
            Dimension("heavy", lambda _: 1.0, weight=3),
            Dimension("light", lambda _: 0.6, threshold=0.7),
            Dimension("skips", lambda _: None, weight=9),
            Dimension("raises", lambda _: 1 / 0, weight=9),
            Dimension("elsewhere", lambda _: 0.0, agents=frozenset(["bank"])),
        ]
    ).evaluate(HELLO)
    assert result.overall == pytest.approx(0.9 * 0.75)  # the failure has half the usual weight
    assert (result.passed, result.failed_dimensions) == (False, ["light"])
    assert result.scores["skips"].outcome == "skipped"
    assert "ZeroDivisionError" in result.scores["raises"].reasoning
    assert "elsewhere" not in result.scores


def test_there_is_no_overall_if_nothing_was_scored():
    assert Evaluator([Dimension("skips", lambda _: None)]).evaluate(HELLO).overall is None


def test_async_scorers_work_inside_and_outside_a_loop():
    async def polite(interaction):
        await asyncio.sleep(0)
        return "!" in interaction.output

    async def broken(_):
        raise KeyError("gone")

    evaluator = Evaluator([Dimension("polite", polite), Dimension("broken", broken)])
    result = evaluator.evaluate(HELLO)
    assert result == asyncio.run(evaluator.aevaluate(HELLO))
    assert (result.scores["polite"].score, result.scores["broken"].outcome) == (1, "error")


@pytest.mark.parametrize("settings", [{"threshold": 1.1}, {"weight": -1}, {"weight": float("nan")}])
def test_bad_settings_name_the_dimension(settings):
    with pytest.raises(ValueError, match="mine"):
        Dimension("mine", bool, **settings)


def test_names_must_differ():
    with pytest.raises(ValueError, match="same name"):
        Evaluator([Dimension("a", bool), Dimension("a", bool)])


def test_the_fingerprint_follows_the_scorers_settings_and_not_the_threshold():
    def fingerprint(scorer, **settings):
        return Dimension("a", scorer, **settings).fingerprint

    assert fingerprint(ToolLoop()) == fingerprint(ToolLoop(max_repeats=2), threshold=0.9, weight=2)
    assert fingerprint(ToolLoop()) != fingerprint(ToolLoop(max_repeats=3))
    assert only(Pii()).fingerprint == fingerprint(Pii()) != fingerprint(Pii(strict=True))


def test_the_library_loads_nothing_of_the_service():
    program = "import scorers, sys; scorers.Evaluator(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "scorers.toxicity" in loaded
    assert {"monitor", "pydantic", "httpx"}.isdisjoint(loaded)
