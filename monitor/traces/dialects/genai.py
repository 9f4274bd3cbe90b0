"""OpenTelemetry's GenAI conventions in all three generations: messages in attributes, one event
per message, and numbered `gen_ai.prompt.N` attributes. Pydantic AI and others use them.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from monitor.formats.documents import find_documents
from monitor.formats.messages import (
    ChatMessage,
    PartialCall,
    first,
    read_content,
    read_message,
    read_result,
    read_role,
)
from monitor.formats.spans import Attributes, Event, Span
from monitor.traces.dialects.base import Dialect, StepKind, indexed, unquoted
from monitor.traces.payloads import is_cut
from scorers.jsontext import as_text, decoded

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_MESSAGE_EVENTS = {
    f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")
}
_ARGUMENTS = (
    "gen_ai.tool.call.arguments",
    "tool_arguments",
    "gen_ai.tool.input",
    "gen_ai.tool.args",
)
_RESULTS = ("gen_ai.tool.call.result", "tool_response", "gen_ai.tool.output", "gen_ai.tool.result")
_SWITCHES = {
    "pydantic-ai": "set include_content=True in Pydantic AI's InstrumentationSettings",
    "opentelemetry.instrumentation.openai_v2": f"set {CAPTURE}=true, and export logs too",
    "com.anthropic.sdk.python": "set ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE=content",
    "litellm": "leave turn_off_message_logging off in LiteLLM",
    "autogen-core": "AutoGen records no messages, so also instrument its model client, for example "
    "with OpenInference's OpenAIInstrumentor",
}
_BY_REFERENCE = (
    "its messages are stored by reference, which is not followed; unset "
    f"OTEL_INSTRUMENTATION_GENAI_COMPLETION_HOOK, or also set {CAPTURE}=SPAN_ONLY"
)
_MODEL_OPERATION = re.compile("completion|responses|messages|generate_content|llm_call")
_WRAPPING_OPERATION = re.compile("agent|step|task|workflow|chain|tool|loop|run|turn")
_REFERENCES = ("gen_ai.input.messages_ref", "gen_ai.output.messages_ref")


class GenAI(Dialect):
    keys: ClassVar[tuple[str, ...]] = (
        "gen_ai.operation.name",
        "gen_ai.request.model",
        "gen_ai.system",
        "gen_ai.tool.name",
        "gen_ai.agent.name",
        "gen_ai.input.messages",
        "gen_ai.output.messages",
        "gen_ai.prompt.0.content",
        "gen_ai.prompt",
    )
    kinds: ClassVar[dict[str, StepKind]] = {
        "chat": "model",
        "text_completion": "model",
        "generate_content": "model",
        "completion": "model",
        "responses": "model",
        "execute_tool": "tool",
        "retrieval": "retriever",
        "retrieve": "retriever",
        "retriever": "retriever",
        "invoke_agent": "agent",
        "invoke_workflow": "agent",
        "embeddings": "other",
        "embedding": "other",
        "create_agent": "other",
        "guardrail": "check",
        "apply_guardrail": "check",
    }
    switch = f"set {CAPTURE}=SPAN_ONLY and OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental"
    inputs: ClassVar[tuple[str, ...]] = ("gen_ai.input.messages", "gen_ai.prompt")
    outputs: ClassVar[tuple[str, ...]] = (
        "gen_ai.output.messages",
        "gen_ai.completion",
    )
    models: ClassVar[tuple[str, ...]] = ("gen_ai.request.model", "gen_ai.response.model")
    sessions: ClassVar[tuple[str, ...]] = ("session.id", "gen_ai.conversation.id")
    input_tokens: ClassVar[tuple[str, ...]] = (
        "gen_ai.usage.input_tokens",
        "gen_ai.usage.prompt_tokens",
    )
    output_tokens: ClassVar[tuple[str, ...]] = (
        "gen_ai.usage.output_tokens",
        "gen_ai.usage.completion_tokens",
    )
    cache_reads: ClassVar[tuple[str, ...]] = (
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
    )
    cache_writes: ClassVar[tuple[str, ...]] = (
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_creation_input_tokens",
        "gen_ai.usage.cache_write.input_tokens",
        "gen_ai.usage.cache_write_input_tokens",
    )

    def kind(self, span: Span) -> StepKind:
        attributes = span.attributes
        if operation := attributes.get("gen_ai.operation.name") or attributes.get(
            "llm.request.type"
        ):
            return GenAI.kinds.get(name := str(operation).lower()) or _kind_of_own(name, attributes)
        if "gen_ai.tool.name" in attributes:
            return "tool"
        if "gen_ai.request.model" in attributes or "gen_ai.prompt.0.content" in attributes:
            return "other" if "embed" in span.name.lower() else "model"
        return "agent" if "gen_ai.agent.name" in attributes else "chain"

    def content_switch(self, span: Span) -> str:
        return (
            _BY_REFERENCE
            if _find(span, _REFERENCES)
            else _SWITCHES.get(span.origin.scope, self.switch)
        )

    def is_paused(self, span: Span) -> bool:
        if "final_result" not in span.attributes:
            return False
        returned = as_text(span.attributes["final_result"])  # Pydantic AI's deferred calls
        return returned.startswith('{"calls":') and '"approvals":' in returned

    def may_omit_hosted_calls(self, span: Span) -> bool:
        is_responses_api = as_text(span.attributes.get("gen_ai.response.id")).startswith("resp_")
        return is_responses_api and ".instrumentation." in span.origin.scope

    def is_agents_turn(self, span: Span) -> bool:
        scope = span.origin.scope
        is_agent = span.attributes.get("gen_ai.operation.name") == "invoke_agent"
        # OpenLIT calls each of the SDK's other spans an agent too.
        return is_agent and scope.endswith("openai_agents") and not scope.startswith("openlit")

    def awaits_logs(self, span: Span) -> bool:
        ends = ("gen_ai.choice", "gen_ai.client.inference.operation.details")
        return not any(event.name in ends for event in _events(span))

    def input(self, span: Span) -> Any:
        value = span.attributes.get(self.inputs[0]) or _find(span, self.inputs)
        if value is None:
            value = _message_events(span) or _numbered(span.attributes, "gen_ai.prompt.") or None
        if value is None and span.error:  # a failed model call has no messages of its own
            value = span.attributes.get("pydantic_ai.all_messages")
        return self.payload(value)

    def output(self, span: Span) -> Any:
        if "final_result" in span.attributes:  # Pydantic AI's answer, whole even if it is JSON
            if self.is_paused(span):
                return None
            return [{"role": "assistant", "content": as_text(span.attributes["final_result"])}]
        value = span.attributes.get(self.outputs[0]) or _find(span, self.outputs)
        if value is None:
            choices = [_choice(e) for e in _events(span) if e.name == "gen_ai.choice"]
            choices = [choice for choice in choices if not choice.get("index")]
            numbered = _numbered(span.attributes, "gen_ai.completion.")
            value = choices[-1:] or [m for m in numbered if read_role(m["role"])][:1] or None
        return self.payload(value)

    def prompt(self, span: Span) -> list[ChatMessage]:
        messages = super().prompt(span)
        if messages and messages[0].role == "system":
            return messages
        system = _find(span, ("gen_ai.system_instructions",))
        if system and not is_cut(parts := decoded(system)):
            message = read_content("system", parts)
            messages.insert(
                0, message if message.text is not None else read_content("system", system)
            )
        return messages

    def tool(self, span: Span) -> PartialCall:
        attributes = span.attributes
        args, result = first(attributes, _ARGUMENTS), first(attributes, _RESULTS)
        if args is None or result is None:
            given, returned = self._tool_payloads(span)
            args, result = given if args is None else args, returned if result is None else result
        call = read_result(unquoted(result))
        call.id = attributes.get("gen_ai.tool.call.id") or call.id
        call.name = attributes.get("gen_ai.tool.name") or span.name.removeprefix("execute_tool ")
        call.args = args
        if attributes.get("gen_ai.tool.status") == "error":
            call.error = as_text(call.result) or "error"
        return call

    def _tool_payloads(self, span: Span) -> tuple[Any, Any]:
        """A tool's arguments and result where they are recorded as the span's input and output."""
        args, result = self.input(span), self.output(span)
        if type(args) is list and args and (message := read_message(args[0])):
            args = message.calls[0].args if message.calls else args[0].get("content")
        if type(result) is list and result and (message := read_message(result[0])):
            result = (
                message.results[0].result
                if message.results
                else result[0].get("content", message.text)
            )
        return args, result

    def documents(self, span: Span) -> list[str]:
        value = decoded(span.attributes.get("gen_ai.retrieval.documents"))
        return find_documents(value) if type(value) is list else super().documents(span)


def _kind_of_own(operation: str, attributes: Attributes) -> StepKind:
    """For an operation that the conventions do not name, such as LiteLLM's `acompletion`."""
    if "embed" in operation:
        return "other"
    has_prompt = "gen_ai.input.messages" in attributes and not _WRAPPING_OPERATION.search(operation)
    is_call = has_prompt or _MODEL_OPERATION.search(operation)
    return "model" if is_call and "gen_ai.request.model" in attributes else "chain"


