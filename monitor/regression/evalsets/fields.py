"""Walks a JSON object, and names the path of whatever is wrong in it."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any, TypeVar

from monitor.errors import InputError

T = TypeVar("T")

_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "an object", bool: "true or false"}
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Fields:
    """Keys may be in snake_case or camelCase, and null means absent."""

    def __init__(self, value: Any, path: str = "") -> None:
        self.path = path
        if not isinstance(value, dict):
            raise self.error("must be an object")
        self.values = {snake_case(key): item for key, item in value.items() if item is not None}

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path or 'the top level'} {message}")

    def only(self, known: Collection[str]) -> "Fields":
        """Refuse other keys: one of them may hold an expectation that would go unchecked."""
        for key in self.values:
            if key not in known:
                raise self.error(f"has `{key[:60]}`, which is no part of an ADK eval set")
        return self

    def get(self, key: str, kind: type[T]) -> T | None:
        value = self.values.get(key)
        if value is not None and not isinstance(value, kind):
            raise InputError(f"{self._path_to(key)} must be {_KINDS[kind]}")
        return value

    def require(self, key: str, kind: type[T]) -> T:
        value = self.get(key, kind)
        if value is None:
            keys = ", ".join(name[:30] for name in list(self.values)[:8]) or "nothing"
            raise self.error(f"has no `{key}` (it has {keys})")
        return value

    def name(self, key: str) -> str:
        """An id, which people also type as a number."""
        value = self.values.get(key)
        return str(value) if type(value) is int else self.require(key, str)

    def texts(self, key: str) -> list[str]:
        """A list of texts, or a single one."""
        value = self.values.get(key)
        found = [value] if isinstance(value, str) else self.get(key, list) or []
        if not all(isinstance(text, str) for text in found):
            raise InputError(f"{self._path_to(key)} must be a list of texts")
        return found

    def child(self, key: str) -> "Fields":
        """The object under `key`, which is empty if there is none."""
        return Fields(self.values.get(key, {}), self._path_to(key))

    def children(self, key: str) -> list["Fields"]:
        return each(self.get(key, list) or [], self._path_to(key))

    def _path_to(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path else key


def each(values: list[Any], path: str = "") -> list[Fields]:
    return [Fields(value, f"{path}[{index}]") for index, value in enumerate(values)]


@lru_cache(maxsize=1024)
def snake_case(key: str) -> str:
    return _HUMP.sub("_", key).lower()
