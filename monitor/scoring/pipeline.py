"""Takes each source's stream of data through assembly and scoring into the store."""

import asyncio
import logging
import shutil
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from monitor.config import Config
from monitor.errors import InputError, TooLargeError, UnavailableError
from monitor.exporters.prometheus.service import LATE_SPANS, OPEN_TRACES
from monitor.formats.interaction import apply_config
from monitor.formats.otlp import Export
from monitor.formats.outcome import NotScored, Run, RunOrReason, Unstored, is_provisional
from monitor.health import Health
from monitor.logs import should_log
from monitor.results.recording import Recorder
from monitor.scoring.agent_queue import AgentQueues, Work
from monitor.scoring.dead_letters import DeadLetters
from monitor.scoring.inline import InlineScoring
from monitor.scoring.late_roots import LateRoots, cut_before_late_roots
from monitor.scoring.raw_files import encode_runs
from monitor.scoring.replays import PARTIAL_REASONS, without_replays
from monitor.scoring.sampling import Sampler
from monitor.scoring.store_retries import StoreRetries
from monitor.scoring.unscored import Unscored
from monitor.store.provisional import latest_runs
from monitor.traces.assembly import Assembler
from monitor.traces.missing_roots import RootHistory
from scorers import Result
from scorers.interaction import SOURCES_MISSING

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
    raw: Unstored | None = None
    """What `read` reads, to set aside if a bug of ours makes it raise."""


class Stream:
    """One ordered input with its own clock. Make one call at a time."""

    def __init__(self, pipeline: "Pipeline", assembler: Assembler) -> None:
        self.assembler = assembler
        self._pipeline = pipeline
        self._now = self._late_spans = 0.0
        self._of_open_traces: set[Hashable] = set()
        self._of_large_runs: dict[int, set[Hashable]] = {}
        """Receipts, by how many files the queue of large runs must finish to release them."""

    @property
    def is_idle(self) -> bool:
        """Whether `advance` would do nothing without a batch, and return no receipt."""
        return self.assembler.is_idle and not self._of_large_runs

    async def advance(self, batches: Sequence[SourceBatch], now: float) -> set[Hashable]:
        """Take these batches, and store every run that is due by `now`.

        Returns the receipts that open traces and queued large runs still need: all else that
        was handed over is stored. A source on the queue's own disk may let go of the latter.
        Waits for as long as the store is unavailable. Hand over a few MB at a time.
        """
        outcomes, large = self._outcomes(batches, now), self._pipeline.agent_queues.large
        added_before = large.files_added
        while await self._pipeline.process(lambda: _next_piece(outcomes)):
            pass
        if large.files_added > added_before:
            receipts = self._of_open_traces.union(batch.receipt for batch in batches)
            self._of_large_runs[large.files_added] = receipts
        for count in [count for count in self._of_large_runs if count <= large.files_finished]:
            del self._of_large_runs[count]
        self._of_open_traces = await self._pipeline.on_thread(self.assembler.held)
        return self._of_open_traces.union(*self._of_large_runs.values())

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
        yield from _dated(map(self._sampled, self.assembler.each_due(self._now)), time.time())
        LATE_SPANS.inc(self.assembler.late_spans - self._late_spans)
        self._late_spans = self.assembler.late_spans

    def _take(self, batch: SourceBatch) -> Iterator[RunOrReason]:
        payload: Payload | None = None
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
            unstored = batch.raw or _as_unstored(payload)
            if unstored is None:
                raise  # it stays with its source, for the next start
            detail = f"reading it raised {type(error).__name__}"
            yield NotScored(None, "internal_error", detail, unstored=unstored)

    def _sampled(self, outcome: RunOrReason) -> RunOrReason:
        if isinstance(outcome, Run) and not self._pipeline.sampler.admit(outcome.interaction):
            return NotScored(outcome.interaction.trace_id or outcome.interaction.id, "sampled_out")
        return outcome


def _as_unstored(payload: Payload | None) -> Unstored | None:
    if isinstance(payload, Snapshot):
        return Unstored("traces", payload.data)
    if isinstance(payload, Export):
        return Unstored("spans", msgspec.msgpack.encode(payload))
    return None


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

