"""Turns the spans that Jaeger, Tempo and the SDK's console exporter save into OTLP."""

import re
from collections.abc import Callable
from typing import Any

from monitor.errors import InputError
from monitor.formats import values
from monitor.formats.langfuse_export import is_langfuse, langfuse_resources
from monitor.formats.otlp import Export, from_document
from monitor.formats.otlp_json import any_value, attributes, nanoseconds, resource_of
from scorers.jsontext import as_text

Document = dict[str, Any]

_STATUS_ERROR = 2
_NAME = re.compile(r"[\w.]*\w")


def read_dump(value: Any) -> Export | None:
    """The spans or logs in a decoded document. None if it is of no kind that holds them."""
    if type(value) is not dict or not (found := _kind(value)):
        return None
    name, convert = found
    try:
        return from_document(convert(value))
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "a field has another form"
        raise InputError(f"it looks like {name}, but {cause}") from None


def _kind(value: Document) -> tuple[str, Callable[[Document], Document]] | None:
    if "resourceSpans" in value or "resourceLogs" in value:
        return "OTLP", lambda same: same
    if is_langfuse(value):
        return "a Langfuse export", lambda export: {"resourceSpans": langfuse_resources(export)}
    if "input" in value or "messages" in value:
        return None
    if "spans" in value and ("processes" in value or "traceID" in value):
        return "a trace from Jaeger", _from_jaeger
    if _tempo_batches(value):
        return "a trace from Tempo", _from_tempo
    if "attributes" in value and "resource" in value:
        if type(value.get("context")) is dict and "span_id" in value["context"]:
            return "a span from the console exporter", _from_console_span
        if "severity_number" in value and "trace_id" in value:
            return "a log record from the console exporter", _from_console_log
    return None


def _padded(digits: Any, length: int) -> str:
    """Jaeger and Tempo leave out an id's leading zeros. An id in base64 is long enough."""
    text = as_text(digits)
    return text if not text or text.endswith("=") else text.removeprefix("0x").zfill(length)


def _tempo_batches(value: Document) -> list[Document]:
    inner = value.get("trace") or value.get("result") or value  # Tempo's and Jaeger's newer APIs
    batches = (inner.get("batches") or inner.get("resourceSpans")) if type(inner) is dict else None
    if not isinstance(batches, list) or not batches or type(batches[0]) is not dict:
        return []
    return batches if batches[0].keys() & {"scopeSpans", "instrumentationLibrarySpans"} else []


def _from_tempo(document: Document) -> Document:
    batches = _tempo_batches(document)
    for batch in batches:
        batch.setdefault("scopeSpans", batch.pop("instrumentationLibrarySpans", []))
        for scope in batch["scopeSpans"]:
            scope.setdefault("scope", scope.get("instrumentationLibrary"))
            for span in scope.get("spans") or ():
                for key, length in (("traceId", 32), ("spanId", 16), ("parentSpanId", 16)):
                    span[key] = _padded(span.get(key), length)
                _mend_grafanas_download(span)
    return {"resourceSpans": batches}


def _mend_grafanas_download(span: Document) -> None:
    """It empties the items of lists, and older versions save an event's name as a `message`."""
    span["attributes"] = [
        pair
        for pair in span.get("attributes") or ()
        if {} not in ((pair.get("value") or {}).get("arrayValue", {}).get("values") or ())
    ]
    for event in span.get("events") or ():
        fields = event.get("attributes")
        if not event.get("name") and fields and fields[0]["key"] == "message":
            event["name"] = fields.pop(0)["value"].get("stringValue")


def _tags(pairs: Any) -> Document:
    return {pair["key"]: pair.get("value") for pair in pairs or ()}


