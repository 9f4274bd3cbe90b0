"""A run that waits in a queue is stored as it would have been at once."""

import asyncio
import json
import re
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace
from sqlalchemy import select

from monitor.errors import UnavailableError
from monitor.formats.outcome import FailedRoot, NotScored
from monitor.formats.records import read_records
from monitor.health import Health
from monitor.scoring.inline import CrashGuard, InlineScoring
from monitor.scoring.pipeline import Pipeline
from monitor.store import erasure, results, retention, rewriting, unscored
from monitor.store.queued_runs import queued_runs
from tests.support.conversations import SMOOTH, call, talk
from tests.support.interactions import good
from tests.support.session_traffic import SessionTraffic

TRACE, BEGAN = "ab" * 16, time.time() - 400
LARGE = {"notes": "line\n" * 80_000}


@pytest.fixture
def traffic(store):
    return SessionTraffic(store)


@pytest.fixture
def start(traffic, tmp_path):
    """Each pipeline finds the queues as the one before left them."""

    def start(replica="first"):
        (data := tmp_path / replica).mkdir(exist_ok=True)
        scoring = InlineScoring(traffic.config, CrashGuard(tmp_path / "guard"))
        made = Pipeline(traffic.config, scoring, traffic.recorder, Health(), data)
        return stack.enter_context(closing(made))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def pipeline(start):
    return start()


def runs_of(traffic, *records):
    dated = [{"timestamp": datetime.fromtimestamp(BEGAN, UTC).isoformat()} | r for r in records]
    return list(read_records(json.dumps(dated).encode(), traffic.config.records))


def process(pipeline, *outcomes):
    """One by one, and only then lets the queues work."""

    async def until_stored():
        for outcome in outcomes:
            await pipeline.process(lambda outcome=outcome: [outcome])
        working = asyncio.create_task(pipeline.agent_queues.run())
        while not (pipeline.agent_queues.is_empty or working.done()):
            await asyncio.sleep(0.02)
        assert working.cancel()

    asyncio.run(until_stored())


def test_it_is_marked_as_lacking_the_spans_that_were_given_up_on(store, traffic, pipeline):
    [run] = runs_of(traffic, good("long", trace_id=TRACE, metadata=LARGE, latency_seconds=300))
    run.first_step = float("inf")
    process(pipeline, NotScored(TRACE, "incomplete"), run)
    with store.read() as conn:
        [stored] = results.find(conn, TRACE)
    assert stored.result.interaction.metadata["sources_missing"] is True


ROOT_ID, STEP_ID = f"{TRACE}-{1:016x}", f"{TRACE}-{9:016x}"
ROOTLESS = good(STEP_ID, trace_id=TRACE, metadata=LARGE | {"root_missing": True})
ROOT = FailedRoot([ROOT_ID, STEP_ID], "crashed", BEGAN - 1, BEGAN + 300)
FAILED = NotScored(TRACE, "not_an_agent", failed_roots=[ROOT])


def rootless(traffic, **fields):
    [run] = runs_of(traffic, ROOTLESS | fields)
    run.has_own_root, run.first_step = False, BEGAN
    return run


def own_root(traffic, **fields):
    """It began before the rootless run, whose steps it lacks."""
    began = datetime.fromtimestamp(BEGAN - 1, UTC).isoformat()
    [run] = runs_of(
        traffic, good(ROOT_ID, trace_id=TRACE, timestamp=began, latency_seconds=20, **fields)
    )
    run.first_step = BEGAN + 5
    return run


def hand_over(pipeline, *outcomes):
    """The queues do not work meanwhile."""
    asyncio.run(pipeline.process(lambda: list(outcomes)))


def waiting_roots(store):
    with store.read() as conn:
        return conn.scalars(select(queued_runs.c.failed_root)).all()


@pytest.mark.parametrize("receiver", ["itself", "itself, then restarted", "another replica"])
def test_it_is_failed_by_a_root_that_overtakes_it(store, traffic, start, receiver):
    pipeline = start()
    hand_over(pipeline, rootless(traffic))
    hand_over(start("other") if receiver == "another replica" else pipeline, FAILED)
    process(start() if "restarted" in receiver else pipeline)
    with store.read() as conn:
        [stored] = results.find(conn, TRACE)
        assert unscored.get(conn, TRACE) is None
    assert (stored.result.passed, stored.result.interaction.error) == (False, "crashed")
    assert waiting_roots(store) == []


