"""The redacted histories of recent sessions, since each turn repeats that of the turn before."""

import threading
from typing import NamedTuple

import msgspec
from cachetools import LRUCache

from scorers.interaction import Message
from scorers.redaction.known_values import Identity, Value
from scorers.redaction.session_values import Session

_MOST_BYTES = 2_000_000
_BYTES_PER_HISTORY, _BYTES_PER_VALUE = 200, 100


class RedactedHistory(NamedTuple):
    json: bytes
    """The `unclosed_json` of the messages as they came."""
    messages: tuple[Message, ...]
    values: list[Value]
    """All that were known when it was redacted."""
    placeholders: dict[Identity, str]

    def size(self) -> int:
        return _BYTES_PER_HISTORY + len(self.json) + _BYTES_PER_VALUE * len(self.values)


class Histories:
    """In memory only, and about 10 MB at most. The sessions that were idle longest go first."""

    def __init__(self) -> None:
        self._latest: LRUCache[Session, RedactedHistory] = LRUCache(
            _MOST_BYTES, RedactedHistory.size
        )
        self._lock = threading.Lock()

    def start_of(
        self, session: Session, json: bytes, values: list[Value]
    ) -> RedactedHistory | None:
        """The first messages of this history, if they were redacted with these same values."""
        with self._lock:
            latest = self._latest.get(session)
        if latest and latest.values == values and json.startswith(latest.json):
            return latest
        return None

    def add(self, session: Session, history: RedactedHistory) -> None:
        if history.size() < _MOST_BYTES // 4:
            with self._lock:
                self._latest[session] = history

    def clear(self) -> None:
        with self._lock:
            self._latest.clear()


def unclosed_json(messages: list[Message]) -> bytes | None:
    """That of a longer history starts with it. None if the messages hold what JSON cannot.

    Comparing the messages themselves would miss the order of keys, and take 1 for true.
    """
    try:
        return msgspec.json.encode(messages).removesuffix(b"]")
    except (TypeError, ValueError):
        return None
