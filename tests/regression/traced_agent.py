"""Instrumented agents, with a provider and an exporter of their own as in production."""

import asyncio
import json
import threading

from opentelemetry import context, logs, trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

production = InMemorySpanExporter()
provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(production))
tracer = provider.get_tracer("agent")
logger = logs.get_logger("agent")  # nobody sets this provider up


def _tool(word, parent=None):
    attributes = {
        "openinference.span.kind": "TOOL",
        "tool.name": "look_up",
        "input.value": json.dumps({"word": word}),
        "output.value": "found",
    }
    tracer.start_span("look_up", parent, attributes=attributes).end()


async def whole(messages):
    word = messages[-1]["content"]
    attributes = {"openinference.span.kind": "AGENT", "input.value": word, "output.value": word}
    with tracer.start_as_current_span("agent", context.Context(), attributes=attributes):
        await asyncio.sleep(0.01)
        _tool(word)
        await asyncio.sleep(0.01)
    return word


def tool_in_a_thread(messages):
    word = messages[-1]["content"]
    for parent in (context.get_current(), None):
        thread = threading.Thread(target=_tool, args=[word, parent])
        thread.start()
        thread.join()
    return word


def content_in_logs(messages):
    word = messages[-1]["content"]
    function = {"name": "look_up", "arguments": json.dumps({"word": word})}
    asks = {"tool_calls": [{"id": "1", "type": "function", "function": function}]}
    events = [("gen_ai.user.message", {"content": word})]
    _chat(events, asks, "tool_calls")
    events += [("gen_ai.assistant.message", asks)]
    _chat([*events, ("gen_ai.tool.message", {"id": "1", "content": "found"})], {"content": word})
    return word


def _chat(events, message, reason="stop"):
    choice = ("gen_ai.choice", {"index": 0, "finish_reason": reason, "message": message})
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
    with tracer.start_as_current_span("chat m", attributes=attributes):
        for name, body in [*events, choice]:
            logger.emit(event_name=name, body=body)


def without_content(messages):
    with tracer.start_as_current_span(
        "agent", attributes={"gen_ai.operation.name": "invoke_agent"}
    ):
        named = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "look_up"}
        for _ in range(5):
            tracer.start_span("execute_tool look_up", attributes=named).end()
    return "Done."


def failing_quietly(messages):
    attributes = {"openinference.span.kind": "AGENT", "input.value": messages[-1]["content"]}
    with tracer.start_as_current_span("agent", attributes=attributes) as span:
        span.set_status(trace.StatusCode.ERROR, "out of quota")
    return "Something went wrong."
