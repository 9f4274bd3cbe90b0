"""Records the demo agent's runs with OpenTelemetry, in the GenAI conventions."""

import json
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from opentelemetry import trace

from monitor.demo.shop import ARTICLES, INSTRUCTIONS, ToolError

MODEL = "simulated-model"

Conversation = list[dict[str, str]]
Tools = Callable[[str, dict[str, Any]], dict[str, Any]]
"""What `agent-monitor test` hands an agent, to call in place of its real tools."""


class Recording:
    """One run. Its clock is simulated, so that the demo can begin with hours of history."""

    def __init__(
        self, tracer: trace.Tracer, start: float | None = None, tools: Tools | None = None
    ) -> None:
        self._tracer, self._tools = tracer, tools
        self._now = start or time.time()

    def run(self, messages: Conversation, session: str, reply: Callable[[], str]) -> str:
        asked = {"gen_ai.input.messages": _messages(messages)}
        named = {"gen_ai.agent.name": "support", "gen_ai.conversation.id": session}
        with self._span("invoke_agent", "support", 0.01, asked | named) as root:
            answer = reply()
            said = _messages([{"role": "assistant", "content": answer}])
            call = {
                "gen_ai.request.model": MODEL,
                "gen_ai.system_instructions": json.dumps(_parts(INSTRUCTIONS)),
                "gen_ai.output.messages": said,
                "gen_ai.usage.input_tokens": len(str(messages) + INSTRUCTIONS) // 4,
                "gen_ai.usage.output_tokens": len(answer) // 4,
            }
            with self._span("chat", MODEL, 0.6, asked | call):
                root.set_attribute("gen_ai.output.messages", said)
        return answer

    def search(self, topic: str) -> str:
        found = json.dumps([{"id": topic, "content": ARTICLES[topic], "score": 0.9}])
        with self._span("retrieval", "help-articles", 0.05, {"gen_ai.retrieval.documents": found}):
            return ARTICLES[topic]

    def call(self, tool: Callable[..., dict[str, Any]], **arguments: Any) -> dict[str, Any]:
        attributes = {
            "gen_ai.tool.name": tool.__name__,
            "gen_ai.tool.call.arguments": json.dumps(arguments),
        }
        with self._span("execute_tool", tool.__name__, 0.1, attributes) as span:
            result = self._tools(tool.__name__, arguments) if self._tools else tool(**arguments)
            if "error" in result:
                raise ToolError(result["error"])
            span.set_attribute("gen_ai.tool.call.result", json.dumps(result))
        return result

    @contextmanager
    def _span(
        self, operation: str, subject: str, seconds: float, attributes: dict[str, Any]
    ) -> Iterator[trace.Span]:
        span = self._tracer.start_span(
            f"{operation} {subject}",
            attributes={"gen_ai.operation.name": operation, **attributes},
            start_time=int(self._now * 1e9),
        )
        try:
            with trace.use_span(span):
                yield span
        finally:
            self._now += seconds * random.uniform(0.5, 1.5)
            span.end(int(self._now * 1e9))


def _parts(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "content": text}]


def _messages(messages: Conversation) -> str:
    return json.dumps([{"role": m["role"], "parts": _parts(m["content"])} for m in messages])
