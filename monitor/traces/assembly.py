"""Collects spans and logs by trace, and hands over each run once it is complete."""

import heapq
import logging
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from itertools import count
from math import inf
from pathlib import Path

from cachetools import FIFOCache
from google.protobuf.message import DecodeError

from monitor.config.sections import AssemblyConfig
from monitor.errors import InputError
from monitor.formats.otlp import Export, OtlpBatch
from monitor.formats.outcome import NotScored, Reason, RunOrReason, Unstored
from monitor.formats.spans import Origin
from monitor.logs import should_log
from monitor.traces import open_trace
from monitor.traces.abandoned import AbandonedSpans, Fragment
from monitor.traces.completeness import CompletenessCheck, Keep
from monitor.traces.open_trace import Delivery, Held, OpenTrace, memory_of, received_size
from monitor.traces.packing import Pack, Packed, has_dialect
from monitor.traces.reducing import UNREADABLE, packed, without_ordinary_leaves
from monitor.traces.session_sampling import SampledOut, root_session
from monitor.traces.unkeyed import SPLIT, TraceShapes

log = logging.getLogger(__name__)

# Other logs, the monitor's own evaluation results among them, are dropped unread.
_CONTENT_EVENT = re.compile(
    rb"gen_ai\.(?:(?:system|user|assistant|tool)\.message|choice|client\.inference|content\.)"
    rb"|claude_code\.(?:assistant_response|tool_result)|gemini_cli\.api_request"
    rb'|\n\x08messages\x12|"key": ?"messages"'  # in the body, on Bedrock AgentCore
)

LONG_TRACE_BYTES = 2**20
"""Once this much of a trace has come, the rest is packed as it arrives."""
_LARGE_ITEM_BYTES = 2**17
"""A larger span may hold a screenshot, which packing leaves out."""
MAX_PACKED_BYTES = 256 * 2**20
LATE_ROOT_WAITS = 12
"""A run's spans are kept for this times `root_wait_seconds` after its root is given up on."""
_SPILLED_FRAGMENT_BYTES = 2**16
_SNAPSHOT_BYTES = 4 * 2**20
_ITEMS_READ_PER_SECOND = 500  # spaces out the looks at a long trace, keeping its cost linear


