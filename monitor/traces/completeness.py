"""Decides, for one open trace, which runs are done and how long to wait for the rest."""

from collections.abc import Callable, Sequence, Set
from math import inf

import msgspec

from monitor.config.sections import AssemblyConfig
from monitor.formats.outcome import ROOT_MISSING, FailedRoot, NotScored, Reason, Run, RunOrReason
from monitor.formats.spans import Span, read_log
from monitor.traces.abandoned import Fragment
from monitor.traces.loading import SpanLoader
from monitor.traces.open_trace import ClosedSpans, Held, OpenTrace, split_ids
from monitor.traces.packing import Packed, has_dialect, span_of
from monitor.traces.reading import NO_AGENT_SPANS, Reading, name_agent, read_run
from monitor.traces.runs import RunSpans, Tree, find_runs, find_trees
from monitor.traces.steps import read_step
from monitor.traces.unkeyed import SPLIT, TraceShapes, extent_of
from scorers import Interaction
from scorers.interaction import MAX_TEXT_LENGTH, SOURCES_MISSING

Keep = Callable[[bytes, str | None], bool]

_NO_ROOT = "its root span never came, and it has no final answer"
_NO_SPANS = "its log events came, but not its spans; export traces as well as logs"
MOST_ROOT_WAITS = 48
"""However busy its trace is, no span waits for longer than this times `root_wait_seconds`."""
FINISHED_AGENT_ROOT_WAITS = 12
_LAZY_BYTES = 16 * 2**20  # a trace that came as more is not unpacked all at once
_MAX_REMEMBERED_BYTES = 8 * 20_000  # a trace that never ends keeps only its latest span ids
_NONE: frozenset[bytes] = frozenset()


