"""MLflow Tracing's OTLP export, in which every attribute is JSON, texts included."""

from typing import Any, ClassVar

from monitor.formats.messages import PartialCall, usage
from monitor.formats.spans import Span
from monitor.traces.dialects.base import Dialect, StepKind, unquoted
from monitor.traces.dialects.genai import GenAI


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
        '"guardrail"': "other",
        '"evaluator"': "other",
    }
    switch = "keep the inputs and outputs of spans in any MLflow span processor"
    quotes_text = True
    inputs = ("mlflow.spanInputs",)
    outputs = ("mlflow.spanOutputs",)
    models = ("mlflow.llm.model", "model", "model_name")
    call_ids = ("tool_call_id",)
    sessions = ("mlflow.trace.session",)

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


class MLflowGenAI(GenAI):
    """With MLFLOW_ENABLE_OTEL_GENAI_SEMCONV. A failed call names its model as MLflow does."""

    keys = ()
    scopes = ("mlflow.tracing",)

    def model(self, span: Span) -> Any:
        return super().model(span) or unquoted(span.attributes.get("model"))
