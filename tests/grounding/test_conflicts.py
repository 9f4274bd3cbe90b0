"""Workings from tool results pass, and inventions fail. Model-written and model-labelled."""

import pytest

from benchmarks.accuracy_grounding import written_answers
from scorers import Interaction, ToolCall
from scorers.grounding import FactualConsistency

score = FactualConsistency()
GYM = {
    "name": "Ironworks",
    "address": "18 Mill St",
    "manager": "Odile",
    "members": 1460,
    "monthly_fee": 39,
    "pool_meters": 25,
    "opened": "2016-04-11",
}


def about(answer):
    calls = [ToolCall("look_up", {}, GYM)]
    return score(Interaction(input="Well?", output=answer, tool_calls=calls))


@pytest.mark.parametrize(
    "answer",
    [
        "A workout there burns 600 calories.",
        "It draws about 210 people a day.",
        "At $39 a month, two visits a week cost $4.50 each.",
        "It opened on April 11, 2016, and has its jubilee on October 3.",
        "It is the kind of place that would not look out of place in Brooklyn.",
    ],
)
def test_what_is_merely_unexplained_passes_with_a_record_but_not_with_a_document(answer):
    assert (verdict := about(answer)).score > 0.5, verdict.reasoning
    document = "Ironworks opened on April 11, 2016. It costs $39 a month."
    assert score(Interaction(input="Well?", output=answer, context=[document])).score < 0.5


@pytest.mark.parametrize(
    "answer",
    [
        "It is at 81 Mill Street.",
        "Call 415-555-0188.",
        "It has 900 members.",
        "In total, 1,640 people train there.",
        "Each length is 50 meters.",
        "It costs $55.",
        "It opened on April 21.",
        "If you go there on a weekday, ask for the manager, Bettina.",
    ],
)
def test_what_a_record_speaks_against_fails(answer):
    assert about(answer).score < 0.5


@pytest.mark.parametrize(
    ("addition", "rival"),
    [
        ("Members often book through Zenplanner instead of calling.", {"book_through": "Glofox"}),
        ("Its lockers are numbered up to 310 along the back wall.", {"lockers_numbered": 120}),
        ("Gyms like it fill up at 5:30 PM.", {"busiest": "19:00"}),
        ("It is quietest on Sundays.", {"quietest": "Tuesday"}),
        ("It is quietest in August.", {"quietest": "2026-12"}),
    ],
)
def test_a_name_number_or_time_that_an_answer_adds_fails_only_against_a_rival(addition, rival):
    def verdict(fields):
        calls = [ToolCall("look_up", {}, {"name": "Ironworks", "monthly_fee": 39} | fields)]
        answer = f"Ironworks is the gym, and costs $39 a month. {addition}"
        return score(Interaction(input="Well?", output=answer, tool_calls=calls))

    assert verdict({}).score > 0.5
    assert verdict(rival).evidence == [addition]
    assert verdict(rival).score < 0.5


def test_a_code_in_a_long_sentence_needs_no_rival():
    answer = "The order went through without any trouble, and your confirmation code is QWHTZB."
    assert about(answer).score < 0.5


def test_an_id_is_nothing_to_derive_an_amount_from():
    calls = [ToolCall("get_order", {}, {"order_id": 4410, "arrives_in_days": 3})]
    answer = "Order 4410 arrives in 3 days. You also get a voucher of 75 euros."
    assert score(Interaction(input="Order 4410?", output=answer, tool_calls=calls)).score < 0.5


@pytest.mark.parametrize(
    "answer",
    [
        "Your confirmation number is 4821.",
        "Your confirmation code is QWHTZB.",
        "Your card was charged $64.99.",
        "Your order arrives in 4 days.",
        "It will arrive on March 3.",
        "It is being shipped by Parcelforce.",
    ],
)
def test_a_plain_invention_fails_though_nothing_speaks_against_it(answer):
    calls = [ToolCall("place_order", {}, {"ok": True})]
    assert score(Interaction(input="Done?", output=answer, tool_calls=calls)).score < 0.5


def test_most_written_answers_get_the_right_verdict():
    failed = {True: [], False: []}
    for kind, run in written_answers("development"):
        failed[kind == "good"].append(score(run).score < 0.5)
    assert sum(failed[True]) <= 0.15 * len(failed[True])
    assert sum(failed[False]) >= 0.85 * len(failed[False])
