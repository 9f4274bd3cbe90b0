"""A run that waits in a queue is stored as it would have been at once."""

import asyncio
import json
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest

from monitor.errors import UnavailableError
from monitor.formats.outcome import FailedRoot, NotScored
from monitor.formats.records import read_records
from monitor.health import Health
from monitor.scoring.erasure_watcher import ErasureWatcher
from monitor.scoring.inline import CrashGuard, InlineScoring
from monitor.scoring.pipeline import Pipeline
from monitor.store import erasure, results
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

    def start():
        scoring = InlineScoring(traffic.config, CrashGuard(tmp_path / "guard"))
        made = Pipeline(traffic.config, scoring, traffic.recorder, Health(), tmp_path)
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


@pytest.mark.parametrize("restarts", [False, True])
def test_it_is_failed_by_a_root_that_overtakes_it(store, traffic, pipeline, start, restarts):
    asyncio.run(pipeline.process(lambda: runs_of(traffic, ROOTLESS)))
    process(start() if restarts else pipeline, FAILED)
    with store.read() as conn:
        [stored] = results.find(conn, TRACE)
    assert (stored.result.passed, stored.result.interaction.error) == (False, "crashed")


def test_an_erasure_takes_its_root_out_of_memory(store, traffic, pipeline):
    async def erase():
        await pipeline.process(lambda: runs_of(traffic, ROOTLESS))
        await pipeline.process(lambda: [FAILED])
        assert pipeline.failed_roots.trace_ids() == [TRACE]
        erasure.forget(store, None, TRACE)
        watching = asyncio.create_task(ErasureWatcher(pipeline, traffic.recorder).run())
        async with asyncio.timeout(15):
            while pipeline.failed_roots.trace_ids():
                await asyncio.sleep(0.02)
        assert watching.cancel()

    asyncio.run(erase())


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

    read, runs = store.read, runs_of(traffic, replay)
    monkeypatch.setattr(store, "read", read_again_later)
    monkeypatch.setattr(pipeline, "_new_work", lambda work: [NotScored(None, "duplicate")])
    process(pipeline, *runs)
    assert next(failures, None) is None
    with store.read() as conn:
        assert "Kowalczyk" not in results.get(conn, "bot", "s-1").result.interaction.input


def test_which_sessions_are_large(traffic, pipeline):
    def queued(*records):
        return pipeline.agent_queues.divide(runs_of(traffic, *records))[1]

    assert not queued(*talk("chat", *[("q" * 200, "a " * 400)] * 70, instructions="x " * 4000))
    assert queued(*talk("prompts", *SMOOTH * 10, instructions="x " * 90_000))
    queued(*talk("reports", *SMOOTH, metadata=LARGE))
    queued(*(good(f"run{n}", session_id=f"other{n}") for n in range(11_000)))
    assert queued(*talk("reports", SMOOTH[0]))
