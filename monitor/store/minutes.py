"""The rollups as the drop detector reads them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import BigInteger, Connection, bindparam, cast, func, select

from monitor.series import Minute
from monitor.store.alerts import Series
from monitor.store.rollups import rollups

_c = rollups.c
_series = (_c.agent, _c.dimension, _c.fingerprint)
_scored = cast(func.sum(_c.scored), BigInteger)
_sums = (_c.minute, _scored, func.sum(_c.total), func.sum(_c.squares))
_in_span = (
    *(column == bindparam(column.name) for column in _series),
    _c.minute.between(bindparam("first"), bindparam("last")),
    _c.scored > 0,
)
_latest = (
    select(*_sums)
    .where(*_in_span)
    .group_by(_c.minute)
    .order_by(_c.minute.desc())
    .limit(bindparam("limit"))
)
_changed = (
    select(*_series, func.min(_c.minute), _scored, func.max(_c.changed))
    # With one bound, or grouped in the key's order, databases would read the whole table.
    .where(_c.changed.between(bindparam("since"), float("inf")), _c.scored > 0)
    .group_by(*reversed(_series))
)


class Change(NamedTuple):
    """Differs whenever one of the series' lately changed minutes has changed again."""

    earliest_minute: int
    scored: int
    changed: float


class Group(NamedTuple):
    version: str
    model: str
    scored: int
    total: float


def changed_since(conn: Connection, since: float) -> dict[Series, Change]:
    return {Series(*row[:3]): Change(*row[3:]) for row in conn.execute(_changed, {"since": since})}


def latest(conn: Connection, series: Series, first: int, last: int, limit: int) -> list[Minute]:
    """The latest minutes of a span, in the order of time."""
    span = {"first": first, "last": last, "limit": limit}
    return [*map(tuple, reversed(conn.execute(_latest, series._asdict() | span).all()))]


def groups(conn: Connection, series: Series, first: int, last: int) -> list[Group]:
    labels = (_c.version, _c.model)
    query = select(*labels, _scored, func.sum(_c.total)).where(*_in_span).group_by(*labels)
    rows = conn.execute(query, series._asdict() | {"first": first, "last": last})
    return [Group(*row) for row in rows]


def everything(conn: Connection) -> Iterator[tuple[Series, Sequence[Minute]]]:
    """Each series with all its minutes, in the order of time."""
    for row in conn.execute(select(*_series).distinct()).all():
        series = Series(*row)
        yield series, latest(conn, series, 0, 2**53, 2**31 - 1)
