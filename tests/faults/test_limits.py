"""Each limit is refused clearly by a process whose memory and CPU time are capped."""

import gzip
import json
import re
import resource

import pytest

from monitor.formats.compression import MAX_BODY_BYTES
from tests.support.interactions import agent_span, good, hex_id, spans, tool_span
from tests.support.needs import missing
from tests.support.service import Service, wait_for

MEMORY_BYTES, CPU_SECONDS = 2**30, 60
JSON = "application/json"


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    if not hasattr(resource, "prlimit"):
        missing("capping another process needs Linux")
    service = Service(tmp_path_factory.mktemp("limits"), {"assembly": {"max_open_traces": 5000}})
    service.start()
    resource.prlimit(service.process.pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.prlimit(service.process.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    yield service
    try:
        assert service.result(service.send(good("still-alive"))[0])["passed"]
        assert "MemoryError" not in service.log
    finally:
        service.kill()


def reason_for(service, trace):
    return service.http.get(f"/api/interactions/{hex_id(trace)}").json().get("reason")


def test_a_body_before_and_after_decompression(capped):
    endless = (bytes(2**20) for _ in range(200))  # chunked, so its length is not announced
    bomb = gzip.compress(bytes(2**24)) * 600
    for reply in (capped.send_otlp(endless), capped.send_otlp(bomb, content_encoding="gzip")):
        assert (reply.status_code, b"64 MiB" in reply.content) == (413, True)


@pytest.mark.parametrize("path", ["interactions", "traces"])
def test_json_nesting(capped, path):
    deep = '{"resourceSpans": %s}' % ("[" * 5000 + "]" * 5000)
    reply = capped.send_otlp(deep, path, JSON)
    assert (reply.status_code, "nested" in reply.text) == (400, True)


@pytest.mark.parametrize(
    ("path", "media_type", "start", "item", "end"),
    [
        ("traces", "application/x-protobuf", b"", b"\x0a\x00", b""),
        ("logs", "application/x-protobuf", b"", b"\x0a\x02\x12\x00", b""),
        ("traces", JSON, b'{"resourceSpans": [', b"{},", b"{}]}"),
        ("traces", JSON, b'{"resourceSpans": [{"scopeSpans": [{"spans": [', b"{},", b"{}]}]}]}"),
        ("interactions", JSON, b"[", b"{},", b"{}]"),
        ("interactions", JSON, b'{"input": "", "output": "", "metadata": {"a": [', b"{},", b"0]}}"),
    ],
)
def test_a_body_full_of_the_smallest_items(capped, path, media_type, start, item, end):
    body = gzip.compress(start + item * ((MAX_BODY_BYTES - 100) // len(item)) + end, 1)
    reply = capped.send_otlp(body, path, media_type, content_encoding="gzip")
    assert reply.status_code in (400, 413)
    assert re.search(b"too many|more than|over 10,000", reply.content)


def test_items_in_one_request(capped):
    assert capped.send_otlp(b"\x0a\x00" * 2_900_000).status_code == 413
    crowd = b'{"resourceSpans": [%s{}]}' % (b"{}," * 2_400_000)
    assert capped.send_otlp(crowd, media_type=JSON).status_code == 413


def test_spans_in_one_trace(capped):
    step = tool_span("step", 1)
    capped.send_otlp(spans(*((1, number, 1, step) for number in range(2, 20_100))))
    wait_for(lambda: reason_for(capped, 1) == "too_large")


def test_open_traces(capped):
    step = tool_span("step", 1)
    capped.send_otlp(spans(*((trace, 2, 1, step) for trace in range(10**6, 10**6 + 20_000))))
    capped.wait_metric("not_scored_total", 15_000, reason="incomplete")
    assert capped.metric("open_traces") <= 5000


def test_text_length(capped):
    long = "word " * 900_000
    reply = capped.http.post("/v1/interactions", content=json.dumps(good("long", output=long)))
    assert (reply.status_code, "characters" in reply.text) == (413, True)
    capped.send_otlp(spans((2, 1, None, agent_span("Talk.", long))))
    wait_for(lambda: reason_for(capped, 2) == "too_large")


def test_label_values(capped):
    before = capped.metric("interactions_scored_total")
    capped.send(*(good(f"i{n}", agent=f"{n:0>400}", version=f"v{n}") for n in range(2000)))
    capped.wait_scored(before + 2000)
    lines = capped.http.get("/metrics").text.split("\n")
    assert sum(line.startswith("agent_monitor_interactions_scored_total") for line in lines) == 101
    assert max(map(len, lines)) < 500