class Assembler:
    """Single-threaded, and without a clock: `now` is the source's time and never decreases.

    `keep(trace_id, None)` is asked once per new trace, and `keep(trace_id, agent)` per run.
    `keep_session` is asked about the session that a root span names, before the rest is read.
    A receipt stands for the place where a batch is stored, which must stay while it is `held`.
    What does not fit in memory goes to files in `folder`, or else in the temporary folder.
    """

    def __init__(
        self,
        config: AssemblyConfig,
        keep: Keep | None = None,
        folder: Path | None = None,
        keep_session: Callable[[str], bool] | None = None,
    ) -> None:
        self.late_spans = 0
        """Spans and logs that came after their run had closed, or their trace was refused."""
        self.split_parts = 0
        """Parts of traces that were not scored because other consumers may hold the rest."""
        self._config = config
        self._keep, self._keep_session, self._folder = keep, keep_session, folder
        self.abandoned = AbandonedSpans(
            LATE_ROOT_WAITS * config.root_wait_seconds, config.max_open_bytes // 4
        )
        self._shapes = TraceShapes()
        self._now = 0.0
        self._open: dict[bytes, OpenTrace] = {}
        self._recent: FIFOCache[bytes, open_trace.ClosedSpans | SampledOut | Reason] = FIFOCache(
            config.remembered_traces,
            lambda closed: (
                min(closed.weight(), config.remembered_traces)
                if isinstance(closed, open_trace.ClosedSpans)
                else 1
            ),
        )
        """Closed traces, or the reason for which a trace is not read whatever else comes of it."""
        self._schedule: list[tuple[float, int, OpenTrace]] = []
        self._order = count()
        self._holders: Counter[Hashable] = Counter()
        self._size = 0
        self._has_clashes = False
        self._outcomes: list[RunOrReason] = []

    def __len__(self) -> int:
        return len(self._open)

    @property
    def is_idle(self) -> bool:
        """Whether the passing of time would change nothing."""
        return not self._open and not self.abandoned

    def is_open(self, trace_id: str) -> bool:
        try:
            wanted = bytes.fromhex(trace_id)
        except ValueError:
            return False
        return wanted in self._open or (
            self._has_clashes and wanted in map(open_trace.trace_id_of, list(self._open))
        )

    def held(self) -> set[Hashable]:
        """The receipts that open traces still need."""
        return set(self._holders)

    def add(self, export: Export, now: float, receipt: Hashable, scattered: bool = False) -> None:
        """`scattered` says that other consumers may hold the rest of these traces."""
        for batch in export.batches:
            delivery = Delivery(batch.origin, now, receipt)
            for trace_id, items in _by_trace(batch).items():
                if self._has_clashes and (apart := self._kept_apart(trace_id, batch.origin)):
                    self._extend(apart, items, delivery)
                    continue
                if self._keep_session and self._drops_unread(trace_id, items, batch.origin):
                    continue
                if (trace := self._open.get(trace_id) or self._begin(trace_id)) is not None:
                    trace.scattered |= scattered
                    self._extend(trace, items, delivery)
                else:
                    self._turn_away(trace_id, items, delivery)

    def due(self, now: float) -> list[RunOrReason]:
        """What has been decided by `now`."""
        return list(self.each_due(now))

    def each_due(self, now: float) -> Iterator[RunOrReason]:
        """As `due`, reading a trace only when the last one's runs have been taken."""
        self._now, schedule = now, self._schedule
        yield from self._take_outcomes()
        while schedule and schedule[0][0] <= now:
            deadline, _, trace = heapq.heappop(schedule)
            if deadline == trace.deadline:
                trace.deadline = inf
                yield from self._check(trace, now, self._config.grace_seconds)
        if self._is_over(1):
            yield from self._make_room(now)
        if len(schedule) > 2 * len(self._open) + 1000:
            schedule[:] = sorted(entry for entry in schedule if entry[0] == entry[2].deadline)
        self.abandoned.expire(now)

    def flush(self) -> list[RunOrReason]:
        """Close every trace, as at the end of the input."""
        self._now, outcomes = inf, self._take_outcomes()
        for trace in list(self._open.values()):
            outcomes += self._check(trace, inf, 0)
        return outcomes + self.due(inf)

    def snapshot(self, receipts: set[Hashable], new_receipt: Hashable) -> bytes:
        """Move open traces that hold any of `receipts` to `new_receipt`, and serialise them.

        It takes a few megabytes of them, so call it until it gives nothing.
        """
        part: list[OpenTrace] = []
        size = 0
        for trace in self._open.values():
            if size >= _SNAPSHOT_BYTES:
                break
            if not trace.receipts.isdisjoint(receipts):
                trace.items = [(i, Delivery(d.origin, d.time, new_receipt)) for i, d in trace.items]
                self._recount(trace)
                part.append(trace)
                size += trace.size + (trace.pack.size if trace.pack else 0)
        return open_trace.save(part) if part else b""

    def restore(self, data: bytes, now: float, receipt: Hashable) -> None:
        """Read a snapshot back. Its traces were sampled already, and their waits begin anew."""
        for saved in open_trace.load(data):
            trace = self._open.setdefault(saved.id, OpenTrace(saved.id, None))
            self._has_clashes |= trace.id != trace.trace_id
            trace.closed = trace.closed or saved.closed
            trace.scattered |= saved.scattered
            for origin, items in saved.records():
                if saved.id in self._open:
                    self._extend(trace, items, Delivery(origin, now, receipt))

    def _take_outcomes(self) -> list[RunOrReason]:
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    def _drops_unread(self, trace_id: bytes, items: list[bytes], origin: Origin) -> bool:
        """Drop a service's part of a trace, if its root shows that it is not in the sample."""
        recent, trace = self._recent.get(trace_id), self._open.get(trace_id)
        if isinstance(recent, SampledOut):
            with suppress(*UNREADABLE):
                return recent.service == origin.service_digest
        if recent is not None or origin.signal != "traces" or (trace and trace.closed):
            return False
        # A root ends last, and so is nearly always sent last.
        session = root_session(items[-1], origin, trace.items if trace else ())
        if not session or self._keep_session is None or self._keep_session(session):
            return False
        if trace:
            self._drop(trace, "sampled_out", "")
        else:
            self._outcomes.append(NotScored(trace_id.hex(), "sampled_out"))
        self._recent[trace_id] = SampledOut(origin.service_digest)
        return True

    def _begin(self, trace_id: bytes) -> OpenTrace | None:
        recent = self._recent.get(trace_id)
        if isinstance(recent, str):
            return None
        if recent is None and self._keep and not self._keep(trace_id, None):
            self._recent[trace_id] = "sampled_out"
            self._outcomes.append(NotScored(trace_id.hex(), "sampled_out"))
            return None
        closed = recent if isinstance(recent, open_trace.ClosedSpans) else None
        trace = self._open[trace_id] = OpenTrace(trace_id, closed)
        return trace

    def _turn_away(self, trace_id: bytes, items: list[bytes], delivery: Delivery) -> None:
        """The rest of a trace that a bug stopped is kept too, so that a replay reads it whole."""
        reason = self._recent.get(trace_id)
        if reason == "internal_error":
            rest = OpenTrace(trace_id, None, [(item, delivery) for item in items])
            unstored = Unstored("traces", open_trace.save([rest]))
            detail = "reading its earlier spans raised an error"
            self._outcomes.append(NotScored(trace_id.hex(), reason, detail, unstored=unstored))
        elif reason != "sampled_out":
            self.late_spans += len(items)

    def _extend(self, trace: OpenTrace, items: list[bytes], delivery: Delivery) -> None:
        config = self._config
        wait = config.grace_seconds + len(trace.items) // _ITEMS_READ_PER_SECOND
        new: list[Held] = [(item, delivery) for item in items]
        received = sum(map(len, items))
        trace.received += received
        if trace.received > LONG_TRACE_BYTES or max(map(len, items), default=0) > _LARGE_ITEM_BYTES:
            pack = trace.pack = trace.pack or Pack()
            before = pack.memory
            new = packed(new, pack)
            size = open_trace.item_memory(new) + pack.memory - before
        else:
            size = received + open_trace.ITEM_OVERHEAD * len(items)
        trace.items += new
        trace.size += size
        self._size += size
        trace.latest, trace.stuck, trace.is_reduced = delivery.time, False, False
        if delivery.receipt not in trace.receipts:
            trace.receipts.add(delivery.receipt)
            self._holders[delivery.receipt] += 1
        if self.abandoned:
            self._take_back(trace, new, delivery)
        is_crowded = len(trace.items) > config.max_spans_per_trace
        if is_crowded:
            trace.items = without_ordinary_leaves(trace.items)
            self._recount(trace)
        if is_crowded and len(trace.items) > 0.9 * config.max_spans_per_trace:
            self._drop(trace, "too_large", "it has more spans than assembly.max_spans_per_trace")
        elif trace.pack and trace.pack.size > MAX_PACKED_BYTES:
            limit = MAX_PACKED_BYTES // 2**20
            self._drop(trace, "too_large", f"it is over {limit} MiB with each repeated text once")
        else:
            self._plan(trace, delivery.time + wait)

    def _take_back(self, trace: OpenTrace, new: list[Held], delivery: Delivery) -> None:
        """Reopen the spans that were given up on, if these belong with them."""
        fragments: list[Fragment] = []
        with suppress(*UNREADABLE):
            fragments = self.abandoned.take(trace.id, new, delivery.time)
        for fragment in fragments:
            trace.items += [
                (item, Delivery(old.origin, delivery.time, delivery.receipt))
                for item, old in fragment.items
            ]
        if fragments:
            if trace.closed:
                trace.closed.reopen({i for f in fragments for i in f.span_ids | f.parents})
            self._recount(trace)

    def _plan(self, trace: OpenTrace, deadline: float) -> None:
        if deadline < trace.deadline:
            trace.deadline = deadline
            heapq.heappush(self._schedule, (deadline, next(self._order), trace))

    def _check(self, trace: OpenTrace, now: float, grace: float) -> list[RunOrReason]:
        if trace.id not in self._open:  # closed along with the trace that it clashes with
            return []
        check = CompletenessCheck(trace, self._config, self._keep, self._shapes, now, grace)
        try:
            check.run()
        except (DecodeError, InputError) as error:
            self._drop(trace, "malformed", f"its spans could not be read ({type(error).__name__})")
            return self._take_outcomes()
        except Exception as error:  # whatever one trace holds, the others go on
            if should_log("unreadable trace"):
                log.exception("could not read a trace")
            unstored = Unstored("traces", open_trace.save([trace]))
            self._drop(
                trace, "internal_error", f"reading it raised {type(error).__name__}", unstored
            )
            return self._take_outcomes()
        if check.clashing:
            return self._check_apart(trace, check.clashing, now, grace)
        self.late_spans += check.late
        if trace.scattered:
            self.split_parts += sum(
                isinstance(o, NotScored) and o.detail == SPLIT for o in check.outcomes
            )
        if check.abandoned and self._now < inf:
            for fragment in check.abandoned:
                if memory_of(fragment.items) > _SPILLED_FRAGMENT_BYTES:
                    fragment.items = self._spilled(fragment.items, trace.pack or Pack())
            self.abandoned.keep(trace.id, check.abandoned, self._now)
        if check.outcomes:
            trace.pack = None  # so that a trace of many runs lets go of the closed ones' text
        trace.is_waiting = True
        self._recount(trace)
        if trace.items:
            self._plan(trace, check.deadline)
        else:
            self._close(trace, trace.closed or open_trace.ClosedSpans())
        return check.outcomes

    def _check_apart(
        self, trace: OpenTrace, services: set[bytes], now: float, grace: float
    ) -> list[RunOrReason]:
        """Go on with each of these services' spans as a trace of their own."""
        self._has_clashes, apart = True, {}
        for service in sorted(services):
            key = trace.trace_id + service
            new = OpenTrace(key, None, scattered=trace.scattered)
            apart[service] = self._open.setdefault(key, new)
            apart[service].latest = trace.latest
        items, trace.items = trace.items, []
        for held in items:
            apart.get(held[1].origin.service_digest, trace).items.append(held)
        traces = [trace, *apart.values()]
        for one in traces:
            self._recount(one)
        return [outcome for one in traces for outcome in self._check(one, now, grace)]

    def _kept_apart(self, trace_id: bytes, origin: Origin) -> OpenTrace | None:
        with suppress(*UNREADABLE):
            key = trace_id + origin.service_digest
            if key in self._open or isinstance(self._recent.get(key), open_trace.ClosedSpans):
                return self._open.get(key) or self._begin(key)
        return None

    def _drop(
        self, trace: OpenTrace, reason: Reason, detail: str, unstored: Unstored | None = None
    ) -> None:
        self._outcomes.append(NotScored(trace.trace_id.hex(), reason, detail, unstored=unstored))
        trace.items = []
        self._recount(trace)
        self._close(trace, reason)

    def _close(self, trace: OpenTrace, closed: open_trace.ClosedSpans | Reason) -> None:
        trace.deadline, trace.pack = inf, None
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
        trace.size = trace.received = 0
        trace.receipts.clear()
        if trace.items:
            trace.receipts.update(delivery.receipt for _, delivery in trace.items)
            holders.update(trace.receipts)
            trace.size, trace.received = memory_of(trace.items), received_size(trace.items)
            self._size += trace.size

    def _is_over(self, share: float) -> bool:
        config = self._config
        return (
            len(self._open) > share * config.max_open_traces
            or self._size > share * config.max_open_bytes
        )

    def _make_room(self, now: float) -> Iterator[RunOrReason]:
        """Get down to 90% of the limits, by the steps that lose least first."""
        yield from self._reduce_waiting_traces()
        for trace in [trace for trace in self._open.values() if not trace.stuck]:
            if not self._is_over(0.9):
                return
            trace.stuck = True
            yield from self._check(trace, now, 0)  # a complete run skips its grace
        yield from self._reduce_waiting_traces()
        if self._is_over(1):
            for trace in sorted(self._open.values(), key=lambda trace: trace.latest):
                if not self._is_over(0.9):
                    return
                yield from self._check(trace, inf, 0)

    def _reduce_waiting_traces(self) -> Iterator[RunOrReason]:
        """Close those with no agent's span, and move the others' text to disk."""
        with_agents = []
        for trace in [t for t in self._open.values() if t.is_waiting and not t.is_reduced]:
            if not self._is_over(0.5):
                return
            if any(has_dialect(item, delivery.origin) for item, delivery in trace.items):
                with_agents.append(trace)
            else:
                yield from self._check(trace, inf, 0)
        for trace in sorted(with_agents, key=lambda trace: -trace.size):
            if self._size <= self._config.max_open_bytes / 2:
                return
            trace.pack, trace.is_reduced = trace.pack or Pack(), True
            trace.items = self._spilled(without_ordinary_leaves(trace.items), trace.pack)
            self._recount(trace)

    def _spilled(self, items: list[Held], pack: Pack) -> list[Held]:
        items = packed(items, pack)
        for one in {item.pack for item, _ in items if isinstance(item, Packed)}:
            try:
                one.spill(self._folder)
            except OSError as error:
                if should_log("spill"):
                    log.warning("cannot move open traces to disk: %s", error.strerror)
        return items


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
