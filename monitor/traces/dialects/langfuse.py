"""The Langfuse SDKs, from version 3."""

from typing import Any, ClassVar

from monitor.formats.response_metadata import CacheTokens, cache_usage, usage
from monitor.formats.spans import Span
from monitor.traces.dialects.base import Dialect, StepKind
from scorers.jsontext import as_text

_PREFIX = "langfuse.observation"


class Langfuse(Dialect):
    keys = (f"{_PREFIX}.type", f"{_PREFIX}.input", f"{_PREFIX}.output")
    kinds: ClassVar[dict[str, StepKind]] = {
        "generation": "model",
        "tool": "tool",
        "retriever": "retriever",
        "agent": "agent",
        "embedding": "other",
        "evaluator": "check",
        "guardrail": "check",
        "event": "other",
    }
    switch = (
        "leave capture_input, capture_output and LANGFUSE_OBSERVE_DECORATOR_IO_CAPTURE_ENABLED on"
    )
    records_requests = True
    inputs = (f"{_PREFIX}.input", "langfuse.trace.input")
    outputs = (f"{_PREFIX}.output", "langfuse.trace.output")
    models = (f"{_PREFIX}.model.name",)
    sessions = ("langfuse.session.id",)

    def error(self, span: Span) -> str | None:
        if span.attributes.get(f"{_PREFIX}.level") == "ERROR":
            return (
                as_text(span.attributes.get(f"{_PREFIX}.status_message")) or span.error or "error"
            )
        return span.error

    def notice(self, span: Span) -> str | None:
        return as_text(span.attributes.get(f"{_PREFIX}.status_message")) or self.error(span)

    def is_left(self, span: Span) -> bool:
        if f"{_PREFIX}.completion_start_time" in span.attributes:
            return _would_show_its_end(span) and f"{_PREFIX}.usage_details" not in span.attributes
        # Of an exception only the message is kept, and GeneratorExit has none.
        is_silent = span.attributes.get(f"{_PREFIX}.status_message") == ""
        return is_silent and self.kind(span) in ("agent", "chain") and bool(self.error(span))

    def tokens(self, span: Span) -> tuple[Any, Any]:
        return usage(span.attributes.get(f"{_PREFIX}.usage_details"))

    def cache_tokens(self, span: Span) -> CacheTokens:
        return cache_usage(span.attributes.get(f"{_PREFIX}.usage_details"), flat_are_extra=True)


def _would_show_its_end(span: Span) -> bool:
    """From version 4, the Python SDK's OpenAI client records a chat stream's finish reason."""
    attributes, origin = span.attributes, span.origin
    return (
        origin.resource.get("telemetry.sdk.language") == "python"
        and origin.scope_version.partition(".")[0] not in ("", "3")
        and '"frequency_penalty"' in as_text(attributes.get(f"{_PREFIX}.model.parameters"))
        and '"role"' in as_text(attributes.get(f"{_PREFIX}.input"))
        and not as_text(attributes.get(f"{_PREFIX}.output")).startswith('{"role"')  # LangChain's
    )
