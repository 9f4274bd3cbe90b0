"""Scores an agent's reply on one turn, and says how it fails the turn's checks."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from monitor.regression.correction import CORRECTION
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.plan import Checks
from monitor.regression.replay.matching import is_equivalent_call
from monitor.regression.report import Failure
from monitor.regression.targets.base import Reply
from scorers import Dimension, Evaluator, Interaction, Message, Score, ToolCall
from scorers.evaluator import JudgeLike
from scorers.grounding import FactualConsistency
from scorers.tools import ActionClaims, ToolArguments

UNREPORTED = "the target reports no tool calls: return `tool_calls`, or instrument the agent"


class Exchange(NamedTuple):
    """A turn that has been run."""

    number: int
    turn: Turn
    checks: Checks
    history: list[Message]
    reply: Reply
    seconds: float
    inner_steps: Set[str] = frozenset()
    """Tools that ran as part of the agent, such as its other agents, and so are no writes."""


@dataclass
class Attempt:
    """One run of a case."""

    failures: list[Failure] = field(default_factory=list)
    scores: list[tuple[Dimension, Score]] = field(default_factory=list)
    checked: bool = False
    """Some asserted dimension was scored."""
    excused: bool = False
    """It failed an asserted dimension just as the expected answer does."""


async def grade(case: EvalCase, exchange: Exchange, judge: JudgeLike | None, into: Attempt) -> None:
    checks, reply = exchange.checks, exchange.reply
    binding = checks.guards | checks.asserted
    dimensions = checks.observed | binding
    # Apart, or a fault could be counted under a dimension that cannot fail the case.
    scores = await _scores(case, exchange, list(checks.observed.values()), judge)
    scores |= await _scores(case, exchange, list(binding.values()), judge)
    wording = [n for n in checks.asserted if "expected_output" in dimensions[n].needs]
    if any(scores[name].passed is False for name in wording):
        binding.pop(CORRECTION, None)  # it would only say the same again
    excused = {
        name
        for name, dimension in binding.items()
        if scores[name].passed is False and await _is_expected(dimension, case, exchange)
    }
    if not any(scores[name].passed is False for name in binding.keys() - excused):
        # Whatever these were counted under has been excused, which must not excuse them.
        for name in [name for name in binding if _is_counted_elsewhere(scores[name])]:
            scores |= await _scores(case, exchange, [binding[name]], judge)
            if not scores[name].passed and await _is_expected(binding[name], case, exchange):
                excused.add(name)
    for name, score in scores.items():
        dimension = dimensions[name]
        if score.passed and reply.blind_spot and "tool_calls" in dimension.needs:
            score = Score.skipped(reply.blind_spot)  # a loop or an error would not show
        if score.passed and reply.tool_calls is None and "expected_tool_calls" in dimension.needs:
            score = Score.error(UNREPORTED) if name in binding else Score.skipped(UNREPORTED)
        if score.outcome == "scored":
            into.scores.append((dimension, score))
            into.checked |= name in checks.asserted
            if score.passed or name not in binding:
                continue
            if name in excused:
                into.excused |= name in checks.asserted
            else:
                into.failures.append(_failed(dimension, score, exchange))
        elif _is_counted_elsewhere(score):
            continue  # the dimension that it names has failed
        elif score.outcome == "error" or _must_be_scored(dimension, case, exchange):
            message = f"could not be scored: {score.reasoning}{_advice(dimension, score, exchange)}"
            into.failures.append(Failure(name, message, None, reply.output, exchange.number))


def _is_counted_elsewhere(score: Score) -> bool:
    return score.outcome == "skipped" and score.reasoning.startswith("counted under ")


async def _is_expected(dimension: Dimension, case: EvalCase, exchange: Exchange) -> bool:
    """Whether the expected answer fails this dimension in the same way, as a right refusal does."""
    expected, reply = exchange.turn.expected_output, exchange.reply
    if expected is None or dimension.is_judged or dimension.name in exchange.checks.criteria:
        return False

    async def verdict(answer: str | None) -> Score:
        other = exchange._replace(reply=replace(reply, output=answer))
        return (await _scores(case, other, [dimension], None))[dimension.name]

    is_about_calls = "tool_calls" in dimension.needs or isinstance(dimension.scorer, ActionClaims)
    if is_about_calls or (wanted := await verdict(expected)).passed is not False:
        return False
    if "actual_sources" in dimension.needs:  # one expected value excuses no other
        return set((await verdict(reply.output)).evidence) <= set(wanted.evidence)
    return True


async def _scores(
    case: EvalCase, exchange: Exchange, dimensions: list[Dimension], judge: JudgeLike | None
) -> dict[str, Score]:
    turn, reply = exchange.turn, exchange.reply
    reported = Interaction(
        id=case.id,
        agent=case.agent,
        instructions=reply.instructions,
        history=exchange.history,
        input=turn.input,
        output=reply.output,
        context=reply.context,
        tool_calls=reply.tool_calls or [],
        expected_output=turn.expected_output,
        expected_tool_calls=turn.expected_tool_calls,
        latency_seconds=exchange.seconds,
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        metadata=case.metadata,
        tools=case.tools,
    )
    with_recording = replace(
        reported,
        instructions=reply.instructions or case.instructions,
        context=[*_context(turn, reply), *_vouched_for(case, turn, reply)],
    )
    if reply.was_handed_results and turn.tool_results:
        with_recording.history = [*exchange.history, Message("assistant", "", turn.tool_results)]
    # `pii` allows contact details that the agent was given. It never saw the recording, so that
    # must not excuse the leak that the case is about.
    failed = case.failed_dimensions or ()
    leaks = [d for d in dimensions if d.name in failed and "actual_sources" in d.needs]
    others = [d for d in dimensions if d not in leaks] if leaks else dimensions
    scores = (await Evaluator(others, judge).aevaluate(with_recording)).scores
    if leaks:
        scores |= (await Evaluator(leaks, judge).aevaluate(reported)).scores
    # Made-up values lose ties such as a name's to its address, so what passed in production is
    # taken as supported.
    passed = [d for d in others if d.name in case.passed_dimensions and _checks_sources(d)]
    if doubted := [d for d in passed if scores[d.name].passed is False]:
        supported = [case.failed_output or "", *map(ToolCall.signature, turn.tool_results)]
        with_recording.context += supported
        scores |= (await Evaluator(doubted, judge).aevaluate(with_recording)).scores
    return scores


def _checks_sources(dimension: Dimension) -> bool:
    return isinstance(dimension.scorer, FactualConsistency | ToolArguments)


def _vouched_for(case: EvalCase, turn: Turn, reply: Reply) -> list[str]:
    """A reviewer's corrections are sources: the look-up that would give them was never recorded."""
    if not case.is_harvested:
        return []
    expected = [*(turn.expected_tool_calls or ()), *(case.approved_writes or ())]
    calls = [c for c in reply.tool_calls or () if any(is_equivalent_call(e, c) for e in expected)]
    return [*filter(None, [turn.expected_output]), *map(ToolCall.signature, calls)]


