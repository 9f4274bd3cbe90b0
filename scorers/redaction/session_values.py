"""The private values of recent sessions, for a turn whose history does not show them."""

import threading

from cachetools import LRUCache

from scorers.pii.finding import NAME
from scorers.redaction.known_values import Value

_MOST_VALUES = 40_000
_MOST_OF_A_SESSION = 200
_LONGEST = 100

Session = tuple[str, str]
"""An agent and a session id."""


class SessionValues:
    """In memory only, and about 12 MB at most. The sessions that were idle longest go first."""

    def __init__(self) -> None:
        self._values: LRUCache[Session, list[Value]] = LRUCache(_MOST_VALUES, lambda v: len(v) + 2)
        self._lock = threading.Lock()

    def of(self, session: Session) -> list[Value]:
        with self._lock:
            return self._values.get(session, [])

    def known(self) -> list[Session]:
        with self._lock:
            return list(self._values)

    def discard(self, session: Session) -> None:
        with self._lock:
            self._values.pop(session, None)

    def add(self, session: Session, values: list[Value]) -> None:
        short = [value for value in values if len(value[2]) <= _LONGEST]
        with self._lock:
            both = dict.fromkeys([*self._values.get(session, ()), *short])
            names_first = sorted(both, key=lambda value: value[0] != NAME)
            self._values[session] = names_first[:_MOST_OF_A_SESSION]

    def remove(self, session: Session, values: list[Value]) -> None:
        gone = set(values)
        with self._lock:
            if session in self._values:
                self._values[session] = [one for one in self._values[session] if one not in gone]
