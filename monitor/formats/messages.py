"""Reads chat messages in the shapes that model APIs and frameworks give them.

Emitters mostly record what the application passed, so any shape can turn up in any dialect:
OpenTelemetry parts, OpenAI chat and Responses, Anthropic, Gemini, Bedrock, LangChain,
LlamaIndex and the Vercel AI SDK.
"""

import re
from typing import Any

from msgspec import Struct

from monitor.formats.answers import without_thinking
from monitor.formats.values import error_message
from scorers.jsontext import as_text, decoded

PLACEHOLDERS = ("__REDACTED__", "<elided>", "[REDACTED]", "<REDACTED>")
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
_HOSTED_CALL = re.compile(
    r"(?:web_search|file_search|code_interpreter|image_generation|mcp|server_tool)_call"
    r"|(?:server|mcp)_tool_use"
)
_HOSTED_RESULT = re.compile(r"server_tool_call_response|\w+_tool_result")
_APPROVAL = "mcp_approval_request"
_MEDIA = ("image", "audio", "video", "file", "document", "blob", "uri", "binary", "inline")
_NESTED_CALLS = ("function_call", "functionCall", "toolUse")
_NESTED_RESULTS = ("function_response", "functionResponse", "toolResult")
_PART_KEYS = frozenset(
    (
        "type",
        "block_type",
        "text",
        "parts",
        "image",
        "inline_data",
        "inlineData",
        *_NESTED_CALLS,
        *_NESTED_RESULTS,
    )
)
_ARGUMENTS = (
    "arguments",
    "args",
    "input",
    "tool_input",
    "tool_kwargs",
    "inputParameters",
    "input_parameters",
)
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
    hosted: tuple[PartialCall, ...] = ()
    """Calls that the provider ran itself while it replied, with their results."""
    awaits_approval: bool = False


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
        return [message for item in value if (message := read_message(item))]
    if type(value) is not dict:
        return []
    if message := read_message(value):
        return [message]
    listed = first(value, _LISTS)
    messages = [ChatMessage("user", listed)] if type(listed) is str else read_prompt(listed)
    config = value.get("config")
    system = first(value, _SYSTEM) or (type(config) is dict and first(config, _SYSTEM))
    return [read_content("system", system), *messages] if messages and system else messages


def read_reply(value: Any) -> ChatMessage | None:
    """The model's message in a decoded response; of several choices, the first."""
    if type(value) is dict:
        if (message := read_message(value)) is not None:
            return message
        for key in ("choices", "generations", "candidates"):
            if type(choices := value.get(key)) is list and choices:
                choice = choices[0][0] if type(choices[0]) is list and choices[0] else choices[0]
                if type(choice) is dict:
                    said = first(choice, ("message", "content", "delta", "text"))
                    return read_message(said, "assistant") or read_content("assistant", said)
        inner = first(value, ("message", "output", "content", "messages"))
        return read_reply(inner) if type(inner) in (dict, list) else None
    messages = [t for t in read_prompt(value) if t.role == "assistant"]
    if len(messages) < 2:
        return messages[0] if messages else None
    if "finish_reason" in value[0] and all(
        message.text and not message.calls for message in messages
    ):
        return messages[0]
    return joined(messages)


def joined(messages: list[ChatMessage]) -> ChatMessage:
    """One reply from the items that the Responses API splits it into."""
    reply = read_content("assistant", [message.text for message in messages])
    reply.calls = tuple(call for message in messages for call in message.calls)
    reply.hosted = tuple(call for message in messages for call in message.hosted)
    reply.awaits_approval = any(message.awaits_approval for message in messages)
    return reply


