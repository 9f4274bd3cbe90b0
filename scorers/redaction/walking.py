"""Rewrites every text in an interaction or a JSON value."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct, structs

from scorers.interaction import Interaction
from scorers.pii.credentials import names_a_credential

IDENTIFIERS = ("id", "trace_id", "agent", "version", "session_id", "model")
_CONTENT = (
    *("instructions", "history", "input", "context", "tool_calls", "output", "error"),
    *("expected_output", "expected_tool_calls", "metadata", "tools", "labels"),
)
_SCHEMA_WORDS = ("type", "description", "$ref")

Rewrite = Callable[[Any, str], Any]
"""Takes a single value and the JSON key that it is under, and returns its replacement."""


def rewritten(value: Any, rewrite: Rewrite, field: str = "") -> Any:
    """A copy. Keys are rewritten too; an interaction's identifiers and figures are not."""
    if isinstance(value, dict):
        return _rewritten_object(value, rewrite, field)
    if isinstance(value, list | tuple | set | frozenset):
        return [rewritten(item, rewrite, field) for item in value]
    if isinstance(value, Struct):
        names = _CONTENT if isinstance(value, Interaction) else value.__struct_fields__
        return structs.replace(value, **{n: rewritten(getattr(value, n), rewrite) for n in names})
    return value if value is None or isinstance(value, bool) else rewrite(value, field)


def _rewritten_object(value: dict[Any, Any], rewrite: Rewrite, field: str) -> dict[Any, Any]:
    # {"password": {"old": …}} holds passwords; {"password": {"type": "string"}} describes one.
    inherited = bool(field) and names_a_credential(field)
    # Headers and attributes often come as {"name": "X-Api-Key", "value": …}.
    name = value.get("name") or value.get("key")
    copy: dict[Any, Any] = {}
    for key, item in value.items():
        new_key = rewrite(key, "")
        if new_key != key and (new_key in copy or new_key in value):  # two spellings of one value
            new_key = f"{new_key} ({len(copy) + 1})"
        if inherited and key not in _SCHEMA_WORDS:
            label = field
        else:
            label = name if key == "value" and isinstance(name, str) else str(key)
        copy[new_key] = rewritten(item, rewrite, label)
    return copy
