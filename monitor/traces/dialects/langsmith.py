"""LangSmith's OpenTelemetry export: each run's inputs and outputs as one JSON object."""

from typing import Any, ClassVar

from monitor.formats.spans import Span, plain_error
from monitor.traces.dialects.base import Dialect, StepKind
from monitor.traces.dialects.genai import GenAI
from scorers.jsontext import as_text


class LangSmith(Dialect):
    keys = ("langsmith.span.kind",)
    kinds: ClassVar[dict[str, StepKind]] = {
        "llm": "model",
        "tool": "tool",
        "retriever": "retriever",
        "embedding": "other",
        "prompt": "other",
        "parser": "other",
    }
    switch = "unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS"
    inputs = ("gen_ai.prompt",)
    outputs = ("gen_ai.completion",)
    models = (*GenAI.models, "langsmith.metadata.ls_model_name")
    tool_names = ("gen_ai.tool.name",)
    call_ids = ("gen_ai.tool.call.id",)
    # langsmith.trace.session_id names the LangSmith project, not a conversation.
    sessions = tuple(
        f"langsmith.metadata.{name}" for name in ("session_id", "thread_id", "conversation_id")
    )
    input_tokens = GenAI.input_tokens
    output_tokens = GenAI.output_tokens
    cache_reads = GenAI.cache_reads
    cache_writes = GenAI.cache_writes

    def kind(self, span: Span) -> StepKind:
        kind = super().kind(span)
        is_guardrail = kind == "tool" and "langsmith.metadata.triggered" in span.attributes
        return "check" if is_guardrail else kind

    def is_agents_turn(self, span: Span) -> bool:
        return _is_agents_sdk(span)

    def error(self, span: Span) -> str | None:
        """A failed run may have the status OK, and only an exception event."""
        raised = [
            e.attributes.get("exception.message") for e in span.events if e.name == "exception"
        ]
        message = plain_error(as_text(raised[-1])) if raised else span.error
        return message and message.partition("Traceback (most recent")[0].strip()

    def output(self, span: Span) -> Any:
        # The Agents SDK's workflow gets a copy of the last model reply, even a guardrail's.
        if _is_agents_sdk(span) and self.kind(span) == "chain":
            return None
        value = super().output(span)
        if type(value) is dict and len(value) == 1 and value.keys() <= {"output", "outputs"}:
            return next(iter(value.values()))
        return value


def _is_agents_sdk(span: Span) -> bool:
    return span.attributes.get("langsmith.metadata.ls_integration") == "openai-agents-sdk"
