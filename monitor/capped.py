"""Bounds the number of names that come from traffic, such as agents, versions and tools."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

OTHER = "other"


class Capped(Generic[T]):
    """Holds a value per name. Past the cap, an idle name makes room, or else `other` serves."""

    def __init__(self, limit: int, idle_seconds: float, make: Callable[[], T]) -> None:
        self.values: dict[str, T] = {}
        self._limit, self._idle_seconds, self._make = limit, idle_seconds, make
        self._last_used: dict[str, float] = {}  # least recently used first

    def __getitem__(self, name: str) -> T:
        name = self.admit(name)
        if name not in self.values:
            self.values[name] = self._make()
        return self.values[name]

    def admit(self, name: str) -> str:
        """Use the name, and return it if it has a place, or else `other`."""
        now = time.monotonic()
        is_new = self._last_used.pop(name, None) is None
        if name == OTHER or (is_new and not self._make_room(now)):
            return OTHER
        self._last_used[name] = now
        return name

    def _make_room(self, now: float) -> bool:
        if len(self._last_used) < self._limit:
            return True
        stalest = next(iter(self._last_used))
        if now - self._last_used[stalest] < self._idle_seconds:
            return False
        del self._last_used[stalest]
        self.values.pop(stalest, None)
        return True
