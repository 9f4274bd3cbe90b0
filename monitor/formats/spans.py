"""Spans and log events as plain Python values, from either OTLP encoding."""

import re
from base64 import b64decode
from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from typing import Any, Literal

from msgspec import Struct
from opentelemetry.proto.common.v1.common_pb2 import InstrumentationScope
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from opentelemetry.proto.trace.v1 import trace_pb2

from monitor.errors import InputError
from scorers.jsontext import as_text, loads

Signal = Literal["traces", "logs"]
Encoding = Literal["protobuf", "json"]
Attributes = dict[str, Any]

_REMOTE_KNOWN, _REMOTE = 0x100, 0x200
_SERVER = (2, 5, "SPAN_KIND_SERVER", "SPAN_KIND_CONSUMER")
_ERROR = (2, "STATUS_CODE_ERROR")
_WRONG_SHAPE = (AttributeError, KeyError, OverflowError, TypeError, ValueError)
"""What JSON raises when it is read as a span or a log, and is not one."""
_NOT_OTLP = "a field does not have the type that OTLP gives it"
_REPR_AND_TRACEBACK = re.compile(r"(\w+)\((.*)\)\s*Traceback \(most recent call last\):")
_QUOTED = re.compile(r"""(['"])((?:(?!\1)[^\\]|\\.)*+)\1""")
_NO_SPAN = bytes(8)
_parse_span = trace_pb2.Span.FromString


class Origin(Struct, dict=True, array_like=True):
    """Where a batch came from. Its resource and scope are decoded when first needed."""

    signal: Signal
    encoding: Encoding
    encoded_resource: bytes
    encoded_scope: bytes

    @cached_property
    def resource(self) -> Attributes:
        if self.encoding == "json":
            return _json_attributes((loads(self.encoded_resource) or {}).get("attributes"))
        return _attributes(Resource.FromString(self.encoded_resource).attributes)

    @cached_property
    def service_digest(self) -> bytes:
        """It stands for the service's name, and is as long as a span's id."""
        return blake2b(as_text(self.resource.get("service.name")).encode(), digest_size=8).digest()

    @cached_property
    def scope(self) -> str:
        if self.encoding == "json":
            return as_text((loads(self.encoded_scope) or {}).get("name"))[:200]
        return InstrumentationScope.FromString(self.encoded_scope).name[:200]

    @cached_property
    def scope_version(self) -> str:
        if self.encoding == "json":
            return as_text((loads(self.encoded_scope) or {}).get("version"))
        return InstrumentationScope.FromString(self.encoded_scope).version


class Event(Struct, gc=False):
    """A span event or a log record."""

    name: str
    attributes: Attributes
    body: Any = None
    time: int = 0


class Span(Struct, gc=False, eq=False):
    """Only its place in the trace is read at first; `load` fills in the rest."""

    id: bytes
    parent: bytes
    start: int
    end: int
    origin: Origin
    arrived: float
    source: Any
    attributes: Attributes = {}
    events: Sequence[Event] = ()
    error: str | None = None
    is_lazy: bool = False
    """Its long texts are unpacked whenever they are read, and are not to be kept."""

    def _field(self, protobuf: str, json: str) -> Any:
        source = self.source
        return source.get(json) or 0 if type(source) is dict else getattr(source, protobuf)

    @property
    def name(self) -> str:
        return as_text(self._field("name", "name") or None)

    @property
    def is_server(self) -> bool:
        return self._field("kind", "kind") in _SERVER

    @property
    def flags(self) -> int:
        return int(self._field("flags", "flags"))

    @property
    def parent_is_remote(self) -> bool | None:
        """None if the SDK does not say."""
        flags = self.flags
        if flags & _REMOTE or self.is_server:
            return True
        return False if flags & _REMOTE_KNOWN else None

    @property
    def may_have_failed(self) -> bool:
        """False where that is known without loading it."""
        return type(self.source) is dict or self.source.status.code in _ERROR

    @property
    def lost_attributes(self) -> bool:
        return bool(int(self._field("dropped_attributes_count", "droppedAttributesCount")))

    def small_fields(self) -> dict[str, Any]:
        """What can stand for `source` once the span is loaded."""
        return {
            "name": self.name,
            "kind": self._field("kind", "kind"),
            "flags": self.flags,
            "droppedAttributesCount": self.lost_attributes,
        }

    def load(self) -> None:
        source = self.source
        if type(source) is dict:
            try:
                self.attributes = _json_attributes(source.get("attributes"))
                if events := source.get("events"):
                    self.events = tuple(
                        Event(as_text(e.get("name")), _json_attributes(e.get("attributes")))
                        for e in events
                    )
                status = source.get("status") or {}
                if status.get("code") in _ERROR:
                    self._fail(as_text(status.get("message")))
            except _WRONG_SHAPE:
                raise InputError(_NOT_OTLP) from None
            return
        self.attributes = _attributes(source.attributes)
        if events := source.events:
            self.events = tuple(Event(e.name, _attributes(e.attributes)) for e in events[:])
        if source.status.code == 2:
            self._fail(source.status.message)

    def _fail(self, message: str) -> None:
        raised = [e.attributes.get("exception.message") for e in self.events]
        causes = (message, *reversed(raised), self.attributes.get("error.type"), "error")
        self.error = plain_error(as_text(next(filter(None, causes))))


