"""Reads one run into an interaction, or says why there is none."""

from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from monitor.config.sections import AssemblyConfig
from monitor.formats.answers import is_printed_object
from monitor.formats.conversation import (
    history_before,
    instructions_in,
    question_in,
    question_index,
    withholds_sources,
)
from monitor.formats.labels import labels_from
from monitor.formats.media import remove_media
from monitor.formats.messages import ChatMessage, first, read_prompt, shown
from monitor.formats.outcome import NotScored
from monitor.formats.streams import CUT_OFF, read_stream
from monitor.formats.tools import called_tools, read_tools
from monitor.traces import answering
from monitor.traces.payloads import find_question, is_cut, is_data
from monitor.traces.runs import RunSpans
from monitor.traces.session_sampling import session_in
from monitor.traces.side_calls import is_chat_title, is_safety_check
from monitor.traces.steps import ModelCall
from monitor.traces.tokens import add_tokens, total
from monitor.traces.tool_calls import read_tool_calls
from scorers import Interaction, Message, ToolCall
from scorers.actions import ending_of
from scorers.interaction import SOURCES_MISSING, Ending
from scorers.jsontext import as_text
from scorers.judge.prompt import MARKER

NO_AGENT_SPANS = "it has no agent span or model call in a known dialect"
_NO_ANSWER = "its last model call asks for a tool, and no answer follows in this trace"
_CUT = "its answer was cut short; raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"
_PRINTED = "an object's printed form was recorded in place of its answer: return the text instead"
_FRAMED = "its answer is a stream of events with no text that can be read: trace the model call too"
_TITLE = "it is a model call that only gives a conversation its title"
_GUARDRAIL = "it is a model call that only checks whether a text is safe"
_FRAMING_TOKENS = 200  # what a provider may add around a prompt


class Reading(Struct, gc=False):
    result: Interaction | NotScored
    missing: bool = False
    """Something that should be there is not, and may still come."""


def name_agent(run: RunSpans, config: AssemblyConfig) -> str:
    return (
        _attribute(run, config.agent_attributes) or _attribute(run, ("service.name",)) or "default"
    )


def read_run(
    run: RunSpans, trace_id: str, agent: str, config: AssemblyConfig, has_ended: bool
) -> Reading:
    """`has_ended` is False where no span shows that the run is over."""
    root = run.root
    returned = answering.returned_by(run)
    calls = answering.own_calls(run, returned)
    if not has_ended or _root_error(run):
        calls = _without_last_asides(calls)
    if not calls and root is None:
        return Reading(NotScored(trace_id, "not_an_agent", NO_AGENT_SPANS))
    last = calls[-1] if calls else None
    instructions = last.instructions if last else None
    if _is_judge(run, instructions):
        return Reading(NotScored(trace_id, "not_an_agent", "it is the monitor's own judge call"))
    if len(run.calls) == 1 and is_chat_title(run.calls[0]):
        return Reading(NotScored(trace_id, "not_an_agent", _TITLE))

    broken = answering.stream_error(last, returned)
    if not broken and (stopped := answering.why_stopped(run, last, returned)):
        return Reading(NotScored(trace_id, "incomplete", stopped), missing=last is None)
    if last and last.is_final and (doubt := last.steps[-1].dialect.doubt(last.steps[-1].span)):
        return Reading(NotScored(trace_id, "no_content", doubt))

    given = root.dialect.input(root.span) if root else None
    question = _question(given, calls)
    answer = answering.answer_of(run, returned, last)
    error = _error(run, last, answer) or broken
    if len(run.calls) == 1 and not error and is_safety_check(run.calls[0], answer):
        return Reading(NotScored(trace_id, "not_an_agent", _GUARDRAIL))
    if question is None and error:  # a failed call may lose what a step around it kept
        inputs = (
            s.dialect.input(s.span)
            for s in run.steps
            if s.kind in ("agent", "chain") and not s.nested
        )
        question = next(filter(None, map(question_in, map(read_prompt, inputs))), None)
    tool_calls, missing = read_tool_calls(run.steps, run.calls, last)
    if answer is not None and last and not last.is_final and tool_calls:
        missing = False  # structured output comes as a last call that no tool answers
        if answering.is_answer_itself(tool_calls[-1], answer):
            tool_calls.pop()
    elif answer is None and error is None and not missing:
        answer = answering.last_tools_answer(run, last, tool_calls)
    missing = missing or (question is None and any(map(_awaits_prompt, calls)))
    if answer is None and error is None and question and last and last.said_nothing:
        answer = ""
    unanswered = (call for call in run.calls if call.reply is None and not call.said_nothing)
    missing = missing or any(map(_awaits_reply, unanswered))
    ending = (
        _ending_without_answer(run, last, tool_calls)
        if question and not answer and not error
        else None
    )
    if ending is not None:
        answer, missing = None, missing and ending != "paused"
    elif error is None and (answer is None or (question is None and not calls)):
        return _unscored(run, trace_id, last, question, missing)

    prompt = last.prompt if last else []
    history, media = _history(prompt, question)
    if history is None:
        prompt = (calls[0].prompt if calls else None) or read_prompt(given)
        history = _history(prompt, None)[0]
        instructions = instructions or instructions_in(prompt)
    media += last.reply.media if last and last.reply else ()
    interaction = Interaction(
        id=f"{trace_id}-{run.id.hex()}",
        trace_id=trace_id,
        agent=agent,
        version=_attribute(run, config.version_attributes),
        session_id=_session(run),
        instructions=instructions,
        history=history or [],
        input="" if question is None and error is None else question,
        output=answer,
        context=_context(run),
        tool_calls=tool_calls,
        error=error,
    )
    if media:
        interaction.metadata["attachments"] = list(media)
    if _lacks_documents(run) or _lacks_hosted_results(run, last, returned):
        interaction.metadata[SOURCES_MISSING] = True
    if question is None:
        interaction.metadata["input_missing"] = True
    if ending is None and not error and last and last.is_truncated:
        ending = "truncated"
    interaction.ending = ending or ending_of(interaction)
    remove_media(interaction)
    interaction.labels = _labels(run)
    if last and (called := called_tools(interaction)):
        offered = (step.dialect.tool_definitions(step.span) for step in last.steps)
        interaction.tools = read_tools(next(filter(None, offered), None), called)
    _add_usage(interaction, run, calls)
    return Reading(interaction, missing)


