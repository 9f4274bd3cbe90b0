"""Turns Langfuse's exported traces and observations into the spans that its SDK would send."""

import hashlib
import re
from typing import Any

from monitor.formats import values
from monitor.formats.otlp_json import attributes, nanoseconds, resource_of
from scorers.jsontext import as_text, decoded, loads
from scorers.text import fold_name

Document = dict[str, Any]

_PREFIX = "langfuse.observation"
_MARKS = frozenset({"htmlPath", "html_path", "bookmarked"})
_PARENTS = frozenset({"parentObservationId", "parent_observation_id"})


def is_langfuse(value: Document) -> bool:
    """Whether it is a trace, with or without its observations, or one observation."""
    if type(trace := value.get("trace")) is dict and "input" not in value:
        return "observations" in value or "observations" in trace
    if not _MARKS.isdisjoint(value):
        return "id" in value and "timestamp" in value
    listed = value.get("observations")
    return _is_observation(listed[0] if type(listed) is list and listed else value)


def langfuse_resources(export: Document) -> list[Document]:
    if _is_observation(export):
        observation = _folded(export)
        about = _about({"name": observation.get("tracename")}, [observation])
        return [resource_of(about, "langfuse-sdk", [_span(observation, observation["traceid"])])]
    trace = _folded(export.get("trace") or export)
    listed = decoded(export.get("observations") or trace.get("observations")) or ()
    steps = [_folded(item) for item in listed if type(item) is dict]
    ids = {step["id"] for step in steps}
    tops = [step for step in steps if step.get("parentobservationid") not in ids]
    if len(tops) == 1 and _is_whole_trace(tops[0], trace):
        root = tops[0]
        root["parentobservationid"] = None
        for key in ("input", "output"):
            root[key] = trace.get(key) if root.get(key) is None else root[key]
    else:  # before version 3 of the SDKs, the trace itself was the root
        ends = [step["endtime"] for step in steps if step.get("endtime")]
        root = trace | {"id": f"t-{trace['id']}", "type": "agent", "level": None}
        root |= {"starttime": trace["timestamp"], "endtime": max(ends, default=None)}
        for step in tops:
            step["parentobservationid"] = root["id"]
        steps.append(root)
    root["sessionid"] = trace.get("sessionid")
    spans = [_span(step, trace["id"]) for step in steps]
    return [resource_of(_about(trace, steps), "langfuse-sdk", spans)]


def _is_whole_trace(top: Document, trace: Document) -> bool:
    """A trace's only step may be a part of it, such as a search or the rewriting of a query."""
    output = _payload(trace.get("output"))
    return output is None or _payload(top.get("output")) in (None, output)


def _is_observation(item: Any) -> bool:
    return type(item) is dict and not _PARENTS.isdisjoint(item)


def _folded(fields: Document) -> Document:
    """The API writes `startTime`, and the SDK's objects `start_time`."""
    return {fold_name(key[:100]): value for key, value in fields.items() if value != ""}


def _about(trace: Document, steps: list[Document]) -> Document:
    """The resource that the spans were sent with, or else the trace's name and release."""
    about: Document = {}
    for holder in (trace, *steps):
        if type(metadata := decoded(holder.get("metadata"))) is dict:
            about = about or decoded(metadata.get("resourceAttributes")) or {}
    if as_text(about.get("service.name", "unknown_service")).startswith("unknown_service"):
        about["service.name"] = trace.get("name")
    return {"service.version": trace.get("version") or trace.get("release")} | about


def _hex(name: Any, length: int) -> str:
    """Ids may be any text. Those that OpenTelemetry made stay as they are."""
    digits = as_text(name).replace("-", "")
    if not name or re.fullmatch(f"[0-9a-fA-F]{{{length}}}", digits):
        return digits
    return hashlib.sha256(as_text(name).encode()).hexdigest()[:length]


def _payload(value: Any) -> str | None:
    """A download may hold a text or an object as JSON inside a string."""
    if type(value) is str and value[:1] == value[-1:] == '"':
        try:
            value = loads(value)
        except ValueError:
            return as_text(value)
    return None if value is None else as_text(value)


def _span(observation: Document, trace_id: Any) -> Document:
    get = observation.get
    fields = {
        f"{_PREFIX}.type": as_text(get("type")).lower(),
        f"{_PREFIX}.input": _payload(get("input")),
        f"{_PREFIX}.output": _payload(get("output")),
        f"{_PREFIX}.model.name": get("model") or get("providedmodelname"),
        f"{_PREFIX}.level": get("level"),
        f"{_PREFIX}.status_message": get("statusmessage"),
        f"{_PREFIX}.usage_details": get("usagedetails") or get("usage"),
        "session.id": get("sessionid"),
    }
    start = nanoseconds(values.timestamp(observation["starttime"]))
    return {
        "traceId": _hex(trace_id, 32),
        "spanId": _hex(observation["id"], 16),
        "parentSpanId": _hex(get("parentobservationid"), 16),
        "name": get("name"),
        "startTimeUnixNano": start,
        "endTimeUnixNano": nanoseconds(values.timestamp(get("endtime"))) or start,
        "attributes": attributes(fields),
    }
