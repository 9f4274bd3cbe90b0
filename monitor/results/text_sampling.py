"""Chooses the passing interactions whose text is kept, each with a known chance."""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from cachetools import TTLCache

from monitor.store.results import time_of
from scorers import Interaction

TAPER = 4
"""The chance falls over the last quarter of a minute's allowance, so that a surge is sampled to
its end and not cut off."""
REMEMBERED_MINUTES = 10_000
REMEMBERED_SESSIONS = 50_000
SESSION_SECONDS = 3600


@dataclass
class _Minute:
    offered: int = 0
    kept: int = 0


class TextSampler:
    """Minutes are those of the interactions' own times, so a backlog keeps what live traffic would.

    A session's turns share the draw and the chance of its first, so it is kept whole or not at all.
    """

    def __init__(self, per_minute: int) -> None:
        self._allowance = per_minute
        self._taper = max(per_minute // TAPER, 1)
        self._minute = lru_cache(REMEMBERED_MINUTES)(lambda agent, number: _Minute())
        self._sessions: TTLCache[int, float] = TTLCache(REMEMBERED_SESSIONS, SESSION_SECONDS)

    def draw(self, interaction: Interaction) -> float | None:
        """Return the chance with which its text is kept, or None if it is not."""
        agent, number = interaction.agent, int(time_of(interaction) // 60)
        minute = self._minute(agent, number)
        unit = f"{agent}\0{interaction.session_id or interaction.id}".encode()
        digest = int.from_bytes(blake2b(unit, digest_size=6, person=b"text").digest())
        chance = self._sessions.get(digest) if interaction.session_id else None
        if chance is None:
            chance = self._chance(minute, self._minute(agent, number - 1))
            if interaction.session_id:
                self._sessions[digest] = chance
        minute.offered += 1
        if digest / 2**48 >= chance:
            return None
        minute.kept += 1
        return chance

    def _chance(self, minute: _Minute, previous: _Minute) -> float:
        room = max(self._allowance - minute.kept, 0)
        chance = min(room / self._taper, 1) ** 2
        steady = self._allowance - self._taper
        if previous.offered > self._allowance:
            chance *= max(steady, 1) / previous.offered
        return chance
