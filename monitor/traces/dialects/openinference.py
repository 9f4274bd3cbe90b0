"""OpenInference: Arize's instrumentations of OpenAI, LangChain, LlamaIndex and many more."""

import re
from typing import Any, ClassVar

from monitor.formats.messages import (
    PLACEHOLDERS,
    ChatMessage,
    PartialCall,
    joined,
    read_content,
    read_role,
    set_hosted_apart,
    shown,
)
from monitor.formats.spans import Attributes, Span
from monitor.traces.dialects.base import Dialect, StepKind, indexed
from scorers.jsontext import as_text, decoded

_HOSTED = re.compile(
    r'_call"(?<!function_call")(?<!tool_call")|mcp_tool_use|server_tool_use|mcp_approval_request'
)


class OpenInference(Dialect):
    keys: ClassVar[tuple[str, ...]] = (
        "openinference.span.kind",
        "llm.input_messages.0.message.role",
    )
    kinds: ClassVar[dict[str, StepKind]] = {
        "llm": "model",
        "tool": "tool",
        "retriever": "retriever",
        "agent": "agent",
        "embedding": "other",
        "reranker": "other",
        "guardrail": "check",
        "evaluator": "check",
        "prompt": "other",
    }
    switch = "unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_OUTPUTS and their like"
    inputs = ("input.value", "tool_call.function.arguments")
    outputs = ("output.value",)
    models = ("llm.model_name", "gen_ai.request.model")
    tool_names = ("tool.name",)
    call_ids = ("tool.id", "tool_call.id", "gen_ai.tool.call.id")
    sessions = ("session.id",)
    input_tokens = ("llm.token_count.prompt",)
    output_tokens = ("llm.token_count.completion",)
    cache_reads = ("llm.token_count.prompt_details.cache_read",)
    cache_writes = ("llm.token_count.prompt_details.cache_write",)

    def kind(self, span: Span) -> StepKind:
        attributes = span.attributes
        if "tool.name" in attributes:  # LangChain calls any tool named "…agent…" an agent
            return "tool"
        kind = self.kinds.get(
            str(attributes.get("openinference.span.kind", "llm")).lower(), "chain"
        )
        return (
            "other"
            if kind == "tool" and span.name.startswith(("handoff", "execute_tool (merged"))
            else kind
        )

    def prompt(self, span: Span) -> list[ChatMessage]:
        if span.lost_attributes:  # the numbered messages may stop before the latest one
            return super().prompt(span)
        messages = [
            _message(fields, "user") for fields in indexed(span.attributes, "llm.input_messages.")
        ]
        if messages and (
            messages[-1].text is not None or messages[-1].results or messages[-1].media
        ):
            return messages
        return super().prompt(span) or messages

    def reply(self, span: Span) -> ChatMessage | None:
        messages = [
            _message(fields, "assistant")
            for fields in indexed(span.attributes, "llm.output_messages.")
        ]
        if not messages or span.lost_attributes:
            return super().reply(span) or (messages[0] if messages else None)
        reply = messages[0] if len(messages) == 1 else joined(messages)
        # The numbered messages leave out the provider's own calls, or show them as requests.
        has_hosted = _HOSTED.search(as_text(span.attributes.get("output.value")))
        if (
            has_hosted
            and (whole := super().reply(span))
            and (whole.hosted or whole.awaits_approval)
        ):
            return whole
        set_hosted_apart(reply)
        return reply if reply.text or reply.calls else super().reply(span) or reply

    def is_left(self, span: Span) -> bool:
        response = span.attributes.get("output.value")
        is_stream = type(response) is str and '"chat.completion.chunk"' in response[-300:]
        return is_stream and not self.finish_reason(span)

    def is_agents_turn(self, span: Span) -> bool:
        return span.origin.scope.endswith("openai_agents") and "agent.name" in span.attributes

    def documents(self, span: Span) -> list[str]:
        documents = indexed(span.attributes, "retrieval.documents.")
        texts = [as_text(document.get("document.content")) for document in documents]
        return [t for t in texts if t and t not in PLACEHOLDERS] or super().documents(span)

    def model(self, span: Span) -> Any:
        if name := super().model(span):
            return name
        parameters = decoded(span.attributes.get("llm.invocation_parameters"))
        return parameters.get("model") if type(parameters) is dict else None


def _message(fields: Attributes, default_role: str) -> ChatMessage:
    role, content = fields.get("message.role", default_role), fields.get("message.content")
    if content is None or len(fields) > 2:
        content = _parts(fields) or content
    if role == "tool" or "message.tool_call_id" in fields:
        message = read_content("tool", content)
        result = PartialCall(
            fields.get("message.tool_call_id"), fields.get("message.name"), None, shown(message)
        )
        message.results = (result,)
        return message
    message = read_content(read_role(role) or default_role, content)
    if content is None or len(fields) > 2:
        message.calls = _calls(fields)
    return message


def _parts(fields: Attributes) -> list[Attributes]:
    return [
        {"type": part.get("message_content.type", "text"), "text": part.get("message_content.text")}
        for part in indexed(fields, "message.contents.")
    ]


def _calls(fields: Attributes) -> tuple[PartialCall, ...]:
    if name := fields.get("message.function_call_name"):
        return (PartialCall(None, name, fields.get("message.function_call_arguments_json")),)
    return tuple(
        [
            PartialCall(
                call.get("tool_call.id"),
                call.get("tool_call.function.name"),
                call.get("tool_call.function.arguments"),
            )
            for call in indexed(fields, "message.tool_calls.")
        ]
    )