Out = TypeVar("Out")

STALLED_SECONDS = 30
"""Scoring one piece for longer than this makes the service not ready."""


class Pipeline:
    def __init__(
        self, config: Config, scoring: InlineScoring, recorder: Recorder, health: Health, data: Path
    ) -> None:
        self.sampler = Sampler(config.sampling)
        self.unscored = Unscored(recorder.store, recorder.privacy)
        self.streams: set[Stream] = set()
        self.dead_letters = DeadLetters(config, data)
        self._retries = StoreRetries(health)
        self.agent_queues = AgentQueues(
            config,
            data,
            scoring,
            recorder,
            self._retries,
            self._store_queued,
            self._set_aside_unread,
            health,
        )
        self._spill = data / "spill"
        shutil.rmtree(self._spill, ignore_errors=True)  # the inbox or Kafka has it all again
        self._spill.mkdir(mode=0o700, exist_ok=True)
        self._roots = RootHistory()
        self._late_roots = LateRoots(recorder.store, recorder.privacy)
        self._scoring_since: float | None = None
        health.watch("scoring", self._stall)
        self._config = config
        self._scoring, self._recorder = scoring, recorder
        self._thread = ThreadPoolExecutor(1, "pipeline")
        OPEN_TRACES.set_function(lambda: sum(len(s.assembler) for s in self.streams.copy()))

    def open_stream(self) -> Stream:
        sampler = self.sampler
        keep_session = sampler.may_keep_session if sampler.drops_sessions else None
        assembly = self._config.assembly
        assembler = Assembler(assembly, sampler.is_worth_reading, self._spill, keep_session)
        stream = Stream(self, assembler)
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
        for part in cut_before_late_roots(outcomes):
            await self._store_or_queue(outcomes[part])
        return bool(outcomes)

    def close(self) -> None:
        self._scoring.close()
        self._thread.shutdown(cancel_futures=True)

    async def _store_or_queue(self, outcomes: list[RunOrReason]) -> None:
        now, queued = await self._until_stored(
            lambda: self.agent_queues.divide(self._late_roots.with_failed_runs(outcomes))
        )
        work = [Work(one, {}) for one in now if isinstance(one, Run)]
        await self._store_with_roots(work, [one for one in now if isinstance(one, NotScored)])
        for agent, runs in queued.items():
            await self._until_stored(partial(self._late_roots.note_queued, runs))
            if await self._until_stored(partial(self.agent_queues.add, agent, runs)):
                await self.agent_queues.wake(agent)
            else:
                left_out = {} if agent is None else self._scoring.left_out(agent)
                await self._store_queued([Work(run, left_out) for run in runs])

    async def _store_queued(self, work: list[Work]) -> None:
        for part in cut_before_late_roots([one.run for one in work]):
            await self._store_with_roots(work[part])

    async def _store_with_roots(self, work: list[Work], unread: Sequence[NotScored] = ()) -> None:
        """Then apply the roots that wait for them. Any may have been in a queue that was lost."""
        await self._store(work, unread)
        if not (runs := [one.run for one in work if is_provisional(one.run.interaction)]):
            return
        if outcomes := await self._until_stored(partial(self._late_roots.overtakers_of, runs)):
            await self._store_or_queue(outcomes)
            await self._until_stored(partial(self._late_roots.release, runs))

    async def _set_aside_unread(self, unstored: Unstored) -> None:
        detail = "its agent's queue could not be read back"
        await self._store([], [NotScored(None, "internal_error", detail, unstored=unstored)])

    async def _store(self, work: list[Work], unread: Sequence[NotScored] = ()) -> None:
        """Each step sets apart what it raises on, so that nothing else is blocked or lost."""
        failed: list[tuple[Run, str]] = []

        async def step(
            doing: str,
            do: Callable[[list[T]], list[Out]],
            items: list[T],
            run_of: Callable[[T], Run],
        ) -> list[Out]:
            done, errors = await self._until_stored(lambda: _isolating(do, items))
            failed.extend((run_of(item), f"{doing} it raised {name}") for item, name in errors)
            return done

        left = await self._until_stored(lambda: self._without_replays(unread))
        checked = await step("looking for", self._new_work, work, lambda one: one.run)
        left += [one for one in checked if isinstance(one, NotScored)]
        new = [one for one in checked if isinstance(one, Work)]
        scored = await step("scoring", self._score, new, lambda one: one.run)
        left += await step("storing", self._record, scored, lambda pair: pair[0].run)

        letters = [one.unstored for one in left if one.unstored]
        if failed:
            letters.append(Unstored("runs", encode_runs([run for run, _ in failed])))
        for letter in letters:
            await self._until_stored(partial(self.dead_letters.add, letter))
        left += [NotScored(_name_of(run), "internal_error", detail) for run, detail in failed]
        await self._until_stored(lambda: self.unscored.record(left))

    async def _until_stored(self, work: Callable[[], T]) -> T:
        return await self._retries.until_available(partial(self.on_thread, work))

    def _stall(self) -> str | None:
        since = self._scoring_since
        if since is None or time.monotonic() - since < STALLED_SECONDS:
            return None
        return (
            f"scoring has been held up for over {STALLED_SECONDS} s: "
            "give a slow scorer of your own a `rate`, or limit it with `agents`"
        )

    def _score(self, work: list[Work]) -> list[tuple[Work, Result]]:
        interactions = [one.run.interaction for one in work]
        for interaction in interactions:
            apply_config(interaction, self._config)
        self._scoring_since = time.monotonic()
        try:
            scored = self._scoring.score(interactions, [one.own_scores for one in work])
        finally:
            self._scoring_since = None
        return list(zip(work, scored, strict=True))

    def _new_work(self, work: list[Work]) -> list[Work | NotScored]:
        """Without replays and cut-off runs. Marks the runs that lack some of their spans."""
        privacy = self._recorder.privacy
        with self._recorder.store.read() as conn:
            outcomes = self._roots.without_cut_off_runs(
                without_replays(conn, [one.run for one in work], privacy),
                lambda agent: latest_runs(conn, privacy.key(agent)),
            )
        for run, _, redacted in work:  # the store has only now shown that spans were lost
            if redacted and run.interaction.metadata.get(SOURCES_MISSING) is True:
                redacted.interaction.metadata[SOURCES_MISSING] = True
        pairs = zip(work, outcomes, strict=True)
        return [one if isinstance(outcome, Run) else outcome for one, outcome in pairs]

    def _without_replays(self, left: Sequence[NotScored]) -> list[NotScored]:
        if not any(one.reason in PARTIAL_REASONS for one in left):
            return list(left)
        with self._recorder.store.read() as conn:
            outcomes = without_replays(conn, [*left], self._recorder.privacy)
        return [one for one in outcomes if isinstance(one, NotScored)]

    def _record(self, scored: list[tuple[Work, Result]]) -> list[NotScored]:
        new, erased = self._recorder.record(
            [result for _, result in scored], [work.redacted for work, _ in scored]
        )
        duplicates = [NotScored(None, "duplicate")] * (len(scored) - new - len(erased))
        return duplicates + [NotScored(_name_of(scored[at][0].run), "erased") for at in erased]


def _isolating(
    do: Callable[[list[T]], list[Out]], items: list[T]
) -> tuple[list[Out], list[tuple[T, str]]]:
    """What `do` gives for the items that it can handle, and the others with their error's name."""
    try:
        return do(items) if items else [], []
    except (UnavailableError, CancelledError):
        raise
    except Exception as error:
        if len(items) == 1:
            if should_log("internal error"):
                log.exception("could not score and store a run")
            return [], [(items[0], type(error).__name__)]
    half = len(items) // 2
    (done, failed), (more, more_failed) = _isolating(do, items[:half]), _isolating(do, items[half:])
    return done + more, failed + more_failed


def _name_of(run: Run) -> str:
    return run.interaction.trace_id or run.interaction.id
