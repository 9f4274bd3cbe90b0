"""A run that waits in a queue is stored as it would have been at once."""

import asyncio
import json
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from monitor.formats.outcome import FailedRoot, NotScored
from monitor.formats.records import read_records
from monitor.health import Health
from monitor.scoring.inline import CrashGuard, InlineScoring
from monitor.scoring.pipeline import Pipeline
from monitor.store import results
from tests.support.conversations import SMOOTH, talk
from tests.support.interactions import good
from tests.support.session_traffic import SessionTraffic

TRACE, BEGAN = "ab" * 16, time.time() - 400
LARGE = {"notes": "line\n" * 80_000}


@pytest.fixture
def traffic(store):
    return SessionTraffic(store)


@pytest.fixture
def pipeline(traffic, tmp_path):
    scoring = InlineScoring(traffic.config, CrashGuard(tmp_path / "guard"))
    with closing(Pipeline(traffic.config, scoring, traffic.recorder, Health(), tmp_path)) as made:
        yield made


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


def test_it_is_failed_by_a_root_that_overtakes_it(store, traffic, pipeline):
    root_id, step_id = f"{TRACE}-{1:016x}", f"{TRACE}-{9:016x}"
    rootless = good(step_id, trace_id=TRACE, metadata=LARGE | {"root_missing": True})
    root = FailedRoot([root_id, step_id], "crashed", BEGAN - 1, BEGAN + 300)
    process(
        pipeline, *runs_of(traffic, rootless), NotScored(TRACE, "not_an_agent", failed_roots=[root])
    )
    with store.read() as conn:
        [stored] = results.find(conn, TRACE)
    assert (stored.result.passed, stored.result.interaction.error) == (False, "crashed")


def test_only_text_that_is_not_repeated_makes_a_session_large(traffic, pipeline):
    def queued(*records):
        return pipeline.agent_queues.divide(runs_of(traffic, *records))[1]

    assert not queued(*talk("chat", *[("q" * 200, "a " * 400)] * 80, instructions="x " * 4000))
    queued(*talk("reports", *SMOOTH, metadata=LARGE))
    queued(*(good(f"run{n}", session_id=f"other{n}") for n in range(11_000)))
    assert queued(*talk("reports", SMOOTH[0]))
