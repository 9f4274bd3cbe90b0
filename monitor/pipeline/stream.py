"""How a source hands over its data, and learns when that is stored."""

import logging
import time
from collections.abc import Callable, Hashable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from monitor.errors import InputError, TooLargeError
from monitor.logs import is_news
from monitor.metrics.pipeline import LATE_SPANS
from monitor.traces.assembly import Assembler
from monitor.traces.otlp import Export
from monitor.traces.outcome import NotScored, Outcome, Run

if TYPE_CHECKING:
    from monitor.pipeline.core import Pipeline

log = logging.getLogger(__name__)

EARLIEST_PLAUSIBLE = datetime(2001, 1, 1, tzinfo=UTC)
CLOCK_SKEW_SECONDS = 120


class Snapshot(NamedTuple):
    """Open traces, as `Stream.snapshot` gave them."""

    data: bytes


Payload = Export | list[Outcome] | Snapshot


class Batch(NamedTuple):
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

    async def advance(self, batches: Sequence[Batch], now: float) -> set[Hashable]:
        """Take these batches, and store every run that is due by `now`.

        Returns the receipts that open traces still need: all else that was handed over is
        stored. Waits for as long as the store is away. Hand over a few MB at a time.
        """
        await self._pipeline.process(lambda: self._outcomes(batches, now))
        return await self._pipeline.on_thread(self.assembler.held)

    async def snapshot(self, receipts: set[Hashable], new_receipt: Hashable) -> bytes:
        """Move the open traces that hold any of `receipts` to `new_receipt`, and return them."""
        return await self._pipeline.on_thread(
            lambda: self.assembler.snapshot(receipts, new_receipt)
        )

    def close(self) -> None:
        """Forget the open traces, which the source will hand over again."""
        self._pipeline.streams.discard(self)

    def _outcomes(self, batches: Sequence[Batch], now: float) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for batch in batches:
            self._now = max(self._now, batch.at)
            outcomes += _dated(self._take(batch), batch.received)
        self._now = max(self._now, now)
        outcomes += _dated(self.assembler.due(self._now), time.time())
        LATE_SPANS.inc(self.assembler.late_spans - self._late_spans)
        self._late_spans = self.assembler.late_spans
        return outcomes

    def _take(self, batch: Batch) -> list[Outcome]:
        try:
            payload = batch.read()
            if isinstance(payload, list):
                return [self._sampled(outcome) for outcome in payload]
            if isinstance(payload, Snapshot):
                self.assembler.restore(payload.data, self._now, batch.receipt)
            else:
                self.assembler.add(payload, self._now, batch.receipt, batch.scattered)
        except InputError as error:
            is_large = isinstance(error, TooLargeError)
            return [NotScored(None, "too_large" if is_large else "malformed", str(error))]
        except Exception as error:
            if is_news("unreadable batch"):
                log.exception("could not read %s", batch.receipt)
            return [NotScored(None, "malformed", f"reading it raised {type(error).__name__}")]
        return []

    def _sampled(self, outcome: Outcome) -> Outcome:
        if isinstance(outcome, Run) and not self._pipeline.sampler.keeps_record(
            outcome.interaction
        ):
            return NotScored(outcome.interaction.trace_id or outcome.interaction.id, "sampled_out")
        return outcome


def _dated(outcomes: list[Outcome], received: float) -> list[Outcome]:
    """A time that is absent, zero or in the future would hide a score from alerts and expiry."""
    now = time.time()
    latest = datetime.fromtimestamp(now + CLOCK_SKEW_SECONDS, UTC)
    fallback = received if EARLIEST_PLAUSIBLE.timestamp() < received < now else now
    for outcome in outcomes:
        if isinstance(outcome, Run):
            stamp = outcome.interaction.timestamp
            if stamp is None or not EARLIEST_PLAUSIBLE < stamp < latest:
                outcome.interaction.timestamp = datetime.fromtimestamp(fallback, UTC)
    return outcomes