class CompletenessCheck:
    """Closes the complete runs of a trace, leaving in `trace.items` what waits for `deadline`."""

    def __init__(
        self,
        trace: OpenTrace,
        config: AssemblyConfig,
        keep: Keep | None,
        shapes: TraceShapes,
        now: float,
        grace: float,
    ) -> None:
        self.outcomes: list[RunOrReason] = []
        self.abandoned: list[Fragment] = []
        self.late = 0
        self.clashing: set[bytes] = set()
        """Services that use another's span ids, as with a fixed random seed. Nothing was read."""
        self._shapes = shapes
        self.deadline = inf
        self._trace, self._config, self._keep = trace, config, keep
        self._now, self._grace = now, grace
        self._hex = trace.trace_id.hex()
        self._spans: dict[bytes, Span] = {}
        self._loader = SpanLoader()
        self._owners: list[bytes | None] = []  # per item, its span's id, or None for a repeat
        self._inside = self._outside = self._missed = self._abandoned_parents = _NONE
        self._services = self._late = _NONE
        self._repeated = False
        self._stray_logs: Set[bytes] = _NONE  # ids of spans whose logs have come before them
        self._orphans: Sequence[Span] = ()
        self._failed_roots: list[FailedRoot] = []
        if closed := trace.closed:
            (
                self._inside,
                self._outside,
                self._missed,
                self._abandoned_parents,
                self._services,
                self._late,
            ) = (frozenset(split_ids(ids)) for ids in msgspec.structs.astuple(closed))

    def run(self) -> None:
        trace = self._trace
        self._read_items()
        if self.clashing:
            return
        trees = find_trees(self._spans, self._outside)
        self._stray_logs = self._loader.events.keys() - self._spans.keys()
        if len(trees) > 1:
            self._orphans = [t.tops[0] for t in trees if not self._is_rooted(t)]
        is_ordinary = not any(has_dialect(item, delivery.origin) for item, delivery in trace.items)
        held: set[bytes] = set()
        for tree in trees:
            if not self._close_if_complete(tree, is_ordinary):
                held.update(span.id for span in tree.spans)
        if self._stray_logs:
            wait = self._config.root_wait_seconds
            owned = zip(trace.items, self._owners, strict=True)
            first = min(d.time for (_, d), owner in owned if owner in self._stray_logs)
            if self._waits(min(trace.latest, first + (MOST_ROOT_WAITS - 1) * wait), wait):
                held |= self._stray_logs
            elif trace.closed is None and not trees:
                self._report("incomplete", SPLIT if trace.scattered else _NO_SPANS)
        if held:
            trace.items = self._items_of(held)
            return
        trace.items = []
        if self.outcomes:
            return
        if self._failed_roots:
            self.outcomes.append(
                NotScored(self._hex, "not_an_agent", failed_roots=self._failed_roots)
            )
        elif self._repeated:
            self._report("duplicate", "its spans were sent again")
        elif trees and not self._outside and not self._inside:
            self._report("not_an_agent", NO_AGENT_SPANS)
        elif self._spans and not trees:
            self._report("malformed", "its spans are each other's parents")

    def _is_rooted(self, tree: Tree) -> bool:
        top = tree.tops[0]
        return not top.parent or top.parent in self._outside or bool(top.parent_is_remote)

    def _report(self, reason: Reason, detail: str) -> None:
        self.outcomes.append(NotScored(self._hex, reason, detail))

    def _waits(self, since: float, seconds: float) -> bool:
        if self._now >= since + seconds:
            return False
        self.deadline = min(self.deadline, since + seconds)
        return True

    def _read_items(self) -> None:
        spans, owners, loader, seen_logs = self._spans, self._owners, self._loader, set()
        done = self._inside | self._outside
        late_logs = 0
        for item, delivery in self._trace.items:
            origin, owner = delivery.origin, None
            if origin.signal == "traces":
                span = span_of(item, origin, delivery.time)
                if span.id in done:
                    self._repeated = True
                    is_known = span.id in self._late or origin.service_digest in self._services
                    if self._services and not is_known:
                        self.clashing.add(origin.service_digest)
                elif span.id in spans:
                    if origin.service_digest != spans[span.id].origin.service_digest:
                        self.clashing.add(origin.service_digest)
                else:
                    spans[owner := span.id] = span
                    if isinstance(item, Packed):
                        loader.packed_spans[span.id] = item
            elif isinstance(item, Packed):
                if item.span_id in done:
                    late_logs += 1
                elif item.span_id:
                    loader.events.setdefault(owner := item.span_id, [])
                    loader.packed_logs.setdefault(item.span_id, []).append((item, origin))
            elif item not in seen_logs:
                seen_logs.add(item)
                span_id, event = read_log(item, origin)
                if span_id in done:
                    late_logs += 1
                elif span_id:
                    loader.events.setdefault(owner := span_id, []).append(event)
            owners.append(owner)
        if not self._repeated:
            self.late += late_logs

    def _close_if_complete(self, tree: Tree, is_ordinary: bool) -> bool:
        """Close a tree and return True, or leave it to wait."""
        config, trace = self._config, self._trace
        if self._inside and not self._drop_late(tree):
            return True
        rooted = self._is_rooted(tree)
        if trace.scattered and not is_ordinary and not trace.is_waiting:
            self._shapes.note(tree)
        limit = self._latest_close(tree, is_ordinary)
        arrived = min(max([span.arrived for span in tree.spans]), limit)
        latest = min(trace.latest, limit - config.root_wait_seconds)
        if self._waits(arrived, self._grace):
            return False
        if not rooted:
            is_local = all(top.parent_is_remote is False for top in tree.tops)
            patient = is_ordinary or is_local or trace.received > _LAZY_BYTES
            least = min(config.root_wait_seconds, inf if patient else config.missing_wait_seconds)
            if self._waits(latest, least):
                return False
        candidates = [] if is_ordinary else self._candidates(tree)
        readings = [self._read(candidate, rooted) for candidate in candidates]
        wait = self._extra_wait(tree, rooted, candidates, readings)
        if wait and self._waits(arrived if rooted else latest, wait):
            return False
        self._close(tree, rooted, candidates, readings)
        return True

    def _latest_close(self, tree: Tree, is_ordinary: bool) -> float:
        """A trace that never falls silent must not hold its first spans, or an offset, for ever."""
        first, wait = min([span.arrived for span in tree.spans]), self._config.root_wait_seconds
        if is_ordinary:
            return first + wait
        for_agents = first + FINISHED_AGENT_ROOT_WAITS * wait
        if 2 * len(self._trace.items) > self._config.max_spans_per_trace:
            for_agents = first  # before they make their trace too large
        if for_agents - wait < self._trace.latest and self._are_agents(tree.tops):
            return for_agents
        return first + MOST_ROOT_WAITS * wait

    def _are_agents(self, tops: list[Span]) -> bool:
        """Whether these are finished agents and ordinary spans, as beneath a worker's loop."""
        for top in tops:
            self._load(top)
            if (step := read_step(top)) and step.kind != "agent":
                return False
        return True

    def _load(self, span: Span) -> None:
        if not span.attributes and not span.events:
            self._loader.load(span, lazily=self._trace.received > _LAZY_BYTES)

    def _drop_late(self, tree: Tree) -> bool:
        """Take out the descendants of closed runs, and return whether anything is left."""
        late: set[bytes] = set()
        for span in tree.spans:
            if span.parent in late or span.parent in self._inside:
                late.add(span.id)
        if ids := [span.id for span in tree.spans if span.id in late]:
            self.late += len(ids)
            self._closed().inside += b"".join(ids)
            self._closed().late += b"".join(ids)
            tree.tops = [span for span in tree.tops if span.id not in late]
            tree.spans = [span for span in tree.spans if span.id not in late]
        return bool(tree.spans)

    def _candidates(self, tree: Tree) -> list[RunSpans]:
        for span in tree.spans:
            self._load(span)
        return find_runs(tree)

    def _read(self, candidate: RunSpans, rooted: bool) -> Reading:
        agent = name_agent(candidate, self._config)
        if self._keep and not self._keep(self._trace.trace_id, agent):
            return Reading(NotScored(self._hex, "sampled_out"))
        return read_run(
            candidate, self._hex, agent, self._config, rooted or _has_agent_root(candidate)
        )

    def _extra_wait(
        self, tree: Tree, rooted: bool, candidates: list[RunSpans], readings: list[Reading]
    ) -> float:
        config = self._config
        if not rooted:
            # An SDK that does not flag remote parents leaves a finished agent's parent in doubt.
            finished = all(c.root and c.root.kind == "agent" for c in candidates) and all(
                type(reading.result) is Interaction for reading in readings
            )
            return (
                config.missing_wait_seconds if candidates and finished else config.root_wait_seconds
            )
        if any(reading.missing for reading in readings):
            # Steps directly beneath another service's span have no root to say that they ended.
            open_ended = tree.tops[0].parent and not any(c.root or c.around for c in candidates)
            return config.root_wait_seconds if open_ended else config.missing_wait_seconds
        top = tree.tops[0]
        is_lone = self._trace.scattered and len(tree.spans) == 1 and candidates
        if is_lone and candidates[0].root and not self._shapes.has_lone_spans(tree):
            return config.missing_wait_seconds
        has_strays = self._stray_logs or any(
            top.start <= span.start <= top.end and span.parent != top.parent
            for span in self._orphans
        )
        return config.missing_wait_seconds if has_strays else 0

    def _close(
        self, tree: Tree, rooted: bool, candidates: list[RunSpans], readings: list[Reading]
    ) -> None:
        closed = self._closed()
        scored = False
        for candidate, reading in zip(candidates, readings, strict=True):
            result = reading.result
            if isinstance(result, Interaction):
                outcome = self._run_or_reason(tree, rooted, candidate, result, reading.missing)
                scored = scored or type(outcome) is Run
            elif result.reason == "not_an_agent" and (self._inside or len(candidates) > 1):
                continue
            elif self._trace.scattered and result.reason in ("no_content", "incomplete"):
                outcome = NotScored(self._hex, "incomplete", SPLIT)
            elif not rooted and result.reason in ("not_an_agent", "incomplete"):
                outcome = NotScored(
                    self._hex, "incomplete", SPLIT if self._trace.scattered else _NO_ROOT
                )
            else:
                outcome = result
            if isinstance(outcome, NotScored):
                spans = [step.span for step in candidate.steps]
                outcome.period = min(s.start for s in spans) / 1e9, max(s.end for s in spans) / 1e9
            self.outcomes.append(outcome)
        if candidates and not rooted:
            self._abandon(tree, candidates, scored)
        elif rooted and not candidates:
            self._note_failure(tree)
        services = {span.origin.service_digest for span in tree.spans}
        closed.services = b"".join(services | split_ids(closed.services))
        outside = {span.id for span in (tree.ordinary if candidates else tree.spans)}
        if outside:
            outside -= {candidate.id for candidate in candidates}
            closed.outside = (closed.outside + b"".join(outside))[-_MAX_REMEMBERED_BYTES:]
        inside = b"".join([span.id for span in tree.spans if span.id not in outside])
        closed.inside = (closed.inside + inside)[-_MAX_REMEMBERED_BYTES:]

    def _note_failure(self, tree: Tree) -> None:
        """Its steps may be in a provisional result, though this process no longer holds them."""
        top = tree.tops[0]
        if len(tree.tops) > 1 or not top.may_have_failed:
            return
        if self._inside and self._abandoned_parents.isdisjoint(span.id for span in tree.spans):
            return
        self._load(top)
        if top.error:
            run_ids = [f"{self._hex}-{span.id.hex()}" for span in tree.spans]
            self._failed_roots.append(
                FailedRoot(run_ids, top.error, top.start / 1e9, top.end / 1e9)
            )

    def _abandon(self, tree: Tree, candidates: list[RunSpans], scored: bool) -> None:
        closed, parents = self._closed(), _parents(tree)
        if scored:
            closed.missed = (closed.missed + parents)[-_MAX_REMEMBERED_BYTES:]
        closed.abandoned_parents = (closed.abandoned_parents + parents)[-_MAX_REMEMBERED_BYTES:]
        if not self._trace.scattered and not all(map(_may_have_remote_parent, candidates)):
            ids = {span.id for span in tree.spans}
            is_open_ended = len(candidates) == 1 and not _has_agent_root(candidates[0])
            self.abandoned.append(
                Fragment(self._items_of(ids), ids, split_ids(parents), is_open_ended)
            )

    def _items_of(self, ids: set[bytes]) -> list[Held]:
        return [i for i, o in zip(self._trace.items, self._owners, strict=True) if o in ids]

    def _run_or_reason(
        self, tree: Tree, rooted: bool, run: RunSpans, interaction: Interaction, missing: bool
    ) -> RunOrReason:
        trace, has_root = self._trace, rooted or _has_agent_root(run)
        lacks_sources = missing
        if trace.scattered:
            if missing or not rooted:
                return NotScored(self._hex, "incomplete", SPLIT)
            items = self._items_of({span.id for span in tree.spans})
            records = {d.receipt for _, d in items if d.origin.signal == "traces"}
            extent = extent_of(tree, run, interaction, len(records) == 1, self._shapes)
            if extent == "split":
                return NotScored(self._hex, "incomplete", SPLIT)
            lacks_sources = extent == "may_lack_sources"
        if not has_root:
            if interaction.output is None:  # a failed call may have been retried since
                return NotScored(self._hex, "incomplete", _NO_ROOT)
            parent = tree.tops[0].parent
            if run.steps[0].span.start <= tree.tops[0].end and parent not in self._missed:
                interaction.id = f"{self._hex}-{parent.hex()}"  # the id that the root would give
        encoded = msgspec.json.encode(interaction)
        if len(encoded) > MAX_TEXT_LENGTH and len(encoded.decode()) > MAX_TEXT_LENGTH:
            return NotScored(
                self._hex, "too_large", f"its texts exceed {MAX_TEXT_LENGTH:,} characters"
            )
        if self._abandoned_parents and not self._abandoned_parents.isdisjoint(
            s.id for s in tree.spans
        ):
            lacks_sources = True
        if lacks_sources:
            interaction.metadata[SOURCES_MISSING] = True
        if not rooted and not _may_have_remote_parent(run):
            interaction.metadata[ROOT_MISSING] = True
        steps = (step.span.start / 1e9 for step in run.steps if step is not run.root)
        return Run(
            interaction,
            whole=has_root and not missing,
            has_own_root=has_root and (run.root is not None or run.id != run.steps[0].span.id),
            first_step=next(steps, inf),
            size=len(encoded),
            continues_trace=bool(self._inside),
        )

    def _closed(self) -> ClosedSpans:
        if self._trace.closed is None:
            self._trace.closed = ClosedSpans()
        return self._trace.closed


def _has_agent_root(run: RunSpans) -> bool:
    return run.root is not None and run.root.kind == "agent"


def _may_have_remote_parent(run: RunSpans) -> bool:
    """Whether it is a finished agent whose SDK does not say where its parent is."""
    return run.root is not None and _has_agent_root(run) and run.root.span.parent_is_remote is None


def _parents(tree: Tree) -> bytes:
    return b"".join({top.parent for top in tree.tops if len(top.parent) == 8})
