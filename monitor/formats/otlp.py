"""Splits an OTLP request into its spans or log records, reading only their ids."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
from google.protobuf.message import DecodeError
from msgspec import Raw, Struct

from monitor.errors import InputError, TooLargeError
from monitor.formats import wire
from monitor.formats.spans import Encoding, Origin, Signal, id_from_json
from scorers.jsontext import TooManyValuesError, loads, refuse_if_crowded

__all__ = ["Encoding", "Export", "OtlpBatch", "Signal", "decode", "from_document"]

_TRACE_ID_SIZE, _SPAN_ID_SIZE = 16, 8
_NO_TRACE = bytes(_TRACE_ID_SIZE)

MAX_ITEMS = 500_000
"""Resources, scopes, spans and log records in one request."""
_MAX_CONTROL_BYTES = 6_000_000
"""Small fields take far more memory parsed than sent. Their tags and lengths are control bytes,
of which text has few, so counting those bounds the parse without running it."""
_CONTROL_BYTES, _COUNTED_AT_ONCE = bytes(range(32)), 2**16
_SPANS_AT_ONCE = 16
"""Parsing copies them, and a small copy reuses memory where a large one asks the system for it."""
_CROWDED = "the request holds too many spans, records or fields: send smaller batches"


class OtlpBatch(Struct, gc=False):
    """Encoded spans or log records of one resource and scope, and the trace id of each."""

    origin: Origin
    trace_ids: list[bytes]
    items: list[bytes]


class Export(Struct):
    batches: list[OtlpBatch] = []
    rejected: int = 0
    """Items left out for their ids, to be reported as a partial success."""

    @property
    def rejection(self) -> str:
        if not self.rejected:
            return ""
        return "a trace id must be 16 bytes, not all zero, and a span id 8 bytes (hex in JSON)"


def decode(body: bytes, signal: Signal, encoding: Encoding) -> Export:
    """Read one export request, or raise InputError."""
    if encoding == "protobuf":
        try:
            return _from_protobuf(body, signal)
        except DecodeError:
            raise InputError(f"the body is not an OTLP {signal} request in protobuf") from None
    try:
        refuse_if_crowded(body)
        request = _read_request(body)
    except TooManyValuesError:
        raise TooLargeError(_CROWDED) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        try:
            request = _convert(loads(body))
        except ValueError as error:
            raise InputError(f"the body is not valid JSON: {error}") from None
    other = request.resource_logs if signal == "traces" else request.resource_spans
    if other:
        raise InputError(f"expected OTLP {signal}, but the body holds the other signal")
    return _from_json(request)


def from_document(document: dict[str, Any]) -> Export:
    """Read an OTLP/JSON request of either signal that is already parsed."""
    return _from_json(_convert(document))


class _Allowance:
    """Gives each of a request's lists back as a Python list, until they are too long together."""

    def __init__(self) -> None:
        self._left = MAX_ITEMS

    def __call__(self, items: Any) -> list[Any]:
        listed = items or []
        self._left -= len(listed)
        if self._left < 0:
            raise TooLargeError(_CROWDED)
        return list(listed[:])


def _from_protobuf(body: bytes, signal: Signal) -> Export:
    if _has_too_many_control_bytes(body):
        raise TooLargeError(_CROWDED)
    export, counted = Export(), _Allowance()
    for resource in counted(wire.Request.FromString(body).resources):
        for scope in counted(resource.scopes):
            origin = Origin(signal, "protobuf", resource.resource, scope.scope)
            items = counted(scope.items)
            if signal == "traces" and (trace_ids := _valid_trace_ids(items)):
                export.batches.append(OtlpBatch(origin, trace_ids, items))
            else:
                view = wire.SpanIds if signal == "traces" else wire.LogIds
                ids = (
                    (b"".join(i.trace_ids), b"".join(i.span_ids))
                    for i in map(view.FromString, items)
                )
                _add_checked(export, origin, ids, items)
    return export


def _has_too_many_control_bytes(body: bytes) -> bool:
    """Stops as soon as it has seen so much text that the rest could not be too many."""
    at_most = len(body)
    for start in range(0, len(body), _COUNTED_AT_ONCE):
        if at_most <= _MAX_CONTROL_BYTES:
            break
        at_most -= len(body[start : start + _COUNTED_AT_ONCE].translate(None, _CONTROL_BYTES))
    return at_most > _MAX_CONTROL_BYTES


