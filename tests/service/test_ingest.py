import gzip
import json
import zlib

import pytest
from google.rpc.status_pb2 import Status

from benchmarks import workload
from monitor.formats.compression import MAX_BODY_BYTES, zstd
from tests.support.interactions import agent_span, good, hex_id, spans, tool_span
from tests.support.service import Service, wait_for


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    running = Service(tmp_path_factory.mktemp("ingest")).start()
    yield running
    running.kill()


@pytest.mark.parametrize("dialect", workload.DIALECTS)
def test_traces_become_scores_once(service, dialect):
    before = service.metric("interactions_scored_total", agent="support-bot")
    duplicates = service.metric("not_scored_total", reason="duplicate")
    [body] = workload.requests(50, len(dialect), dialect)
    assert service.send_otlp(body).status_code == 200
    service.wait_metric("interactions_scored_total", before + 50, agent="support-bot")
    assert service.send_otlp(body).status_code == 200
    service.wait_metric("not_scored_total", duplicates + 50, reason="duplicate")
    assert service.metric("interactions_scored_total", agent="support-bot") == before + 50
    for dimension in ("overall", "factual_consistency", "pii", "tool_loop"):
        counted = service.metric("score_count", agent="support-bot", dimension=dimension)
        assert counted == before + 50


def test_a_result_is_found_by_id_and_by_trace_id(service):
    tool = (0xABC, 2, 1, tool_span("fee", {"fee": 40}))
    service.send_otlp(spans(tool, (0xABC, 1, None, agent_span("Fee?", "The fee is 45 euros."))))
    result = service.result(hex_id(0xABC))
    assert result["id"] == f"{hex_id(0xABC)}-{1:016x}"
    assert result["failed_dimensions"] == ["factual_consistency"]
    assert result["interaction"]["tool_calls"][0]["result"] == {"fee": 40}
    assert service.result(result["id"]) == service.result(hex_id(0xABC).upper()) == result


@pytest.mark.parametrize(
    ("trace", "encoding", "compress"),
    [(11, "gzip", gzip.compress), (12, "deflate", zlib.compress), (13, "zstd", zstd.compress)],
)
def test_compressed_bodies(service, trace, encoding, compress):
    body = compress(spans((trace, 1, None, agent_span("Hours?", "9 to 5."))))
    assert service.send_otlp(body, content_encoding=encoding).status_code == 200
    assert service.result(hex_id(trace))["interaction"]["output"] == "9 to 5."
    for broken in (body[:-6], b"plain"):
        reply = service.send_otlp(broken, content_encoding=encoding)
        assert reply.status_code == 400
        assert f"not valid {encoding}" in Status.FromString(reply.content).message
    bomb = compress(bytes(MAX_BODY_BYTES + 1))
    assert service.send_otlp(bomb, content_encoding=encoding).status_code == 413


def test_bad_requests_name_their_cause(service):
    malformed = service.metric("not_scored_total", reason="malformed")
    cut = service.send_otlp(spans((21, 1, None, agent_span("a", "b")))[:-9])
    assert (cut.status_code, "protobuf" in Status.FromString(cut.content).message) == (400, True)
    text = service.send_otlp(b"{not json", media_type="application/json")
    assert (text.status_code, "JSON" in text.json()["message"]) == (400, True)
    assert service.metric("not_scored_total", reason="malformed") == malformed + 2
    assert service.send_otlp(b"x", media_type="text/plain").status_code == 415
    assert service.send_otlp(b"x", content_encoding="br").status_code == 415
    assert service.http.get("/v1/traces").status_code == 405
    assert service.send_otlp(bytes(MAX_BODY_BYTES + 1)).status_code == 413


def test_empty_requests_succeed(service):
    assert service.send_otlp(b"").status_code == 200
    assert service.send_otlp(b"{}", "logs", "application/json; charset=utf-8").json() == {}


def test_a_bad_record_does_not_lose_its_neighbours(service):
    lines = [json.dumps(good("first")), '{"input": "no output"}', json.dumps(good("third"))]
    reply = service.http.post("/v1/interactions", content="\n".join(lines))
    assert (reply.status_code, reply.json()["ids"]) == (400, ["first", "third"])
    assert "line 2" in reply.json()["error"]
    assert "output" in reply.json()["error"]
    assert service.result("third")["passed"]


def test_deep_nesting_is_refused(service):
    deep = '{"input": "a", "output": "b", "metadata": {"x": %s}}' % ("[" * 10**5 + "]" * 10**5)
    reply = service.http.post("/v1/interactions", content=deep)
    assert reply.status_code in (400, 413)
    assert "nested" in reply.json()["error"]


def test_a_million_characters_are_within_the_limits(service):
    service.send(good("long", output="We are open. " * 80_000, context=["We are open."]))
    assert service.result("long")["scores"]["factual_consistency"]["passed"]


def test_why_a_trace_was_not_scored(service):
    silent = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
    service.send_otlp(spans((31, 1, None, {"http.route": "/"}), (32, 2, 1, tool_span("t", 1))))
    service.send_otlp(spans((33, 1, None, silent)))

    def reason(trace):
        reply = service.http.get(f"/api/interactions/{hex_id(trace)}")
        assert reply.status_code == 404
        return reply.json()["reason"]

    wait_for(lambda: reason(33) == "no_content")
    assert (reason(31), reason(32), reason(34)) == ("not_an_agent", "pending", None)
    assert service.metric("not_scored_total", reason="no_content") == 1
    assert "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT" in service.log


def test_exemplars_name_the_trace(service):
    service.send_otlp(spans((41, 1, None, agent_span("Hours?", "9 to 5.")), service="exemplary"))
    service.wait_metric("interactions_scored_total", 1, agent="exemplary")
    accept = {"Accept": "application/openmetrics-text; version=1.0.0"}
    assert f'# {{trace_id="{hex_id(41)}"}} 1.0' in service.http.get("/metrics", headers=accept).text


def test_a_filtered_record_is_named_among_the_errors(service):
    choice = {"message": {"role": "assistant", "content": "We"}, "finish_reason": "content_filter"}
    records = [good("unfiltered"), good("filtered", output={"choices": [choice]})]
    reply = service.http.post("/v1/interactions", json=records).json()
    assert (reply["ids"], reply["rejected"]) == (["unfiltered"], 1)
    (error,) = reply["errors"]
    assert "2" in error.partition(":")[0] and "content filter" in error
    service.wait_metric("not_scored_total", 1, reason="incomplete")
