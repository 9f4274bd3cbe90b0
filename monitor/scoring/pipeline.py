"""Takes each source's stream of data through assembly and scoring into the store."""

import asyncio
import logging
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple, TypeVar

from monitor.config import Config
from monitor.errors import InputError, TooLargeError, UnavailableError
from monitor.exporters.prometheus.service import LATE_SPANS, OPEN_TRACES
from monitor.formats.interaction import apply_config
from monitor.formats.otlp import Export
from monitor.formats.outcome import NotScored, Run, RunOrReason
from monitor.health import Health
from monitor.logs import should_log
from monitor.results.recording import Recorder
from monitor.scoring.inline import InlineScoring
from monitor.scoring.replays import PARTIAL_REASONS, without_replays
from monitor.scoring.sampling import Sampler
from monitor.scoring.unscored import Unscored
from monitor.traces.assembly import Assembler
from scorers import Interaction, Result

log = logging.getLogger(__name__)

EARLIEST_PLAUSIBLE = datetime(2001, 1, 1, tzinfo=UTC)
CLOCK_SKEW_SECONDS = 120
PIECE_OUTCOMES, PIECE_BYTES = 2000, 4 * 2**20
"""The most that is scored and stored at once, however much one request holds."""


class Snapshot(NamedTuple):
    """Open traces, as `Stream.snapshot` gave them."""

    data: bytes


Payload = Export | Iterable[RunOrReason] | Snapshot


class SourceBatch(NamedTuple):
    receipt: Hashable
    """The source's name for this data, such as a partition and offset."""
    read: Callable[[], Payload]
    """Called on the pipeline's thread. An InputError is counted and logged."""
    at: float
    """The stream's own time, in which waits are measured."""
    received: float
    """Unix time, for records that have no plausible time of their own."""
    scattered: bool = False
    """Other consumers may hold the rest of its traces."""


class Stream:
    """One ordered input with its own clock. Make one call at a time."""

    def __init__(self, pipeline: "Pipeline", assembler: Assembler) -> None:
        self.assembler = assembler
        self._pipeline = pipeline
        self._now = self._late_spans = 0.0

    async def advance(self, batches: Sequence[SourceBatch], now: float) -> set[Hashable]:
        """Take these batches, and store every run that is due by `now`.

        Returns the receipts that open traces still need: all else that was handed over is
        stored. Waits for as long as the store is unavailable. Hand over a few MB at a time.
        """
        outcomes = self._outcomes(batches, now)
        while await self._pipeline.process(lambda: _next_piece(outcomes)):
            pass
        return await self._pipeline.on_thread(self.assembler.held)

    async def snapshot(self, receipts: set[Hashable], new_receipt: Hashable) -> bytes:
        """Move the open traces that hold any of `receipts` to `new_receipt`, and return them."""
        return await self._pipeline.on_thread(
            lambda: self.assembler.snapshot(receipts, new_receipt)
        )

    def close(self) -> None:
        """Forget the open traces, which the source will hand over again."""
        self._pipeline.streams.discard(self)

    def _outcomes(self, batches: Sequence[SourceBatch], now: float) -> Iterator[RunOrReason]:
        for batch in batches:
            self._now = max(self._now, batch.at)
            yield from _dated(self._take(batch), batch.received)
        self._now = max(self._now, now)
        yield from _dated(self.assembler.due(self._now), time.time())
        LATE_SPANS.inc(self.assembler.late_spans - self._late_spans)
        self._late_spans = self.assembler.late_spans

    def _take(self, batch: SourceBatch) -> Iterator[RunOrReason]:
        try:
            payload = batch.read()
            if isinstance(payload, Snapshot):
                self.assembler.restore(payload.data, self._now, batch.receipt)
            elif isinstance(payload, Export):
                self.assembler.add(payload, self._now, batch.receipt, batch.scattered)
            else:
                yield from map(self._sampled, payload)
        except InputError as error:
            is_large = isinstance(error, TooLargeError)
            yield NotScored(None, "too_large" if is_large else "malformed", str(error))
        except Exception as error:
            if should_log("unreadable batch"):
                log.exception("could not read %s", batch.receipt)
            yield NotScored(None, "malformed", f"reading it raised {type(error).__name__}")

    def _sampled(self, outcome: RunOrReason) -> RunOrReason:
        if isinstance(outcome, Run) and not self._pipeline.sampler.keeps_record(
            outcome.interaction
        ):
            return NotScored(outcome.interaction.trace_id or outcome.interaction.id, "sampled_out")
        return outcome


def _next_piece(outcomes: Iterator[RunOrReason]) -> list[RunOrReason]:
    piece, size = [], 0
    for outcome in outcomes:
        piece.append(outcome)
        size += outcome.size if isinstance(outcome, Run) else 0
        if len(piece) >= PIECE_OUTCOMES or size >= PIECE_BYTES:
            break
    return piece


def _dated(outcomes: Iterable[RunOrReason], received: float) -> Iterator[RunOrReason]:
    """A time that is absent, zero or in the future would hide a score from alerts and expiry."""
    now = time.time()
    latest = datetime.fromtimestamp(now + CLOCK_SKEW_SECONDS, UTC)
    fallback = received if EARLIEST_PLAUSIBLE.timestamp() < received < now else now
    for outcome in outcomes:
        if isinstance(outcome, Run):
            stamp = outcome.interaction.timestamp
            if stamp is None or not EARLIEST_PLAUSIBLE < stamp < latest:
                outcome.interaction.timestamp = datetime.fromtimestamp(fallback, UTC)
        yield outcome


T = TypeVar("T")

STORE_RETRY_SECONDS = 1


class Pipeline:
    def __init__(
        self, config: Config, scoring: InlineScoring, recorder: Recorder, health: Health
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

    async def process(self, produce: Callable[[], list[RunOrReason]]) -> bool:
        """Score and store what `produce` gives, and return whether it gave anything."""
        outcomes = await self.on_thread(produce)
        if outcomes:
            interactions, left = await self._until_stored(lambda: self._without_replays(outcomes))
            scored = await self.on_thread(lambda: self._score(interactions))
            left += await self._until_stored(lambda: self._record(scored))
            await self._until_stored(lambda: self.unscored.record(left))
        return bool(outcomes)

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

    def _score(self, interactions: list[Interaction]) -> list[Result]:
        for interaction in interactions:
            apply_config(interaction, self._config)
        return self._scoring.score(interactions)

    def _without_replays(
        self, outcomes: list[RunOrReason]
    ) -> tuple[list[Interaction], list[NotScored]]:
        if any(isinstance(one, Run) or one.reason in PARTIAL_REASONS for one in outcomes):
            with self._recorder.store.read() as conn:
                outcomes = without_replays(conn, outcomes, self._recorder.privacy)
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
