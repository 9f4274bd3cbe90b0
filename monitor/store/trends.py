"""What the overview reads from the rollups. Each query names its series, so it reads no others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, Table, cast, func, select

from monitor.store.rollups import hourly, rollups

HOUR = 3600
MOST_NAMES = 1000
"""Agents and versions come from traffic, so lists of them stop here."""


class Bucket(NamedTuple):
    dimension: str
    start: int
    scored: int
    total: float
    failed: int
    skipped: int
    errors: int


class Version(NamedTuple):
    name: str
    first: int
    interactions: int


class Share(NamedTuple):
    first: int
    version: str
    model: str
    scored: int
    total: float
    failed: int


def agents(conn: Connection) -> dict[str, int]:
    """Each agent's last hour with traffic."""
    names = _distinct(hourly.c.agent).subquery()
    last = select(func.max(hourly.c.minute)).where(
        hourly.c.agent == names.c.name, hourly.c.dimension == "overall"
    )
    rows = conn.execute(select(names.c.name, last.scalar_subquery()))
    return {name: hour for name, hour in rows if hour is not None}


def dimensions(conn: Connection, agent: str) -> list[str]:
    return list(conn.scalars(_distinct(hourly.c.dimension, hourly.c.agent == agent)))


def buckets(
    conn: Connection, agent: str, names: Sequence[str], since: int, until: int, step: int
) -> list[Bucket]:
    """Sums per dimension and `step` seconds. `since` is a multiple of `step`."""
    table = _table_for(step)
    start = (table.c.minute - table.c.minute % step).label("start")
    scored, failed, skipped, errors = (
        _whole_sum(table.c[name]) for name in ("scored", "failed", "skipped", "errors")
    )
    query = (
        select(table.c.dimension, start, scored, func.sum(table.c.total), failed, skipped, errors)
        .where(table.c.agent == agent, table.c.dimension.in_(names))
        .where(table.c.minute >= since, table.c.minute < until)
        .group_by(table.c.dimension, "start")
    )
    return sorted(Bucket(*row) for row in conn.execute(query))


def versions(
    conn: Connection, among: Sequence[str], since: int, until: int, step: int
) -> list[Version]:
    """The named versions of these agents that were seen in this span, the newest first."""
    table = _table_for(step)
    first, count = func.min(table.c.minute), _whole_sum(table.c.scored + table.c.skipped)
    query = (
        select(table.c.version, first, count)
        .where(table.c.agent.in_(among), table.c.dimension == "overall", table.c.minute >= since)
        .where(table.c.minute < until, table.c.version != "")
        .group_by(table.c.version)
        .order_by(first.desc(), table.c.version.desc())
    )
    return [Version(*row) for row in conn.execute(query.limit(MOST_NAMES))]


def by_version(
    conn: Connection, agent: str, dimension: str, since: int, until: int, step: int
) -> list[Share]:
    """The busiest few versions and models of one dimension, the oldest first."""
    table = _table_for(step)
    series, scored = (table.c.version, table.c.model), _whole_sum(table.c.scored)
    total, failed = func.sum(table.c.total), _whole_sum(table.c.failed)
    query = (
        select(func.min(table.c.minute), *series, scored, total, failed)
        .where(table.c.agent == agent, table.c.dimension == dimension, table.c.scored > 0)
        .where(table.c.minute >= since, table.c.minute < until)
        .group_by(*series)
    )
    return sorted(Share(*row) for row in conn.execute(query.order_by(scored.desc()).limit(8)))


def _table_for(step: int) -> Table:
    return rollups if step % HOUR else hourly


def _whole_sum(column: ColumnElement[Any]) -> ColumnElement[int]:
    return cast(func.sum(column), BigInteger)  # PostgreSQL would give a Decimal


def _distinct(column: ColumnElement[Any], *within: ColumnElement[bool]) -> Select[Any]:
    """Hops through the index from one value to the next, where DISTINCT would read all of it."""
    seen = select(func.min(column).label("name")).where(*within).cte(recursive=True)
    following = select(func.min(column)).where(*within, column > seen.c.name).scalar_subquery()
    seen = seen.union_all(select(following).where(seen.c.name.is_not(None)))
    return select(seen.c.name).where(seen.c.name.is_not(None)).limit(MOST_NAMES)
