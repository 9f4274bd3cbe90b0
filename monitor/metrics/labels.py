"""A cap on label values that come from traffic."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

OTHER = "other"


class Capped(Generic[T]):
    """Holds a value per label. Past the cap, an idle label makes room, or else `other` serves."""

    def __init__(self, limit: int, idle_seconds: float, make: Callable[[], T]) -> None:
        self.values: dict[str, T] = {}
        self._limit, self._idle_seconds, self._make = limit, idle_seconds, make
        self._last_used: dict[str, float] = {}  # least recently used first

    def __getitem__(self, label: str) -> T:
        now = time.monotonic()
        is_new = self._last_used.pop(label, None) is None
        if label != OTHER and (not is_new or self._has_room(now)):
            self._last_used[label] = now
        else:
            label = OTHER
        if label not in self.values:
            self.values[label] = self._make()
        return self.values[label]

    def _has_room(self, now: float) -> bool:
        if len(self._last_used) < self._limit:
            return True
        stalest = next(iter(self._last_used))
        if now - self._last_used[stalest] < self._idle_seconds:
            return False
        del self._last_used[stalest], self.values[stalest]
        return True