def plain_error(text: str) -> str:
    """LangChain reports an exception's `repr` and its traceback. Give `Type: message` for that."""
    found = _REPR_AND_TRACEBACK.match(text)
    if not found:
        return text
    name, arguments = found.groups()
    if quoted := _QUOTED.fullmatch(arguments):
        message = re.sub(r"\\([\\'n])", lambda m: m[1].replace("n", "\n"), quoted[2])
        return f"{name}: {message}"
    return f"{name}({arguments})"


def read_span(item: bytes, origin: Origin, arrived: float) -> Span:
    if origin.encoding == "json":
        try:
            fields = loads(item)
            span_id, parent = (
                id_from_json(fields["spanId"]),
                id_from_json(fields.get("parentSpanId")),
            )
            start = int(fields.get("startTimeUnixNano") or 0)
            end = int(fields.get("endTimeUnixNano") or 0)
        except _WRONG_SHAPE:
            raise InputError(_NOT_OTLP) from None
    else:
        fields = _parse_span(item)
        span_id, parent = fields.span_id, fields.parent_span_id
        start, end = fields.start_time_unix_nano, fields.end_time_unix_nano
    return Span(span_id, b"" if parent == _NO_SPAN else parent, start, end, origin, arrived, fields)


def read_log(item: bytes, origin: Origin) -> tuple[bytes, Event]:
    """A log record's span id, and the record as an event."""
    if origin.encoding == "json":
        try:
            fields = loads(item)
            span_id, name = id_from_json(fields.get("spanId")), fields.get("eventName")
            attributes, body = (
                _json_attributes(fields.get("attributes")),
                _json_value(fields.get("body")),
            )
            time = int(fields.get("timeUnixNano") or 0) or int(
                fields.get("observedTimeUnixNano") or 0
            )
        except _WRONG_SHAPE:
            raise InputError(_NOT_OTLP) from None
    else:
        record = LogRecord.FromString(item)
        span_id, name = record.span_id, record.event_name
        attributes, body = _attributes(record.attributes), _value(record.body)
        time = record.time_unix_nano or record.observed_time_unix_nano
    return span_id, Event(as_text(name or attributes.get("event.name")), attributes, body, time)


def id_from_json(text: Any) -> bytes:
    """Hex as OTLP asks, or the padded base64 that protobuf's own JSON printers write."""
    if not text:
        return b""
    return b64decode(text) if text[-1:] == "=" else bytes.fromhex(text)


def _attributes(pairs: Any) -> Attributes:
    attributes = {}
    for pair in pairs[:]:
        value = pair.value
        attributes[pair.key] = (
            value.string_value or value.int_value or value.double_value or _value(value)
        )
    return attributes


def _value(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_value(item) for item in value.array_value.values[:]]
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values)
    if kind == "bytes_value":
        return value.bytes_value.decode(errors="replace")
    return kind and getattr(value, kind)


def _json_attributes(pairs: Any) -> Attributes:
    return {str(p.get("key")): _json_value(p.get("value")) for p in pairs or ()}


def _json_value(value: Any) -> Any:
    if not value:
        return None
    if "stringValue" in value:
        return value["stringValue"]
    if "intValue" in value:
        return int(value["intValue"] or 0)
    if "arrayValue" in value:
        return [_json_value(item) for item in (value["arrayValue"] or {}).get("values") or ()]
    if "kvlistValue" in value:
        return _json_attributes((value["kvlistValue"] or {}).get("values"))
    if "bytesValue" in value:
        return b64decode(value["bytesValue"]).decode(errors="replace")
    return value.get("boolValue", value.get("doubleValue"))
