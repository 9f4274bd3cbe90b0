"""One conversation, as each model API and framework writes it."""

import json

from scorers import Message, ToolCall

RULES, HELLO, GREETING = "Be brief.", "Where is order 7?", "It has shipped."
QUESTION, ANSWER = "Refund it, and order 8.", "Order 7 is refunded. Order 8 is locked."
LOOK = ("c1", "get_order", {"id": 7}, {"status": "shipped"})
FIRST = ("c2", "refund_order", {"id": 7}, {"refunded": 12})
SECOND = ("c3", "refund_order", {"id": 8}, {"locked": True})

HISTORY = [Message("user", HELLO), Message("assistant", GREETING, [ToolCall(*LOOK[1:])])]
CALLS = [ToolCall(*FIRST[1:]), ToolCall(*SECOND[1:])]


def conversation(say, ask, answer, has_ids=True):
    """`ask` and `answer` turn calls into lists of messages. With ids, results are out of order."""
    return [
        say("system", RULES),
        say("user", HELLO),
        *ask([LOOK]),
        *answer([LOOK]),
        say("assistant", GREETING),
        say("user", QUESTION),
        *ask([FIRST, SECOND]),
        *answer([SECOND, FIRST] if has_ids else [FIRST, SECOND]),
        say("assistant", ANSWER),
    ]


def plain(role, text):
    return {"role": role, "content": text}


def each(message):
    return lambda calls: [message(*call) for call in calls]


def parts(role, key, part):
    return lambda calls: [{"role": role, key: [part(*call) for call in calls]}]


def openai_call(id, name, args, _):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}


def langchain(kind, **fields):
    return {"type": kind, "data": {"content": "", **fields}}


SHAPES = {
    "openai": conversation(
        plain,
        parts("assistant", "tool_calls", openai_call),
        each(lambda id, _, __, result: plain("tool", json.dumps(result)) | {"tool_call_id": id}),
    ),
    "responses": conversation(
        lambda role, text: {
            "type": "message",
            "role": role,
            "content": [{"type": "input_text", "text": text}],
        },
        each(
            lambda id, name, args, _: {
                "type": "function_call",
                "call_id": id,
                "name": name,
                "arguments": json.dumps(args),
            }
        ),
        each(
            lambda id, _, __, result: {
                "type": "function_call_output",
                "call_id": id,
                "output": json.dumps(result),
            }
        ),
    ),
    "anthropic": conversation(
        lambda role, text: plain(role, [{"type": "text", "text": text}]),
        parts(
            "assistant",
            "content",
            lambda id, name, args, _: {"type": "tool_use", "id": id, "name": name, "input": args},
        ),
        parts(
            "user",
            "content",
            lambda id, _, __, result: {
                "type": "tool_result",
                "tool_use_id": id,
                "content": [{"type": "text", "text": json.dumps(result)}],
            },
        ),
    ),
    "bedrock": conversation(
        lambda role, text: plain(role, [{"text": text}]),
        parts(
            "assistant",
            "content",
            lambda id, name, args, _: {"toolUse": {"toolUseId": id, "name": name, "input": args}},
        ),
        parts(
            "user",
            "content",
            lambda id, _, __, result: {
                "toolResult": {"toolUseId": id, "content": [{"json": result}]}
            },
        ),
    ),
    "gemini": conversation(
        lambda role, text: {"role": role.replace("assistant", "model"), "parts": [{"text": text}]},
        parts(
            "model",
            "parts",
            lambda _, name, args, __: {"functionCall": {"name": name, "args": args}},
        ),
        parts(
            "user",
            "parts",
            lambda _, name, __, result: {"functionResponse": {"name": name, "response": result}},
        ),
        has_ids=False,
    ),
    "vercel": conversation(
        plain,
        parts(
            "assistant",
            "content",
            lambda id, name, args, _: {
                "type": "tool-call",
                "toolCallId": id,
                "toolName": name,
                "input": args,
            },
        ),
        parts(
            "tool",
            "content",
            lambda id, name, _, result: {
                "type": "tool-result",
                "toolCallId": id,
                "toolName": name,
                "output": {"type": "json", "value": result},
            },
        ),
    ),
    "langchain": conversation(
        lambda role, text: langchain(
            {"user": "human", "assistant": "ai"}.get(role, role), content=text
        ),
        lambda calls: [
            langchain("ai", tool_calls=[{"id": c[0], "name": c[1], "args": c[2]} for c in calls])
        ],
        each(
            lambda id, _, __, result: langchain("tool", content=json.dumps(result), tool_call_id=id)
        ),
    ),
    "opentelemetry": conversation(
        lambda role, text: {"role": role, "parts": [{"type": "text", "content": text}]},
        parts(
            "assistant",
            "parts",
            lambda id, name, args, _: {
                "type": "tool_call",
                "id": id,
                "name": name,
                "arguments": args,
            },
        ),
        parts(
            "tool",
            "parts",
            lambda id, _, __, result: {"type": "tool_call_response", "id": id, "response": result},
        ),
    ),
}
