"""Takes outcomes from every stream through scoring into the store, on a thread of its own."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.health import Health
from monitor.metrics.pipeline import OPEN_TRACES
from monitor.pipeline.recorder import Recorder
from monitor.pipeline.sampling import Sampler
from monitor.pipeline.scoring import Scoring
from monitor.pipeline.stream import Stream
from monitor.pipeline.unscored import Unscored
from monitor.store import results
from monitor.traces.assembly import Assembler
from monitor.traces.outcome import NotScored, Outcome, Run
from scorers import Interaction, Result

T = TypeVar("T")
log = logging.getLogger(__name__)

STORE_RETRY_SECONDS = 1


class Pipeline:
    def __init__(
        self, config: Config, scoring: Scoring, recorder: Recorder, health: Health
    ) -> None:
        self.sampler = Sampler(config.sampling)
        self.unscored = Unscored(recorder.store, self.sampler, recorder.privacy)
        self.streams: set[Stream] = set()
        self._config, self._health = config, health
        self._scoring, self._recorder = scoring, recorder
        self._thread = ThreadPoolExecutor(1, "pipeline")
        OPEN_TRACES.set_function(lambda: sum(len(s.assembler) for s in self.streams.copy()))

    def open_stream(self) -> Stream:
        stream = Stream(self, Assembler(self._config.assembly, self.sampler.keeps))
        self.streams.add(stream)
        return stream

    def why_not_scored(self, key: str) -> tuple[str, str] | None:
        """The reason and its detail for an id that has no result, where they are known."""
        if any(stream.assembler.is_open(key.lower()) for stream in self.streams.copy()):
            return "pending", "the trace is waiting for more of its spans"
        return self.unscored.explain(key)

    async def on_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def process(self, produce: Callable[[], list[Outcome]]) -> None:
        outcomes = await self.on_thread(produce)
        if outcomes:
            interactions, left = await self._until_stored(lambda: self._without_replays(outcomes))
            scored = await self.on_thread(lambda: self._scoring.score(interactions))
            left += await self._until_stored(lambda: self._record(scored))
            await self._until_stored(lambda: self.unscored.record(left))

    def close(self) -> None:
        self._scoring.close()
        self._thread.shutdown(cancel_futures=True)

    async def _until_stored(self, work: Callable[[], T]) -> T:
        has_failed = False
        while True:
            try:
                done = await self.on_thread(work)
            except UnavailableError as error:
                has_failed = True
                self._health.failing("store", str(error))
                await asyncio.sleep(STORE_RETRY_SECONDS)
            else:
                if has_failed:
                    self._health.working("store")
                return done

    def _without_replays(
        self, outcomes: list[Outcome]
    ) -> tuple[list[Interaction], list[NotScored]]:
        """A replay can begin in the middle of a trace that is stored. That half is no new run."""
        doubtful = {trace_id for outcome in outcomes if (trace_id := _partial_trace(outcome))}
        if doubtful:
            with self._recorder.store.read() as conn:
                known = {trace_id for trace_id in doubtful if results.has_trace(conn, trace_id)}
            outcomes = [
                NotScored(None, "duplicate") if _partial_trace(outcome) in known else outcome
                for outcome in outcomes
            ]
        runs = [outcome.interaction for outcome in outcomes if isinstance(outcome, Run)]
        return runs, [outcome for outcome in outcomes if isinstance(outcome, NotScored)]

    def _record(self, scored: list[Result]) -> list[NotScored]:
        try:
            return [NotScored(None, "duplicate")] * (len(scored) - self._recorder.record(scored))
        except UnavailableError:
            raise
        except Exception as error:
            # One result that cannot be redacted or stored must not block all the others.
            if len(scored) > 1:
                half = len(scored) // 2
                return self._record(scored[:half]) + self._record(scored[half:])
            log.exception("could not store a result")
            detail = f"storing it raised {type(error).__name__}"
            return [NotScored(scored[0].interaction.trace_id, "malformed", detail)]


def _partial_trace(outcome: Outcome) -> str | None:
    if isinstance(outcome, Run):
        return None if outcome.whole else outcome.interaction.trace_id
    return outcome.trace_id if outcome.reason in ("incomplete", "no_content") else None
