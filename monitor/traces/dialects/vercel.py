"""The Vercel AI SDK: its own `ai.*` attributes, and GenAI, which is its default from version 7."""

from typing import Any

from monitor.formats.messages import ChatMessage, first, read_call
from monitor.formats.spans import Span
from monitor.traces.dialects.base import Dialect, StepKind
from monitor.traces.dialects.genai import GenAI
from scorers.jsontext import as_text, decoded

_TEXTS = ("ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object")
# A call that was aborted has no error, and none of these.
_ENDS = ("gen_ai.response.finish_reasons", "ai.response.finishReason", *_TEXTS)


class Vercel(Dialect):
    keys = ("ai.operationId",)
    switch = "leave recordInputs and recordOutputs on in the AI SDK's telemetry settings"
    inputs = ("ai.prompt.messages", "ai.prompt", "ai.toolCall.args", "ai.toolCall.input")
    outputs = ("ai.toolCall.result", "ai.toolCall.output")
    quotes_text = True
    models = ("ai.model.id",)
    tool_names = ("ai.toolCall.name",)
    call_ids = ("ai.toolCall.id",)
    sessions = tuple(
        f"ai.{place}.{name}"
        for place in ("settings.context", "telemetry.metadata")
        for name in ("sessionId", "session_id", "conversationId", "threadId", "chatId")
    )
    input_tokens = ("ai.usage.inputTokens", "ai.usage.promptTokens")
    output_tokens = ("ai.usage.outputTokens", "ai.usage.completionTokens")
    cache_reads = ("ai.usage.inputTokenDetails.cacheReadTokens", "ai.usage.cachedInputTokens")
    cache_writes = ("ai.usage.inputTokenDetails.cacheWriteTokens",)

    def kind(self, span: Span) -> StepKind:
        operation = str(span.attributes["ai.operationId"])
        if operation == "ai.toolCall":
            return "tool"
        if operation.endswith((".doGenerate", ".doStream")):
            return "model"
        return "agent" if operation.startswith(("ai.generate", "ai.stream")) else "other"

    def is_left(self, span: Span) -> bool:
        return not span.error and not first(span.attributes, _ENDS)

    def output(self, span: Span) -> Any:
        return first(span.attributes, _TEXTS) or super().output(span)

    def reply(self, span: Span) -> ChatMessage | None:
        text = first(span.attributes, _TEXTS)
        listed = decoded(first(span.attributes, ("ai.response.toolCalls", "ai.result.toolCalls")))
        calls = tuple(map(read_call, listed)) if type(listed) is list else ()
        if calls and text and self.finish_reason(span) in ("stop", ["stop"]):
            return ChatMessage("assistant", text, hosted=calls)
        return None if text is None and not calls else ChatMessage("assistant", text, calls)


class VercelGenAI(GenAI):
    keys = ()
    shared_scopes = ("gen_ai",)
    switch = Vercel.switch

    def is_left(self, span: Span) -> bool:
        return not span.error and not first(span.attributes, (*_ENDS, *self.outputs))

    def is_paused(self, span: Span) -> bool:
        return '"type":"tool_approval_request"' in as_text(first(span.attributes, self.outputs))
