import random
from datetime import UTC, datetime
from itertools import count, pairwise

import pytest

from monitor.cases.harvest import FailedInteraction, harvest
from monitor.store import case_members, cases
from scorers import Interaction, Message, Score, ToolCall
from tests.support.interactions import distinct_questions

LONG = "I bought a blender last week and the glass jug arrived cracked, how do I {} it?"


IDS = count()


def failure(question, dimension="answered", agent="bot", history=(), broken=None):
    interaction = Interaction(
        id=f"i{next(IDS)}",
        tool_calls=[ToolCall(name) for name in ("get_order", "get_order_items")],
        agent=agent,
        input=question,
        output="",
        timestamp=datetime.now(UTC),
        history=[Message("user", turn) for turn in history],
    )
    return FailedInteraction(interaction, {dimension: Score(0.0, f"{broken} failed", passed=False)})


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
    ("Change reservation ZFA04Y to flight HAT170", "Change reservation 4WQ150 to flight HAT02"),
    ("Has order 404 shipped with error 503?", "Has Order A12 shipped with error 503?"),
    ("Book a table for 2 on the 3rd", "Book a table for 6 on the 21st"),
]
DIFFERENT = [
    ("How do I restart S3?", "How do I restart EC2?"),
    ("Why do I get error 401?", "Why do I get error 503?", "Why do I get error E-1042?"),
    ("The API gives a 429 at night", "The API gives a 502 at night"),
    ("How do I sort a list in C++?", "How do I sort a list in C#?", "How do I sort a list in C?"),
    ("Does it run on Python 3.9?", "Does it run on Python 3.13?"),
    ("Will it fit my Pixel 8?", "Will it fit my Pixel 9?"),
    ("我想取消", "我不想取消"),
    ("我想取消明天下午去北京的航班", "我不想取消明天下午去北京的航班"),
    ("为什么出现错误401", "为什么出现错误503"),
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
    again = failure(recurring.interaction.input)
    found = queue(store, [recurring], [stale], [again], fresh, max_pending=3)
    kept = {one.interaction.input for one in (recurring, decided, *fresh)}
    assert {case.interaction.input for case in found} == kept


def test_follow_ups_and_broken_tools_keep_cases_apart(store):
    price = "And how much would that cost per month?"
    apart = [
        failure(price, history=["Do you sell backups?", "OK"]),
        failure(price, history=["Do you sell domains?", "OK"]),
        failure("Where is my order?", "tool_success", broken="get_order"),
        failure("Where is my order?", "tool_success", broken="get_order_items"),
    ]
    alike = [
        failure(f"Where is order {n}?", history=[said])
        for n, said in enumerate(["Returns?", "Fees?", "Hours?"])
    ]
    assert [case.count for case in queue(store, apart + alike)] == [3, 1, 1, 1, 1]


def test_a_case_lists_its_newest_interactions_and_keeps_a_bounded_number(store, monkeypatch):
    monkeypatch.setattr(case_members, "KEPT", 25)
    batch = [failure(f"Where is order {n}?") for n in range(30)]
    (case,) = queue(store, batch, batch)
    assert case.count == 30
    assert [m.question for m in case.members] == [f.interaction.input for f in batch[:9:-1]]
    keys = [("bot", one.interaction.id) for one in batch]
    with store.write() as conn:
        cases.expire(conn, 0)
        assert len(case_members.find(conn, keys)) == 25
        cases.expire(conn, 10**10)
        assert not case_members.find(conn, keys)
