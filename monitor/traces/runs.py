"""Divides the spans of a trace into trees, and each tree into runs."""

from collections.abc import Container
from itertools import pairwise

from msgspec import Struct

from monitor.traces.payloads import question_in
from monitor.traces.spans import Span
from monitor.traces.steps import ModelCall, Step, model_calls, read_step

_TAKEOVERS = ("transfer_to", "handoff")


class Tree(Struct, gc=False):
    """Spans that hang together, each after its parent."""

    tops: list[Span]
    """Those whose parent is not here: a root, or the children of spans that have not come."""
    spans: list[Span]


class Candidate(Struct, gc=False):
    """The spans of one run."""

    id: bytes
    root: Step | None
    """None if the steps lie loose beneath an ordinary span or a missing one."""
    steps: list[Step]
    around: list[Span]
    """The ordinary spans of its tree, which may name the session."""
    calls: list[ModelCall] = []


def find_trees(spans: dict[bytes, Span], known_parents: Container[bytes]) -> list[Tree]:
    """One tree per root or outside parent, and one for all that still lack their parent."""
    children: dict[bytes, list[Span]] = {}
    for span in sorted(spans.values(), key=_start_order):
        if span.parent in children:
            children[span.parent].append(span)
        else:
            children[span.parent] = [span]
    groups: dict[bytes | None, list[Span]] = {}
    for parent, siblings in children.items():
        if parent not in spans:
            for span in siblings:
                if not parent or (span.is_server and span.parent_is_remote):
                    key: bytes | None = span.id
                else:
                    key = parent if parent in known_parents or span.parent_is_remote else None
                groups.setdefault(key, []).append(span)
    trees = []
    for tops in groups.values():
        members = list(tops)
        for span in members:
            if span.id in children:
                members += children[span.id]
        trees.append(Tree(tops, members))
    return trees


def find_candidates(tree: Tree, passed_over: Container[bytes]) -> list[Candidate]:
    """The runs in a tree of loaded spans. Spans in `passed_over` count as ordinary ones."""
    around: list[Span] = []
    units: list[list[Step]] = []  # an outermost step, then all steps beneath it
    above: dict[bytes, tuple[list[Step], Step]] = {}
    for span in tree.spans:
        step = None if span.id in passed_over else read_step(span)
        place = above.get(span.parent)
        if step is None:
            if place:
                above[span.id] = place
            else:
                around.append(span)
        elif place is None or (step.kind == "agent" and _service(span) != _service(place[1].span)):
            units.append([step])
            above[span.id] = (units[-1], step)
        else:
            unit, outer = place
            step.nested = outer.nested or (outer.kind == "tool" and not _is_takeover(outer))
            if step.kind == outer.kind:
                step.wrapper = outer
            unit.append(step)
            above[span.id] = (unit, step)
    if len(units) > 1:
        units.sort(key=lambda unit: _start_order(unit[0].span))
    candidates = _join(units, tree, around)
    for candidate in candidates:
        candidate.steps.sort(key=lambda step: _start_order(step.span))
        candidate.calls = model_calls(candidate.steps)
    return [part for candidate in candidates for part in _split(candidate)]


def _start_order(span: Span) -> tuple[int, int, bytes]:
    return span.start, span.end, span.id


def _service(span: Span) -> object:
    return span.origin.resource.get("service.name")


def _is_takeover(step: Step) -> bool:
    return step.span.name.removeprefix("execute_tool ").startswith(_TAKEOVERS)


def _join(units: list[list[Step]], tree: Tree, around: list[Span]) -> list[Candidate]:
    """Each outermost agent or chain of model calls is a run. Loose steps make one more."""
    runs: list[Candidate] = []
    loose: list[list[Step]] = []
    for unit in units:
        top = unit[0]
        if top.kind == "agent" or (top.kind == "chain" and _stands_alone(unit, units)):
            runs.append(Candidate(top.span.id, top, unit, around))
        else:
            loose.append(unit)
    if not loose:
        return runs
    if (
        len(tree.tops) > 1
        and any(unit[0].span in tree.tops for unit in loose)
        and _is_one_broken_run(runs, loose)
    ):
        return [_loose_run(units, tree, around)]
    loose = [unit for unit in loose if not _repeats(unit[0], runs)]
    if loose and (not runs or any(step.kind == "model" for unit in loose for step in unit)):
        return [*runs, _loose_run(loose, tree, around)]
    for unit in loose:  # such as a retrieval before the agent is called
        started = unit[0].span.start
        next((r for r in runs if r.steps[0].span.end >= started), runs[-1]).steps += unit
    return runs


def _stands_alone(unit: list[Step], units: list[list[Step]]) -> bool:
    """Whether a chain is a run, rather than one stage of a loop written around it."""
    if len(units) == 1:
        return True
    calls = [step for step in unit if step.kind == "model"]
    if not calls:
        return False
    last = ModelCall([max(calls, key=lambda step: step.span.end)])
    asks = last.reply is not None and bool(last.reply.calls)
    return not asks and not any(other[0].kind in ("tool", "model") for other in units[:100])


def _is_one_broken_run(runs: list[Candidate], loose: list[list[Step]]) -> bool:
    """An agent among another agent's orphaned steps is its sub-agent."""
    return bool(runs) and any(step.kind == "model" for unit in loose for step in unit)


def _repeats(step: Step, runs: list[Candidate]) -> bool:
    """A model call recorded again, beside its run, by an instrumentation with another context."""
    span = step.span
    return step.kind == "model" and any(
        run.steps[0].span.start <= span.start
        and span.end <= run.steps[0].span.end
        and any(inner.kind == "model" for inner in run.steps)
        for run in runs[:100]
    )


def _loose_run(units: list[list[Step]], tree: Tree, around: list[Span]) -> Candidate:
    top = tree.tops[0]
    is_root = len(tree.tops) == 1 and top in around
    steps = [step for unit in units for step in unit]
    return Candidate(top.id if is_root else steps[0].span.id, None, steps, around)


def _split(candidate: Candidate) -> list[Candidate]:
    """Separate the turns of a conversation held beneath one span that has no question itself."""
    calls = [call for call in candidate.calls if not call.nested]
    starts = [after for before, after in pairwise(calls) if _is_new_turn(before, after)]
    root = candidate.root
    if not starts or (root and root.dialect.input(root.span)):
        return [candidate]
    if any(span.is_server for span in candidate.around):  # one request has one answer
        return [candidate]
    parts = [Candidate(candidate.id, None, [], candidate.around + ([root.span] if root else []))]
    first_steps = {call.steps[0] for call in starts}
    for step in candidate.steps:
        if step in first_steps:
            parts.append(Candidate(step.span.id, None, [], parts[0].around))
        if step.kind not in ("agent", "chain"):
            parts[-1].steps.append(step)
    for part in parts:
        part.calls = model_calls(part.steps)
    return parts


def _is_new_turn(before: ModelCall, after: ModelCall) -> bool:
    return (
        before.is_final
        and before.instructions == after.instructions
        and question_in(after.prompt) not in (None, question_in(before.prompt))
    )
