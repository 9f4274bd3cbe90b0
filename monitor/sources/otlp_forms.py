"""Tells what an OTLP body is where no header says so, as in a Kafka record or a file."""

import re

from google.protobuf.message import DecodeError

from monitor.errors import InputError
from monitor.traces import wire
from monitor.traces.otlp import Encoding, Signal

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
                for item in wire.Scope.FromString(scope).items:
                    ids = wire.SpanIds.FromString(item)
                    return "traces" if ids.trace_ids or ids.span_ids else "logs"
    except DecodeError:
        pass
    return None
