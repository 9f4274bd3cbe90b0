"""Divides the spans of a trace into trees, and each tree into runs."""

from bisect import bisect_left
from collections.abc import Container
from itertools import accumulate, pairwise
from operator import attrgetter

from msgspec import Struct

from monitor.formats.conversation import instructions_in, is_from_user, question_in
from monitor.formats.spans import Span
from monitor.traces.side_calls import is_side_call_about, mark_agents_run_inside_others, serves
from monitor.traces.steps import ModelCall, Step, model_calls, read_step

_start_order = attrgetter("start", "end", "id")
_step_order = attrgetter("span.start", "span.end", "span.id")
_MAX_AROUND = 50
_TAKEOVERS = ("transfer_to", "handoff")


class Tree(Struct, gc=False):
    """Spans that hang together, each after its parent."""

    tops: list[Span]
    """Those whose parent is not here: a root, or the children of spans that have not come."""
    spans: list[Span]
    ordinary: list[Span] = []
    """Those outside any step, once `find_runs` has looked."""


class RunSpans(Struct, gc=False):
    """The spans of one run."""

    id: bytes
    root: Step | None
    """None if the steps lie loose beneath an ordinary span or a missing one."""
    steps: list[Step]
    around: list[Span]
    """The outermost ordinary spans of its tree, which may name the session."""
    calls: list[ModelCall] = []
    is_one_turn: bool = False
    """It is one of several turns beneath one span."""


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
                if not parent or span.is_server:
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


def find_runs(tree: Tree) -> list[RunSpans]:
    """The runs in a tree of loaded spans."""
    units: list[list[Step]] = []  # an outermost step, then all steps beneath it
    above: dict[bytes, tuple[list[Step], Step]] = {}
    for span in tree.spans:
        step = read_step(span)
        place = above.get(span.parent)
        if step is None:
            if place:
                above[span.id] = place
            else:
                tree.ordinary.append(span)
        elif place is None or (
            step.kind == "agent"
            and span.origin.service_digest != place[1].span.origin.service_digest
        ):
            units.append([step])
            above[span.id] = (units[-1], step)
        else:
            unit, outer = place
            step.in_check = outer.in_check or outer.kind == "check"
            step.nested = outer.nested or (outer.kind == "tool" and not _is_takeover(outer))
            step.nested = step.nested or step.in_check
            if step.kind == outer.kind:
                step.wrapper = outer
            unit.append(step)
            above[span.id] = (unit, step)
    if len(units) > 1:
        units.sort(key=lambda unit: _start_order(unit[0].span))
    candidates = _join(units, tree, tree.ordinary[:_MAX_AROUND])
    for candidate in candidates:
        candidate.steps.sort(key=_step_order)
        mark_agents_run_inside_others(candidate.steps)
        candidate.calls = model_calls(candidate.steps)
    if len(candidates) > 1:
        candidates = _with_side_runs_joined(candidates)
    return [part for candidate in candidates for part in _split(candidate)]


def _with_side_runs_joined(runs: list[RunSpans]) -> list[RunSpans]:
    """Where every model call gets an agent's span, a guardrail looks like a run beside its own."""
    kept = []
    for place, run in enumerate(runs):
        nearest = [*reversed(runs[max(place - 2, 0) : place]), *runs[place + 1 : place + 3]]
        served = next((other for other in nearest if _is_side_run(run, other)), None)
        if served is None:
            kept.append(run)
            continue
        for step in run.steps:
            step.nested = step.in_check = True
        run.calls[0].nested = True
        served.steps = sorted(served.steps + run.steps, key=_step_order)
        served.calls = sorted(served.calls + run.calls, key=lambda call: call.span.start)
    return kept


def _is_side_run(run: RunSpans, other: RunSpans) -> bool:
    origin, other_origin = run.steps[0].span.origin, other.steps[0].span.origin
    if len(run.calls) != 1 or origin.service_digest != other_origin.service_digest:
        return False
    answering = next((call for call in reversed(other.calls) if not call.nested), None)
    return answering is not None and serves(run.calls[0], answering)


def _is_takeover(step: Step) -> bool:
    return step.span.name.removeprefix("execute_tool ").startswith(_TAKEOVERS)


