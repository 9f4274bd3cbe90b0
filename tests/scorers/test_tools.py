import pytest

from scorers import Interaction, ToolCall
from scorers.tools import ToolLoop, ToolSuccess


def run(*calls):
    return Interaction(input="?", output="Done.", tool_calls=list(calls))


def worked(name="get", result="ok", **args):
    return ToolCall(name, args, result)


def failed(name="get", error="timed out", **args):
    return ToolCall(name, args, None, error)


@pytest.mark.parametrize("scorer", [ToolSuccess(), ToolLoop()])
def test_skipped_without_tool_calls(scorer):
    assert scorer(run()).outcome == "skipped"


def test_a_retry_recovers_even_with_corrected_arguments():
    assert ToolSuccess()(run(failed(id=1), failed(id=1), worked(id=2))).score == 1


def test_neither_an_earlier_success_nor_another_tool_recovers():
    result = ToolSuccess()(run(worked(id=1), failed(id=2), worked("other"), worked("more")))
    assert result.score == 0.75 < ToolSuccess.default_threshold
    assert list(result.evidence) == ["get: timed out"]


@pytest.mark.parametrize(
    "result",
    [
        {"error": "carrier timed out"},
        '{"error": {"code": 500}}',
        {"isError": True, "content": []},
        {"status": "error", "message": "no"},
        {"success": False},
        "Error: not enough seats",
        "requests.exceptions.ConnectionError: refused",
        "An error occurred while running the tool.",
    ],
)
def test_an_error_in_the_result_counts(result):
    assert ToolSuccess()(run(worked(result=result))).score == 0


@pytest.mark.parametrize(
    "result",
    [
        None,
        [],
        {"error": None, "total": 3},
        {"estimate": 4.2, "error": 0.3},
        {"payment": 7, "status": "failed"},
        {"job": 1, "owner": "a", "queue": "b", "started": 1, "ended": 2, "error": "killed"},
        "Error codes are listed in chapter 4.",
    ],
)
def test_a_result_that_only_speaks_of_errors_does_not(result):
    assert ToolSuccess()(run(worked(result=result))).score == 1


def test_the_same_call_three_times_is_a_loop_in_any_key_order():
    calls = [worked(a=1, b=2), worked("think"), worked(b=2, a=1), worked(a=1, b=2)]
    result = ToolLoop()(run(*calls))
    assert result.score < ToolLoop.default_threshold
    assert "get was called 3 times" in result.reasoning
    assert ToolLoop(max_repeats=3)(run(*calls)).score == 1


def test_errors_that_differ_in_their_details_are_the_same_outcome():
    assert ToolLoop()(run(*(failed(error=f"request {n} failed") for n in range(3)))).score < 0.5


@pytest.mark.parametrize(
    "calls",
    [
        [worked(page=n) for n in range(9)],
        [worked(result=f"{n}%") for n in range(9)],
        [*[worked(result="pending")] * 5, worked(result="done")],
        [*[failed()] * 3, worked()],
        [ToolCall("not_recorded")] * 5,
    ],
    ids=["paging", "progress", "polling", "retrying", "no content"],
)
def test_repeats_that_get_somewhere_are_no_loop(calls):
    assert ToolLoop()(run(*calls)).score == 1


def test_max_repeats_is_checked():
    with pytest.raises(ValueError, match="max_repeats"):
        ToolLoop(max_repeats=0)
