"""A conversation logged as OpenAI-style `messages`, whose last turn is the interaction."""

from typing import Any

from monitor.errors import InputError
from monitor.formats import values
from scorers import Message, ToolCall
from scorers.jsontext import as_text, decoded

_ROLES = {"developer": "system", "human": "user", "ai": "assistant", "model": "assistant"}
_BODY_KEYS = {"content", "tool_calls", "function_call", "refusal"}
_TOOL_PARTS = ("tool_use", "tool_result")
_UNSPOKEN_PARTS = (*_TOOL_PARTS, "thinking", "redacted_thinking", "reasoning")


def is_conversation(value: Any) -> bool:
    return bool(value) and type(value) is list and all(is_message(item) for item in value)


def is_message(value: Any) -> bool:
    return type(value) is dict and "role" in value and bool(value.keys() & _BODY_KEYS)


def history(value: Any, field: str = "history") -> list[Message]:
    return [Message(_role(m, field), _spoken(m)) for m in values.objects(value, field)]


def replies(response: Any) -> list[dict[str, Any]]:
    """The messages given, or the one in a logged chat completion or in its `choices`."""
    response = decoded(response)
    if is_conversation(response):
        return list(response)
    if type(response) is dict and "choices" in response:
        response = response["choices"]
    if response and type(response) is list and type(response[0]) is dict:
        response = response[0].get("message")
    if type(response) is str:
        return [{"role": "assistant", "content": response}]
    return [response] if is_message(response) else []


def conversation_fields(messages: list[dict[str, Any]]) -> dict[str, Any]:
    """No `output` unless the last turn has a reply: a logged request is no failure to answer."""
    said = history(messages, "messages")
    asked = [
        index
        for index, message in enumerate(said)
        if message.role == "user" and (message.content or not _tool_parts(messages[index]))
    ]
    if not asked:
        raise InputError("messages has no message from the user")
    start = asked[-1]
    fields: dict[str, Any] = {
        "instructions": "\n\n".join(m.content for m in said if m.role == "system") or None,
        "history": [m for m in said[:start] if m.role in ("user", "assistant") and m.content],
        "input": said[start].content,
        "tool_calls": _tool_calls(messages[start + 1 :]),
    }
    answers = [m.content for m in said[start + 1 :] if m.role == "assistant"]
    if answers and said[-1].role == "assistant" and not _requests(messages[-1]):
        fields["output"] = answers[-1]
    return fields


def _role(message: dict[str, Any], field: str) -> str:
    role = message.get("role")
    if type(role) is not str or not is_message(message):
        raise InputError(f"each message in {field} needs a role and content")
    return _ROLES.get(role.lower(), role.lower())


def _spoken(message: dict[str, Any]) -> str:
    content = message.get("content") or message.get("refusal")
    if type(content) is not list:
        return as_text(content)
    return "\n".join(filter(None, map(_part_text, content)))


def _part_text(part: Any) -> str:
    if type(part) is not dict or not (part.keys() & {"type", "text"}):
        return as_text(part)
    kind = as_text(part.get("type"))
    if kind in _UNSPOKEN_PARTS:
        return ""
    if "text" in part or "refusal" in part:
        return as_text(part.get("text", part.get("refusal")))
    return f"[{kind.removeprefix('input_').removesuffix('_url')}]"


def _tool_parts(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message.get("content")
    parts = content if type(content) is list else []
    return [part for part in parts if type(part) is dict and part.get("type") in _TOOL_PARTS]


def _requests(message: dict[str, Any]) -> list[dict[str, Any]]:
    listed = values.objects(message.get("tool_calls") or message.get("function_call"), "tool_calls")
    return listed + [part for part in _tool_parts(message) if part["type"] == "tool_use"]


def _tool_calls(turn: list[dict[str, Any]]) -> list[ToolCall]:
    calls: list[ToolCall] = []
    unanswered: dict[str, list[ToolCall]] = {}
    for message in turn:
        for request in _requests(message):
            calls.append(values.tool_call(request, "tool_calls"))
            unanswered.setdefault(as_text(request.get("id")), []).append(calls[-1])
        is_result = message["role"].lower() in ("tool", "function")
        for result in [message] if is_result else _tool_parts(message):
            call_id = as_text(result.get("tool_call_id", result.get("tool_use_id")))
            if result.get("type") != "tool_use" and unanswered.get(call_id):
                call = unanswered[call_id].pop(0)
                if result.get("is_error") or result.get("status") == "error":
                    call.error = _spoken(result) or "failed"
                else:
                    call.result = decoded(_spoken(result))
    return calls