def _join(units: list[list[Step]], tree: Tree, around: list[Span]) -> list[RunSpans]:
    """Each outermost agent or chain of model calls is a run. Loose steps make one more."""
    runs: list[RunSpans] = []
    loose: list[list[Step]] = []
    in_a_loop = any(unit[0].kind in ("tool", "model") for unit in units)
    for unit in units:
        top = unit[0]
        if top.kind == "agent" or (
            top.kind == "chain" and (len(units) == 1 or (not in_a_loop and _answers(unit)))
        ):
            runs.append(RunSpans(top.span.id, top, unit, around))
        else:
            loose.append(unit)
    if not loose:
        return runs
    if not runs or _are_one_broken_run(loose, tree):
        return [_loose_run(units, tree, around)]
    ends = list(accumulate((run.steps[0].span.end for run in runs), max))
    beside = [
        (unit, runs[min(bisect_left(ends, unit[0].span.start), len(runs) - 1)]) for unit in loose
    ]
    with_models = {run.id for run in runs if _has_model(run.steps)}
    beside = [(u, run) for u, run in beside if not (run.id in with_models and _repeats(u[0], run))]
    if any(_has_model(unit) for unit, _ in beside):
        return [*runs, _loose_run([unit for unit, _ in beside], tree, around)]
    for unit, run in beside:  # such as a retrieval before the agent is called
        run.steps += unit
    return runs


def _has_model(steps: list[Step]) -> bool:
    return any(step.kind == "model" and not step.in_check for step in steps)


def _answers(chain: list[Step]) -> bool:
    """Whether a chain is a run, rather than one stage of a loop written around it."""
    calls = [step for step in chain if step.kind == "model"]
    if not calls:
        return False
    reply = ModelCall([max(calls, key=lambda step: step.span.end)]).reply
    return reply is None or not reply.calls


def _are_one_broken_run(loose: list[list[Step]], tree: Tree) -> bool:
    """An agent among another agent's orphaned model calls is its sub-agent."""
    orphans = {span for span in tree.tops if span.parent and not span.parent_is_remote}
    return any(unit[0].span in orphans and _has_model(unit) for unit in loose)


def _repeats(step: Step, run: RunSpans) -> bool:
    """A model call recorded again, beside its run, by an instrumentation with another context."""
    span, root = step.span, run.steps[0].span
    return step.kind == "model" and root.start <= span.start and span.end <= root.end


def _loose_run(units: list[list[Step]], tree: Tree, around: list[Span]) -> RunSpans:
    top = tree.tops[0]
    is_root = len(tree.tops) == 1 and top in around
    steps = [step for unit in units for step in unit]
    return RunSpans(top.id if is_root else steps[0].span.id, None, steps, around)


def _split(candidate: RunSpans) -> list[RunSpans]:
    """Separate the turns of a conversation held beneath one span that has no question itself."""
    calls = [call for call in candidate.calls if not call.nested]
    root = candidate.root
    if not any(call.is_final for call in calls[:-1]) or (root and root.dialect.input(root.span)):
        return [candidate]
    if any(span.is_server for span in candidate.around):  # one request has one answer
        return [candidate]
    own = calls[:1]
    for call in calls[1:]:
        if not is_side_call_about(call, own[-1]):
            own.append(call)
    starts = [after for before, after in pairwise(own) if _is_new_turn(before, after)]
    if not starts:
        return [candidate]
    parts = [RunSpans(candidate.id, None, [], candidate.around + ([root.span] if root else []))]
    first_steps = {call.steps[0] for call in starts}
    for step in candidate.steps:
        if step in first_steps:
            parts.append(RunSpans(step.span.id, None, [], parts[0].around))
        if step.kind not in ("agent", "chain"):
            parts[-1].steps.append(step)
    for part in parts:
        part.calls, part.is_one_turn = model_calls(part.steps), True
    return parts


def _is_new_turn(before: ModelCall, after: ModelCall) -> bool:
    if not before.is_final:
        return False
    earlier, later = before.prompt, after.prompt
    return (
        instructions_in(earlier) == instructions_in(later)
        and question_in(later) not in (None, question_in(earlier))
        and is_from_user(later, len(later) - 1)
    )
