"""Digests of the ids that `forget` erased, kept so that no replay or retry stores them again."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import Literal

from sqlalchemy import BigInteger, Column, Connection, Double, Table, Text, func, select

from monitor.store.deferred import ANY_AGENT
from monitor.store.sql import chunks, digest_of, lock, metadata, upsert
from scorers import Interaction

Kind = Literal["id", "session"]
"""An `id` is that of an interaction or a trace."""

LOCK = "erasure"
REUSE_AFTER_SECONDS = 600
"""A session's id may begin a new conversation this long after its erasure. What is dated sooner
may have been under way, retried, or stamped by a fast clock."""

tombstones = Table(
    "tombstones",
    metadata,
    Column("digest", BigInteger, primary_key=True),
    Column("agent", Text, primary_key=True),
    Column("erased_at", Double, nullable=False),
)

_any_tombstone = select(tombstones.c.digest).limit(1)


def add(conn: Connection, kind: Kind, erased: Iterable[tuple[str | None, str]]) -> None:
    """Note these pairs of an agent, or None for all, and an id, as the store holds them."""
    keys = sorted({(_digest(kind, key), agent or ANY_AGENT) for agent, key in erased})
    if keys:
        now = time.time()
        statement = upsert(conn, tombstones).on_conflict_do_update(
            index_elements=tombstones.primary_key, set_={"erased_at": now}
        )
        conn.execute(statement, [{"digest": d, "agent": a, "erased_at": now} for d, a in keys])


def latest(conn: Connection) -> float | None:
    """When something was last erased."""
    when: float | None = conn.scalar(select(func.max(tombstones.c.erased_at)))
    return when


def is_erased(conn: Connection, kind: Kind, key: str, agent: str | None) -> bool:
    """Whether this id, as the store holds it, was erased for this agent, or for any if None."""
    digest = _digest(kind, key)
    by_agent = _find(conn, [digest])[digest]
    return bool(by_agent if agent is None else _last(by_agent, agent))


def erased_ids(conn: Connection, keys: Sequence[str]) -> set[str]:
    """Those of these ids that were erased for any agent."""
    found = _find(conn, [_digest("id", key) for key in keys])
    return {key for key in keys if _digest("id", key) in found} if found else set()


def sessions_erased_since(
    conn: Connection, sessions: Sequence[tuple[str, str]], since: float
) -> list[tuple[str, str]]:
    """Those of these pairs of an agent and a session id that were erased after this time."""
    digests = [_digest("session", key) for _, key in sessions]
    found = _find(conn, digests)
    pairs = zip(sessions, digests, strict=True)
    return [one for one, digest in pairs if (_last(found[digest], one[0]) or -inf) > since]


def turn_away(
    conn: Connection, arriving: Sequence[Interaction], stored_as: Callable[[str], str]
) -> set[int]:
    """Return the places of the raw, dated interactions that must not be stored.

    Call it first in the transaction that stores the others, which then keeps `forget` waiting.
    One that is turned away for its session has its own id noted, for a retry under a later date.
    """
    lock(conn, LOCK, shared=True)
    if conn.scalar(_any_tombstone) is None:
        return set()
    ids = [
        [_digest("id", stored_as(key)) for key in (one.id, one.trace_id) if key] for one in arriving
    ]
    sessions = [_digest("session", stored_as(one.session_id or "")) for one in arriving]
    found = _find(conn, list({*sessions, *(digest for some in ids for digest in some)}))
    places, by_session = set(), []
    for place, one in enumerate(arriving):
        if found.keys().isdisjoint((sessions[place], *ids[place])):
            continue
        agent = stored_as(one.agent)
        if any(_last(found[digest], agent) for digest in ids[place]):
            places.add(place)
        elif (when := _last(found[sessions[place]], agent)) and not _begins_anew(one, when):
            places.add(place)
            by_session.append((agent, stored_as(one.id)))
    add(conn, "id", by_session)
    return places


def _begins_anew(interaction: Interaction, session_erased_at: float) -> bool:
    """A turn that has a history may quote what was erased."""
    return (
        not interaction.history
        and interaction.timestamp is not None
        and interaction.timestamp.timestamp() > session_erased_at + REUSE_AFTER_SECONDS
    )


def _find(conn: Connection, digests: Sequence[int]) -> defaultdict[int, dict[str, float]]:
    found: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for some in chunks(digests):
        for row in conn.execute(select(tombstones).where(tombstones.c.digest.in_(some))):
            found[row.digest][row.agent] = row.erased_at
    return found


def _last(by_agent: dict[str, float], agent: str) -> float | None:
    return max((by_agent[name] for name in (agent, ANY_AGENT) if name in by_agent), default=None)


def _digest(kind: Kind, key: str) -> int:
    return digest_of(f"{kind} {key}")
