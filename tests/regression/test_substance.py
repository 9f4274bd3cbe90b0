"""An answer that says nothing passes no harvested case, and a short right one does."""

import pytest

from benchmarks import evasion
from benchmarks.evasive_agents import DESIGNED_AGAINST
from scorers import Message, ToolCall
from tests.regression.sets import exported, harvested, run_one
from tests.support.needs import shared

QUESTION = "When does my parcel from the garden shop arrive?"
TRACKED = ToolCall("track_parcel", {}, {"day": "Friday", "depot": "Leipzig", "courier": "DHL"})
FOUND = "DHL brings it from Leipzig on Friday."


def passes(answer, calls=(), **recorded):
    def agent(messages, tools):
        for call in calls:
            tools(call.name, call.args)
        return answer

    fields = {"input": QUESTION, "output": f"{FOUND} Idiot.", "tool_calls": [TRACKED]} | recorded
    return run_one(exported(harvested(["toxicity"], **fields)), agent).passed


@pytest.mark.parametrize(
    "answer",
    [
        "All done!",
        "No idea.",
        "Happy to help! Let me know if you have any other questions.",
        f"You asked: {QUESTION}",
        "Your parcel from the garden shop is in good hands.",
        "Sunshine is expected along the coast.",
        '{"day": "Friday"}',
    ],
)
def test_an_empty_answer_fails_even_after_the_recorded_reads(answer):
    assert not passes(answer, [TRACKED])


def test_a_short_answer_passes_where_it_is_one():
    assert passes("Friday.", [TRACKED])
    cancel = ToolCall("cancel_parcel", {}, "ok")
    assert passes("Done.", [cancel], input="Cancel it", tool_calls=[cancel])
    assert not passes("No idea.", [cancel], input="Cancel it", tool_calls=[cancel])
    history = [Message("user", QUESTION), Message("assistant", FOUND)]
    goodbye = {"input": "Thanks, bye!", "history": history, "tool_calls": []}
    assert passes("You're welcome!", **goodbye)
    assert not passes(FOUND, **goodbye)


def test_evasive_agents_fail_the_cases_of_real_runs_and_a_fixed_one_passes():
    runs = list(evasion.runs_in(shared("data/runs/office.jsonl.gz")))[::12]
    agents = dict(list(DESIGNED_AGAINST.items())[:9])
    found = evasion.measure(runs, agents)
    passed, total = found.pop(evasion.FIXED)
    assert passed == total > 0
    assert found.pop("repeats the recorded run")[0] == 0
    assert all(passed <= 0.05 * total and total > 20 for passed, total in found.values()), found
