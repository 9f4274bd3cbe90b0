"""Tells a whole run from a part of one, where other Kafka consumers may hold the rest."""

from typing import Literal

from cachetools import FIFOCache

from monitor.formats.conversation import question_index
from monitor.traces.runs import RunSpans, Tree
from monitor.traces.steps import read_step
from scorers import Interaction

SPLIT = (
    "other consumers may hold part of it; set partition_traces_by_id and "
    "partition_logs_by_trace_id in the Collector's Kafka exporter"
)
LONE_SPANS_NEEDED = 3
_SHORTEST_STEP_NANOSECONDS = 10_000_000
_MAX_SERVICES = 1000

Extent = Literal["whole", "may_lack_sources", "split"]


class TraceShapes:
    """Learns which services write each run as one span, which looks like a split run's root."""

    def __init__(self) -> None:
        self._lone: FIFOCache[str, int | None] = FIFOCache(_MAX_SERVICES)
        """How many traces of one span each has sent; None once it has sent a child span."""

    def note(self, tree: Tree) -> None:
        service, top = _service(tree), tree.tops[0]
        count = self._lone.get(service, 0)
        is_lone = len(tree.spans) == 1 and (not top.parent or top.parent_is_remote)
        self._lone[service] = count + 1 if is_lone and count is not None else None

    def has_lone_spans(self, tree: Tree) -> bool:
        return (self._lone.get(_service(tree)) or 0) >= LONE_SPANS_NEEDED


def extent_of(
    tree: Tree, run: RunSpans, interaction: Interaction, in_one_record: bool, shapes: TraceShapes
) -> Extent:
    """For a tree that has its root, and from which nothing is visibly missing."""
    if _is_accounted_for(tree):
        return "whole"
    if not in_one_record:
        return "split"
    if len(tree.spans) == 1:
        return "may_lack_sources" if shapes.has_lone_spans(tree) else "split"
    # Spans are exported as they end, so the record with the root lacks only the earliest.
    root = tree.tops[0]
    steps = [step for step in run.steps if step.kind in ("model", "tool", "retriever")]
    silence = (steps[0].span.start if steps else root.end) - root.start
    if silence <= _SHORTEST_STEP_NANOSECONDS:
        return "whole"
    if run.calls:
        prompt = run.calls[0].prompt
        results = sum(len(message.results) for message in prompt[question_index(prompt) + 1 :])
        began = run.calls[0].span.start
        if results > sum(step.kind == "tool" and step.span.start < began for step in steps):
            return "split"
    has_sources = interaction.tool_calls or interaction.context
    return "whole" if has_sources and 4 * silence < root.end - root.start else "may_lack_sources"


def _service(tree: Tree) -> str:
    return str(tree.tops[0].origin.resource.get("service.name"))[:200]


def _is_accounted_for(tree: Tree) -> bool:
    """Whether the root's time, and each other parent's, is filled by its children."""
    covered = {span.id: span.start for span in tree.spans}
    parents = {span.parent for span in tree.spans}
    root = tree.tops[0]
    slack = max(_SHORTEST_STEP_NANOSECONDS, (root.end - root.start) // 200)
    for span in tree.spans:
        if span.parent in covered:
            if span.start - covered[span.parent] > slack:
                return False
            covered[span.parent] = max(covered[span.parent], span.end)
    if root.id not in parents:
        step = read_step(root)
        return step is not None and step.kind == "model"
    return all(span.end - covered[span.id] <= slack for span in tree.spans if span.id in parents)
