"""Reads chat messages in the shapes that model APIs and frameworks give them.

Emitters mostly record what the application passed, so any shape can turn up in any dialect:
OpenTelemetry parts, OpenAI chat and Responses, Anthropic, Gemini, Bedrock, LangChain,
LlamaIndex and the Vercel AI SDK.
"""

from typing import Any

from msgspec import Struct

from scorers.jsontext import as_text, decoded

PLACEHOLDERS = ("__REDACTED__", "<elided>", "[REDACTED]")
"""What emitters write in place of content that they hide. A set would hash each long text."""

_ROLES = {
    "user": "user", "human": "user",
    "assistant": "assistant", "ai": "assistant", "model": "assistant", "chatbot": "assistant",
    "system": "system", "developer": "system",
    "tool": "tool", "function": "tool",
}  # fmt: skip
_PLAIN_ROLES = ("user", "assistant", "system")
_TEXTS = frozenset({"text", "input_text", "output_text", "refusal"})
_CALLS = frozenset({"tool_call", "tool-call", "tool_use", "function_call", "custom_tool_call"})
_RESULTS = frozenset(
    {"tool_call_response", "tool-result", "tool_result"}
    | {"function_call_output", "custom_tool_call_output"}
)
_MEDIA = ("image", "audio", "video", "file", "document", "blob", "uri", "binary", "inline")
_NESTED_CALLS = ("function_call", "functionCall", "toolUse")
_NESTED_RESULTS = ("function_response", "functionResponse", "toolResult")
_LISTS = ("messages", "contents", "input", "prompt")
_SYSTEM = ("system", "instructions", "system_instruction", "systemInstruction")


class PartialCall(Struct, gc=False, eq=False):
    """A request for a tool, its result, or both."""

    id: Any = None
    name: Any = None
    args: Any = None
    result: Any = None
    error: str | None = None


class ChatMessage(Struct, gc=False):
    role: str
    text: str | None = None
    """None if the message has no text or the emitter hid it."""
    calls: tuple[PartialCall, ...] = ()
    results: tuple[PartialCall, ...] = ()
    media: tuple[str, ...] = ()


