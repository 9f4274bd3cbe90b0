"""Writes plain values in the shapes of OTLP/JSON."""

from datetime import datetime
from typing import Any

_KEYS = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}


def any_value(value: Any) -> dict[str, Any]:
    if type(value) is list:
        return {"arrayValue": {"values": list(map(any_value, value))}}
    if type(value) is dict:
        return {"kvlistValue": {"values": attributes(value)}}
    return {} if value is None else {_KEYS[type(value)]: value}


def attributes(fields: dict[str, Any] | None) -> list[dict[str, Any]]:
    pairs = (fields or {}).items()
    return [{"key": key, "value": any_value(value)} for key, value in pairs if value is not None]


def resource_of(about: dict[str, Any], scope: Any, spans: list[Any]) -> dict[str, Any]:
    """An item of `resourceSpans`."""
    scopes = [{"scope": {"name": scope}, "spans": spans}]
    return {"resource": {"attributes": attributes(about)}, "scopeSpans": scopes}


def nanoseconds(moment: datetime | None) -> int:
    return round(moment.timestamp() * 1e6) * 1000 if moment else 0
