"""Keeps the spans of runs whose root was given up on, so that a late root is read with them."""

from collections import OrderedDict
from collections.abc import Iterable

from msgspec import Struct

from monitor.traces.open_trace import Held, memory_of
from monitor.traces.packing import span_of


class Fragment(Struct, gc=False):
    """The spans and logs of one tree without its root."""

    items: list[Held]
    span_ids: set[bytes]
    parents: set[bytes]
    """Those that had not come."""
    is_open_ended: bool
    """It is a run's steps, and no finished agent, so that more steps continue it."""


class _Kept(Struct, gc=False):
    fragments: list[Fragment]
    until: float
    memory: int


class AbandonedSpans:
    """Best effort: it holds no receipt, and forgets the oldest when it is full."""

    def __init__(self, seconds: float, max_bytes: int) -> None:
        self._seconds, self._max_bytes = seconds, max_bytes
        self._traces: OrderedDict[bytes, _Kept] = OrderedDict()
        self._memory = 0

    def __len__(self) -> int:
        return len(self._traces)

    def keep(self, trace_id: bytes, fragments: list[Fragment], now: float) -> None:
        fragments = self._remove(trace_id) + fragments
        memory = memory_of([held for fragment in fragments for held in fragment.items])
        self._traces[trace_id] = _Kept(fragments, now + self._seconds, memory)
        self._memory += memory
        self.expire(now)

    def take(self, trace_id: bytes, new: list[Held], now: float) -> list[Fragment]:
        """Give up the fragments that these new spans continue, or are the parents of."""
        if trace_id not in self._traces:
            return []
        spans = [span_of(item, d.origin, 0) for item, d in new if d.origin.signal == "traces"]
        ids, parents = {span.id for span in spans}, {span.parent for span in spans}
        taken: list[Fragment] = []
        left: list[Fragment] = []
        for fragment in reversed(self._remove(trace_id)):
            is_continued = fragment.is_open_ended and not fragment.parents.isdisjoint(parents)
            (taken if is_continued or not fragment.parents.isdisjoint(ids) else left).append(
                fragment
            )
        if left:
            self.keep(trace_id, left[::-1], now)
        return taken

    def trace_ids(self) -> list[bytes]:
        return list(self._traces)

    def discard(self, trace_ids: Iterable[bytes]) -> None:
        for trace_id in trace_ids:
            self._remove(trace_id)

    def expire(self, now: float) -> None:
        while self._traces:
            trace_id, oldest = next(iter(self._traces.items()))
            if oldest.until > now and self._memory <= self._max_bytes:
                return
            self._remove(trace_id)

    def _remove(self, trace_id: bytes) -> list[Fragment]:
        kept = self._traces.pop(trace_id, None)
        self._memory -= kept.memory if kept else 0
        return kept.fragments if kept else []
