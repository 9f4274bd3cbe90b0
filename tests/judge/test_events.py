"""Scores sent back as OpenTelemetry events."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from tests.support.interactions import agent_span, good, hex_id, spans
from tests.support.service import wait_for


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers, body))
        self.send_response_only(self.server.status)
        self.end_headers()


@pytest.fixture
def backend():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.status = 200
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def events_of(backend):
    return [
        (record, {a.key: a.value.string_value or a.value.double_value for a in record.attributes})
        for _, _, body in backend.requests
        for resource in ExportLogsServiceRequest.FromString(body).resource_logs
        for scope in resource.scope_logs
        for record in scope.log_records
    ]


def test_each_score_is_an_event_on_its_own_span(serve, backend):
    wanted = ["answered", "factual_consistency", "feedback"]
    events = {"endpoint": backend.url, "headers": {"x-key": "k"}, "dimensions": wanted}
    service = serve({"events": events})
    service.send_otlp(spans((7, 9, None, agent_span("Open?", "We are open."))))
    service.wait_scored(1)
    service.http.post("/v1/feedback", json={"trace_id": hex_id(7), "score": 0})
    service.send(good("record"))
    service.wait_metric("result_events_total", 3, outcome="sent")
    (first, answered), (late, rated), (record, of_record) = events_of(backend)
    for event in (first, late):
        assert event.event_name == "gen_ai.evaluation.result"
        assert (event.trace_id, event.span_id) == ((7).to_bytes(16), (9).to_bytes(8))
    keys = [f"gen_ai.evaluation.{key}" for key in ("name", "score.value", "score.label")]
    assert [answered[key] for key in keys] == ["answered", 1, "pass"]
    assert [rated[key] for key in keys] == ["feedback", 0, "fail"]
    assert (record.trace_id, of_record["gen_ai.response.id"]) == (b"", "record")
    path, headers, body = backend.requests[0]
    assert (path, headers["x-key"]) == ("/v1/logs", "k")

    # A Collector may well hand them back.
    assert service.send_otlp(body, "logs").status_code == 200
    service.send(good("last"))
    service.wait_scored(3)
    assert service.metric("not_scored_total") == 0

    wait_for(lambda: len(events_of(backend)) == 4)
    backend.status = 400
    service.send(good("refused"))
    service.wait_metric("result_events_total", 1, outcome="failed")
    wait_for(lambda: "did not take" in service.log)


def test_a_backend_that_hangs_delays_nothing(serve):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        service = serve({"events": {"endpoint": f"http://127.0.0.1:{silent.getsockname()[1]}"}})
        service.send(good("a"))
        silent.settimeout(60)
        with silent.accept()[0]:
            service.send(good("b"))
            service.wait_scored(2)
            assert service.metric("result_events_total") == 0
    assert service.stop() == 0
