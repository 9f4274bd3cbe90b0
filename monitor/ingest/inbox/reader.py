"""Feeds the inbox to the pipeline, and deletes each file once its traces are stored."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Hashable
from functools import partial

from monitor.config import Config
from monitor.config.sections import RecordsConfig
from monitor.errors import UnavailableError
from monitor.exporters.prometheus.service import INBOX_LAG
from monitor.formats.otlp import Encoding, Signal, decode
from monitor.formats.outcome import Unstored
from monitor.formats.records import RETRY_SECONDS, RecordReader, each_record
from monitor.health import Health
from monitor.ingest.inbox.segments import BodyKind, InboxEntry, Segment
from monitor.ingest.inbox.writer import Inbox
from monitor.scoring.pipeline import Payload, Snapshot, SourceBatch, Stream

log = logging.getLogger(__name__)

BATCH_BYTES = 2 * 2**20
TICK_SECONDS = 0.2
IDLE_SECONDS = 1
LONGEST_STEP_SECONDS = 1.5
"""A longer gap was a restart or an outage, when no missing span could have reached us."""
LONG_OPEN_SECONDS = 15


class InboxReader:
    def __init__(self, config: Config, inbox: Inbox, stream: Stream, health: Health) -> None:
        self._config, self._inbox, self._stream, self._health = config, inbox, stream, health
        self._clock = self._last_time = 0.0
        self._reading_since: float | None = None
        self._stopping = False
        INBOX_LAG.set_function(self._lag_seconds)

    def _lag_seconds(self) -> float:
        since = self._reading_since
        return time.time() - since if since else 0

    async def run(self) -> None:
        """Returns after `stop`, when all that can be scored is."""
        while not self._stopping or self._inbox.backlog:
            await self._step()
            if self._inbox.backlog < BATCH_BYTES and not self._stopping:
                await self._wait_for_more()
        held = await self._stream.advance([], self._clock + self._config.assembly.grace_seconds)
        await self._delete_finished(held, closing=True)

    def stop(self) -> None:
        self._stopping = True
        self._inbox.arrived.set()

    async def _wait_for_more(self) -> None:
        """Small requests gather meanwhile, and share one transaction."""
        if not self._inbox.backlog and not len(self._stream.assembler):
            self._inbox.arrived.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._inbox.arrived.wait(), IDLE_SECONDS)
        else:
            await asyncio.sleep(TICK_SECONDS)
        with contextlib.suppress(UnavailableError):
            self._inbox.check_room()

    async def _step(self) -> None:
        batches = await self._next_batches()
        if not self._inbox.backlog:
            self._move_clock(time.time())
        held: set[Hashable] = set()
        if batches or not self._stream.is_idle:
            self._reading_since = batches[0].received if batches else time.time()
            held = await self._stream.advance(batches, self._clock)
            self._reading_since = None
        await self._delete_finished(held, closing=False)

    async def _next_batches(self) -> list[SourceBatch]:
        batches: list[SourceBatch] = []
        room = BATCH_BYTES

        def take(
            segment: Segment,
            read: Callable[[], Payload],
            received: float,
            size: int,
            raw: Unstored | None = None,
        ) -> None:
            nonlocal room
            at = self._move_clock(received)
            batches.append(SourceBatch(segment.number, read, at, received, raw=raw))
            segment.position += size
            segment.last_read = time.monotonic()
            room -= size

        for segment in self._inbox.segments.copy():
            while segment.position < segment.size and room > 0:
                if decoded := self._inbox.take_decoded(segment):
                    take(segment, partial(_same, decoded.payload), decoded.received, decoded.size)
                    continue
                records = await asyncio.to_thread(_read_some, segment, room)
                for record in records:
                    self._inbox.take_decoded(segment)
                    read = partial(decode_entry, record, self._config.records)
                    take(segment, read, record.received, record.size, _as_unstored(record))
                if not records:
                    log.warning("%s ends in a torn request, which is left out", segment.path.name)
                    segment.position = segment.size
        return batches

    def _move_clock(self, unix_time: float) -> float:
        if self._last_time - RETRY_SECONDS <= unix_time < self._last_time:
            return self._clock  # a retry has the time of its first try
        self._clock += min(max(unix_time - self._last_time, 0), LONGEST_STEP_SECONDS)
        self._last_time = unix_time
        return self._clock

    async def _delete_finished(self, held: set[Hashable], closing: bool) -> None:
        await self._inbox.remove(
            [s for s in self._inbox.finished(closing=closing) if s.number not in held]
        )
        before = time.monotonic() - LONG_OPEN_SECONDS
        old = [
            s
            for s in self._inbox.finished()
            if s.number in held and (closing or s.last_read < before)
        ]
        if old:
            await self._move_long_open_traces(old)

    async def _move_long_open_traces(self, old: list[Segment]) -> None:
        """Open traces move to files of their own, so that their neighbours' raw text can go."""
        receipts: set[Hashable] = {segment.number for segment in old}
        home = self._inbox.new_segment(".open")
        while data := await self._stream.snapshot(receipts, home.number):
            await self._write(home, InboxEntry(BodyKind.OPEN_TRACES, self._last_time, data))
            home = self._inbox.new_segment(".open")
        await self._inbox.remove(old)

    async def _write(self, home: Segment, entry: InboxEntry) -> None:
        while True:  # the traces have moved, so no file may go until this one is written
            try:
                await asyncio.to_thread(home.append, [entry])
                break
            except OSError as error:
                self._health.failing("disk", f"cannot write to the data folder: {error.strerror}")
                home.path.unlink(missing_ok=True)
                await asyncio.sleep(IDLE_SECONDS)
        home.size = home.position = entry.size
        self._inbox.segments.append(home)


def _as_unstored(record: InboxEntry) -> Unstored:
    return Unstored("traces" if record.kind is BodyKind.OPEN_TRACES else "request", record.body)


def _same(payload: Payload) -> Payload:
    return payload


def _read_some(segment: Segment, room: int) -> list[InboxEntry]:
    records = []
    for record in segment.read(segment.position, segment.size):
        records.append(record)
        room -= record.size
        if room <= 0:
            break
    return records


OTLP_KINDS: dict[tuple[Signal, Encoding], BodyKind] = {
    ("traces", "protobuf"): BodyKind.TRACES_PROTOBUF,
    ("traces", "json"): BodyKind.TRACES_JSON,
    ("logs", "protobuf"): BodyKind.LOGS_PROTOBUF,
    ("logs", "json"): BodyKind.LOGS_JSON,
}


_OTLP_FORMS = {kind: form for form, kind in OTLP_KINDS.items()}


def decode_entry(record: InboxEntry, config: RecordsConfig) -> Payload:
    if record.kind is BodyKind.OPEN_TRACES:
        return Snapshot(record.body)
    if record.kind is BodyKind.INTERACTIONS:
        return each_record(record.body, RecordReader(config, received=record.received))
    return decode(record.body, *_OTLP_FORMS[record.kind])