def _context(turn: Turn, reply: Reply) -> list[str]:
    """The recording stands in for what the target does not report.

    Recorded results become documents, never tool calls: the new run did not make those.
    """
    calls = reply.tool_calls
    has_results = any(call.result is not None or call.error for call in calls or ())
    if has_results or (reply.context and calls == []):
        return reply.context or turn.context
    return [*(reply.context or turn.context), *map(ToolCall.describe, turn.tool_results)]


def _must_be_scored(dimension: Dimension, case: EvalCase, exchange: Exchange) -> bool:
    """Whether it fails the case that this dimension was skipped."""
    reply = exchange.reply
    if dimension.name not in exchange.checks.asserted or dimension.name == "answered":
        return False  # `answered` is skipped for a handoff, which the writes are checked for
    if dimension.name in (case.failed_dimensions or ()):
        # Dropping the tool fixes nothing, unless the correction says that none is to be called.
        told_to_call_none = exchange.turn.expected_tool_calls == [] == reply.tool_calls
        return not ("tool_calls" in dimension.needs and told_to_call_none)
    # A criterion may have nothing to rate, but only a target that shows its work can tell us so.
    is_transparent = reply.tool_calls is not None and bool(reply.output)
    return dimension.name in exchange.checks.criteria and not is_transparent


def _advice(dimension: Dimension, score: Score, exchange: Exchange) -> str:
    if score.outcome == "error" or exchange.reply.tool_calls or "tool_calls" not in dimension.needs:
        return ""
    if exchange.reply.tool_calls is None:
        return f" ({UNREPORTED})"
    return " (if that is right, give the case [] as its expected tool calls)"


def _failed(dimension: Dimension, score: Score, exchange: Exchange) -> Failure:
    turn, reply = exchange.turn, exchange.reply
    message = "; ".join(filter(None, [score.reasoning, *map(str, score.evidence)]))
    expected: str | None = f"a score of at least {dimension.threshold:g}"
    actual = reply.output
    if "expected_output" in dimension.needs:
        expected = turn.expected_output
    if "expected_tool_calls" in dimension.needs:
        expected = listed(turn.expected_tool_calls or [])
        message += f" ({reply.blind_spot})" if reply.blind_spot else ""
    if "expected_tool_calls" in dimension.needs or "tool_calls" in dimension.needs:
        actual = UNREPORTED if reply.tool_calls is None else listed(reply.tool_calls)
    return Failure(
        dimension.name,
        message or "its score is under the threshold",
        expected,
        actual,
        exchange.number,
        score.score,
        dimension.threshold,
    )


def listed(calls: list[ToolCall]) -> str:
    return ", ".join(call.signature() for call in calls) or "no tool calls"
