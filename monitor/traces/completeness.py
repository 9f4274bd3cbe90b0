"""Decides, for one open trace, which runs are done and how long to wait for the rest."""

from collections.abc import Callable, Sequence, Set
from math import inf

import msgspec

from monitor.config.sections import AssemblyConfig
from monitor.formats.outcome import NotScored, Reason, Run, RunOrReason
from monitor.formats.spans import Event, Span, read_log, read_span
from monitor.traces.dialects import may_have_dialect
from monitor.traces.open_trace import ClosedSpans, OpenTrace, split_ids
from monitor.traces.reading import NO_AGENT_SPANS, Reading, name_agent, read_run
from monitor.traces.runs import RunSpans, Tree, find_runs, find_trees
from monitor.traces.steps import read_step
from scorers import Interaction
from scorers.interaction import MAX_TEXT_LENGTH, SOURCES_MISSING

Keep = Callable[[bytes, str | None], bool]

_NO_ROOT = "its root span never came, and it has no final answer"
_NO_SPANS = "its log events came, but not its spans; export traces as well as logs"
_SCATTERED = (
    "other consumers may hold part of it; set partition_traces_by_id and "
    "partition_logs_by_trace_id in the Collector's Kafka exporter"
)
_MAX_REMEMBERED_BYTES = 8 * 20_000  # a trace that never ends keeps only its latest span ids
_NONE: frozenset[bytes] = frozenset()


