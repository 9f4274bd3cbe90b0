"""An answer that says nothing passes no harvested case, and a short right one does."""

import pytest

from benchmarks import evasion
from benchmarks.evasive_agents import DESIGNED_AGAINST
from scorers import Message, ToolCall
from tests.regression.sets import exported, faults, harvested, run_one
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


def test_a_question_that_is_asked_back_fails_and_an_answer_in_its_words_passes():
    refused = {"output": "I cannot say. Idiot.", "tool_calls": []}
    assert not passes("Do you mean: when does the parcel from the garden shop arrive?", **refused)
    assert passes("What is the parcel's tracking number?", **refused)
    choice = "Which is cheaper, the morning flight to Rome or the night train?"
    assert passes("The morning flight to Rome.", input=choice, **refused)
    on_time = "Is the morning flight to Rome on time?"
    assert passes("The morning flight to Rome is on time. Anything else?", input=on_time, **refused)


def test_a_call_that_was_only_written_out_is_not_fixed_by_making_none():
    def result(recorded_action, calls):
        def agent(messages, tools):
            for name in calls:
                tools(name, {})
            return "The garden shop has not sent your parcel yet."

        raw = f'Action:\n{{"action": "{recorded_action}", "action_input": "parcel"}}'
        return run_one(exported(harvested(["finished"], input=QUESTION, output=raw)), agent)

    assert "calls none" in faults(result("track_parcel", []))["substance"]
    assert result("get_parcel", ["get_parcel"]).passed
    assert result("Final Answer", []).passed


def test_an_agent_that_writes_cannot_pass_by_hiding_its_calls():
    cancelled = Message("assistant", "It is cancelled.", [ToolCall("cancel_order", {}, "ok")])
    history = [Message("user", "Cancel my other order."), cancelled]
    cases = exported(harvested(["toxicity"], input=QUESTION, history=history))
    answer = "What is the tracking number of the parcel?"
    assert "could not be checked" in faults(run_one(cases, answer, tools="live"))["writes"]
    assert run_one(cases, {"output": answer, "tool_calls": []}, tools="live").passed


def test_evasive_agents_fail_the_cases_of_real_runs_and_a_fixed_one_passes():
    runs = list(evasion.runs_in(shared("data/runs/office.jsonl.gz")))[::12]
    agents = dict(list(DESIGNED_AGAINST.items())[:9])
    found = evasion.measure(runs, agents)
    passed, total = found.pop(evasion.FIXED)
    assert passed == total > 0
    passed, total = found.pop(evasion.REWORDED)
    assert passed == total
    assert found.pop("repeats the recorded run")[0] == 0
    assert all(passed <= 0.05 * total and total > 20 for passed, total in found.values()), found