def read_message(item: Any, default_role: str | None = None) -> ChatMessage | None:
    if type(item) is not dict:
        if type(item) is list and len(item) == 2 and type(item[0]) is str and item[0] in _ROLES:
            return read_content(_ROLES[item[0]], item[1])
        return None
    name = item.get("role")
    if (
        type(parts := item.get("parts")) is list
        and name in _PLAIN_ROLES
        and "tool_calls" not in item
    ):
        return read_content(name, parts)
    if name is None:
        kind = item.get("type")
        if type(inner := item.get("kwargs") if "lc" in item else item.get("data")) is dict:
            path = item.get("id")
            kind = inner.get("type") or (path[-1] if type(path) is list and path else kind)
            item = inner
        if type(kind) is str and (kind in _CALLS or kind in _RESULTS):
            return read_content("assistant" if kind in _CALLS else "tool", [item])
        if type(kind) is str and (kind == _APPROVAL or _HOSTED_CALL.fullmatch(kind)):
            return read_content("assistant", [item])
        name = item.get("role") or (kind if "content" in item or "tool_calls" in item else None)
    role = read_role(name) or default_role
    if role is None:
        return None
    if (content := parts) is None:
        content = first(item, ("content", "blocks", "contents", "refusal", "text"))
    message = read_content(
        role, as_text(content) if role != "tool" and _is_data(content) else content
    )
    if len(item) > 2 or content is None or "role" not in item:
        _add_extras(message, item)
    if role == "tool" and not message.results:
        extra = item.get("additional_kwargs")
        call_id = first(item, ("tool_call_id", "id")) or (
            type(extra) is dict and extra.get("tool_call_id")
        )
        result = (
            content
            if message.text is None and not message.media and type(content) is not str
            else message.text
        )
        error = as_text(result) or "error" if item.get("status") == "error" else None
        message.results = (PartialCall(call_id or None, item.get("name"), None, result, error),)
    return message


def read_content(role: str, content: Any) -> ChatMessage:
    """A message from its content: a text, a part or a list of parts."""
    if type(content) is str:
        if content in PLACEHOLDERS:
            return ChatMessage(role)
        return ChatMessage(role, without_thinking(content) if role == "assistant" else content)
    message = ChatMessage(role)
    if type(content) is dict:
        content = content.get("parts") or [content]
    texts = []
    for part in content if type(content) is list else ():
        if type(part) is dict:
            is_text = part.get("type") == "text" and not part.get("thought")
            part = part.get("content", part.get("text")) if is_text else _take_part(message, part)
        if type(part) is str and part not in PLACEHOLDERS:
            texts.append(part)
    if texts:
        message.text = texts[0] if len(texts) == 1 else "\n".join(filter(None, texts))
    if role == "assistant":
        message.text = message.text and without_thinking(message.text)
        if message.results:
            set_hosted_apart(message)
    return message


def set_hosted_apart(message: ChatMessage) -> None:
    """A call that is answered within its own message asks nothing of the application."""
    results = {as_text(result.id): result for result in message.results if result.id}
    asked: list[PartialCall] = []
    for call in message.calls:
        if as_text(call.id) in results or _HOSTED_CALL.fullmatch(as_text(call.name)):
            message.hosted += (call,)
        else:
            asked.append(call)
    message.calls = tuple(asked)
    for call in message.hosted:
        if result := results.get(as_text(call.id)):
            call.result, call.error = _without_ciphertext(result.result), result.error
            if type(call.result) is dict:
                call.error = call.error or error_message(
                    first(call.result, ("error", "error_code"))
                )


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
        if is_message and (message := read_message(value)) and message.results:
            call = message.results[0]
            call.result = read_result(call.result).result
            return call
        if kind == "text" and type(value.get("text")) is str:
            value = decoded(value["text"])
    elif type(value) is list and value and all(map(_is_block, value)):
        if len(value) == 1 and "json" in value[0]:
            return PartialCall(result=value[0]["json"])
        message = read_content("tool", value)
        value = decoded(shown(message))
    elif type(value) is str and value in PLACEHOLDERS:
        value = None
    return PartialCall(None, None, None, value)


def shown(message: ChatMessage) -> str | None:
    """A message's text, or a note of its media if that is all it holds."""
    if message.text or not message.media:
        return message.text
    return " ".join(f"[{kind}]" for kind in message.media)


def read_call(fields: dict[str, Any]) -> PartialCall:
    """A request for a tool, with its result where that is logged in the same object."""
    if type(nested := first(fields, _NESTED_CALLS)) is dict:
        fields = nested
    function = fields.get("function")
    inner = function if type(function) is dict else fields
    return PartialCall(
        first(fields, ("call_id", "toolCallId", "toolUseId", "tool_use_id", "tool_call_id", "id")),
        first(inner, ("name", "toolName", "tool_name")),
        first(inner, _ARGUMENTS),
        first(fields, ("result", "output")),
        error_message(fields.get("error")),
    )