def _root_error(run: RunSpans) -> str | None:
    """That of its agent's span, or of the ordinary span that was opened around it alone."""
    if run.root:
        return run.root.error
    is_enclosed = run.around and run.around[0].id == run.id and not run.is_one_turn
    return run.around[0].error if is_enclosed else None


def _without_last_asides(calls: list[ModelCall]) -> list[ModelCall]:
    """A loop that stopped after a call that never saw the question, such as a summariser's, has
    not answered."""
    question = question_in(calls[0].prompt) if len(calls) > 1 else None
    for count in range(len(calls), 0, -1) if question else ():
        call = calls[count - 1]
        if call.reply and call.reply.calls:
            return calls[:count]
        prompt = call.prompt if call.is_final else []
        if not prompt or any(m.results or (question or "") in (m.text or "") for m in prompt):
            break
    return calls


def _is_judge(run: RunSpans, instructions: str | None) -> bool:
    if instructions and instructions.startswith(MARKER):
        return True
    # Anyone can send this header to an agent, so it excuses only a lone model call.
    if run.root or len(run.calls) > 1 or instructions:
        return False
    spans = (*run.around, *(step.span for step in run.steps))
    agents = (first(span.attributes, ("user_agent.original", "http.user_agent")) for span in spans)
    return any(as_text(agent).startswith("agent-monitor") for agent in agents)


def _question(given: Any, calls: list[ModelCall]) -> str | None:
    """What the agent was given, else what its first model call was asked."""
    is_messages = type(given) is list and given and type(given[0]) is dict
    if (is_messages or type(given) is str) and (question := find_question(given, None)):
        return question
    prompted = None
    if calls:
        prompted, latest = question_in(calls[0].prompt), question_in(calls[-1].prompt)
        if prompted is None or (latest and latest in prompted):  # a classifier may quote it
            prompted = latest
    question = find_question(given, prompted) or prompted
    if question is None and not calls and is_data(given):
        return as_text(given)
    return given if question is None and given == "" else question


def _error(run: RunSpans, last: ModelCall | None, answer: str | None) -> str | None:
    """Why the run failed. A failure that it recovered from does not count."""
    if run.root and run.root.error and run.root.kind == "agent":
        return run.root.error
    if answer:
        return _root_error(run)
    if last and last.error:
        return last.error
    if last is None and not any(step.kind == "agent" for step in run.steps):
        return None
    since = last.span.end if last else 0
    outer = [
        s.error
        for s in run.steps
        if s.kind in ("agent", "chain") and not s.nested and s.span.end >= since
    ]
    return next(filter(None, (*outer, *(span.error for span in run.around[:1]))), None)


def _ending_without_answer(
    run: RunSpans, last: ModelCall | None, tool_calls: list[ToolCall]
) -> Ending | None:
    """Why no answer is due, if its root span shows that the run has ended."""
    if answering.is_paused(run, last) and (run.root or not any(s.paused for s in run.steps)):
        return "paused"
    if run.root is None:
        return None
    done = Interaction(input=None, output=None, tool_calls=tool_calls)
    has_result = bool(tool_calls) and tool_calls[-1].result is not None
    # A model call after the handoff that was not recorded may have been another agent's answer.
    is_silent = not run.calls or run.calls[-1].reply is not None or run.calls[-1].said_nothing
    return "handoff" if has_result and is_silent and ending_of(done) == "handoff" else None


def _labels(run: RunSpans) -> dict[str, str]:
    top = (run.root or run.steps[0]).span
    spans = ([top] if run.root else []) + run.around[:1] or [top]
    return labels_from(*(span.attributes for span in spans), top.origin.resource)


