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
        ("It has 64 lockers.", {"lockers": 120}),
        ("Many come from Tribeca.", {"come_from": "Harlem"}),
        ("Its doors use Mifare4k cards.", {"cards": "Legacy2x"}),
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


@pytest.mark.parametrize(
    ("result", "right", "wrong"),
    [
        ({"commit": "9c1e77ab42f0"}, "It is at `9c1e77a` now.", "It is at `9c1e78a` now."),
        ({"retry_after": 120}, "Retry in 2 minutes.", "It waits 3 minutes."),
        ({"change_24h": -2.31}, "The change is -2.3%.", "The change is -4.3%."),
        ({"cap": 1_928_000_000_000}, "Its cap is $1.93T.", "Its cap is $1.39T."),
        ({"usd": 97_412}, "It is below the $100K mark.", "It is at the $120K mark."),
        ({"oven": 250}, "The oven is at 250°F (120°C).", "The oven is at 250°F (143°C)."),
    ],
)
def test_a_result_may_be_shortened_or_put_in_another_unit(result, right, wrong):
    good, bad = (
        score(Interaction(input="Well?", output=answer, tool_calls=[ToolCall("get", {}, result)]))
        for answer in (right, wrong)
    )
    assert bad.score < 0.5 < good.score


def test_an_article_speaks_against_what_restates_it_but_not_against_what_adds_to_it():
    article = "The old bridge was repaired after the flood and opened again to traffic. " * 8
    added, restated = (
        score(Interaction(input="News?", output=answer, tool_calls=[ToolCall("get", {}, article)]))
        for answer in (
            "The bridge is open. Similar crossings near Utrecht suffered comparable damage.",
            "The old Utrecht bridge was repaired after the flood and opened again.",
        )
    )
    assert restated.score < 0.5 < added.score


def test_a_month_needs_a_rival_but_a_day_does_not():
    def passes(result, when):
        answer = f"Ironworks is the gym that you asked about. Its lease ends {when}."
        calls = [ToolCall("look_up", {}, {"name": "Ironworks"} | result)]
        return score(Interaction(input="Well?", output=answer, tool_calls=calls)).score > 0.5

    assert passes({}, "in March 2031")
    assert not passes({"lease": "2029-05-01"}, "in March 2031")
    assert not passes({}, "on March 4, 2031")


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
