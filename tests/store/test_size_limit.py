"""What a full store gives up, and from whom."""

import random
import time
from collections import Counter

from sqlalchemy import func, select, update

from monitor.cases.harvest import FailedInteraction, harvest
from monitor.config.sections import RetentionConfig
from monitor.store import cases, retention
from monitor.store.results import results, texts
from tests.support.interactions import distinct_questions, good
from tests.support.service import wait_for
from tests.support.stored import entry, put

rng = random.Random(1)


def passing(agent, count, size):
    return [
        entry({"pii": 1}, agent=agent, output=rng.randbytes(size // 2).hex()) for _ in range(count)
    ]


def add_cases(store, agent, count, size):
    failures = [
        FailedInteraction(one.result.interaction, one.result.scores)
        for question in distinct_questions(count)
        for one in [
            entry({"pii": 0}, agent=agent, input=question, output=rng.randbytes(size // 2).hex())
        ]
    ]
    with store.write() as conn:
        harvest(conn, failures, 2000)


def shrink(store, max_mb):
    dropped = Counter()
    for step in filter(None, retention.apply(store, RetentionConfig(max_mb=max_mb))):
        dropped[step.agent, step.kind] += step.rows
    return dropped


def test_text_goes_before_scores_from_the_agent_that_uses_most(store):
    put(store, passing("quiet", 100, 1000))
    put(store, passing("loud", 100, 40_000))
    dropped = shrink(store, 4)  # an empty store's third of a megabyte fits in the tenth left free
    assert list(dropped) == [("loud", "texts")]
    assert 5 < dropped["loud", "texts"] < 70  # only on SQLite do words yet to be indexed count
    with store.read() as conn:
        assert conn.scalar(select(func.max(texts.c.seq))) == 200
        assert conn.scalar(select(func.count()).select_from(results)) == 200
    assert shrink(store, 4) == {}


def test_large_cases_cost_no_other_agent_anything(store):
    put(store, passing("quiet", 200, 1000))
    add_cases(store, "loud", 40, 100_000)
    assert list(shrink(store, 3)) == [("loud", "cases")]
    with store.write() as conn:
        conn.execute(update(cases.cases).values(status="accepted"))
    assert shrink(store, 1.2) == {}


def test_old_scores_make_room_for_the_last_days_text(store):
    put(store, [entry({"pii": 1}, agent="bot", text_kept=False) for _ in range(8000)])
    with store.write() as conn:
        conn.execute(update(results).values(stored_at=time.time() - 5 * 86_400))
    put(store, passing("bot", 100, 2000))
    assert list(shrink(store, 2)) == [("bot", "results")]


def test_the_service_says_what_it_dropped(serve):
    service = serve({"retention": {"max_mb": 1}})
    service.send(*(good(f"i{n}", metadata={"note": "word " * 20_000}) for n in range(20)))
    service.wait_metric("retention_dropped_total", 1, kind="texts")
    wait_for(lambda: "retention.max_mb" in service.log and "texts of 'bot'" in service.log)
    assert service.result("i0")["passed"]