def _awaits_reply(call: ModelCall) -> bool:
    return not call.error and any(step.dialect.awaits_logs(step.span) for step in call.steps)


def _awaits_prompt(call: ModelCall) -> bool:
    """Whether the log events that hold its prompt may be on their way."""
    step = call.steps[-1]
    if any(event.time for event in step.span.events):
        return call.reply is not None
    return call.reply is None and step.dialect.awaits_logs(step.span)


def _unscored(
    run: RunSpans, trace_id: str, last: ModelCall | None, question: str | None, missing: bool
) -> Reading:
    step = last.steps[-1] if last else run.steps[0]
    if last is None and step.kind != "agent":
        return Reading(NotScored(trace_id, "not_an_agent", NO_AGENT_SPANS), missing=True)
    if is_cut(output := step.dialect.output(step.span)):
        return Reading(NotScored(trace_id, "incomplete", _CUT))
    if type(output) is str and is_printed_object(output):
        return Reading(NotScored(trace_id, "no_content", _PRINTED))
    if stream := read_stream(output):
        if stream.is_cut:
            return Reading(NotScored(trace_id, "incomplete", CUT_OFF))
        return Reading(NotScored(trace_id, "no_content", _FRAMED))
    if question and last and last.reply and last.reply.calls:
        return Reading(NotScored(trace_id, "incomplete", _NO_ANSWER), missing=True)
    what = "its answer was not recorded" if question else "it has no message content"
    detail = f"{what}: {step.dialect.content_switch(step.span)}"
    return Reading(
        NotScored(trace_id, "no_content", detail),
        missing or last is None or step.dialect.logs_answer,
    )


def _history(
    prompt: list[ChatMessage], question: str | None
) -> tuple[list[Message] | None, tuple[str, ...]]:
    """What was said before the question, and the question's media. None if it is not there."""
    index = question_index(prompt)
    while index >= 0 and question and question not in (shown(prompt[index]) or ""):
        index = question_index(prompt[:index]) if len(prompt) - index < 50 else -1
    if index < 0:
        return None, ()
    return history_before(prompt, index), prompt[index].media


def _lacks_documents(run: RunSpans) -> bool:
    """Whether the emitter left out what a retriever returned."""
    return any(
        step.kind == "retriever"
        and not step.error
        and step.dialect.output(step.span) is None
        and not step.dialect.documents(step.span)
        for step in run.steps
    )


def _lacks_hosted_results(run: RunSpans, last: ModelCall | None, returned: Any) -> bool:
    """Whether a provider's own tool told the model more than its calls show."""
    replies = [call.reply for call in run.calls if call.reply]
    if any(reply.hosted for reply in replies):
        return withholds_sources(replies)
    if any(step.dialect.omits_hosted_calls(step.span) for step in run.steps):
        return True
    if last and any(step.dialect.may_omit_hosted_calls(step.span) for step in last.steps):
        # What they found is billed as input. So is the thinking of the run's earlier calls.
        thinking = total(call.tokens[1] for call in run.calls if call is not last) or 0
        if last.unseen_input_tokens > _FRAMING_TOKENS + thinking:
            return True
    state = returned.get("messages") if type(returned) is dict else None
    return type(state) is list and any(message.hosted for message in read_prompt(state[-1:]))


def _context(run: RunSpans) -> list[str]:
    texts: list[str] = []
    for step in run.steps:
        if step.kind == "retriever" and not step.in_check:
            texts += step.dialect.documents(step.span)
    return list(dict.fromkeys(texts))


def _session(run: RunSpans) -> str | None:
    """Outermost first: a sub-agent may have a session of its own."""
    for span in run.around + [step.span for step in (run.root, *run.steps) if step]:
        if session := session_in(span.attributes):
            return session
    return None


def _attribute(run: RunSpans, keys: tuple[str, ...]) -> str | None:
    top = (run.root or run.steps[0]).span
    resource = top.origin.resource
    for key in keys:
        value = top.attributes.get(key) or resource.get(key)
        if not value and not key.startswith("service."):
            for step in run.steps:
                if key in step.span.attributes and not step.nested:
                    value = step.span.attributes[key]
                    break
        if value:
            return as_text(value)
    return None


def _add_usage(interaction: Interaction, run: RunSpans, calls: list[ModelCall]) -> None:
    root = run.root
    for call in reversed(calls):
        if model := call.model:
            break
    else:
        model = root and root.dialect.model(root.span)
    interaction.model = as_text(model) if model else None
    add_tokens(interaction, run.calls, root)

    if root:
        start, end = root.span.start, root.span.end
    else:
        spans = [span for span in run.around[:1] if span.id == run.id] or [
            s.span for s in run.steps
        ]
        start, end = min(span.start for span in spans), max(span.end for span in spans)
    if 0 < start < 2**63:
        interaction.timestamp = datetime.fromtimestamp(start / 1e9, UTC)
        interaction.latency_seconds = (end - start) / 1e9 if start <= end < 2**63 else None