def _from_jaeger(trace: Document) -> Document:
    groups: dict[tuple[Any, Any], Document] = {}
    for span in trace["spans"]:
        tags = _tags(span.get("tags"))
        scope = tags.pop("otel.scope.name", None) or tags.pop("otel.library.name", None)
        process = span.get("process") or trace["processes"][span["processID"]]
        if (key := (span.get("processID") or as_text(process), scope)) not in groups:
            about = _tags(process.get("tags")) | {"service.name": process["serviceName"]}
            groups[key] = resource_of(about, scope, [])
        groups[key]["scopeSpans"][0]["spans"].append(_jaeger_span(span, tags))
    return {"resourceSpans": list(groups.values())}


def _jaeger_span(span: Document, tags: Document) -> Document:
    # Links are FOLLOWS_FROM references, and may lead to other traces.
    parents = (r["spanID"] for r in span.get("references") or () if r["refType"] == "CHILD_OF")
    has_failed = tags.pop("otel.status_code", None) == "ERROR"
    has_failed |= tags.pop("error", None) in (True, "true")
    status = {
        "code": _STATUS_ERROR * has_failed,
        "message": tags.pop("otel.status_description", ""),
    }
    kind, start = as_text(tags.pop("span.kind", "internal")).upper(), int(span["startTime"])
    return {
        "traceId": _padded(span["traceID"], 32),
        "spanId": _padded(span["spanID"], 16),
        "parentSpanId": _padded(next(parents, span.get("parentSpanID")), 16),
        "name": span["operationName"],
        "kind": f"SPAN_KIND_{kind}",
        "startTimeUnixNano": 1000 * start,
        "endTimeUnixNano": 1000 * (start + int(span["duration"])),
        "attributes": attributes(tags),
        "events": [_jaeger_event(log.get("fields") or []) for log in span.get("logs") or ()],
        "status": status,
    }


def _jaeger_event(fields: list[Document]) -> Document:
    """The Python SDK's own exporter names it in a `message`, beside any that the event has."""
    naming = [pair for pair in fields if pair["key"] == "event"] or [
        pair for pair in fields if pair["key"] == "message" and _NAME.fullmatch(str(pair["value"]))
    ]
    name = max(naming, key=lambda pair: "." in str(pair["value"]), default={})
    others = _tags(pair for pair in fields if pair is not name)
    return {"name": name.get("value", ""), "attributes": attributes(others)}


def _console_resource(item: Document) -> Document:
    resource = item["resource"]
    return resource.get("attributes", resource) if type(resource) is dict else {}


def _from_console_span(span: Document) -> Document:
    status = span.get("status") or {}
    converted = {
        "traceId": _padded(span["context"]["trace_id"], 32),
        "spanId": _padded(span["context"]["span_id"], 16),
        "parentSpanId": _padded(span.get("parent_id"), 16),
        "name": span["name"],
        "kind": as_text(span.get("kind")).replace("SpanKind.", "SPAN_KIND_"),
        "startTimeUnixNano": nanoseconds(values.timestamp(span["start_time"])),
        "endTimeUnixNano": nanoseconds(values.timestamp(span["end_time"])),
        "attributes": attributes(span["attributes"]),
        "events": [
            {"name": event["name"], "attributes": attributes(event.get("attributes"))}
            for event in span.get("events") or ()
        ],
        "status": {
            "code": _STATUS_ERROR * (status.get("status_code") == "ERROR"),
            "message": status.get("description"),
        },
    }
    scope = (span.get("instrumentation_scope") or {}).get("name")
    return {"resourceSpans": [resource_of(_console_resource(span), scope, [converted])]}


def _from_console_log(log: Document) -> Document:
    moment = values.timestamp(log.get("timestamp") or log.get("observed_timestamp"))
    record = {
        "traceId": _padded(log["trace_id"], 32),
        "spanId": _padded(log["span_id"], 16),
        "eventName": log.get("event_name"),
        "timeUnixNano": nanoseconds(moment),
        "attributes": attributes(log["attributes"]),
        "body": any_value(log.get("body")),
    }
    resource = {"attributes": attributes(_console_resource(log))}
    return {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": [record]}]}]}