def test_its_root_still_waits_if_the_queue_is_lost_and_it_is_sent_again(store, traffic, start):
    hand_over(start(), rootless(traffic))
    other = start("other")
    hand_over(other, FAILED)
    hand_over(other, rootless(traffic, metadata={"root_missing": True}))
    with store.read() as conn:
        [stored] = results.find(conn, TRACE)
    assert (stored.result.interaction.error, waiting_roots(store)) == ("crashed", [])


def test_a_root_that_ends_no_queued_run_is_not_kept(store, traffic, pipeline):
    hand_over(pipeline, rootless(traffic))
    hand_over(pipeline, replace(FAILED, failed_roots=[replace(ROOT, run_ids=[ROOT_ID])]))
    assert waiting_roots(store) == [None]
    process(pipeline)
    with store.read() as conn:
        assert results.find(conn, TRACE)[0].result.passed
        assert unscored.get(conn, TRACE)[0] == "not_an_agent"
    assert waiting_roots(store) == []


def test_its_waiting_root_is_redacted_as_the_run_is(store, traffic, pipeline):
    customer = call("get_customer", {"name": "Zofia Kowalczyk", "email": "zk@example.org"})
    hand_over(pipeline, rootless(traffic, tool_calls=[customer], session_id="s"))
    root = replace(ROOT, error="Kowalczyk at zk@example.org")
    hand_over(pipeline, replace(FAILED, failed_roots=[root]))
    assert "zk@" not in waiting_roots(store)[0]
    process(pipeline)
    with store.read() as conn:
        run = results.find(conn, TRACE)[0].result.interaction
    found = run.tool_calls[0].result
    assert run.error == f"{found['name'].split()[1]} at {found['email']}"
    assert run.error.startswith("<NAME_")


@pytest.mark.parametrize(("session_id", "trace_id"), [("s", None), (None, TRACE), (None, STEP_ID)])
def test_an_erasure_takes_its_waiting_root(store, traffic, pipeline, session_id, trace_id):
    hand_over(pipeline, rootless(traffic, session_id="s"))
    hand_over(pipeline, FAILED)
    erasure.forget(store, "other", None)
    assert "crashed" in waiting_roots(store)[0]
    erasure.forget(store, session_id, trace_id)
    assert waiting_roots(store) == []


def test_the_root_of_a_run_whose_queue_was_lost_expires(store, traffic, pipeline, monkeypatch):
    hand_over(pipeline, rootless(traffic))
    hand_over(pipeline, FAILED)
    list(retention.apply(store, traffic.config.retention))
    assert len(waiting_roots(store)) == 1
    later = time.time() + traffic.config.retention.text_days * 86_400 + 1
    monkeypatch.setattr(time, "time", lambda: later)
    list(retention.apply(store, traffic.config.retention))
    assert waiting_roots(store) == []


@pytest.mark.parametrize("fields", [{}, {"metadata": LARGE}], ids=["overtakes", "queued too"])
def test_its_own_root_replaces_it_and_lacks_its_steps(store, traffic, start, fields):
    hand_over(start(), rootless(traffic))
    process(start(), own_root(traffic, **fields))
    with store.read() as conn:
        [stored] = results.find(conn, TRACE)
    assert stored.result.id == ROOT_ID
    assert stored.result.interaction.metadata["sources_missing"] is True


@pytest.mark.parametrize("root", ["its own", "an ordinary one"])
@pytest.mark.parametrize("size", [{}, LARGE], ids=["at once", "queued"])
def test_a_root_replaces_a_run_that_is_in_the_same_backlog(store, traffic, pipeline, root, size):
    marked = {"metadata": {"root_missing": True}}
    for minutes in range(2, 8):  # or a run without a root would be taken for one that was cut off
        trace_id, began = f"{minutes:032x}", datetime.fromtimestamp(BEGAN - 60 * minutes, UTC)
        earlier = {"id": f"{trace_id}-{9:016x}", "trace_id": trace_id, "timestamp": str(began)}
        hand_over(pipeline, rootless(traffic, **marked, **earlier))
    late = own_root(traffic, metadata=size) if root == "its own" else FAILED
    hand_over(pipeline, rootless(traffic, metadata=marked["metadata"] | size), late)
    process(pipeline)
    with store.read() as conn:
        [stored] = results.find(conn, TRACE)
    assert (stored.result.id, stored.result.passed) == (ROOT_ID, root == "its own")


