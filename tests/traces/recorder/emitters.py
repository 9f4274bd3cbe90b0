"""How each emitter is pointed at an OTLP endpoint, with its own telemetry off."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import version

import library_agents
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from scenarios import SESSION


@dataclass
class Agent:
    package: str
    ask: Callable
    flush: Callable = lambda: None
    session: str | None = SESSION
    context_source: str = "retriever"
    has_tool_spans: bool = True
    keeps_failed_question: bool = True
    keeps_responses_api_results: bool = True
    skips: tuple = ()

    @property
    def versions(self):
        return f"{self.package} {version(self.package)}"


def _provider(url):
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(f"{url}/v1/traces")))
    trace.set_tracer_provider(provider)
    return provider


def _mlflow(url):
    os.environ.update(
        MLFLOW_DISABLE_TELEMETRY="true",
        MLFLOW_TRACKING_URI=url,
        OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=f"{url}/v1/traces",
        OTEL_EXPORTER_OTLP_TRACES_PROTOCOL="http/protobuf",
        OTEL_BSP_SCHEDULE_DELAY="50",
    )
    import mlflow

    return mlflow


def mlflow_openai(url):
    mlflow = _mlflow(url)
    mlflow.openai.autolog()
    ask = library_agents.on_openai(
        lambda kind: mlflow.trace(span_type=kind.upper()),
        on_start=lambda: mlflow.get_current_active_span().set_attribute("session.id", SESSION),
    )
    return Agent("mlflow-tracing", ask)


def mlflow_genai(url):
    os.environ["MLFLOW_ENABLE_OTEL_GENAI_SEMCONV"] = "true"
    return replace(mlflow_openai(url), context_source="prompt")


def mlflow_langgraph(url):
    _mlflow(url).langchain.autolog()
    return Agent("mlflow-tracing", library_agents.on_langgraph(), session=None)


def _openlit(url):
    _provider(url)
    import openlit

    prices = os.path.join(os.path.dirname(__file__), "no_prices.json")  # else it downloads them
    openlit.init(otlp_endpoint=url, disable_metrics=True, pricing_json=prices)
    return openlit


def openlit_openai(url):
    openlit = _openlit(url)
    ask = library_agents.on_openai(lambda kind: openlit.trace if kind == "agent" else lambda f: f)
    return Agent(
        "openlit",
        ask,
        session=None,
        context_source="prompt",
        has_tool_spans=False,
        keeps_failed_question=False,
        keeps_responses_api_results=False,
    )


def openlit_langgraph(url):
    _openlit(url)
    # It makes a trace of each step of a plain chain.
    return Agent("openlit", library_agents.on_langgraph(), skips=("rag",))


def _langsmith(url):
    os.environ.update(
        LANGSMITH_TRACING="true",
        LANGSMITH_OTEL_ENABLED="true",
        LANGSMITH_OTEL_ONLY="true",
        LANGSMITH_ENDPOINT=url,
    )
    _provider(url)
    from langsmith.run_trees import get_cached_client

    return get_cached_client().flush


def langsmith_openai(url):
    flush = _langsmith(url)
    from langsmith import traceable
    from langsmith.wrappers import wrap_openai

    def traced(kind):
        run_type = "chain" if kind == "agent" else kind
        return traceable(run_type=run_type, metadata={"session_id": SESSION})

    return Agent("langsmith", library_agents.on_openai(traced, wrap_openai), flush)


def langsmith_langgraph(url):
    flush = _langsmith(url)
    return Agent("langsmith", library_agents.on_langgraph(), flush)


def llamaindex_openinference(url):
    from openinference.instrumentation.llama_index import LlamaIndexInstrumentor

    LlamaIndexInstrumentor().instrument(tracer_provider=_provider(url))
    return Agent(
        "openinference-instrumentation-llama-index", library_agents.on_llamaindex(), session=None
    )


def llamaindex_exporter(url):
    from llama_index.observability.otel import LlamaIndexOpenTelemetry

    exporter = OTLPSpanExporter(f"{url}/v1/traces")
    LlamaIndexOpenTelemetry(span_exporter=exporter, span_processor="simple").start_registering()


def llamaindex_otel(url):
    llamaindex_exporter(url)
    return Agent("llama-index-observability-otel", library_agents.on_llamaindex(), session=None)