def _find(span: Span, keys: tuple[str, ...]) -> Any:
    """An attribute of the span, or else of one of its events."""
    value = first(span.attributes, keys)
    if value is None:
        for event in span.events:
            fields = event.body if type(event.body) is dict else {}
            if value := first(event.attributes, keys) or first(fields, keys):
                break
    return value


def _events(span: Span) -> Sequence[Event]:
    """Older Pydantic AI keeps its events in one attribute."""
    if type(packed := decoded(span.attributes.get("events"))) is list:
        return [Event(as_text(e.get("event.name")), e) for e in packed if type(e) is dict]
    for event in span.events:
        if type(event.body) is dict and not event.body.keys().isdisjoint(("input", "output")):
            return [*span.events, *_moved_events(event.body)]
    return span.events


def _moved_events(body: Attributes) -> Iterator[Event]:
    """The events that Bedrock AgentCore's exporter takes off a span and joins in one log record."""
    for side in ("input", "output"):
        listed = body[side].get("messages") if type(body.get(side)) is dict else None
        for message in listed if type(listed) is list else ():
            if type(message) is dict:
                content = message.get("content")
                fields = content if type(content) is dict else {"content": content}
                if side == "input":
                    yield Event(f"gen_ai.{message.get('role')}.message", fields)
                # Earlier replies are listed as output too, which has lost their places.
                elif "message" in fields or fields is not content:
                    yield Event("gen_ai.choice", fields)


