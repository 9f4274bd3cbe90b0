"""Lists that emitters flatten into attributes named `<prefix><number>.<field>`."""

from functools import lru_cache
from typing import Any

from monitor.traces.spans import Attributes

_MAX_CACHED_KEYS, _MAX_CACHED_LENGTH = 200, 20_000


def indexed(attributes: Attributes, prefix: str) -> list[Attributes]:
    """One dict of fields per number, in order."""
    keys = tuple(attributes)
    small = len(keys) <= _MAX_CACHED_KEYS and len("".join(keys)) <= _MAX_CACHED_LENGTH
    items = []
    for fields in (_cached_layout if small else _layout)(keys, prefix):
        item: dict[str, Any] = {}
        for field, key in fields:
            item[field] = attributes[key]
        items.append(item)
    return items


def _layout(keys: tuple[str, ...], prefix: str) -> list[list[tuple[str, str]]]:
    items: dict[int, list[tuple[str, str]]] = {}
    for key in keys:
        if key.startswith(prefix):
            number, _, field = key.removeprefix(prefix).partition(".")
            if number.isdecimal():
                items.setdefault(int(number), []).append((field, key))
    return [items[number] for number in sorted(items)]


_cached_layout = lru_cache(maxsize=256)(_layout)  # an agent's spans repeat a few sets of keys
