"""The Vercel AI SDK's own `ai.*` attributes. From version 7 its default is plain GenAI."""

from typing import Any

from monitor.formats.messages import ChatMessage, first, read_call
from monitor.formats.spans import Span
from monitor.traces.dialects.base import Dialect, StepKind
from scorers.jsontext import decoded

_TEXTS = ("ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object")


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

    def kind(self, span: Span) -> StepKind:
        operation = str(span.attributes["ai.operationId"])
        if operation == "ai.toolCall":
            return "tool"
        if operation.endswith((".doGenerate", ".doStream")):
            return "model"
        return "agent" if operation.startswith(("ai.generate", "ai.stream")) else "other"

    def output(self, span: Span) -> Any:
        return first(span.attributes, _TEXTS) or super().output(span)

    def reply(self, span: Span) -> ChatMessage | None:
        text = first(span.attributes, _TEXTS)
        listed = decoded(first(span.attributes, ("ai.response.toolCalls", "ai.result.toolCalls")))
        calls = tuple(map(read_call, listed)) if type(listed) is list else ()
        return None if text is None and not calls else ChatMessage("assistant", text, calls)
