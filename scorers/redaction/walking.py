"""Reaches every text in an interaction or a JSON value, with what its key says about it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from scorers.interaction import Interaction, Message, Tool, ToolCall
from scorers.pii.credentials import names_a_credential
from scorers.pii.labels import PUBLIC, label_before
from scorers.pii.personal.fields import (
    Role,
    Subject,
    role_of,
    subject_by_keys,
    subject_of,
)

IDENTIFIERS = ("id", "trace_id", "agent", "version", "session_id", "model")
_CONTENT = (
    *("instructions", "history", "input", "context", "tool_calls", "output", "error"),
    *("expected_output", "expected_tool_calls", "metadata", "tools", "labels"),
)
_ROLES = frozenset(["user", "assistant"])
_TITLE_KEYS = ("columns", "column_names", "headers", "header", "fields")
_NAME_KEYS = frozenset(["name", "Name", "displayName", "display_name"])
_MOST_KEYS = 2048
_SCHEMA_WORDS = ("type", "description", "$ref")
_LONGEST_KEY = 60
_SMALLEST_PRIVATE_NUMBER = 100_000


class Field:
    """What a key says about the values under it. Keys that say the same share one."""

    __slots__ = ("is_credential", "label", "role", "subject")

    def __init__(
        self, role: Role | None, subject: Subject | None, label: str, is_credential: bool
    ) -> None:
        self.role = role
        self.subject = subject
        """What an object under the key describes."""
        self.label = label
        """The key, if it tells what a bare number is."""
        self.is_credential = is_credential


_field = lru_cache(1024)(Field)
PLAIN = Field(None, None, "", False)
FieldText = tuple[str, Field]


@lru_cache(4096)
def field_of(key: str, within: Subject | None = None) -> Field:
    labels_a_number = label_before(f"{key}: ", len(key) + 2).kind not in (None, PUBLIC)
    label = key if labels_a_number or "version" in key.lower() else ""
    said = role_of(key, within), subject_of(key, within), label, names_a_credential(key)
    return _field(*said) if any(said) else PLAIN


_SCHEMA = Field(None, Subject.THING, "", False)
_FIELDS: dict[Subject | None, dict[Any, Field]] = {subject: {} for subject in (None, *Subject)}
"""The fields of recent keys. It is read for every key, where a function call costs too much."""


def forget_keys() -> None:
    """A key may be private itself, as in a map from customers to their orders."""
    for fields in _FIELDS.values():
        fields.clear()


class Texts:
    """A copy of a value, and the texts in it. An interaction's identifiers are not among them."""

    def __init__(self, value: Any) -> None:
        self.places: defaultdict[FieldText, list[tuple[Any, Any]]] = defaultdict(list)
        """For each text, all that hold it, with its key, index or attribute there."""
        self.keys: dict[Any, Any] = {}
        self._objects: list[dict[Any, Any]] = []
        self._root = [value]
        self._root[0] = self._copied(self._root, 0, value, PLAIN)

    def rewritten(self, texts: dict[FieldText, str], keys: dict[Any, str]) -> Any:
        """The copy, with these replacements."""
        for old, new in texts.items():
            for holder, at in self.places[old]:
                if type(holder) in (dict, list):
                    holder[at] = new
                else:
                    setattr(holder, at, new)
        for holder in self._objects if keys else ():
            if not holder.keys().isdisjoint(keys):
                _rename(holder, keys)
        return self._root[0]

    def _copied(self, holder: Any, at: Any, value: Any, field: Field) -> Any:
        if isinstance(value, dict):
            return self._object(value, field)
        if type(value) is list and value and type(value[0]) in (list, tuple):
            return self._rows(value, _titles(holder, value), field)
        if isinstance(value, (list, tuple, set, frozenset)):
            return self._list(value, field)
        if isinstance(value, Struct):
            return self._struct(value)
        if isinstance(value, str):
            self.places[value, field].append((holder, at))
        elif text := _spelled(value, field):
            self.places[text, field].append((holder, at))
        return value

    def _list(self, value: Iterable[Any], field: Field) -> list[Any]:
        inner = list(value)
        for index, item in enumerate(inner):
            kind = type(item)
            if kind is dict:
                inner[index] = self._object(item, field)
            elif kind is str:
                self.places[item, field].append((inner, index))
            elif kind is Message and item.role in _ROLES and not item.tool_calls:  # most are
                inner[index] = message = replace(item)
                self.places[item.content, PLAIN].append((message, "content"))
            elif kind is ToolCall:
                inner[index] = self._struct(item)
            else:
                inner[index] = self._copied(inner, index, item, field)
        return inner

    def _rows(self, rows: list[Any], titles: list[str], field: Field) -> list[Any]:
        """A query's result, in which a column's title is the key of its cells."""
        subject = subject_by_keys(titles, field.subject)
        fields = [field_of(title[-_LONGEST_KEY:], subject) for title in titles]
        if field.role or field.is_credential or all(one is PLAIN for one in fields):
            return self._list(rows, field)
        inner = list(rows)
        for index, row in enumerate(rows):
            if type(row) in (list, tuple) and len(row) == len(titles) and list(row) != titles:
                cells = inner[index] = list(row)
                for at, under in enumerate(fields):
                    cells[at] = self._copied(cells, at, cells[at], under)
            else:
                inner[index] = self._copied(inner, index, row, field)
        return inner

    def _struct(self, value: Struct) -> Struct:
        inner, field, names = replace(value), PLAIN, value.__struct_fields__
        if isinstance(value, ToolCall):  # `get_customer` returns a person, `get_product` a thing
            field = _about(value.name[-_LONGEST_KEY:])
        elif isinstance(value, Interaction):
            names = _CONTENT
        elif isinstance(value, Tool):
            field = _SCHEMA
        for name in names:
            item = getattr(value, name)
            if type(item) is str:
                if item not in _ROLES:
                    self.places[item, field].append((inner, name))
            elif item:
                setattr(inner, name, self._copied(inner, name, item, field))
        return inner

    def _object(self, value: dict[Any, Any], field: Field) -> dict[Any, Any]:
        inner, subject = dict(value), field.subject
        self._objects.append(inner)
        self.keys.update(inner)
        if not _NAME_KEYS.isdisjoint(value):
            subject = subject_by_keys(map(str, value), subject)
        fields, places = _FIELDS[subject], self.places
        for key, item in value.items():
            # {"password": {"old": …}} holds passwords; {"password": {"type": …}} describes one.
            if field.is_credential and key not in _SCHEMA_WORDS:
                under = field
            else:
                under = fields.get(key) or _field_in(value, key, subject)
            if type(item) is str:
                places[item, under].append((inner, key))
            elif type(item) is not int or item >= _SMALLEST_PRIVATE_NUMBER or under.is_credential:
                inner[key] = self._copied(inner, key, item, under)
        return inner


def rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    """A copy in which each text and each key is rewritten."""
    texts = Texts(value)
    return texts.rewritten(
        {old: new for old in texts.places if (new := rewrite(old[0])) != old[0]},
        {key: new for key in texts.keys if isinstance(key, str) and (new := rewrite(key)) != key},
    )


@lru_cache(1024)
def _about(tool: str) -> Field:
    subject = subject_of(tool)
    return _field(None, subject, "", False) if subject in (Subject.PERSON, Subject.THING) else PLAIN


def _titles(holder: Any, rows: list[Any]) -> list[str]:
    """Those that stand beside the rows, or else the first row."""
    beside = (holder.get(key) for key in _TITLE_KEYS) if isinstance(holder, dict) else ()
    listed = next((one for one in beside if type(one) is list and one is not rows), rows[0])
    titles = [one.get("name") if type(one) is dict else one for one in listed]
    return [title if type(title) is str else "" for title in titles]


def _field_in(holder: dict[Any, Any], key: Any, subject: Subject | None) -> Field:
    if key == "value":  # headers and attributes often come as {"name": "X-Api-Key", "value": …}
        name = holder.get("name") or holder.get("key") or holder.get("field")
        return field_of(name[-_LONGEST_KEY:] if isinstance(name, str) else key, subject)
    field, fields = field_of(str(key)[-_LONGEST_KEY:], subject), _FIELDS[subject]
    if len(fields) >= _MOST_KEYS:
        fields.clear()
    if len(str(key)) <= _LONGEST_KEY:
        fields[key] = field
    return field


def _spelled(value: Any, field: Field) -> str | None:
    """A value that is no text, as text, unless it cannot be private."""
    if value is None or isinstance(value, bool):
        return None
    is_small = isinstance(value, (int, float)) and abs(value) < _SMALLEST_PRIVATE_NUMBER
    if is_small and not field.is_credential:
        return None
    if isinstance(value, float) and value.is_integer():  # JavaScript has no others
        return f"{value:.0f}"
    if isinstance(value, float) and field is PLAIN:
        return None
    return str(value)


def _rename(holder: dict[Any, Any], keys: dict[Any, str]) -> None:
    before = dict(holder)
    holder.clear()
    for key, item in before.items():
        new = keys.get(key, key)
        if new != key and (new in holder or new in before):  # two spellings of one value
            new = f"{new} ({len(holder) + 1})"
        holder[new] = item
