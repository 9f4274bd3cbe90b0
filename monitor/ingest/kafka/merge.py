"""Puts the records of several partitions into the order of their timestamps, and keeps the time.

While a backlog is read, one topic can be hours ahead of another. So a record is let through only
when no partition can still hold an earlier one, and waits are measured on the records' clock.
"""

import heapq
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

from aiokafka import ConsumerRecord, TopicPartition

from monitor.scoring.pipeline import CLOCK_SKEW_SECONDS

QUEUED_BYTES = 8 * 2**20
"""Shared out among the partitions."""
SMALLEST_SHARE = 2**19
RECORD_OVERHEAD = 400
LONGEST_STEP_SECONDS = 1.5
"""A longer gap may have been an outage, when no missing span could have been written."""
STALLED_SECONDS = 60
"""A partition that has no leader holds up the others for this long."""


def size_of(record: ConsumerRecord) -> int:
    return len(record.value or b"") + RECORD_OVERHEAD


@dataclass(eq=False)
class Partition:
    """Times are Unix seconds."""

    name: TopicPartition
    heard: float
    """When the broker last answered for it, or had no reason to."""
    queue: deque[tuple[float, ConsumerRecord]] = field(default_factory=deque)
    size: int = 0
    time: float = 0
    """That of its latest record, and never less than before."""
    position: int | None = None
    """The next offset to fetch."""
    complete_at: float = -inf
    """When it was found to hold nothing more; -inf while it does."""

    @property
    def next_offset(self) -> int | None:
        """The first that has not been let through."""
        return self.queue[0][1].offset if self.queue else self.position

    def add(self, records: Iterable[ConsumerRecord], fetched_at: float) -> None:
        for record in records:
            stamp = (record.timestamp or 0) / 1000
            if stamp < fetched_at + CLOCK_SKEW_SECONDS:
                self.time = max(self.time, min(stamp, fetched_at))
            self.queue.append((self.time, record))
            self.size += size_of(record)


class Merge:
    def __init__(self, partitions: list[Partition]) -> None:
        self.partitions = partitions
        self.share = max(QUEUED_BYTES // max(len(partitions), 1), SMALLEST_SHARE)
        """What one partition's queue may hold."""
        self.clock = 0.0
        """Seconds that have passed in the records, or on the wall while there is no lag."""
        self._latest = 0.0
        self._lead = -inf
        """The records' time less the wall's, when everything had last been read."""

    def answering(self, now: float) -> list[Partition]:
        return [p for p in self.partitions if now - p.heard < STALLED_SECONDS]

    def worth_fetching(self, now: float) -> set[TopicPartition]:
        """Those with room, less the idle ones while another has older records to fetch: a fetch
        for idle partitions alone would wait at the broker, and keep the next one waiting."""
        lagging = [p.time for p in self.answering(now) if p.complete_at == -inf]
        oldest = min(lagging, default=inf)
        return {p.name for p in self.partitions if p.size < self.share and p.complete_at <= oldest}

    def take(self, room: int, now: float) -> list[tuple[float, ConsumerRecord]]:
        """About `room` bytes of the records whose turn it is, each with the clock at its turn."""
        answering = self.answering(now)
        horizon = min((p.complete_at for p in answering if not p.queue), default=inf)
        heads = [(p.queue[0][0], index, p) for index, p in enumerate(self.partitions) if p.queue]
        heapq.heapify(heads)
        taken = []
        while heads and heads[0][0] <= horizon and room > 0:
            _, index, partition = heads[0]
            time, record = partition.queue.popleft()
            size = size_of(record)
            partition.size -= size
            room -= size
            self._pass(time - self._latest)
            taken.append((self.clock, record))
            if partition.queue:
                heapq.heapreplace(heads, (partition.queue[0][0], index, partition))
            else:
                heapq.heappop(heads)
                horizon = min(horizon, partition.complete_at if partition in answering else inf)
        complete_at = min((p.complete_at for p in answering), default=-inf)
        if room > 0 and complete_at > -inf:
            self._pass(complete_at + self._lead - self._latest)
            self._lead = self._latest - complete_at
        return taken

    def _pass(self, seconds: float) -> None:
        if seconds > 0:
            self._latest += seconds
            self.clock += min(seconds, LONGEST_STEP_SECONDS)