def _valid_trace_ids(spans: list[bytes]) -> list[bytes] | None:
    """The trace ids of these spans, if every one has proper ids."""
    trace_ids: list[bytes] = []
    span_ids: list[bytes] = []
    for start in range(0, len(spans), _SPANS_AT_ONCE):
        columns = wire.SpanIds.FromString(b"".join(spans[start : start + _SPANS_AT_ONCE]))
        trace_ids += columns.trace_ids[:]
        span_ids += columns.span_ids[:]
    valid = (
        len(trace_ids) == len(span_ids) == len(spans)
        and set(map(len, trace_ids)) == {_TRACE_ID_SIZE}
        and set(map(len, span_ids)) == {_SPAN_ID_SIZE}
        and _NO_TRACE not in trace_ids
    )
    return trace_ids if valid else None


def _add_checked(
    export: Export, origin: Origin, ids: Iterable[tuple[bytes, bytes]], items: list[bytes]
) -> None:
    batch = OtlpBatch(origin, [], [])
    is_log = origin.signal == "logs"
    for (trace_id, span_id), item in zip(ids, items, strict=True):
        if is_log and trace_id in (b"", _NO_TRACE):
            continue  # a log from outside any trace is valid, and of no use here
        has_span = len(span_id) == _SPAN_ID_SIZE or (is_log and not span_id)
        if has_span and len(trace_id) == _TRACE_ID_SIZE and trace_id != _NO_TRACE:
            batch.trace_ids.append(trace_id)
            batch.items.append(item)
        else:
            export.rejected += 1
    export.batches.append(batch)


class _Ids(Struct, rename="camel", gc=False):
    trace_id: Any = None
    span_id: Any = None


class _Scope(Struct, rename="camel"):
    scope: Raw = Raw(b"null")
    spans: list[Raw] | None = None
    log_records: list[Raw] | None = None


class _Resource(Struct, rename="camel"):
    resource: Raw = Raw(b"null")
    scope_spans: list[_Scope] | None = None
    scope_logs: list[_Scope] | None = None


class _Request(Struct, rename="camel"):
    resource_spans: list[_Resource] | None = None
    resource_logs: list[_Resource] | None = None
    snake_spans: Raw = msgspec.field(default=Raw(), name="resource_spans")
    snake_logs: Raw = msgspec.field(default=Raw(), name="resource_logs")


_read_request = msgspec.json.Decoder(_Request).decode
_read_ids = msgspec.json.Decoder(_Ids).decode


def _convert(document: Any) -> _Request:
    try:
        return _read_request(msgspec.json.encode(document))
    except msgspec.ValidationError as error:
        raise InputError(f"the JSON is not an OTLP request: {error}") from None


def _from_json(request: _Request) -> Export:
    if len(request.snake_spans) or len(request.snake_logs):
        raise InputError("OTLP/JSON keys are lowerCamelCase: write resourceSpans or resourceLogs")
    export, counted = Export(), _Allowance()
    for resource in counted(request.resource_spans):
        for scope in counted(resource.scope_spans):
            _add_json(export, "traces", resource, scope, counted(scope.spans))
    for resource in counted(request.resource_logs):
        for scope in counted(resource.scope_logs):
            _add_json(export, "logs", resource, scope, counted(scope.log_records))
    return export


def _add_json(
    export: Export, signal: Signal, resource: _Resource, scope: _Scope, raw: list[Raw]
) -> None:
    origin = Origin(signal, "json", bytes(resource.resource), bytes(scope.scope))
    items = list(map(bytes, raw))
    _add_checked(export, origin, map(_json_ids, items), items)


def _json_ids(item: bytes) -> tuple[bytes, bytes]:
    try:
        ids = _read_ids(item)
        return id_from_json(ids.trace_id), id_from_json(ids.span_id)
    except (ValueError, TypeError, RecursionError):
        return b"invalid", b""


_JSON_REQUEST = re.compile(rb'\s*\{\s*"resource_?(spans|logs|metrics)"', re.IGNORECASE)
_FIRST_RESOURCE = b"\n"
"""The tag that every protobuf request begins with, and a character that text may begin with."""


def otlp_form(body: bytes) -> tuple[Signal, Encoding] | None:
    """None for a body that is not OTLP with at least one span or log record."""
    if body.startswith(_FIRST_RESOURCE) and (signal := _protobuf_signal(body)):
        return signal, "protobuf"
    if not (match := _JSON_REQUEST.match(body)):
        return None
    if match[1].lower() == b"metrics":
        raise InputError("it holds OTLP metrics, and only spans and logs are read")
    return "traces" if match[1].lower() == b"spans" else "logs", "json"


def _protobuf_signal(body: bytes) -> Signal | None:
    """Fields 1 and 2 are bytes in a span and numbers in a log record, so neither passes as the
    other."""
    try:
        for resource in wire.Request.FromString(body).resources:
            for scope in resource.scopes:
                for item in scope.items:
                    ids = wire.SpanIds.FromString(item)
                    return "traces" if ids.trace_ids or ids.span_ids else "logs"
    except DecodeError:
        pass
    return None
