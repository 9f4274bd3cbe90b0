"""Small interactions and traces to send."""

import json
import random
import time

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

CARD = "4539 1488 0343 6467"


def good(key, **fields):
    return {"id": key, "agent": "bot", "input": "Are you open?", "output": "We are open."} | fields


def unanswered(key, question="Are you open?", **fields):
    return good(key, input=question, output="") | fields


def leaking(key, question="Which card did I use?", **fields):
    return good(key, input=question, output=f"You paid with {CARD}.") | fields


def spans(*described, service="bot"):
    """An OTLP body. A span is (trace id, span id, parent id or None, attributes), ids as ints.

    A fifth item may give its `start` and `end` in nanoseconds, and its `error`.
    """
    request = ExportTraceServiceRequest()
    resource = request.resource_spans.add()
    resource.resource.attributes.add(key="service.name", value={"string_value": service})
    scope = resource.scope_spans.add()
    for trace, span_id, parent, attributes, *more in described:
        given = more[0] if more else {}
        span = scope.spans.add(
            trace_id=trace.to_bytes(16),
            span_id=span_id.to_bytes(8),
            parent_span_id=parent.to_bytes(8) if parent else b"",
            name="span",
            start_time_unix_nano=given.get("start") or time.time_ns() - 10**6,
            end_time_unix_nano=given.get("end") or time.time_ns(),
            status={"code": 2, "message": given["error"]} if "error" in given else None,
        )
        for key, value in attributes.items():
            span.attributes.add(key=key, value={"string_value": value})
    return request.SerializeToString()


def agent_span(question, answer):
    return {"openinference.span.kind": "AGENT", "input.value": question, "output.value": answer}


def tool_span(name, result):
    return {
        "openinference.span.kind": "TOOL",
        "tool.name": name,
        "input.value": "{}",
        "output.value": json.dumps(result),
    }


def hex_id(trace):
    return f"{trace:032x}"


def distinct_questions(count, seed=1):
    rng = random.Random(seed)
    return [
        " ".join("".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(5))
        for _ in range(count)
    ]
