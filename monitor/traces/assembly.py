"""Collects spans and logs by trace, and hands over each run once it is complete."""

import heapq
import re
from collections import Counter
from collections.abc import Hashable
from itertools import count
from math import inf

from cachetools import FIFOCache

from monitor.config.sections import AssemblyConfig
from monitor.formats.otlp import Export, OtlpBatch
from monitor.formats.outcome import NotScored, Reason, RunOrReason
from monitor.traces import open_trace
from monitor.traces.completeness import CompletenessCheck, Keep
from monitor.traces.open_trace import Delivery, OpenTrace

# Other logs, the monitor's own evaluation results among them, are dropped unread.
_CONTENT_EVENT = re.compile(
    rb"gen_ai\.(?:(?:system|user|assistant|tool)\.message|choice|client\.inference|content\.)"
)
_ITEM_OVERHEAD = 120  # bytes of Python objects around each held item
_ITEMS_READ_PER_SECOND = 500  # spaces out the looks at a long trace, keeping its cost linear


class Assembler:
    """Single-threaded, and without a clock: `now` is the source's time and never decreases.

    `keep(trace_id, None)` is asked once per new trace, and `keep(trace_id, agent)` per run.
    A receipt stands for the place where a batch is stored, which must stay while it is `held`.
    """

    def __init__(self, config: AssemblyConfig, keep: Keep | None = None) -> None:
        self.late_spans = 0
        """Spans and logs that came after their run had closed."""
        self._config = config
        self._keep = keep
        self._open: dict[bytes, OpenTrace] = {}
        self._recent: FIFOCache[bytes, open_trace.ClosedSpans | None] = FIFOCache(
            config.remembered_traces,
            lambda closed: min(closed.weight(), config.remembered_traces) if closed else 1,
        )
        """Closed traces; None for one that is dropped whatever else comes of it."""
        self._schedule: list[tuple[float, int, OpenTrace]] = []
        self._order = count()
        self._holders: Counter[Hashable] = Counter()
        self._size = 0
        self._outcomes: list[RunOrReason] = []

    def __len__(self) -> int:
        return len(self._open)

    def is_open(self, trace_id: str) -> bool:
        try:
            return bytes.fromhex(trace_id) in self._open
        except ValueError:
            return False

    def held(self) -> set[Hashable]:
        """The receipts that open traces still need."""
        return set(self._holders)

    def add(self, export: Export, now: float, receipt: Hashable, scattered: bool = False) -> None:
        """`scattered` says that other consumers may hold the rest of these traces."""
        for batch in export.batches:
            delivery = Delivery(batch.origin, now, receipt)
            for trace_id, items in _by_trace(batch).items():
                if (trace := self._open.get(trace_id) or self._begin(trace_id)) is not None:
                    trace.scattered |= scattered
                    self._extend(trace, items, delivery)

    def due(self, now: float) -> list[RunOrReason]:
        """What has been decided by `now`."""
        schedule = self._schedule
        while schedule and schedule[0][0] <= now:
            deadline, _, trace = heapq.heappop(schedule)
            if deadline == trace.deadline:
                trace.deadline = inf
                self._check(trace, now, self._config.grace_seconds)
        if self._is_over(1):
            self._make_room(now)
        if len(schedule) > 2 * len(self._open) + 1000:
            schedule[:] = sorted(entry for entry in schedule if entry[0] == entry[2].deadline)
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    def flush(self) -> list[RunOrReason]:
        """Close every trace, as at the end of the input."""
        for trace in list(self._open.values()):
            self._check(trace, inf, 0)
        return self.due(inf)

    def snapshot(self, receipts: set[Hashable], new_receipt: Hashable) -> bytes:
        """Serialise the open traces that hold any of `receipts`, and move them to `new_receipt`."""
        traces = [t for t in self._open.values() if not t.receipts.isdisjoint(receipts)]
        for trace in traces:
            trace.items = [(i, Delivery(d.origin, d.time, new_receipt)) for i, d in trace.items]
            self._recount(trace)
        return open_trace.save(traces)

    def restore(self, data: bytes, now: float, receipt: Hashable) -> None:
        """Read a snapshot back. Its traces were sampled already, and their waits begin anew."""
        for saved in open_trace.load(data):
            trace = self._open.setdefault(saved.id, OpenTrace(saved.id, None))
            trace.closed = trace.closed or saved.closed
            trace.scattered |= saved.scattered
            for origin, items in saved.batches:
                if saved.id in self._open:
                    self._extend(trace, items, Delivery(origin, now, receipt))

    def _begin(self, trace_id: bytes) -> OpenTrace | None:
        closed = None
        if trace_id in self._recent:
            if (closed := self._recent[trace_id]) is None:
                return None
        elif self._keep and not self._keep(trace_id, None):
            self._recent[trace_id] = None
            self._outcomes.append(NotScored(trace_id.hex(), "sampled_out"))
            return None
        trace = self._open[trace_id] = OpenTrace(trace_id, closed)
        return trace

    def _extend(self, trace: OpenTrace, items: list[bytes], delivery: Delivery) -> None:
        config = self._config
        wait = config.grace_seconds + len(trace.items) // _ITEMS_READ_PER_SECOND
        trace.items += [(item, delivery) for item in items]
        size = sum(map(len, items)) + _ITEM_OVERHEAD * len(items)
        trace.size += size
        self._size += size
        trace.latest, trace.stuck = delivery.time, False
        if delivery.receipt not in trace.receipts:
            trace.receipts.add(delivery.receipt)
            self._holders[delivery.receipt] += 1
        if len(trace.items) > config.max_spans_per_trace:
            self._drop(trace, "too_large", "it has more spans than assembly.max_spans_per_trace")
        elif trace.size > config.max_open_bytes:
            self._drop(trace, "too_large", "it is bigger than assembly.max_open_bytes")
        else:
            self._plan(trace, delivery.time + wait)

    def _plan(self, trace: OpenTrace, deadline: float) -> None:
        if deadline < trace.deadline:
            trace.deadline = deadline
            heapq.heappush(self._schedule, (deadline, next(self._order), trace))

    def _check(self, trace: OpenTrace, now: float, grace: float) -> None:
        check = CompletenessCheck(trace, self._config, self._keep, now, grace)
        try:
            check.run()
        except Exception as error:  # whatever one trace holds, the others go on
            self._drop(trace, "malformed", f"its spans could not be read ({type(error).__name__})")
            return
        self._outcomes += check.outcomes
        self.late_spans += check.late
        self._recount(trace)
        if trace.items:
            self._plan(trace, check.deadline)
        else:
            self._close(trace, trace.closed or open_trace.ClosedSpans())

    def _drop(self, trace: OpenTrace, reason: Reason, detail: str) -> None:
        self._outcomes.append(NotScored(trace.id.hex(), reason, detail))
        trace.items = []
        self._recount(trace)
        self._close(trace, None)

    def _close(self, trace: OpenTrace, closed: open_trace.ClosedSpans | None) -> None:
        trace.deadline = inf
        del self._open[trace.id]
        self._recent[trace.id] = closed

    def _recount(self, trace: OpenTrace) -> None:
        """Bring the totals up to date after a trace's items have changed."""
        holders = self._holders
        for receipt in trace.receipts:
            if holders[receipt] == 1:
                holders.pop(receipt)
            else:
                holders[receipt] -= 1
        self._size -= trace.size
        trace.size = 0
        trace.receipts.clear()
        if trace.items:
            trace.receipts.update(delivery.receipt for _, delivery in trace.items)
            holders.update(trace.receipts)
            trace.size = sum(len(item) + _ITEM_OVERHEAD for item, _ in trace.items)
            self._size += trace.size

    def _is_over(self, share: float) -> bool:
        config = self._config
        return (
            len(self._open) > share * config.max_open_traces
            or self._size > share * config.max_open_bytes
        )

    def _make_room(self, now: float) -> None:
        """Release complete runs early, then give up on the longest silent, to 90% of the limits."""
        for trace in [trace for trace in self._open.values() if not trace.stuck]:
            if not self._is_over(0.9):
                return
            trace.stuck = True
            self._check(trace, now, 0)
        if self._is_over(1):
            for trace in sorted(self._open.values(), key=lambda trace: trace.latest):
                if not self._is_over(0.9):
                    return
                self._check(trace, inf, 0)


def _by_trace(batch: OtlpBatch) -> dict[bytes, list[bytes]]:
    is_span = batch.origin.signal == "traces"
    grouped: dict[bytes, list[bytes]] = {}
    for trace_id, item in zip(batch.trace_ids, batch.items, strict=True):
        if is_span or _CONTENT_EVENT.search(item):
            if trace_id in grouped:
                grouped[trace_id].append(item)
            else:
                grouped[trace_id] = [item]
    return grouped
