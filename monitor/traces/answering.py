"""Finds what a run answered, or why it shows no answer."""

import re
from typing import Any

from monitor.formats.messages import shown
from monitor.formats.response_metadata import FILTERED
from monitor.formats.streams import read_stream
from monitor.traces.payloads import find_answer, find_direct_answer, is_data
from monitor.traces.runs import RunSpans
from monitor.traces.side_calls import without_side_calls
from monitor.traces.steps import ModelCall, Step
from scorers import ToolCall
from scorers.actions import is_handoff
from scorers.jsontext import as_text, decoded

LEFT = "its caller left the stream or cancelled the run, or it broke, before the answer was whole"
BLOCKED = "a guardrail stopped it, and what the user was told instead is not in this trace"
NO_TIME_FOR_A_MODEL_NS = 5_000_000

_TRIPWIRE = re.compile("Guardrail ?tripwire", re.IGNORECASE)
_SETS_RESPONSE = "set_model_response"  # ADK's, whose agents record no output of their own
_ANSWERING_TOOLS = ("final_result", "final_answer", _SETS_RESPONSE)


def returned_by(run: RunSpans) -> Any:
    """Its root's decoded output. An agent that two spans record may have it on the inner one."""
    if (root := run.root) is None:
        return None
    if (returned := root.dialect.output(root.span)) is not None or root.kind != "agent":
        return returned
    inside = [step for step in run.steps if step.span.parent == root.span.id]
    is_twin = len(inside) == 1 and inside[0].kind == "agent" and not inside[0].nested
    return inside[0].dialect.output(inside[0].span) if is_twin else None


def own_calls(run: RunSpans, returned: Any) -> list[ModelCall]:
    """The calls that lead to its answer: no sub-agent's, and no side call after the answer."""
    calls = [call for call in run.calls if not call.nested]
    if not any(call.is_final for call in calls[:-1]):
        return calls
    return without_side_calls(calls, find_answer(returned, _replied(calls[-1])))


def answer_of(run: RunSpans, returned: Any, last: ModelCall | None) -> str | None:
    """What the agent returned, else its last model call's text."""
    replied = _replied(last)
    if (root := run.root) is None:
        return replied
    answer = find_answer(returned, replied)
    if answer and replied and answer != replied and replied.startswith(answer):
        return replied  # a length limit cut the copy
    if answer or (answer is not None and not replied and not (last and last.error)):
        return answer
    if replied is not None or root.error or (last and last.error) or is_paused(run, last):
        return replied
    if last and last.reply and (asked := last.reply.calls) and asked[-1].name == _SETS_RESPONSE:
        return as_text(asked[-1].args) or None
    if (last or root.kind == "agent") and is_data(returned):
        return as_text(returned)
    return None if _was_left(run) or _hands_over(last) else find_direct_answer(returned)


def last_tools_answer(run: RunSpans, last: ModelCall | None, calls: list[ToolCall]) -> str | None:
    """The result with which an agent that returns nothing itself was set to stop."""
    tool = _last_tool(run, last)
    if tool is None or run.root is None or not calls or calls[-1].error or _hands_over(last):
        return None
    # The span of a model call that answered may have been lost. Its turn's span would show that,
    # where turns have spans, and so would the time that it took.
    own = [step for step in run.steps if not step.nested and step.kind != "check"]
    if any(step.span.start > tool.span.end for step in own):
        return None
    has_turns = any(step.kind == "chain" and step.span.id == tool.span.parent for step in own)
    ended_at_once = run.root.span.end - tool.span.end < NO_TIME_FOR_A_MODEL_NS
    return as_text(calls[-1].result) or None if has_turns or ended_at_once else None


def is_answer_itself(call: ToolCall, answer: str) -> bool:
    """Whether a last call only carries a structured answer, and ran no tool."""
    return call.name in _ANSWERING_TOOLS or bool(call.args and call.args == decoded(answer))


def is_paused(run: RunSpans, last: ModelCall | None) -> bool:
    """Whether the run returned in order to wait for a person."""
    if any(step.paused for step in run.steps) or (
        last and last.reply and last.reply.awaits_approval
    ):
        return True
    tool = _last_tool(run, last)  # the span of a tool that awaits approval is empty
    return bool(tool and not tool.error and tool.dialect.tool(tool.span).result is None)


def why_stopped(run: RunSpans, last: ModelCall | None, returned: Any) -> str | None:
    """Why what was recorded is not what the user got, though the agent did not fail."""
    if last and not last.error and (cause := _why_not_whole(last, returned)):
        return None if any(step.error for step in _outer_steps(run)) else cause
    if _was_left(run) and not (last and (last.is_final or last.error)):
        return None if is_paused(run, last) else LEFT
    was_tripped = any(_TRIPWIRE.search(step.error) for step in run.steps if step.error)
    has_only_checks = last is None and run.calls and all(s.kind != "tool" for s in run.steps)
    if (was_tripped or has_only_checks) and not find_answer(returned, None):
        return BLOCKED if was_tripped or not any(step.error for step in run.steps) else None
    return None


def stream_error(last: ModelCall | None, returned: Any) -> str | None:
    """The error that cut its answer short, though the agent itself raised none."""
    if last and last.error and last.was_left_midway:
        return last.error
    stream = read_stream(returned) if last is None or returned != _replied(last) else None
    return stream.error if stream else None


def _why_not_whole(last: ModelCall, returned: Any) -> str | None:
    if last.was_left_midway:
        return LEFT
    if not last.is_filtered:
        return None
    # An agent may answer for itself in place of the filtered reply.
    answer, replied = (find_answer(returned, None) or "").strip(), _replied(last) or ""
    return FILTERED if answer in replied else None


def _replied(call: ModelCall | None) -> str | None:
    return shown(call.reply) if call and call.reply and call.is_final else None


def _was_left(run: RunSpans) -> bool:
    """A framework also cancels the other steps when one fails."""
    outer = _outer_steps(run)
    return any(step.left for step in outer) and not any(step.error for step in outer)


def _outer_steps(run: RunSpans) -> list[Step]:
    return [step for step in run.steps if not step.nested and step.kind in ("agent", "chain")]


def _hands_over(last: ModelCall | None) -> bool:
    asked = last.reply.calls if last and last.reply else ()
    return any(is_handoff(as_text(call.name)) for call in asked)


def _last_tool(run: RunSpans, last: ModelCall | None) -> Step | None:
    """The tool after which a run of the OpenAI Agents SDK ended with no further model call."""
    if not (run.root and last and last.reply and last.reply.calls):
        return None
    if not any(step.dialect.is_agents_turn(step.span) for step in run.steps):
        return None
    own = [step for step in run.steps if not step.nested]
    if any(step.error or step.left for step in own if step.kind != "tool"):
        return None
    tools = (step for step in reversed(own) if step.kind == "tool")
    return next((step for step in tools if step.span.start >= last.span.start), None)