def _fields(event: Event) -> Attributes:
    body = decoded(event.body or event.attributes.get("gen_ai.event.content"))
    if type(body) is dict:
        return body
    return {"content": body} if body else event.attributes


def _content(value: Any) -> Any:
    """Content blocks that were recorded as JSON, decoded; any other text as it is."""
    blocks = decoded(value)
    if type(blocks) is list and type(value) is str:
        message = read_content("", blocks)
        if all(type(b) is dict for b in blocks) and (
            message.text or message.calls or message.results or message.media
        ):
            return blocks
    return None if is_cut(value) and value[0] == "[" else value


def _message_events(span: Span) -> list[Attributes]:
    messages = []
    for event in _events(span):
        if role := _MESSAGE_EVENTS.get(event.name):
            fields = _fields(event)
            messages.append({"role": role, **fields, "content": _content(fields.get("content"))})
    return messages


def _choice(event: Event) -> Attributes:
    fields = _fields(event)
    message = fields.get("message", fields)
    if type(message) is not dict:
        message = {"content": _content(message)}
    return {
        "tool_calls": fields.get("tool_calls"),
        **message,
        "role": "assistant",
        "index": fields.get("index"),
        "finish_reason": fields.get("finish_reason"),
    }


def _numbered(attributes: Attributes, prefix: str) -> list[Attributes]:
    messages = indexed(attributes, prefix)
    for fields in messages:
        fields.setdefault("role", "user" if prefix == "gen_ai.prompt." else "assistant")
        fields["content"] = _content(fields.get("content", fields.get("user")))
        calls = indexed(fields, "tool_calls.")
        if "function_call.name" in fields:
            calls.append({key.removeprefix("function_call."): v for key, v in fields.items()})
        if calls:
            fields["tool_calls"] = [
                {key.removeprefix("function."): value for key, value in call.items()}
                for call in calls
            ]
    return messages
