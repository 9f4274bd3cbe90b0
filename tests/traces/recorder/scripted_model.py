"""A model that gives scripted replies over OpenAI's, Anthropic's and Gemini's APIs."""

import json
from itertools import count
from typing import NamedTuple

CHECKING = "Check this text."
"""Instructions that mark a side call, which is answered outside the script."""
TITLING = "Write a short title for this chat:"

_numbers = count(1)


class Reply(NamedTuple):
    text: str | None = None
    call: tuple | None = None
    """A tool's name and arguments."""
    hosted: tuple = ()
    """What the provider did itself before it answered, in its own API's form."""
    status: int = 200
    thought: str | None = None
    is_filtered: bool = False
    """The provider's content filter stops it."""
    breaks: bool = False
    """Its stream has an error event in place of its last chunk."""


script: list[Reply] = []


def answer(path, request):
    """The status, content type and body that answer a request."""
    if CHECKING in json.dumps(request):
        reply = Reply('{"unsafe":false}')
    elif TITLING in json.dumps(request):
        reply = Reply("Renewing a loan")
    else:
        reply = script.pop(0) if len(script) > 1 else script[0]
    if reply.status != 200:
        return reply.status, "application/json", b'{"error": {"message": "The model is away."}}'
    apis = {"/chat/completions": _chat, "/responses": _responses, "/messages": _anthropic}
    api = next((api for ending, api in apis.items() if path.endswith(ending)), _gemini)
    body, events = api(reply, next(_numbers), request.get("model"))
    if not request.get("stream") and "stream" not in path:
        return 200, "application/json", json.dumps(body).encode()
    if reply.breaks:
        events[-1] = {"error": {"message": "The model is away.", "type": "server_error"}}
    frames = (
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    )
    return 200, "text/event-stream", "".join(frames).encode()


def pieces(text):
    return [text[start : start + 6] for start in range(0, len(text or ""), 6)]


def _chat(reply, number, model):
    message, reason = {"role": "assistant", "content": reply.text}, "stop"
    deltas = [{"role": "assistant", "content": piece} for piece in pieces(reply.text)]
    if reply.thought:
        message["reasoning_content"] = reply.thought
        deltas.insert(0, {"role": "assistant", "reasoning_content": reply.thought})
    if reply.is_filtered:
        reason = "content_filter"
    if reply.call:
        function = {"name": reply.call[0], "arguments": json.dumps(reply.call[1])}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        message["tool_calls"], reason, deltas = [call], "tool_calls", [message]
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    head = {"id": f"chatcmpl-{number}", "created": 1, "model": model}
    choice = {"index": 0, "message": message, "finish_reason": reason}
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage})
    return (
        {**head, "object": "chat.completion", "choices": [choice], "usage": usage},
        [{**head, "object": "chat.completion.chunk", **chunk} for chunk in chunks],
    )


def _responses(reply, number, model):
    text = {"type": "output_text", "text": reply.text, "annotations": []}
    item = {"type": "message", "role": "assistant", "content": [text]}
    if reply.call:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": reply.call[0]}
        item["arguments"] = json.dumps(reply.call[1])
    read = 900 if reply.hosted else 100  # what its own tools found is billed as input
    usage = {"input_tokens": read, "output_tokens": 10, "total_tokens": read + 10}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    body = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": model}
    body |= {"status": "completed", "usage": usage, "reasoning": {"effort": None}, "tools": []}
    body |= {"text": {"format": {"type": "text"}}, "tool_choice": "auto"}
    body["parallel_tool_calls"] = True
    body["output"] = [*reply.hosted, {"id": f"item_{number}", "status": "completed", **item}]
    return body, [{"type": "response.completed", "response": body, "sequence_number": 0}]


def _anthropic(reply, number, model):
    block, reason = {"type": "text", "text": reply.text}, "end_turn"
    empty, delta = block | {"text": ""}, {"type": "text_delta", "text": reply.text}
    if reply.call:
        empty = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.call[0], "input": {}}
        block, reason = empty | {"input": reply.call[1]}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.call[1])}
    usage = {"input_tokens": 100, "output_tokens": 10}
    head = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    return head | {"content": [*reply.hosted, block], "stop_reason": reason, "usage": usage}, [
        {"type": "message_start", "message": head | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _gemini(reply, number, _model):
    part = {"text": reply.text}
    if reply.call:
        part = {"functionCall": {"name": reply.call[0], "args": reply.call[1]}}
    parts = [{"text": reply.thought, "thought": True}, part] if reply.thought else [part]
    reason = "SAFETY" if reply.is_filtered else "STOP"
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": reason}
    if reply.hosted:
        candidate["groundingMetadata"] = {"webSearchQueries": ["loan L-71"]}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    body = {"candidates": [candidate], "usageMetadata": usage, "responseId": f"r{number}"}
    earlier = [{"role": "model", "parts": [{"text": piece}]} for piece in pieces(reply.text)]
    if not earlier or reply.thought:
        return body, [body]
    last = body | {"candidates": [candidate | {"content": earlier.pop()}]}
    return body, [*({"candidates": [{"content": content}]} for content in earlier), last]