class CompletenessCheck:
    """Closes the complete runs of a trace, leaving in `trace.items` what waits for `deadline`."""

    def __init__(
        self, trace: OpenTrace, config: AssemblyConfig, keep: Keep | None, now: float, grace: float
    ) -> None:
        self.outcomes: list[RunOrReason] = []
        self.late = 0
        self.deadline = inf
        self._trace, self._config, self._keep = trace, config, keep
        self._now, self._grace = now, grace
        self._hex = trace.id.hex()
        self._spans: dict[bytes, Span] = {}
        self._logs: dict[bytes, list[Event]] = {}
        self._owners: list[bytes | None] = []  # per item, its span's id, or None for a repeat
        self._inside = self._outside = self._missed = _NONE
        self._repeated = False
        self._stray_logs: Set[bytes] = _NONE  # ids of spans whose logs have come before them
        self._orphans: Sequence[Span] = ()
        if closed := trace.closed:
            self._inside, self._outside, self._missed = (
                frozenset(split_ids(ids)) for ids in (closed.inside, closed.outside, closed.missed)
            )

    def run(self) -> None:
        trace = self._trace
        self._read_items()
        trees = find_trees(self._spans, self._outside)
        self._stray_logs = self._logs.keys() - self._spans.keys()
        if len(trees) > 1:
            self._orphans = [t.tops[0] for t in trees if not self._is_rooted(t)]
        has_dialect = bool(self._logs) or any(
            may_have_dialect(item, delivery.origin.scope) for item, delivery in trace.items
        )
        held: set[bytes] = set()
        for tree in trees:
            if not self._close_if_complete(tree, has_dialect):
                held.update(span.id for span in tree.spans)
        if self._stray_logs:
            if self._waits(trace.latest, self._config.root_wait_seconds):
                held |= self._stray_logs
            elif trace.closed is None and not trees:
                self._report("incomplete", _SCATTERED if trace.scattered else _NO_SPANS)
        if held:
            trace.items = [i for i, o in zip(trace.items, self._owners, strict=True) if o in held]
            return
        trace.items = []
        if self.outcomes:
            return
        if self._repeated:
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
        spans, owners, seen_logs = self._spans, self._owners, set()
        done = self._inside | self._outside
        late_logs = 0
        for item, delivery in self._trace.items:
            origin, owner = delivery.origin, None
            if origin.signal == "traces":
                span = read_span(item, origin, delivery.time)
                if span.id in done:
                    self._repeated = True
                elif span.id not in spans:
                    spans[owner := span.id] = span
            elif item not in seen_logs:
                seen_logs.add(item)
                span_id, event = read_log(item, origin)
                if span_id in done:
                    late_logs += 1
                elif span_id:
                    self._logs.setdefault(owner := span_id, []).append(event)
            owners.append(owner)
        if not self._repeated:
            self.late += late_logs

    def _close_if_complete(self, tree: Tree, has_dialect: bool) -> bool:
        """Close a tree and return True, or leave it to wait."""
        config = self._config
        if self._inside and not self._drop_late(tree):
            return True
        rooted = self._is_rooted(tree)
        arrived = max([span.arrived for span in tree.spans])
        if self._waits(arrived, self._grace):
            return False
        patient = not rooted and (
            not has_dialect or all(t.parent_is_remote is False for t in tree.tops)
        )
        if patient and self._waits(self._trace.latest, config.root_wait_seconds):
            return False
        candidates = self._candidates(tree) if has_dialect else []
        readings = [self._read(candidate) for candidate in candidates]
        wait = self._extra_wait(tree, rooted, candidates, readings)
        if wait and self._waits(arrived if rooted else self._trace.latest, wait):
            return False
        self._close(tree, rooted, candidates, readings)
        return True

    def _drop_late(self, tree: Tree) -> bool:
        """Take out the descendants of closed runs, and return whether anything is left."""
        late: set[bytes] = set()
        for span in tree.spans:
            if span.parent in late or span.parent in self._inside:
                late.add(span.id)
        if ids := [span.id for span in tree.spans if span.id in late]:
            self.late += len(ids)
            self._closed().inside += b"".join(ids)
            tree.tops = [span for span in tree.tops if span.id not in late]
            tree.spans = [span for span in tree.spans if span.id not in late]
        return bool(tree.spans)

    def _candidates(self, tree: Tree) -> list[RunSpans]:
        for span in tree.spans:
            span.load()
            if span.id in self._logs:
                span.events += tuple(sorted(self._logs[span.id], key=lambda event: event.time))
        passed_over: set[bytes] = set()  # the late roots of runs that were scored without them
        for span in reversed(tree.spans) if self._missed else ():
            if span.id in self._missed or span.id in passed_over:
                passed_over |= {span.id, span.parent}
        return find_runs(tree, passed_over)

    def _read(self, candidate: RunSpans) -> Reading:
        agent = name_agent(candidate, self._config)
        if self._keep and not self._keep(self._trace.id, agent):
            return Reading(NotScored(self._hex, "sampled_out"))
        return read_run(candidate, self._hex, agent, self._config)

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
                outcome = NotScored(self._hex, "incomplete", _SCATTERED)
            elif not rooted and result.reason in ("not_an_agent", "incomplete"):
                outcome = NotScored(
                    self._hex, "incomplete", _SCATTERED if self._trace.scattered else _NO_ROOT
                )
            else:
                outcome = result
            self.outcomes.append(outcome)
        if self._missed:
            self.late += sum(span.id in self._missed for span in tree.spans)
        if scored and not rooted:
            closed.missed += _parents(tree)
        elif candidates and not rooted:
            closed.abandoned_parents = (closed.abandoned_parents + _parents(tree))[
                -_MAX_REMEMBERED_BYTES:
            ]
        outside = {span.id for span in (tree.ordinary if candidates else tree.spans)}
        if outside:
            outside -= {candidate.id for candidate in candidates}
            closed.outside = (closed.outside + b"".join(outside))[-_MAX_REMEMBERED_BYTES:]
        inside = b"".join([span.id for span in tree.spans if span.id not in outside])
        closed.inside = (closed.inside + inside)[-_MAX_REMEMBERED_BYTES:]

    def _run_or_reason(
        self, tree: Tree, rooted: bool, run: RunSpans, interaction: Interaction, missing: bool
    ) -> RunOrReason:
        has_root = rooted or (run.root is not None and run.root.kind == "agent")
        if self._trace.scattered and (missing or not rooted or not _is_accounted_for(tree)):
            return NotScored(self._hex, "incomplete", _SCATTERED)
        if not has_root:
            if interaction.output is None:  # a failed call may have been retried since
                return NotScored(self._hex, "incomplete", _NO_ROOT)
            parent = tree.tops[0].parent
            if run.steps[0].span.start <= tree.tops[0].end and parent not in self._missed:
                interaction.id = f"{self._hex}-{parent.hex()}"  # the id that the root would give
        if self._trace.size > MAX_TEXT_LENGTH and _text_length(interaction) > MAX_TEXT_LENGTH:
            return NotScored(
                self._hex, "too_large", f"its texts exceed {MAX_TEXT_LENGTH:,} characters"
            )
        abandoned_parents = self._closed().abandoned_parents
        if missing or (
            abandoned_parents
            and not split_ids(abandoned_parents).isdisjoint(s.id for s in tree.spans)
        ):
            interaction.metadata[SOURCES_MISSING] = True
        return Run(interaction, has_root and not missing, has_own_root=has_root)

    def _closed(self) -> ClosedSpans:
        if self._trace.closed is None:
            self._trace.closed = ClosedSpans()
        return self._trace.closed


def _parents(tree: Tree) -> bytes:
    return b"".join({top.parent for top in tree.tops if len(top.parent) == 8})


def _text_length(interaction: Interaction) -> int:
    return len(msgspec.json.encode(interaction).decode())


def _is_accounted_for(tree: Tree) -> bool:
    """Whether the root's time, and each other parent's, is filled by its children."""
    covered = {span.id: span.start for span in tree.spans}
    parents = {span.parent for span in tree.spans}
    root = tree.tops[0]
    slack = max(10_000_000, (root.end - root.start) // 200)
    for span in tree.spans:
        if span.parent in covered:
            if span.start - covered[span.parent] > slack:
                return False
            covered[span.parent] = max(covered[span.parent], span.end)
    if root.id not in parents:
        step = read_step(root)
        return step is not None and step.kind == "model"
    return all(span.end - covered[span.id] <= slack for span in tree.spans if span.id in parents)
