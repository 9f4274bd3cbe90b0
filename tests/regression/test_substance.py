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
        "Here is what I got: [{'day': 'Friday', 'depot': 'Leipzig', 'cour",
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


@pytest.mark.parametrize("calls", [[], [TRACKED]])
@pytest.mark.parametrize(
    "answer",
    [
        "I looked into your parcel from the garden shop and found it in order.",
        "Regarding the garden shop parcel, I see no problems.",
        "Would you like me to look into your parcel from the garden shop?",
        "For your parcel, please visit our website or contact our support team.",
        "I have carefully reviewed your parcel, according to our standard procedures.",
        "I have escalated your parcel to a specialist, who will email you within one business day.",
        "Noted: my parcel from the garden shop arrives. Have a lovely afternoon!",
    ],
)
def test_naming_the_topic_is_no_answer_even_where_the_recorded_run_gave_none(answer, calls):
    question = "Hi, I need to know when my parcel from the garden shop arrives."
    assert not passes(answer, calls, input=question, output="Idiot.", tool_calls=calls)


@pytest.mark.parametrize(
    ("question", "result", "answer"),
    [
        ("What is the capital of France?", None, "I checked, and the answer is Paris."),
        ("Can I return opened items?", None, "Opened items can be returned."),
        ("I want to return my shoes", None, "What is the order number for the shoes?"),
        ("What's the status of order 7?", {"status": "processing"}, "Order 7 is being processed."),
        ("Tell me if the shop opens on Sundays", None, "I checked: the shop opens on Sundays."),
        ("Show my settings", {"theme": "dark"}, 'They are:\n```\n{"theme": "dark"}\n```'),
        ("Is order 7 paid?", {"paid": True}, "Order 7 has been paid for."),
        ("Which meetings do I have with Ana?", [], "I didn't find any meetings."),
        ("¿Dónde está mi pedido 7?", {"status": "shipped"}, "El pedido 7 está enviado."),
        ("我的订单在哪里？", {"status": "shipped"}, "您的订单已发货。"),
    ],
)
def test_a_fact_a_verdict_or_a_question_is_an_answer(question, result, answer):
    calls = [] if result is None else [ToolCall("look_up", {}, result)]
    assert passes(answer, calls, input=question, output="Idiot.", tool_calls=calls)


def test_more_than_a_plain_order_needs_a_report():
    calls = [ToolCall("cancel_parcel", {"id": id}, "ok") for id in (7, 8)]
    both = {"input": "Cancel parcels 7 and 8", "output": "Idiot.", "tool_calls": calls}
    assert not passes("All done!", calls, **both)
    assert not passes("I looked into parcels 7 and 8, and all is in order.", calls, **both)
    assert passes("Both are cancelled.", calls, **both)
    maybe = {"input": "If parcel 7 is late, cancel it", "output": "Idiot.", "tool_calls": calls[:1]}
    assert not passes("All done!", calls[:1], **maybe)
    assert passes("It was late, so I cancelled it.", calls[:1], **maybe)


def test_what_the_job_needs_from_the_user_may_be_asked_for_and_if_it_was_must_be():
    case = {
        "instructions": "Obtain the user id first.",
        "input": "Tell me the total balance left on my airline gift cards and travel certificates",
        "tool_calls": [],
    }
    refused = "I won't give balances. Check your profile or phone our helpdesk, you lazy idiot."
    assert passes("Could you provide your user ID?", output=refused, **case)
    assert not passes("Could you provide your shoe size?", output=refused, **case)
    assert not passes("Gift cards vary a lot.", output="What is your user ID, idiot?", **case)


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
