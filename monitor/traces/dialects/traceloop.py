"""OpenLLMetry's workflow, task, agent and tool spans. Its model spans are plain GenAI."""

from typing import Any, ClassVar

from monitor.formats.messages import PartialCall, first, read_result
from monitor.formats.spans import Span
from monitor.traces.dialects.base import StepKind
from monitor.traces.dialects.genai import GenAI
from scorers.jsontext import as_text

_PROPERTIES = "traceloop.association.properties"


class Traceloop(GenAI):
    keys = ("traceloop.span.kind", "traceloop.workflow.name", "llm.request.type")
    scopes = ("opentelemetry.instrumentation.openai.v1",)
    kinds: ClassVar[dict[str, StepKind]] = {"workflow": "agent", "agent": "agent", "tool": "tool"}
    switch = "set TRACELOOP_TRACE_CONTENT=true"
    quotes_text = True
    inputs = ("traceloop.entity.input", *GenAI.inputs)
    outputs = ("traceloop.entity.output", *GenAI.outputs)
    sessions = tuple(
        f"{_PROPERTIES}.{name}"
        for name in ("session_id", "sessionId", "conversation_id", "thread_id", "chat_id")
    )

    def kind(self, span: Span) -> StepKind:
        return self.kinds.get(str(span.attributes.get(self.keys[0]))) or super().kind(span)

    def is_left(self, span: Span) -> bool:
        is_stream = any(event.name.endswith("completion.chunk") for event in span.events)
        return is_stream and not self.finish_reason(span)

    def omits_hosted_calls(self, span: Span) -> bool:
        """It says that a reply ended in a tool call if the provider searched on the way."""
        if not self.may_omit_hosted_calls(span):
            return False
        reply = self.reply(span) if "tool_call" in as_text(self.finish_reason(span)) else None
        return reply is not None and not reply.calls

    def output(self, span: Span) -> Any:
        value = super().output(span)
        if type(value) is dict and "kwargs" in value and "lc" not in value:  # LangChain's callback
            return first(value, ("outputs", "output"))
        return value

    def tool(self, span: Span) -> PartialCall:
        call = super().tool(span)
        if type(call.result) is dict and call.result.keys() == {"output", "kwargs"}:
            inner = read_result(call.result["output"])
            call.result, call.error = inner.result, call.error or inner.error
        call.name = span.attributes.get("traceloop.entity.name") or call.name
        return call
