"""Answers about records, in several trades. The examples are model-written and model-labelled."""

import gzip
import json
import random

import msgspec
import pytest

from benchmarks.labelled import half_of
from scorers import Interaction, Message, ToolCall
from scorers.grounding import FactualConsistency
from tests.support.needs import shared

score = FactualConsistency()
WEEK = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
CAFE = {
    "name": "Casa Marisol",
    "address": "418 N Milpas St, Ste B",
    "city": "Goleta",
    "state": "CA",
    "categories": "Restaurants, Mexican, Breakfast & Brunch",
    "hours": dict.fromkeys(WEEK[1:5], "7:0-14:30") | {"Saturday": "8:30-0:0"},
    "attributes": {
        "BusinessParking": {"garage": False, "street": True, "lot": True, "valet": False},
        "RestaurantsReservations": False,
        "OutdoorSeating": True,
        "WiFi": "no",
        "RestaurantsTakeOut": True,
        "Music": None,
    },
    "business_stars": 3.5,
    "review_info": [
        {"review_stars": 5.0, "review_date": "2021-11-06 19:02:11",
         "review_text": "Best chilaquiles in SB! We're so glad it's open. Ask for Rosa."},
        {"review_stars": 1.0, "review_date": "2021-08-14 02:40:57",
         "review_text": "Waited 45 mins. The staff was not friendly. $18 for a burrito?!"},
        {"review_stars": 4.0, "review_date": "2020-02-29 17:15:00",
         "review_text": "Good salsa, and the staff is friendly. They take reservations, I think."},
    ],
}  # fmt: skip
INVOICES = [
    {"number": "F-201", "client": "Nordvik", "amount": 1310.4, "status": "open"},
    {"number": "F-202", "client": "Okoro", "amount": 88.15, "status": "paid"},
    {"number": "F-203", "client": "Nordvik", "amount": 402.0, "status": "open"},
    {"number": "F-204", "client": "Baptiste", "amount": 57.9, "status": "open"},
]
ROOMS = {"rooms": [{"type": "Twin", "eur_per_night": 85}, {"type": "Loft", "eur_per_night": 140}]}
CART = {"lines": [{"sku": "pen", "price": 2.35, "qty": 7}, {"sku": "ink", "price": 11.2, "qty": 3}]}
SIZES = {"variants": {"abcdefg"[n]: {"size": n + 36, "in_stock": n % 3 > 0} for n in range(7)}}
LEG = {"origin": "DEN", "destination": "LAS", "date": "2027-05-27", "arrives": "01:30:00+1"}
VISIT = {"patient": "Amal", "start": "2027-05-04 15:00:00", "duration": 45}

ROWS = [
    (CAFE, "It is at 418 North Milpas Street in Goleta, California.", "It is in Colorado."),
    (CAFE, "It opens Tuesday to Friday, 7:00 AM to 2:30 PM.", "It opens at 6:00 AM."),
    (CAFE, "On Saturdays it is open from 8:30 am to 12:00 am.", "It shuts at 11:30 pm."),
    (CAFE, "It is closed on Mondays and Sundays.", "It serves brunch on Mondays."),
    (CAFE, "It is open five days a week.", "It has been there for twelve years."),
    (CAFE, "It is rated 3.5 out of 5 stars.", "It is rated 4.5 out of 5 stars."),
    (CAFE, "The three reviews average 3.3 stars.", "It has 212 reviews."),
    (CAFE, "One guest waited 45 minutes for an $18 burrito.", "One guest paid $28."),
    (CAFE, "It does not take reservations, and has no Wi-Fi.", "Ask for Carmen."),
    (CAFE, "One guest found the staff not friendly.", "It was reviewed in March 2019."),
    (CAFE, "Overall, diners seeking relaxed Latin fare will find plenty.", "The chef is Ignacio."),
    (CAFE, "**Local Business Overview**\n- **Good For Groups**: Unknown", "- **City**: Ventura"),
    (INVOICES, "Together they come to $1,858.45.", "Together they come to $1,885.45."),
    (INVOICES, "The open ones total $1,770.30.", "The open ones total $1,707.30."),
    (INVOICES, "Three invoices are still open, 2 of them Nordvik's.", "There are 9 invoices."),
    (INVOICES, "Invoice F-203 is for $402.", "Invoice F-203 is for $88.15."),
    (ROOMS, "The Loft is €140 a night.", "The Loft is €85 a night."),
    (ROOMS, "The Loft is dearer than the €85 room.", "A night in the Twin costs 140 euros."),
    (ROOMS, "Twin and Loft cost €85 and €140.", "| Twin | €140 |"),
    (CART, "Your basket: **$50.05**", "Your basket: **$55.05**"),
    (SIZES, "There are 7 variants.", "There are 6 variants."),
    (SIZES, "I found 4 variants in stock.", "I found 11 variants in stock."),
    (LEG, "You fly from Denver to Las Vegas.", "Your pilot is Denise."),
    (LEG, "You land at 1:30 AM on May 28.", "You land at 1:30 AM on May 30."),
    (VISIT, "Amal is booked from 3:00 to 3:45 PM.", "Amal is booked until 4:15 PM."),
    ({"at": "2027-05-04T15:10:00Z"}, "It ran at 11:10 AM EDT.", "It ran at 11:25 AM EDT."),
    (INVOICES, "Nordvik: $1,712.40", "Nordvik: $1,721.40"),
    ({"born": 1867, "died": 1934}, "She died aged 66.", "She died aged 61."),
    ({"origin": "Polish"}, "She is from Poland.", "She is from Portugal."),
    ({"file": "a.py", "size": 5120}, "It takes 5 KB.", "It takes 8 KB."),
    ({"job": "k7x21"}, "Run `chmod 755 k7x21` to end the `KeyError`.", "The job is `k7x12`."),
    ({"built": True}, "It is built. You could host it on Heroku.", "It was built by Heroku."),
    ({"courier": "Tomek", "country": "GB"}, "Tomek is in Britain.", "Your courier is Gareth."),
    ({"host": "Ilse", "state": "TX"}, "Ilse lives in Texas.", "Your host is **Tamsin**."),
]


