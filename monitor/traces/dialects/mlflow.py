"""MLflow Tracing's OTLP export, in which every attribute is JSON, texts included."""

from typing import Any, ClassVar

from monitor.formats.messages import PartialCall
from monitor.formats.response_metadata import CacheTokens, cache_usage, finish_reason, usage
from monitor.formats.spans import Span
from monitor.traces.dialects.base import Dialect, StepKind, unquoted
from monitor.traces.dialects.genai import GenAI
from scorers.jsontext import as_text, decoded


class MLflow(Dialect):
    keys = ("mlflow.spanType", "mlflow.traceRequestId")
    kinds: ClassVar[dict[str, StepKind]] = {
        '"chat_model"': "model",
        '"llm"': "model",
        '"tool"': "tool",
        '"retriever"': "retriever",
        '"agent"': "agent",
        '"embedding"': "other",
        '"reranker"': "other",
        '"guardrail"': "check",
        '"evaluator"': "check",
    }
    switch = "keep the inputs and outputs of spans in any MLflow span processor"
    quotes_text = True
    inputs = ("mlflow.spanInputs",)
    outputs = ("mlflow.spanOutputs",)
    models = ("mlflow.llm.model", "model", "model_name")
    call_ids = ("tool_call_id",)
    sessions = ("mlflow.trace.session",)

    def finish_reason(self, span: Span) -> Any:
        """It says `stop` of any stream, so the chunks are asked."""
        if chunks := _chunks(span):
            return next(filter(None, (finish_reason(decoded(c)) for c in chunks[:-4:-1])), None)
        return super().finish_reason(span)

    def is_left(self, span: Span) -> bool:
        return bool(_chunks(span)) and not self.finish_reason(span)

    def tool(self, span: Span) -> PartialCall:
        call = super().tool(span)
        call.id = unquoted(call.id)
        return call

    def model(self, span: Span) -> Any:
        if name := unquoted(super().model(span)):
            return name
        request = self.input(span)
        return request.get("model") if type(request) is dict else None

    def tokens(self, span: Span) -> tuple[Any, Any]:
        return usage(span.attributes.get("mlflow.chat.tokenUsage"))

    def cache_tokens(self, span: Span) -> CacheTokens:
        return cache_usage(span.attributes.get("mlflow.chat.tokenUsage"))


def _chunks(span: Span) -> list[str]:
    values = (as_text(event.attributes.get("mlflow.chunk.value")) for event in span.events)
    return [value for value in values if "chat.completion.chunk" in value]


class MLflowGenAI(GenAI):
    """With MLFLOW_ENABLE_OTEL_GENAI_SEMCONV. A failed call names its model as MLflow does."""

    keys = ()
    scopes = ("mlflow.tracing",)

    def model(self, span: Span) -> Any:
        return super().model(span) or unquoted(span.attributes.get("model"))