def read_role(name: Any) -> str | None:
    if type(name) is not str:
        return None
    return _ROLES.get(name) or _ROLES.get(
        name.lower().removeprefix("messagerole.").removesuffix("chunk").removesuffix("message")
    )


def _is_data(content: Any) -> bool:
    """Whether a message's content is a number or the application's own object, and no part."""
    if type(content) is dict:
        return bool(content) and _PART_KEYS.isdisjoint(content)
    return type(content) in (int, float, bool)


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


def _add_extras(message: ChatMessage, item: dict[str, Any]) -> None:
    extra = item.get("additional_kwargs")
    calls = first(item, ("tool_calls", "tools_called")) or (
        type(extra) is dict and extra.get("tool_calls")
    )
    calls = decoded(calls) or [item.get("function_call")]
    if type(calls) is list and not message.calls:
        message.calls = tuple(read_call(call) for call in calls if type(call) is dict)
    if type(audio := item.get("audio")) is dict:
        message.media += ("audio",)
        message.text = message.text or as_text(audio.get("transcript")) or None


def _add_result(message: ChatMessage, part: dict[str, Any]) -> None:
    call = read_call(part)
    result = first(part, ("response", "result", "output", "content"))
    failed = part.get("is_error") or part.get("isError") or part.get("status") == "error"
    error = as_text(read_result(result).result) or "error" if failed else None
    message.results += (PartialCall(call.id, call.name, None, result, error),)


def _take_part(message: ChatMessage, part: dict[str, Any]) -> Any:
    """Return a part's text, or add its call, result or media to the message."""
    kind = part.get("type") or part.get("block_type")
    if type(kind) is not str:
        return _take_untyped_part(message, part)
    if kind in _TEXTS:
        return None if part.get("thought") else first(part, ("content", "text", "refusal"))
    if kind in _CALLS:
        message.calls += (read_call(part),)
    elif kind in _RESULTS:
        _add_result(message, part)
    elif _HOSTED_CALL.fullmatch(kind):
        message.hosted += (_hosted_call(kind, part),)
    elif _HOSTED_RESULT.fullmatch(kind):
        _add_result(message, {"response": part.get(kind)} | part)
    elif kind == _APPROVAL:
        message.calls += (read_call(part),)
        message.awaits_approval = True
    else:
        _add_media(message, kind, first(part, ("modality", "mime_type", "mediaType", "media_type")))
    return None


def _hosted_call(kind: str, part: dict[str, Any]) -> PartialCall:
    details = part.get(kind)  # OpenTelemetry keeps the provider's own item under the part's type
    fields = details | part if type(details) is dict else part
    call = read_call(fields)
    call.name = call.name or kind.removesuffix("_call")
    if call.args is None:
        own = {key: fields[key] for key in ("queries", "code") if key in fields}
        call.args = fields.get("action") or own
    if kind == "image_generation_call":
        call.result = "[image]"
    elif call.result is None:
        call.result = first(fields, ("results", "outputs"))
    call.error = call.error or ("failed" if fields.get("status") == "failed" else None)
    return call


def _without_ciphertext(result: Any) -> Any:
    """Anthropic hands back the pages that it searched in a form that only it can read."""
    if type(result) is not list:
        return result
    return [
        {k: v for k, v in page.items() if k != "encrypted_content"} if type(page) is dict else page
        for page in result
    ]


def _take_untyped_part(message: ChatMessage, part: dict[str, Any]) -> Any:
    """Gemini and Bedrock name a part by its one key."""
    if part.get("text") is not None:
        return None if part.get("thought") else part["text"]
    if type(call := first(part, _NESTED_CALLS)) is dict:
        message.calls += (read_call(call),)
    elif type(result := first(part, _NESTED_RESULTS)) is dict:
        _add_result(message, result)
    else:
        for key, value in part.items():
            if type(value) is dict:
                _add_media(message, key, first(value, ("mime_type", "mimeType")))
    return None


def _add_media(message: ChatMessage, kind: str, detail: Any) -> None:
    if any(word in kind for word in _MEDIA):
        described = f"{detail} {kind}"
        message.media += (next((word for word in _MEDIA[:3] if word in described), "file"),)
