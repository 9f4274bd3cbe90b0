"""Finds an interaction's fields in a record, by name or through `records.fields`."""

import re
from typing import Any

from monitor.config.sections import RECORD_FIELDS, RecordsConfig
from scorers.jsontext import decoded
from scorers.text import fold_name

ALIASES = {
    "prompt": "input",
    "actual_output": "output",
    "contexts": "context",
    "retrieval_context": "context",
    "retrieved_contexts": "context",
}
LONGEST_NAME = 100

_ABSENT = object()
_CANONICAL = frozenset(RECORD_FIELDS)


_FIELD_OF = {fold_name(field): field for field in RECORD_FIELDS}
_ALIAS_OF = {fold_name(alias): field for alias, field in ALIASES.items()}


class FieldMap:
    def __init__(self, config: RecordsConfig) -> None:
        self._paths = {
            field: re.sub(r"\[(-?\d+)\]", r".\1", path) for field, path in config.fields.items()
        }

    def split(self, record: dict[str, Any]) -> tuple[dict[str, Any], list[Any]]:
        """The fields by their own names, and the values that belong to none of them."""
        if not self._paths and record.keys() <= _CANONICAL:
            return record, []
        named: dict[str, Any] = {}
        aliased: dict[str, Any] = {}
        others = []
        for key, value in record.items():
            name = fold_name(key[:LONGEST_NAME])
            if name in _FIELD_OF and (key in _CANONICAL or _FIELD_OF[name] not in named):
                named[_FIELD_OF[name]] = value
            elif name in _ALIAS_OF:
                aliased[_ALIAS_OF[name]] = value
            else:
                others.append(value)
        for field, value in aliased.items():
            if named.get(field) is None:
                named[field] = value
        for field, path in self._paths.items():
            if (value := _follow(record, path)) is not _ABSENT:
                named[field] = value
        return named, others

    def field_of(self, column: str) -> str | None:
        """The field that a table's column gives, if any."""
        return next(iter(self._fields_of(column)), None)

    def finds_input_and_output(self, columns: list[str]) -> bool:
        found = {field for column in columns for field in self._fields_of(column)}
        return "messages" in found or found >= {"input", "output"}

    def _fields_of(self, column: str) -> list[str]:
        name = fold_name(column[:LONGEST_NAME])
        mapped = [
            f for f, path in self._paths.items() if f"{fold_name(path)}.".startswith(f"{name}.")
        ]
        return mapped or list(filter(None, [_FIELD_OF.get(name) or _ALIAS_OF.get(name)]))


def _follow(value: Any, path: str) -> Any:
    """A step is a key or an index. Keys may hold dots, and JSON may sit inside a string."""
    if value is None:
        return None
    value = decoded(value)
    if type(value) is list:
        step, _, rest = path.partition(".")
        if not re.fullmatch(r"-?\d+", step) or not -len(value) <= int(step) < len(value):
            return _ABSENT
        return _follow(value[int(step)], rest) if rest else value[int(step)]
    if type(value) is not dict:
        return _ABSENT
    if path in value:
        return value[path]
    by_name = {fold_name(key[:LONGEST_NAME]): child for key, child in value.items()}
    steps = path.split(".")
    for length in range(len(steps), 0, -1):
        name, rest = fold_name(".".join(steps[:length])), ".".join(steps[length:])
        if name in by_name:
            return _follow(by_name[name], rest) if rest else by_name[name]
    return _ABSENT