def first(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if (value := fields.get(key)) is not None:
            return value
    return None


def read_prompt(value: Any) -> list[ChatMessage]:
    """The messages of a decoded request or message list; none if it is neither."""
    if type(value) is list:
        if value and type(value[0]) is list and value[0] and type(value[0][0]) is not str:
            value = value[0]  # LangChain batches its prompts
        return [turn for item in value if (turn := read_message(item))]
    if type(value) is not dict:
        return []
    if turn := read_message(value):
        return [turn]
    messages = first(value, _LISTS)
    turns = [ChatMessage("user", messages)] if type(messages) is str else read_prompt(messages)
    config = value.get("config")
    system = first(value, _SYSTEM) or (type(config) is dict and first(config, _SYSTEM))
    return [read_content("system", system), *turns] if turns and system else turns


def read_reply(value: Any) -> ChatMessage | None:
    """The model's message in a decoded response; of several choices, the first."""
    if type(value) is dict:
        if (turn := read_message(value)) is not None:
            return turn
        for key in ("choices", "generations", "candidates"):
            if type(choices := value.get(key)) is list and choices:
                choice = choices[0][0] if type(choices[0]) is list and choices[0] else choices[0]
                if type(choice) is dict:
                    message = first(choice, ("message", "content", "delta", "text"))
                    return read_message(message, "assistant") or read_content("assistant", message)
        inner = first(value, ("message", "output", "content", "messages"))
        return read_reply(inner) if type(inner) in (dict, list) else None
    turns = [t for t in read_prompt(value) if t.role == "assistant"]
    if len(turns) < 2:
        return turns[0] if turns else None
    if "finish_reason" in value[0] and all(turn.text and not turn.calls for turn in turns):
        return turns[0]
    return joined(turns)


def joined(turns: list[ChatMessage]) -> ChatMessage:
    """One reply from the items that the Responses API splits it into."""
    reply = read_content("assistant", [turn.text for turn in turns])
    reply.calls = tuple(call for turn in turns for call in turn.calls)
    return reply


def read_message(item: Any, default_role: str | None = None) -> ChatMessage | None:
    if type(item) is not dict:
        if type(item) is list and len(item) == 2 and type(item[0]) is str and item[0] in _ROLES:
            return read_content(_ROLES[item[0]], item[1])
        return None
    name = item.get("role")
    if type(parts := item.get("parts")) is list and name in _PLAIN_ROLES:
        return read_content(name, parts)
    if name is None:
        kind = item.get("type")
        if type(inner := item.get("kwargs") if "lc" in item else item.get("data")) is dict:
            path = item.get("id")
            kind = inner.get("type") or (path[-1] if type(path) is list and path else kind)
            item = inner
        if type(kind) is str and (kind in _CALLS or kind in _RESULTS):
            return read_content("assistant" if kind in _CALLS else "tool", [item])
        name = item.get("role") or (kind if "content" in item or "tool_calls" in item else None)
    role = read_role(name) or default_role
    if role is None:
        return None
    if (content := parts) is None:
        content = first(item, ("content", "blocks", "contents", "refusal", "text"))
    turn = read_content(role, content)
    if len(item) > 2 or content is None:
        _add_extras(turn, item)
    if role == "tool" and not turn.results:
        extra = item.get("additional_kwargs")
        call_id = first(item, ("tool_call_id", "id")) or (
            type(extra) is dict and extra.get("tool_call_id")
        )
        result = (
            content
            if turn.text is None and not turn.media and type(content) is not str
            else turn.text
        )
        error = as_text(result) or "error" if item.get("status") == "error" else None
        turn.results = (PartialCall(call_id or None, item.get("name"), None, result, error),)
    return turn


def read_content(role: str, content: Any) -> ChatMessage:
    """A message from its content: a text, a part or a list of parts."""
    if type(content) is str:
        return ChatMessage(role, None if content in PLACEHOLDERS else content)
    turn = ChatMessage(role)
    if type(content) is dict:
        content = content.get("parts") or [content]
    texts = []
    for part in content if type(content) is list else ():
        if type(part) is dict:
            is_text = part.get("type") == "text"
            part = part.get("content", part.get("text")) if is_text else _take_part(turn, part)
        if type(part) is str and part not in PLACEHOLDERS:
            texts.append(part)
    if texts:
        turn.text = texts[0] if len(texts) == 1 else "\n".join(filter(None, texts))
    return turn


def read_result(value: Any) -> PartialCall:
    """A tool's result, without the message or content blocks that a framework put around it."""
    value = decoded(value)
    if type(value) is dict:
        kind = value.get("type")
        if kind in ("text", "json", "error-text", "error-json", "content") and "value" in value:
            call = read_result(value["value"])
            call.error = as_text(call.result) if kind.startswith("error") else None
            return call
        is_message = kind in ("tool", "constructor") or value.get("role") == "tool"
        if is_message and (turn := read_message(value)) and turn.results:
            call = turn.results[0]
            call.result = read_result(call.result).result
            return call
        if kind == "text" and type(value.get("text")) is str:
            value = decoded(value["text"])
    elif type(value) is list and value and all(map(_is_block, value)):
        if len(value) == 1 and "json" in value[0]:
            return PartialCall(result=value[0]["json"])
        turn = read_content("tool", value)
        value = decoded(shown(turn))
    elif type(value) is str and value in PLACEHOLDERS:
        value = None
    return PartialCall(None, None, None, value)


def shown(turn: ChatMessage) -> str | None:
    """A message's text, or a note of its media if that is all it holds."""
    if turn.text or not turn.media:
        return turn.text
    return " ".join(f"[{kind}]" for kind in turn.media)


def read_call(fields: dict[str, Any]) -> PartialCall:
    if fields.get("type") == "tool_call" and "arguments" in fields:
        return PartialCall(fields.get("id"), fields.get("name"), fields["arguments"])
    function = fields.get("function")
    inner = function if type(function) is dict else fields
    return PartialCall(
        first(fields, ("call_id", "toolCallId", "toolUseId", "tool_use_id", "tool_call_id", "id")),
        first(inner, ("name", "toolName", "tool_name")),
        first(inner, ("arguments", "args", "input", "tool_kwargs")),
    )


def read_role(name: Any) -> str | None:
    if type(name) is not str:
        return None
    return _ROLES.get(name) or _ROLES.get(
        name.lower().removeprefix("messagerole.").removesuffix("chunk").removesuffix("message")
    )


def _is_block(item: Any) -> bool:
    if type(item) is not dict:
        return False
    kind = item.get("type") or item.get("block_type")
    if kind is None:
        return len(item) == 1 and next(iter(item)) in ("text", "json", "image")
    if kind in ("text", "input_text"):
        return "text" in item or "content" in item
    return (
        kind in ("image", "image_url", "input_image", "audio")
        and len(item) <= 4
        and "id" not in item
    )


def _add_extras(turn: ChatMessage, item: dict[str, Any]) -> None:
    extra = item.get("additional_kwargs")
    calls = item.get("tool_calls") or (type(extra) is dict and extra.get("tool_calls"))
    calls = decoded(calls) or [item.get("function_call")]
    if type(calls) is list and not turn.calls:
        turn.calls = tuple(read_call(call) for call in calls if type(call) is dict)
    if type(audio := item.get("audio")) is dict:
        turn.media += ("audio",)
        turn.text = turn.text or as_text(audio.get("transcript")) or None


def _add_result(turn: ChatMessage, part: dict[str, Any]) -> None:
    call = read_call(part)
    result = first(part, ("response", "result", "output", "content"))
    failed = part.get("is_error") or part.get("isError") or part.get("status") == "error"
    error = as_text(read_result(result).result) or "error" if failed else None
    turn.results += (PartialCall(call.id, call.name, None, result, error),)


def _take_part(turn: ChatMessage, part: dict[str, Any]) -> Any:
    """Return a part's text, or add its call, result or media to the turn."""
    kind = part.get("type") or part.get("block_type")
    if type(kind) is not str:
        return _take_untyped_part(turn, part)
    if kind in _TEXTS:
        return first(part, ("content", "text", "refusal"))
    if kind in _CALLS:
        turn.calls += (read_call(part),)
    elif kind in _RESULTS:
        _add_result(turn, part)
    else:
        _add_media(turn, kind, first(part, ("modality", "mime_type", "mediaType", "media_type")))
    return None


def _take_untyped_part(turn: ChatMessage, part: dict[str, Any]) -> Any:
    """Gemini and Bedrock name a part by its one key."""
    if part.get("text") is not None:
        return None if part.get("thought") else part["text"]
    if type(call := first(part, _NESTED_CALLS)) is dict:
        turn.calls += (read_call(call),)
    elif type(result := first(part, _NESTED_RESULTS)) is dict:
        _add_result(turn, result)
    else:
        for key, value in part.items():
            if type(value) is dict:
                _add_media(turn, key, first(value, ("mime_type", "mimeType")))
    return None


def _add_media(turn: ChatMessage, kind: str, detail: Any) -> None:
    if any(word in kind for word in _MEDIA):
        described = f"{detail} {kind}"
        turn.media += (next((word for word in _MEDIA[:3] if word in described), "file"),)
