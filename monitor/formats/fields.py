"""Finds an interaction's fields in a record, by name or through `records.fields`."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from monitor.config.sections import RECORD_FIELDS, RecordsConfig
from monitor.formats.documents import find_documents
from scorers.jsontext import decoded
from scorers.text import fold_name

ALIASES = {
    "prompt": "input",
    "actual_output": "output",
    "retrieval_context": "context",
    "retrieved_contexts": "context",
    "contexts": "context",
    "tools_called": "tool_calls",
    "expected_tools": "expected_tool_calls",
    "reference_tool_calls": "expected_tool_calls",
    "additional_metadata": "metadata",
    "input_token_count": "input_tokens",
    "output_token_count": "output_tokens",
}
RAGAS_ALIASES = {
    "user_input": "input",
    "question": "input",
    "response": "output",
    "answer": "output",
    "reference": "expected_output",
    "ground_truth": "expected_output",
}
"""Such common words count only in a record that is laid out as Ragas does it."""
LONGEST_NAME = 100

_ABSENT = object()
_CANONICAL = frozenset(RECORD_FIELDS)
_FIELD_OF = {fold_name(field): field for field in RECORD_FIELDS}
_ALIAS_OF = {fold_name(alias): field for alias, field in ALIASES.items()}
_RAGAS_ALIAS_OF = _ALIAS_OF | {fold_name(alias): field for alias, field in RAGAS_ALIASES.items()}
_QUESTIONS = frozenset({"input", "prompt", "messages", "contents"})
_GOLDEN = frozenset({"actualoutput", "sourcefile"})
"""The marks of a dataset that DeepEval saved."""


class FieldMap:
    def __init__(self, config: RecordsConfig) -> None:
        self._paths = {
            field: re.sub(r"\[(-?\d+)\]", r".\1", path) for field, path in config.fields.items()
        }

    def split(self, record: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The fields by their own names, and what belongs to none of them."""
        if not self._paths and record.keys() <= _CANONICAL:
            return record, {}
        names = [fold_name(key[:LONGEST_NAME]) for key in record]
        aliases, is_golden = _aliases(names), _GOLDEN.issubset(names)
        named: dict[str, Any] = {}
        aliased: dict[str, Any] = {}
        others, contexts = {}, []
        for name, (key, value) in zip(names, record.items(), strict=True):
            field = aliases.get(name) or _FIELD_OF.get(name)
            if field == "context":
                contexts.append(value.split("|") if is_golden and type(value) is str else value)
            elif field is None or (field in named and name not in aliases and key != field):
                others[key] = value
            elif name not in aliases:
                named[field] = value
            elif aliased.get(field) is None:
                aliased[field] = value
        if is_golden and not aliased["output"]:  # it is yet to be run
            del aliased["output"]
        for field, value in aliased.items():
            if named.get(field) is None:
                named[field] = value
        if len(contexts) > 1:
            contexts = [list(dict.fromkeys(chain.from_iterable(map(find_documents, contexts))))]
        if contexts:
            named["context"] = contexts[0]
        for field, path in self._paths.items():
            if (value := _follow(record, path)) is not _ABSENT:
                named[field] = value
        return named, others

    def field_of(self, column: str) -> str | None:
        """The field that a key gives in any record, if any."""
        return next(iter(self._fields_of(column, _ALIAS_OF)), None)

    def fields_of(self, columns: list[str]) -> list[str | None]:
        """The field that each of a table's columns gives, if any."""
        aliases = _aliases(_folded(columns))
        return [next(iter(self._fields_of(column, aliases)), None) for column in columns]

    def is_header(self, columns: list[str], *, needs_answer: bool) -> bool:
        aliases = _aliases(_folded(columns))
        found = {field for column in columns for field in self._fields_of(column, aliases)}
        # Ragas keeps a whole conversation in `user_input`.
        is_answered = not needs_answer or aliases is _RAGAS_ALIAS_OF
        is_answered = is_answered or not found.isdisjoint(("output", "response"))
        return "messages" in found or ("input" in found and is_answered)

    def _fields_of(self, column: str, aliases: dict[str, str]) -> list[str]:
        name = fold_name(column[:LONGEST_NAME])
        mapped = [
            f for f, path in self._paths.items() if f"{fold_name(path)}.".startswith(f"{name}.")
        ]
        return mapped or list(filter(None, [aliases.get(name) or _FIELD_OF.get(name)]))


def _folded(keys: Sequence[str]) -> list[str]:
    return [fold_name(key[:LONGEST_NAME]) for key in keys]


def _aliases(names: list[str]) -> dict[str, str]:
    """The other names that fields go by in a record with these folded keys."""
    if not _QUESTIONS.isdisjoint(names):
        return _ALIAS_OF
    if "turns" in names and ("scenario" in names or "chatbotrole" in names or len(names) == 1):
        return _ALIAS_OF | {"turns": "messages"}
    is_older_ragas = "question" in names and ("contexts" in names or "groundtruth" in names)
    return _RAGAS_ALIAS_OF if "userinput" in names or is_older_ragas else _ALIAS_OF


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