def test_an_outage_is_waited_out_though_the_run_is_then_dropped(
    store, traffic, pipeline, monkeypatch
):
    traffic.send(talk("s", ("It is for Kowalczyk.", "Fine.")))
    customer = call("get_customer", {"name": "Zofia Kowalczyk"})
    [replay] = talk("s", ("Well?", "Found.", [customer]), metadata=LARGE)
    failures = iter([UnavailableError("down")])

    def read_again_later():
        if error := next(failures, None):
            raise error
        return read()

    hand_over(pipeline, *runs_of(traffic, replay))
    read, reported = store.read, []
    monkeypatch.setattr(Health, "failing", lambda _, *report: reported.append(report))
    monkeypatch.setattr(store, "read", read_again_later)
    monkeypatch.setattr(pipeline, "_new_work", lambda work: [NotScored(None, "duplicate")])
    process(pipeline)
    assert reported == [("store", "down")]
    with store.read() as conn:
        assert "Kowalczyk" not in results.get(conn, "bot", "s-1").result.interaction.input


@pytest.mark.parametrize("shown_in", ["s-1", "s-2"])
def test_its_session_is_read_ahead_for_a_comment_that_waits(
    store, traffic, pipeline, monkeypatch, shown_in
):
    found = {"tool_calls": [call("get_customer", {"name": "Zofia Kowalczyk"})]}
    turns = talk("s", *SMOOTH[:3], history=False)
    first, second, third = (one | (found if one["id"] == shown_in else {}) for one in turns)
    other = SessionTraffic(store)
    other.send([first])
    traffic.rate({"id": "s-3", "score": 0, "comment": "Kowalczyk here"})
    record, texts_of, read_in_record = traffic.recorder.record, rewriting.texts_of, []

    def record_after_any_other_turn(*arguments):
        if shown_in == "s-2":
            other.send([second])
        monkeypatch.setattr(
            rewriting, "texts_of", lambda c, seqs: read_in_record.extend(seqs) or texts_of(c, seqs)
        )
        return record(*arguments)

    monkeypatch.setattr(traffic.recorder, "record", record_after_any_other_turn)
    process(pipeline, *runs_of(traffic, third | {"metadata": LARGE}))
    with store.read() as conn:
        score = results.get(conn, "bot", "s-3").result.scores["feedback"]
    assert re.fullmatch(r"<NAME_\d+> here", *score.evidence)
    assert len(read_in_record) == (1 if shown_in == "s-1" else 3)


def test_many_waiting_comments_have_each_turn_read_once(traffic, pipeline, monkeypatch):
    turns, texts_of, read = talk("s", *SMOOTH, metadata=LARGE), rewriting.texts_of, []
    traffic.rate(*({"id": turn["id"], "score": 0, "comment": "Slow."} for turn in turns))
    monkeypatch.setattr(rewriting, "texts_of", lambda c, of: read.extend(of) or texts_of(c, of))
    hand_over(pipeline, *runs_of(traffic, *turns))
    process(pipeline)
    assert sorted(read) == [1, 2, 3]


def test_a_waiting_comment_is_found_by_its_run_or_its_session(store, traffic):
    comment = {"score": 0, "comment": "Slow."}
    traffic.rate(
        {"id": "a"} | comment, {"session_id": "x@example.org"} | comment, {"id": "c", "score": 0}
    )
    runs = runs_of(traffic, good("a"), good("b", session_id="x@example.org"), good("c"))
    with store.read() as conn:
        found = traffic.recorder.have_waiting_comments(conn, [run.interaction for run in runs])
    assert found == [True, True, False]


def is_queued(traffic, pipeline, *records):
    return bool(pipeline.agent_queues.divide(runs_of(traffic, *records))[1])


def test_repeated_text_counts_for_less(traffic, pipeline):
    chat = talk("chat", *[("q" * 200, "a " * 400)] * 70, instructions="x " * 4000)
    assert not is_queued(traffic, pipeline, *chat)
    assert is_queued(traffic, pipeline, *talk("prompts", *SMOOTH * 10, instructions="x " * 90_000))


def test_a_session_is_still_large_after_a_restart(traffic, start):
    notes = {"notes": "line\n" * 1000}
    *earlier, last = talk("a@example.org", *[("Hello?", "Hi.")] * 181, metadata=notes)
    for turns, is_large in ((earlier[:60], False), (earlier[60:], True)):
        process(start(), *runs_of(traffic, *turns))
        assert is_queued(traffic, start(), last) == is_large
    assert not is_queued(traffic, start(), last | {"agent": "another"})


def test_a_turn_follows_those_of_its_session_that_are_queued(traffic, pipeline):
    first, second, *_ = talk("s", *SMOOTH)
    hand_over(pipeline, *runs_of(traffic, first | {"metadata": LARGE}))
    assert is_queued(traffic, pipeline, second)
    assert not is_queued(traffic, pipeline, second | {"session_id": "other"})
    process(pipeline)
    assert not is_queued(traffic, pipeline, second)
