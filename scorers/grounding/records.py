"""What the structure of a JSON result says: counts, totals, and whose figure is whose."""

import re
from typing import Any, NamedTuple

from scorers.grounding.lazy import cached_property
from scorers.text import folded_words

_NAMING_FIELD = re.compile(r"(?:name|title|label|plan|sku|id|number|code|symbol)\Z", re.IGNORECASE)
_QUANTITY_FIELDS = ("quantity", "qty", "count", "units", "shares")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_MAX_NAME_LENGTH = 60
_MAX_GROUPINGS = 6

Row = dict[str, Any]


class Item(NamedTuple):
    """A named record, among others of its kind."""

    name: str
    row: Row
    table: list["Item"]


class Records:
    def __init__(self, value: Any) -> None:
        self.collections: list[tuple[str, list[Any]]] = []
        """The entries of each array and object, under the name of its field."""
        pending = [("", value)] if type(value) in (dict, list) else []
        while pending:
            field, collection = pending.pop()
            is_object = type(collection) is dict
            entries = list(collection.values()) if is_object else collection
            self.collections.append((field, entries))
            named = collection.items() if is_object else ((field, each) for each in entries)
            pending += [pair for pair in named if type(pair[1]) in (dict, list)]

    @cached_property
    def tables(self) -> list[list[Row]]:
        """The collections of two or more objects."""
        return [
            entries
            for _, entries in self.collections
            if len(entries) > 1 and type(entries[0]) is dict
            if all(type(entry) is dict for entry in entries)
        ]

    @cached_property
    def totals(self) -> list[tuple[float, int]]:
        """Each column's sum and length, over all rows or those of one kind, and by quantity."""
        columns = [
            entries
            for _, entries in self.collections
            if len(entries) > 2 and all(type(entry) in (int, float) for entry in entries)
        ]
        weighted: list[float] = []
        for table in self.tables:
            by_field: dict[tuple[str, ...], list[float]] = {}
            by_quantity: dict[str, float] = {}
            for row in table:
                numbers = _numbers_by_field(row)
                quantity = next((numbers[f] for f in _QUANTITY_FIELDS if f in numbers), 1)
                groups = [cell for cell in row.items() if type(cell[1]) in (str, bool)]
                for field, number in numbers.items():
                    by_quantity[field] = by_quantity.get(field, 0) + number * quantity
                    for group in [(), *groups[:_MAX_GROUPINGS]]:
                        by_field.setdefault((field, *group), []).append(number)
            columns += [column for column in by_field.values() if len(column) > 1]
            weighted += by_quantity.values()
        sums = [(abs(_sum(column)), len(column)) for column in columns]
        return [(abs(total), 1) for total in weighted] + sums

    @cached_property
    def items(self) -> dict[str, list[Item]]:
        """By the first word of their names."""
        found: dict[str, list[Item]] = {}
        for table in self.tables:
            for field in _naming_fields(table):
                items: list[Item] = []
                items += [Item(row[field], row, items) for row in table]
                for item in items:
                    for word in folded_words(item.name)[:1]:
                        found.setdefault(word, []).append(item)
        return found


def numbers_in(row: Row) -> set[float]:
    """At any depth, and within its texts too."""
    return set(map(float, _NUMBER.findall(repr(row))))


def _naming_fields(table: list[Row]) -> list[str]:
    texts = [field for field, value in table[0].items() if type(value) is str]
    fields = [field for field in texts if _NAMING_FIELD.search(field)] or texts[:1]
    return [
        field
        for field in fields[:3]
        if all(type(row.get(field)) is str for row in table)
        if all(1 < len(row[field]) <= _MAX_NAME_LENGTH for row in table)
    ]


def _numbers_by_field(row: Row, prefix: str = "") -> dict[str, float]:
    numbers = {}
    for field, value in row.items():
        if type(value) in (int, float) and abs(value) < 1e18:
            numbers[prefix + field] = value
        elif type(value) is dict and not prefix:
            numbers |= _numbers_by_field(value, f"{field}.")
        elif type(value) is str and len(value) < 16 and _NUMBER.fullmatch(value.lstrip("$€£")):
            numbers[prefix + field] = float(value.lstrip("$€£"))
    return numbers


def _sum(column: list[float]) -> float:
    return sum(number for number in column if abs(number) < 1e18)
