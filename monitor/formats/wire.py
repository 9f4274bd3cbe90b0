"""Shallow views of OTLP's protobuf messages, which leave each span or log record as bytes.

Trace and log requests nest alike, so one view serves both. A span kept as bytes costs exactly
its size, whereas a parsed one would keep its whole request in memory.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
_ONE, _MANY = _Field.LABEL_OPTIONAL, _Field.LABEL_REPEATED

# The id views declare the ids as repeated. Protobuf merges messages that are joined together, so
# the ids of many come out as columns without a Python object for each.
_VIEWS: dict[str, list[tuple[str, int, Any, str | None]]] = {
    "Request": [("resources", 1, _MANY, "Resource")],
    "Resource": [("resource", 1, _ONE, None), ("scopes", 2, _MANY, "Scope")],
    "Scope": [("scope", 1, _ONE, None), ("items", 2, _MANY, None)],
    "SpanIds": [("trace_ids", 1, _MANY, None), ("span_ids", 2, _MANY, None)],
    "LogIds": [("trace_ids", 9, _MANY, None), ("span_ids", 10, _MANY, None)],
}


def _build() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="views.proto", syntax="proto3")
    for view, fields in _VIEWS.items():
        message = file.message_type.add(name=view)
        for name, number, label, inner in fields:
            kind = _Field.TYPE_MESSAGE if inner else _Field.TYPE_BYTES
            message.field.add(name=name, number=number, label=label, type=kind, type_name=inner)
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())


_classes = _build()
Request, SpanIds, LogIds = _classes["Request"], _classes["SpanIds"], _classes["LogIds"]
