"""The workload in the other shapes that real traffic takes."""

import base64
import json
import random

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks import workload
from tests.support.interactions import distinct_questions
from tests.support.needs import ROOT


def spans_of(request):
    return [s for one in request.resource_spans for scope in one.scope_spans for s in scope.spans]


def edited(bodies, edit):
    """The bodies after `edit(request)`."""
    for body in bodies:
        request = ExportTraceServiceRequest.FromString(body)
        edit(request)
        yield request.SerializeToString()


def regrouped(bodies, spans_per_request):
    for body in bodies:
        whole = ExportTraceServiceRequest.FromString(body)
        spans = spans_of(whole)
        for start in range(0, len(spans), spans_per_request):
            request = ExportTraceServiceRequest()
            resource = request.resource_spans.add(resource=whole.resource_spans[0].resource)
            resource.scope_spans.add().spans.extend(spans[start : start + spans_per_request])
            yield request.SerializeToString()


def as_json(bodies):
    for body in bodies:
        request = ExportTraceServiceRequest.FromString(body)
        document = MessageToDict(request, use_integers_for_enums=True)
        for span in document["resourceSpans"][0]["scopeSpans"][0]["spans"]:
            for key in {"traceId", "spanId", "parentSpanId"} & span.keys():
                span[key] = base64.b64decode(span[key]).hex()
        yield json.dumps(document).encode()


def enlarged(bodies):
    """About 200 KB a trace: thirty times the documents, in the prompts too."""

    def edit(request):
        for span in spans_of(request):
            for attribute in span.attributes:
                if attribute.key.endswith(("document.content", "input_messages.0.message.content")):
                    attribute.value.string_value = " ".join([attribute.value.string_value] * 30)

    return regrouped(edited(bodies, edit), 10 * workload.SPANS_PER_TRACE)


def reworded(bodies):
    """Answers that say the same without quoting their documents, as a real model's do."""
    changes = {
        " can ": " are able to ",
        " takes ": " needs ",
        " must ": " have to ",
        ". ": " too. ",
    }

    def edit(request):
        for span in spans_of(request):
            for attribute in span.attributes if not span.parent_span_id else ():
                if attribute.key == "output.value":
                    for old, new in changes.items():
                        attribute.value.string_value = attribute.value.string_value.replace(
                            old, new
                        )

    return edited(bodies, edit)


def all_different(bodies, seed):
    """No two questions alike, so that every failure is a new case."""
    rng = random.Random(seed)

    def edit(request):
        roots = [span for span in spans_of(request) if not span.parent_span_id]
        for root, question in zip(roots, distinct_questions(len(roots), rng.random()), strict=True):
            for attribute in root.attributes:
                if attribute.key == "input.value":
                    attribute.value.string_value = question

    return edited(bodies, edit)


def from_agents(bodies, agents):
    """Each request from the next of this many services."""
    numbers = iter(range(10**9))

    def edit(request):
        name = request.resource_spans[0].resource.attributes[0]
        name.value.string_value = f"agent-{next(numbers) % agents}"

    return edited(bodies, edit)


def without_roots(bodies):
    def edit(request):
        scope = request.resource_spans[0].scope_spans[0]
        kept = [span for span in scope.spans if span.name.startswith("execute_tool lookup")]
        del scope.spans[:]
        scope.spans.extend(kept)

    return edited(bodies, edit)


def recordings(copies, seed):
    """(signal, body) pairs of every protobuf recording under new trace ids, one pair a copy."""
    rng = random.Random(seed)
    folder = ROOT / "tests/traces/recordings"
    forms = {"traces": ExportTraceServiceRequest, "logs": ExportLogsServiceRequest}
    joined = {
        signal: b"".join(path.read_bytes() for path in sorted(folder.glob(f"*/*/*.{signal}.pb")))
        for signal in forms
    }
    ids = {span.trace_id for span in spans_of(forms["traces"].FromString(joined["traces"]))}
    for _ in range(copies):
        fresh = {old: rng.randbytes(16) for old in ids}
        for signal, body in joined.items():
            for old, new in fresh.items():
                body = body.replace(old, new)
            yield signal, body
