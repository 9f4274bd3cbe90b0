"""Decoding OTLP requests, good and bad."""

import json
import random

import pytest
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks import workload
from monitor.errors import InputError
from monitor.formats.otlp import decode, from_document
from tests.traces.build import chat, document
from tests.traces.replay import RECORDINGS, assemble, exports

REQUESTS = {"traces": ExportTraceServiceRequest, "logs": ExportLogsServiceRequest}


def from_json(body):
    return decode(json.dumps(body).encode(), "traces", "json")


@pytest.mark.parametrize("scenario", ["otel-openai-v2-logs/tool-error", "strands/tool-error"])
def test_json_and_protobuf_give_the_same_run(scenario):
    converted = []
    for path in sorted((RECORDINGS / scenario).glob("*.pb")):
        signal = path.name.split(".")[1]
        text = MessageToJson(REQUESTS[signal].FromString(path.read_bytes()))
        converted.append(decode(text.encode(), signal, "json"))
    assert assemble(converted) == assemble(exports(scenario))


def test_the_workload_reads_alike_in_both_dialects():
    def read(dialect):
        requests = (decode(b, "traces", "protobuf") for b in workload.requests(40, 3, dialect, 0.3))
        runs = [run.interaction for run in assemble(requests)]
        return [(r.id, r.input, r.output, r.context, r.tool_calls, r.input_tokens) for r in runs]

    assert len(read("genai")) == 40
    assert read("genai") == read("openinference")


@pytest.mark.parametrize("count", ["37", 37])
def test_an_integer_may_be_a_string(count):
    one = chat(1, None, "?", "!")
    one["attributes"][-1]["value"] = {"intValue": count}
    one["traceId"] = one["traceId"].upper()
    (run,) = assemble([from_json(document(one))])
    assert (run.interaction.output_tokens, run.interaction.trace_id) == (37, "ab" * 16)


def test_half_an_emoji_is_replaced():
    inner = chat(1, None, "?", "Booked \ud83d")
    outer = {**inner, "name": "\ud83d"}
    for one in (inner, outer):
        (run,) = assemble([from_json(document(one))])
        assert run.interaction.output == "Booked \ufffd"


def test_bad_ids_are_rejected_and_the_rest_is_kept():
    good = chat(1, None, "?", "!")
    bad = [{**good, "traceId": id_} for id_ in ("abc", "00" * 16, None, 7)] + [
        {**good, "spanId": ""},
        7,
    ]
    request = ExportTraceServiceRequest.FromString(next(workload.requests(2, 1, "genai")))
    spans = request.resource_spans[0].scope_spans[0].spans
    spans.add(span_id=b"12345678")
    spans.add(trace_id=b"short", span_id=b"12345678")
    binary = decode(request.SerializeToString(), "traces", "protobuf")
    for export, rejected, runs in ((from_document(document(good, *bad)), 6, 1), (binary, 2, 2)):
        assert (export.rejected, len(assemble([export]))) == (rejected, runs)
        assert "16 bytes" in export.rejection


@pytest.mark.parametrize(
    ("body", "encoding", "cause"),
    [
        (b"secret text", "protobuf", "protobuf"),
        (b"secret text", "json", "not valid JSON"),
        (b'{"resourceSpans": "secret"}', "json", "resourceSpans"),
        (b'{"resource_spans": [{}]}', "json", "lowerCamelCase"),
        (b'{"resourceLogs": [{}]}', "json", "other signal"),
        (b"[" * 100_000, "json", "nested"),
    ],
    ids=range(6),
)
def test_a_bad_body_is_refused_without_quoting_it(body, encoding, cause):
    with pytest.raises(InputError, match=cause) as error:
        decode(body, "traces", encoding)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "path", ["langfuse/plain/001.traces.pb", "vercel-ai/plain/001.traces.json"]
)
def test_damaged_bodies_are_refused_or_accounted_for(path):
    original, rng = (RECORDINGS / path).read_bytes(), random.Random(1)
    outcomes = []
    for _ in range(500):
        body = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            body[rng.randrange(len(body))] = rng.randrange(256)
        try:
            export = decode(bytes(body), "traces", "json" if "json" in path else "protobuf")
        except InputError:
            continue
        found = assemble([export])
        assert found or not any(batch.items for batch in export.batches)
        outcomes += found
    assert len(outcomes) > 100
