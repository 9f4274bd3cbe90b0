"""OTLP/gRPC, and the real OpenTelemetry SDK's exporters over both transports."""

import socket

import grpc
import pytest
from opentelemetry.exporter.otlp.proto.grpc.log_exporter import OTLPLogExporter as GrpcLogs
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter as GrpcSpans
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter as HttpLogs
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter as HttpSpans
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from monitor.formats.compression import MAX_BODY_BYTES
from tests.support.interactions import agent_span, hex_id, spans
from tests.support.service import Service, cli, free_port

EXPORT = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
TOKEN = (("authorization", "Bearer to-send"),)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    auth = {"ingest_token": "to-send", "read_token": "to-read"}
    service = Service(tmp_path_factory.mktemp("grpc"), {"auth": auth}, grpc=True).start()
    service.http.headers["Authorization"] = "Bearer to-read"
    yield service
    assert service.stop() == 0
    service.http.close()


def export(service, body, metadata=TOKEN, **options):
    """The response, or the error."""
    address = f"127.0.0.1:{service.grpc_port}"
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        call = channel.unary_unary(EXPORT, None, ExportTraceServiceResponse.FromString)
        try:
            return call(body, timeout=60, metadata=metadata, **options)
        except grpc.RpcError as error:
            return error


@pytest.mark.parametrize("transport", ["grpc", "http"])
@pytest.mark.parametrize("compression", ["NoCompression", "Gzip", "Deflate"])
def test_the_sdk_sends_spans_with_their_content_in_logs(service, transport, compression):
    if transport == "grpc":
        options = {"headers": TOKEN, "compression": grpc.Compression[compression]}
        endpoint = f"http://127.0.0.1:{service.grpc_port}"
        to_spans, to_logs = GrpcSpans(endpoint, **options), GrpcLogs(endpoint, **options)
    else:
        options = {"headers": dict(TOKEN), "compression": Compression[compression]}
        to_spans = HttpSpans(f"{service.url}/v1/traces", **options)
        to_logs = HttpLogs(f"{service.url}/v1/logs", **options)
    resource = Resource({"service.name": "sdk-bot"})
    traces, logs = TracerProvider(resource=resource), LoggerProvider(resource)
    traces.add_span_processor(SimpleSpanProcessor(to_spans))
    logs.add_log_record_processor(SimpleLogRecordProcessor(to_logs))
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "small"}
    with traces.get_tracer("test").start_as_current_span("chat", attributes=attributes) as span:
        answer = {"index": 0, "finish_reason": "stop", "message": {"content": "Yes."}}
        for name, body in [
            ("gen_ai.user.message", {"content": "Open?"}),
            ("gen_ai.choice", answer),
        ]:
            logs.get_logger("test").emit(event_name=name, body=body)
    traces.shutdown()
    logs.shutdown()
    run = service.result(hex_id(span.get_span_context().trace_id))["interaction"]
    assert (run["agent"], run["input"], run["output"]) == ("sdk-bot", "Open?", "Yes.")


@pytest.mark.parametrize("metadata", [(), (("authorization", "Bearer to-read"),)])
def test_only_the_ingest_token_may_send(service, metadata):
    assert export(service, b"", metadata).code() == grpc.StatusCode.UNAUTHENTICATED


def test_bad_requests_get_codes_that_are_not_retried(service):
    error = export(service, b"\xff not protobuf")
    assert (error.code(), "OTLP" in error.details()) == (grpc.StatusCode.INVALID_ARGUMENT, True)
    for compression in (None, grpc.Compression.Gzip):
        error = export(service, bytes(MAX_BODY_BYTES + 1), compression=compression)
        assert error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert export(service, b"") == ExportTraceServiceResponse()


def test_a_large_request_is_taken_and_bad_spans_in_it_are_a_partial_success(service):
    padded = agent_span("Open?", "Yes.") | {"padding": "x" * 3_000_000}
    response = export(service, spans((7, 1, None, padded), (0, 1, None, padded)))
    assert response.partial_success.rejected_spans == 1
    assert service.result(hex_id(7))["passed"]


def test_without_tokens_a_web_page_is_refused_and_an_answer_survives_a_kill(serve):
    service = serve({"assembly": {"grace_seconds": 1}}, grpc=True)
    body = spans((1, 1, None, agent_span("Open?", "Yes.")))
    refused = export(service, body, [("origin", "https://example.com")])
    assert refused.code() == grpc.StatusCode.PERMISSION_DENIED
    assert export(service, body, ()) == ExportTraceServiceResponse()
    service.kill()
    assert service.start().result(hex_id(1))["passed"]


def test_a_busy_port_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        port = taken.getsockname()[1]
        done = cli(
            "serve", "--data", tmp_path, "--port", free_port(), "--grpc-port", port, timeout=60
        )
    line = f"error: cannot listen on 127.0.0.1:{port}: Address already in use; see --grpc-port\n"
    assert (done.returncode, done.stderr) == (2, line)


def test_metrics_are_accepted_and_discarded(service):
    method = "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export"
    address = f"127.0.0.1:{service.grpc_port}"
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        assert channel.unary_unary(method)(b"\n\0", timeout=60, metadata=TOKEN) == b""
    headers = {"Authorization": "Bearer to-send", "Content-Type": "application/json"}
    assert service.http.post("/v1/metrics", content=b"{}", headers=headers).json() == {}
