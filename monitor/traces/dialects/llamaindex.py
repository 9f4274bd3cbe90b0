"""LlamaIndex: its own exporter, which records span events, and OpenInference's view of it."""

import re
from typing import Any

from monitor.formats.literals import python_literal
from monitor.formats.messages import ChatMessage, PartialCall, first, read_message
from monitor.formats.response_metadata import finish_reason
from monitor.formats.spans import Attributes, Span
from monitor.traces.dialects.base import Dialect, StepKind, unquoted
from monitor.traces.dialects.openinference import OpenInference
from scorers.jsontext import as_text, decoded

_PRINTED_CALL = re.compile(r"ToolCall\(tool_name='([^']+)'")
_PRINTED_ID = re.compile(r"tool_id='([^']+)'\)$")
_PRINTED_ANSWER = re.compile(
    r"""StopEvent\(result=AgentOutput\(.{0,200}?text=('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)\]"""
)
_MODEL_STARTS = ("LLMChatStartEvent", "LLMCompletionStartEvent")
_HOLD_FINISH = ("choices", "candidates", "stop_reason", "done_reason")
_RESTATES = ".parse_agent_output"
"""Beneath it, an agent with an `output_cls` has a model restate its answer in that form."""


class LlamaIndex(Dialect):
    keys = ()
    scopes = ("llamaindex.opentelemetry.tracer",)
    switch = (
        "LlamaIndex's own exporter loses streamed replies; pass streaming=False to the agent, "
        "or use openinference-instrumentation-llama-index"
    )

    def kind(self, span: Span) -> StepKind:
        if _event(span, *_MODEL_STARTS):
            return "model"
        if _event(span, "RetrievalEndEvent"):
            return "retriever"
        if span.name.endswith(("Tool.call", "Tool.acall")):
            return "tool"
        return "check" if span.name.endswith(_RESTATES) else "chain"

    def notice(self, span: Span) -> str | None:
        return _notice(span)

    def input(self, span: Span) -> Any:
        started = _event(span, *_MODEL_STARTS, "QueryStartEvent", "AgentChatWithStepStartEvent")
        return decoded(
            first(started, ("messages", "prompt", "query", "query.query_str", "user_msg"))
        )

    def output(self, span: Span) -> Any:
        printed = as_text(_event(span, "workflow.output").get("output"))
        if answer := _PRINTED_ANSWER.match(printed):  # absent if it was cut short
            return python_literal(answer[1])
        ended = _event(span, "QueryEndEvent", "LLMCompletionEndEvent", "RetrievalEndEvent")
        return self.payload(unquoted(first(ended, ("response.response", "response.text", "nodes"))))

    def reply(self, span: Span) -> ChatMessage | None:
        if not (ended := _event(span, "LLMChatEndEvent")):
            return super().reply(span)
        return read_message(
            {
                "role": "assistant",
                "blocks": decoded(ended.get("response.message.blocks")),
                "tool_calls": ended.get("response.message.additional_kwargs.tool_calls"),
            }
        )

    def tool(self, span: Span) -> PartialCall:
        printed = as_text(span.attributes.get("llamaindex.step.input_summary"))
        name, call_id = _PRINTED_CALL.match(printed), _PRINTED_ID.search(printed)
        return PartialCall(call_id and call_id[1], name and name[1])

    def finish_reason(self, span: Span) -> Any:
        ended = _event(span, "LLMChatEndEvent", "LLMCompletionEndEvent")
        raw = {key: decoded(ended.get(f"response.raw.{key}")) for key in _HOLD_FINISH}
        return finish_reason(raw)

    def model(self, span: Span) -> Any:
        return first(_event(span, *_MODEL_STARTS), ("model_dict.model_name", "model_dict.model"))

    def tokens(self, span: Span) -> tuple[Any, Any]:
        ended = _event(span, "LLMChatEndEvent", "LLMCompletionEndEvent")
        counts = "response.additional_kwargs"
        return ended.get(f"{counts}.prompt_tokens"), ended.get(f"{counts}.completion_tokens")


class LlamaIndexOpenInference(OpenInference):
    keys = ()
    scopes = ("openinference.instrumentation.llama_index",)

    def kind(self, span: Span) -> StepKind:
        kind = "check" if span.name.endswith(_RESTATES) else super().kind(span)
        # Every private method of a model or a retriever is given its class's kind.
        return "chain" if kind in ("model", "retriever") and "._" in span.name else kind

    def notice(self, span: Span) -> str | None:
        return _notice(span)

    def output(self, span: Span) -> Any:
        value = super().output(span)
        if type(value) is str:
            return None if value.startswith("StopEvent(") else value.removeprefix("assistant: ")
        return value

    def tool(self, span: Span) -> PartialCall:
        call = super().tool(span)
        if type(output := call.result) is dict and "raw_output" in output:
            call.result = decoded(output["raw_output"])
            call.error = as_text(call.result) or "error" if output.get("is_error") else None
        return call


def _notice(span: Span) -> str | None:
    return "CancelledError" if _event(span, "span.cancelled", "SpanCancelledEvent") else span.error


def _event(span: Span, *names: str) -> Attributes:
    return next((event.attributes for event in span.events if event.name in names), {})
