"""The rollups summed per version of an agent, for comparing two."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select

from monitor.store.rollups import rollups
from monitor.store.sql import as_key


class VersionSums(NamedTuple):
    dimension: str
    fingerprint: str
    scored: int
    total: float
    squares: float
    errors: int
    last_minute: int


def seen(conn: Connection, since: float) -> list[tuple[str, str]]:
    """Each agent and version with scores since then, the latest first."""
    c = rollups.c
    query = select(c.agent, c.version).where(c.minute >= int(since)).group_by(c.agent, c.version)
    rows = conn.execute(query.order_by(func.max(c.minute).desc(), c.agent, c.version))
    return [(agent, version) for agent, version in rows]


def sums(conn: Connection, agent: str, version: str, since: float) -> list[VersionSums]:
    c = rollups.c
    added = func.sum(c.scored), func.sum(c.total), func.sum(c.squares), func.sum(c.errors)
    query = (
        select(c.dimension, c.fingerprint, *added, func.max(c.minute))
        .where(c.agent == as_key(agent), c.version == as_key(version), c.minute >= int(since))
        .group_by(c.dimension, c.fingerprint)
    )
    return [  # PostgreSQL sums integers as decimals
        VersionSums(dimension, fingerprint, int(scored), total, squares, int(errors), last)
        for dimension, fingerprint, scored, total, squares, errors, last in conn.execute(query)
    ]
