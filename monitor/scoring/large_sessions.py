"""Knows the sessions with so much text that redacting it again would hold up other agents."""

import msgspec
from cachetools import LRUCache

from monitor.formats.outcome import Run
from scorers import Interaction

LARGE_SESSION_BYTES = 2**20
_REPEATED_SHARE = 0.25
"""History and instructions count for so much: what repeats is searched once, though each copy is
read and written."""
_SMALLEST_COUNTED_BYTES = 8192
"""Ordinary turns are left out, so that their many sessions do not push out the large ones."""
_MOST_SESSIONS = 10_000


class LargeSessions:
    """Among those that this process has seen. Missing one costs time, and nothing else."""

    def __init__(self) -> None:
        self._sizes: LRUCache[int, int] = LRUCache(_MOST_SESSIONS)

    def count(self, run: Run) -> None:
        turn = run.interaction
        if turn.session_id and run.size >= _SMALLEST_COUNTED_BYTES:
            repeated = len(msgspec.json.encode([turn.history, turn.instructions]))
            size = run.size - repeated + int(repeated * _REPEATED_SHARE)
            if size >= _SMALLEST_COUNTED_BYTES:
                self._sizes[_key(turn)] = self._sizes.get(_key(turn), 0) + size

    def includes_session_of(self, turn: Interaction) -> bool:
        return self._sizes.get(_key(turn), 0) > LARGE_SESSION_BYTES


def _key(turn: Interaction) -> int:
    """A hash, so that no session id is left in memory after `forget`."""
    return hash((turn.agent, turn.session_id))
