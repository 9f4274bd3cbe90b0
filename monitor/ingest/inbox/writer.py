"""Appends requests to the inbox, and keeps the list of its files."""

import asyncio
import itertools
import shutil
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from monitor.config.sections import InboxConfig
from monitor.errors import UnavailableError
from monitor.exporters.prometheus.service import INBOX_BACKLOG, INBOX_CAPACITY
from monitor.health import Health
from monitor.ingest.inbox.segments import InboxEntry, Segment
from monitor.scoring.pipeline import Payload
from monitor.store.data_folder import sync_folder

SEGMENT_BYTES = 16 * 2**20
SEGMENT_SECONDS = 5
DECODED_BYTES = 4 * 2**20
"""Requests kept decoded in memory, so that they are read back from disk only in a backlog."""
RESERVED_BYTES = 64 * 2**20
"""Left free for the store, which must write before the inbox can shrink."""


class Decoded(NamedTuple):
    payload: Payload
    received: float
    size: int


class _Waiting(NamedTuple):
    record: InboxEntry
    payload: Payload | None
    ids: Collection[str | bytes]
    written: asyncio.Future[None]


class Inbox:
    """Used from the event loop alone; only the writing itself happens on other threads."""

    def __init__(self, config: InboxConfig, folder: Path, health: Health) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        sync_folder(folder.parent)
        self.segments = Segment.found_in(folder)
        self._found = {segment.number for segment in self.segments}
        self.arrived = asyncio.Event()
        self._numbers = itertools.count(max((s.number for s in self.segments), default=0) + 1)
        self._folder, self._health = folder, health
        self._capacity = config.max_mb * 2**20
        self._active: Segment | None = None
        self._waiting: list[_Waiting] = []
        self._writer: asyncio.Task[None] | None = None
        self._decoded: dict[tuple[int, int], Decoded] = {}
        self._decoded_bytes = 0
        INBOX_CAPACITY.set(self._capacity)
        INBOX_BACKLOG.set_function(lambda: self.backlog)

    @property
    def backlog(self) -> int:
        return sum([segment.size - segment.position for segment in self.segments])

    def holds(self, key: str) -> bool:
        """Whether a request here has this record id or trace id. Any thread may ask."""
        hashes = {hash(key), hash(key.lower())}
        with suppress(ValueError):
            hashes.add(hash(bytes.fromhex(key)))
        return any(not hashes.isdisjoint(segment.id_hashes) for segment in self.segments.copy())

    @property
    def holds_unknown_ids(self) -> bool:
        """Whether requests from before the start are still here, which `holds` knows nothing of."""
        return any(segment.number in self._found for segment in self.segments.copy())

    def check_room(self) -> None:
        """Raises UnavailableError, and keeps /readyz up to date."""
        disk = shutil.disk_usage(self._folder)
        if disk.free < min(RESERVED_BYTES, disk.total // 8):
            self._health.failing("disk", "the disk of the data folder is full")
            raise UnavailableError("the disk of the data folder is full")
        self._health.working("disk")
        if self.backlog >= self._capacity:
            raise UnavailableError("the inbox is full: scoring is behind")

    async def append(
        self, record: InboxEntry, payload: Payload | None, ids: Collection[str | bytes]
    ) -> None:
        """Returns once the record is on disk. Requests that wait together share one fsync."""
        written = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(record, payload, ids, written))
        if self._writer is None:
            self._writer = asyncio.create_task(self._write_waiting())
        await written

    def take_decoded(self, segment: Segment) -> Decoded | None:
        """The record at the segment's position, if it is still in memory."""
        decoded = self._decoded.pop((segment.number, segment.position), None)
        self._decoded_bytes -= decoded.size if decoded else 0
        return decoded

    def new_segment(self, suffix: str = ".requests") -> Segment:
        return Segment(self._folder, next(self._numbers), suffix)

    def finished(self, *, closing: bool = False) -> list[Segment]:
        """The segments that are read to their end and will not grow."""
        if self._writer is None and (closing or self._is_active_done()):
            self._active = None
        return [s for s in self.segments if s is not self._active and s.position >= s.size]

    async def remove(self, segments: Sequence[Segment]) -> None:
        for segment in segments:
            self.segments.remove(segment)
            await asyncio.to_thread(segment.path.unlink, missing_ok=True)

    def _is_active_done(self) -> bool:
        active = self._active
        if active is None or active.size >= SEGMENT_BYTES:
            return True
        return time.monotonic() - active.begun >= SEGMENT_SECONDS

    async def _write_waiting(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting, []
            try:
                await self._write(group)
                failure = None
            except OSError as error:
                self._active = None  # it may end in half a record
                failure = f"cannot write to the data folder: {error.strerror}"
                self._health.failing("disk", failure)
            for waiting in group:
                if waiting.written.done():
                    continue
                if failure:
                    waiting.written.set_exception(UnavailableError(failure))
                else:
                    waiting.written.set_result(None)
            self.arrived.set()
        self._writer = None

    async def _write(self, group: list[_Waiting]) -> None:
        if self._active is None or self._is_active_done():
            self._active = self.new_segment()
            self.segments.append(self._active)
        segment = self._active
        await asyncio.to_thread(segment.append, [waiting.record for waiting in group])
        for record, payload, ids, _ in group:
            segment.id_hashes.extend(map(hash, ids))
            if payload is not None and self._decoded_bytes + record.size <= DECODED_BYTES:
                decoded = Decoded(payload, record.received, record.size)
                self._decoded[segment.number, segment.size] = decoded
                self._decoded_bytes += record.size
            segment.size += record.size
