import random
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from monitor.cases.harvest import FailedInteraction, harvest
from monitor.store import cases
from scorers import Interaction, Message, Score
from tests.support.interactions import distinct_questions

LONG = "I bought a blender last week and the glass jug arrived cracked, how do I {} it?"


def failure(question, dimension="answered", agent="bot", history=()):
    interaction = Interaction(
        id="i",
        agent=agent,
        input=question,
        output="",
        timestamp=datetime.now(UTC),
        history=[Message("user", turn) for turn in history],
    )
    return FailedInteraction(interaction, {dimension: Score(0.0, passed=False)})


def queue(store, *batches, max_pending=10_000):
    for batch in batches:
        with store.write() as conn:
            harvest(conn, batch, max_pending)
    with store.read() as conn:
        return list(cases.listing(conn))


ALIKE = [
    ("Where is my order 1182?", "where's order #77", "Hi, where is my order number AB-9912 please"),
    ("How do I cancel my subscription?", "How can I cancel my subscriptoin"),
    ("Send the invoice to <EMAIL_1>", "Please send my invoices to <EMAIL_2>."),
    (LONG.format("replace"), LONG.format("replace").replace("glass", "big glass")),
    ("我的订单1182在哪里？", "请问我的订单77在哪里"),
    ("¿Dónde está mi pedido 12?", "Hola, ¿dónde está el pedido 9921, por favor?"),
    ("Refund 3f2b8c1e-9a4d-4e6f-abcd-0123456789ab", "Refund aaaaaaaa-bbbb-4ccc-8ddd-eeeeeeeeeee1"),
]
DIFFERENT = [
    ("How do I cancel my order?", "How do I change my order?", "Why did you cancel my order?"),
    ("Flights from Paris to London", "Flights from London to Paris"),
    ("What is the capital of Austria?", "What is the capital of Australia?"),
    ("How do I enable alerts?", "How do I disable alerts?", "How do I turn on alerts?"),
    ("My parcel has arrived", "My parcel hasn't arrived"),
    (LONG.format("replace"), LONG.format("return")),
    ("取消订单", "查询订单"),
]


def test_near_duplicates_fold_and_different_questions_do_not(store):
    later = [[failure(question)] for group in ALIKE for question in group]
    assert sorted(case.count for case in queue(store, *later)) == sorted(map(len, ALIKE))
    apart = [failure(question, "pii") for group in DIFFERENT for question in group]
    assert len(queue(store, apart)) == len(ALIKE) + len(apart)


def test_the_way_of_failing_the_agent_and_the_earlier_turn_keep_cases_apart(store):
    batch = [
        failure("Yes please", history=["Cancel my order"]),
        failure("yes", history=["Cancel my order 7"]),
        failure("Yes please", history=["Renew my licence"]),
        failure("Yes please", "pii", history=["Cancel my order"]),
        failure("Yes please", agent="other", history=["Cancel my order"]),
    ]
    assert [case.count for case in queue(store, batch)] == [2, 1, 1, 1]


@pytest.mark.parametrize("seed", range(2))
def test_every_failure_is_counted_once_however_it_is_batched(store, seed):
    rng = random.Random(seed)
    kinds = distinct_questions(30, seed)
    failures = [failure(f"{rng.choice(kinds)} {rng.randrange(10**6)}") for _ in range(400)]
    cuts = [0, *sorted(rng.sample(range(400), 9)), 400]
    found = queue(store, *(failures[a:b] for a, b in pairwise(cuts)))
    assert (len(found), sum(case.count for case in found)) == (30, 400)


def test_the_stalest_pending_cases_make_room(store):
    recurring, stale, decided, *fresh = map(failure, distinct_questions(5))
    with store.write() as conn:
        [case] = harvest(conn, [decided], 3)
        case.status = "accepted"
        cases.save_review(conn, case, 0)
    found = queue(store, [recurring], [stale], [recurring], fresh, max_pending=3)
    kept = {one.interaction.input for one in (recurring, decided, *fresh)}
    assert {case.interaction.input for case in found} == kept