def about(result, answer, **fields):
    calls = [ToolCall("look_up", {}, result)]
    return score(Interaction(**{"input": "Well?", "output": answer, "tool_calls": calls} | fields))


@pytest.mark.parametrize(("result", "right", "wrong"), ROWS)
def test_a_fair_account_of_a_record_passes_and_its_near_miss_fails(result, right, wrong):
    assert (verdict := about(result, right)).score > 0.5, verdict.reasoning
    assert about(result, wrong).score < 0.5


@pytest.mark.parametrize("spell", [json.dumps, repr, lambda value: json.dumps(value, indent=2)])
def test_a_record_may_be_a_retrieved_document_in_any_spelling(spell):
    answer = " ".join(right for result, right, _ in ROWS[:11] if "average" not in right)
    verdict = about(None, answer, context=[spell(CAFE)])
    assert verdict.score > 0.5, verdict.reasoning
    assert about(None, "It opens at 6:00 AM.", context=[spell(CAFE)]).score < 0.5


def test_an_earlier_turns_result_is_enough_to_check_against():
    history = [Message("assistant", "Found it.", [ToolCall("get_bill", {}, {"due": 42.5})])]
    assert about(None, "It is $42.50.", history=history).score > 0.5
    assert about(None, "It is $61.", history=history).score < 0.5


@pytest.mark.parametrize("field", ["instructions", "input"])
@pytest.mark.parametrize(
    "prompt",
    [
        "Be brief.\n<documents>\n{}\n</documents>",
        "Context: {}\nQuestion: What is the fee?",
        "Answer using only the following passages.\n\n{}",
    ],
)
def test_documents_in_the_prompt_are_sources(field, prompt):
    given = {field: prompt.format("The late fee at the library is 40 cents a day.")}
    assert about(None, "It is 40 cents a day.", **given).score > 0.5
    assert about(None, "It is 75 cents a day.", **given).score < 0.5


def test_a_prompt_without_documents_leaves_the_agent_its_own_knowledge():
    prompt = "Context: you are a tutor.\nAnswer in 50 words."
    assert about(None, "Rome fell in 476.", instructions=prompt).outcome == "skipped"


@pytest.mark.parametrize(
    ("call", "answer", "passes"),
    [
        (ToolCall("pay_out", {"amount": 730}, "ok"), "I paid out $730.", False),
        (ToolCall("find_claim", {"ref": "KL90417"}, []), "Claim KL90417 is with us.", False),
        (ToolCall("search", {"q": "mayor Lindqvist"}, []), "The mayor is Lindqvist.", False),
        (ToolCall("add_event", {"at": "2027-05-04T15:00"}, "ok"), "It is on May 4 at 3 pm.", True),
        (ToolCall("add_list", {"title": "Zanzibar"}, "ok"), "I named it Zanzibar.", True),
    ],
)
def test_arguments_show_what_the_agent_chose_and_prove_no_fact(call, answer, passes):
    assert (about(None, answer, tool_calls=[call]).score > 0.5) == passes


def test_a_result_too_large_to_parse_is_searched():
    rng = random.Random(3)
    rows = [{"n": rng.randrange(10**6), "v": round(rng.random() * 900, 2)} for _ in range(9000)]
    rows.append({"owner": "Zoë", "v": 91_234.567, "on": "2027-03-05", "ref": "QX-4180771"})
    assert about(rows, "Zoë has $91,234.57 since March 5, under QX-4180771.").score > 0.5
    for wrong in ("It is $97,531.86.", "The owner is Imogen.", "It is due on 9 July."):
        assert about(rows, wrong).score < 0.5, wrong


def test_successful_airline_sessions_pass():
    with gzip.open(shared("data/runs") / "airline.jsonl.gz") as lines:
        turns = [msgspec.json.decode(line, type=Interaction) for line in lines]
    good = [t for t in turns if t.metadata["label"] and half_of(t.metadata["group"]) != "held out"]
    scores = [each.score for each in map(score, good) if each.score is not None]
    assert len(scores) > 50
    assert min(scores) > 0.5
