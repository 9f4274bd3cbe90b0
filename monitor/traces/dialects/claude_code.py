"""Claude Code and the Claude Agent SDK. The answer and the tools' arguments are in log events."""

from typing import Any, ClassVar

from monitor.formats.messages import PLACEHOLDERS, PartialCall, first
from monitor.formats.response_metadata import CacheTokens
from monitor.formats.spans import Attributes, Span
from monitor.traces.dialects.base import StepKind
from monitor.traces.dialects.genai import GenAI
from scorers.jsontext import as_text

_MAIN_THREAD = ("sdk", "repl_main_thread", "main")


class ClaudeCode(GenAI):
    keys = ()
    scopes = ("com.anthropic.claude_code",)
    kinds: ClassVar[dict[str, StepKind]] = {
        "claude_code.interaction": "agent",
        "claude_code.llm_request": "model",
        "claude_code.tool": "tool",
    }
    switch = (
        "set OTEL_LOG_USER_PROMPTS, OTEL_LOG_ASSISTANT_RESPONSES, OTEL_LOG_TOOL_DETAILS and "
        "OTEL_LOG_TOOL_CONTENT to 1, and OTEL_LOGS_EXPORTER=otlp"
    )
    logs_answer = True
    models = (*GenAI.models, "model")
    input_tokens = (*GenAI.input_tokens, "input_tokens")
    output_tokens = (*GenAI.output_tokens, "output_tokens")

    def kind(self, span: Span) -> StepKind:
        return self.kinds.get(span.name, "other")

    def cache_tokens(self, span: Span) -> CacheTokens:
        get = span.attributes.get
        return CacheTokens(get("cache_read_tokens"), get("cache_creation_tokens"), are_extra=True)

    def awaits_logs(self, span: Span) -> bool:
        return False

    def input(self, span: Span) -> Any:
        return _unless_hidden(span.attributes.get("user_prompt"))

    def output(self, span: Span) -> Any:
        """The main thread's last words, unless a tool was called after them."""
        said = None
        for name, fields in _in_order(span):
            is_main = as_text(fields.get("query_source", "main")).startswith(_MAIN_THREAD)
            if name == "assistant_response" and is_main:
                said = _unless_hidden(fields.get("response"))
            elif name == "tool_result":
                said = None
        return None if said is None else [{"role": "assistant", "content": said}]

    def tool(self, span: Span) -> PartialCall:
        attributes = span.attributes
        outputs = (event.attributes for event in span.events if event.name == "tool.output")
        return PartialCall(
            first(attributes, ("gen_ai.tool.call.id", "tool_use_id")),
            first(attributes, ("gen_ai.tool.name", "tool_name")),
            None,
            _unless_hidden(first(next(outputs, {}), ("output", "content", "diff"))),
        )

    def logged_calls(self, span: Span) -> list[PartialCall]:
        return [
            PartialCall(
                fields.get("tool_use_id"),
                fields.get("tool_name"),
                fields.get("tool_input"),
                None,
                as_text(first(fields, ("error", "error_type")) or "error")
                if as_text(fields.get("success")) == "false"
                else None,
            )
            for name, fields in _in_order(span)
            if name == "tool_result"
        ]


def _unless_hidden(value: Any) -> Any:
    return None if value in PLACEHOLDERS else value


def _in_order(span: Span) -> list[tuple[str, Attributes]]:
    """Its log events, whose times are only to the millisecond."""
    logged = [event for event in span.events if type(event.attributes.get("event.sequence")) is int]
    logged.sort(key=lambda event: event.attributes["event.sequence"])
    events = logged or span.events
    return [(event.name.removeprefix("claude_code."), event.attributes) for event in events]
