"""Records a framework of situations.py under one emitter, against a scripted model on loopback.

Install both, with `opentelemetry-sdk` and `opentelemetry-exporter-otlp-proto-http`, and run
`python tests/traces/recorder/record_situations.py FRAMEWORK EMITTER`, followed by situations if not
all are to be saved. The emitter `own` stands for the framework's own tracing, and `legacy` for
its earlier schema.
"""

import gzip
import inspect
import json
import os
import sys
import threading
import time
from base64 import b64encode
from functools import partial, wraps
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path

import emitters
import scripted_model
import situations
from google.protobuf.json_format import ParseDict
from opentelemetry import _logs, trace
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from record import without_paths

REQUESTS = {"/v1/traces": ExportTraceServiceRequest, "/v1/logs": ExportLogsServiceRequest}
received = {path: request() for path, request in REQUESTS.items()}


class Endpoint(BaseHTTPRequestHandler):
    """The model and the OTLP receiver."""

    def do_POST(self):
        body, path = self.read_body(), self.path.partition("?")[0]
        status, kind, reply = 200, "application/x-protobuf", b""
        if path in received and body.startswith(b"{"):
            ParseDict(json.loads(body, object_hook=with_base64_ids), received[path], True)
        elif path in received:
            received[path].MergeFromString(body)
        elif path.endswith(("/completions", "/responses", "/messages", "enerateContent")):
            status, kind, reply = scripted_model.answer(path, json.loads(body))
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def read_body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding") and (size := int(self.rfile.readline(), 16)):
            body += self.rfile.read(size + 2)[:-2]
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def log_message(self, *_):
        pass


def with_base64_ids(fields):
    ids = fields.keys() & {"traceId", "spanId", "parentSpanId"}
    return fields | {key: b64encode(bytes.fromhex(fields[key])).decode() for key in ids}


def in_a_span(function):
    """As a web framework's request span would."""
    span = partial(trace.get_tracer("app").start_as_current_span, "answer")

    def generator(*args):
        with span():
            yield from function(*args)

    def call(*args):
        with span():
            return function(*args)

    return wraps(function)(generator if inspect.isgeneratorfunction(function) else call)


def instrument(module):
    found = vars(import_module(module))
    names = (name for name in found if name.endswith("Instrumentor") and name != "BaseInstrumentor")
    found[next(names)]().instrument()


def move_messages_to_logs():
    """With the handler that AWS's distribution runs on Bedrock AgentCore, and a plain exporter."""
    from amazon.opentelemetry.distro.llo_handler import LLOHandler
    from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import SimpleLogRecordProcessor

    logs, provider = LoggerProvider(), emitters.TracerProvider()
    logs.add_log_record_processor(SimpleLogRecordProcessor(OTLPLogExporter()))

    class Exporter(emitters.OTLPSpanExporter):
        def export(self, spans):
            return super().export(LLOHandler(logs).process_spans(spans))

    provider.add_span_processor(emitters.SimpleSpanProcessor(Exporter()))
    trace.set_tracer_provider(provider)


def set_up(emitter, framework, url):
    """The emitter's decorator, the framework's other arguments, and how to flush."""
    traced, arguments, flush = in_a_span, [], lambda: None
    library = "langchain" if framework == "langgraph" else framework
    if emitter == "mlflow":
        mlflow = emitters._mlflow(url)
        getattr(mlflow, library.removesuffix("_agents")).autolog()
        return mlflow.trace(span_type="AGENT"), arguments, flush
    if emitter == "openlit":
        emitters._openlit(url)
        flush = _logs.get_logger_provider().force_flush
    elif emitter == "openllmetry":
        from traceloop.sdk import Traceloop
        from traceloop.sdk.decorators import workflow

        os.environ["TRACELOOP_METRICS_ENABLED"] = "false"
        Traceloop.init(
            "library-desk", api_endpoint=url, disable_batch=True, telemetry_enabled=False
        )
        traced = workflow()
    elif emitter == "langsmith":
        flush = emitters._langsmith(url)
        from langsmith import traceable, wrappers

        traced, arguments = traceable, [wrappers.wrap_openai] * (framework == "openai")
    elif (framework, emitter) == ("llama_index", "own"):
        emitters.llamaindex_exporter(url)
    elif emitter == "agentcore":
        move_messages_to_logs()
    else:
        emitters._provider(url)
    if emitter == "legacy":
        arguments = [emitter]
    elif emitter == "openinference":
        instrument(f"openinference.instrumentation.{'openai' if library == 'autogen' else library}")
    elif emitter == "otel":
        os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"
        os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
        for name in {"openai", library}:
            instrument(f"opentelemetry.instrumentation.genai.{name}")
    elif emitter == "langfuse":
        import langfuse

        langfuse.Langfuse(public_key="pk", secret_key="sk", base_url=url)
        traced = langfuse.observe(as_type="agent")
        integration = import_module(f"langfuse.{library}")
        arguments = [[integration.CallbackHandler()]] if framework == "langgraph" else []
    if framework == "openai_agents":
        import agents
        from agents.tracing.processors import default_exporter

        default_exporter().export = lambda _: None  # it would send the traces to OpenAI
        if emitter == "langsmith":
            agents.set_trace_processors([wrappers.OpenAIAgentsTracingProcessor()])
    return traced, arguments, flush


def save(folder, name):
    without_paths(received["/v1/traces"])
    for resource in received["/v1/logs"].resource_logs:
        for pair in resource.resource.attributes:
            if pair.key.startswith(("host", "process")):
                pair.value.string_value = ""
    folder.mkdir(parents=True, exist_ok=True)
    # As the Collector's file exporter writes them, so that `score` can read the file.
    bodies = filter(None, (request.SerializeToString() for request in received.values()))
    framed = b"".join(len(body).to_bytes(4, "big") + body for body in bodies)
    (folder / f"{name}.pb.gz").write_bytes(gzip.compress(framed, mtime=0))


def main(framework, emitter, *only):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    os.environ.update(
        OPENAI_API_KEY="none",
        OPENAI_BASE_URL=f"{url}/v1",
        OPENAI_API_BASE=f"{url}/v1",
        ANTHROPIC_API_KEY="none",
        ANTHROPIC_BASE_URL=url,
        ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE="content",
        GOOGLE_API_KEY="none",
        GOOGLE_GEMINI_BASE_URL=url,
        DO_NOT_TRACK="1",
        LANGCHAIN_REVISION_ID="v1",
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        OTEL_SERVICE_NAME="library-desk",
        OTEL_EXPORTER_OTLP_ENDPOINT=url,
        OTEL_EXPORTER_OTLP_PROTOCOL="http/protobuf",
    )
    traced, arguments, flush = set_up(emitter, framework, url)
    folder = Path(__file__).parents[1] / "situations" / f"{framework.replace('_', '-')}.{emitter}"
    running = getattr(situations, framework)(traced, *arguments)
    name = next(running)
    while name:
        following = next(running, None)
        time.sleep(0.3)
        flush()
        if name in (only or [name]):
            save(folder, name)
        for request in received.values():
            request.Clear()
        name = following


if __name__ == "__main__":
    main(*sys.argv[1:])
