"""Series summed per minute and per hour of event time, and the one query that reads them."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec.structs import asdict
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Double,
    Select,
    Table,
    Text,
    bindparam,
    cast,
    delete,
    func,
    literal_column,
    select,
)

from monitor.series import OVERALL, SeriesKey, Sums, Tally
from monitor.store.bulk import BulkWrite
from monitor.store.sql import metadata, upsert
from monitor.usage import TOTALS, USAGE_SERIES

HOUR = 3600
MOST_NAMES = 1000
"""Agents and versions come from traffic, so lists of them stop here."""
_END_OF_TIME = 2**53
_NO_KEY = SeriesKey()


def _table(name: str, *more: Column[Any]) -> Table:
    return Table(
        name,
        metadata,
        Column("agent", Text, primary_key=True),
        Column("dimension", Text, primary_key=True),  # also "overall"
        Column("label", Text, primary_key=True),
        Column("minute", BigInteger, primary_key=True, index=True),  # its start, in unix seconds
        Column("version", Text, primary_key=True),
        Column("model", Text, primary_key=True),
        Column("fingerprint", Text, primary_key=True),
        Column("value", Text, primary_key=True),
        Column("scored", BigInteger, nullable=False),
        Column("total", Double, nullable=False),
        Column("squares", Double, nullable=False),
        Column("failed", BigInteger, nullable=False),
        Column("skipped", BigInteger, nullable=False),
        Column("errors", BigInteger, nullable=False),
        *more,
    )


by_minute = _table("rollups", Column("changed", Double, nullable=False, index=True))
"""`changed` is how the drop detector finds backlogs, late verdicts and other replicas' rows."""
by_hour = _table("hourly_rollups")
"""Slices and usage's totals are only here: no detector reads them, and they are many."""


class SeriesRow(NamedTuple):
    key: SeriesKey
    sums: Sums
    first: int
    """The start of its first minute with traffic; in a query with a `step`, that of its step."""
    last: int


def add(conn: Connection, tally: Tally) -> None:
    minutes: dict[tuple[SeriesKey, int], Sums] = {}
    hours: defaultdict[tuple[SeriesKey, int], Sums] = defaultdict(Sums)
    for key, minute, observed in tally.series():
        if not key.label and key.dimension not in TOTALS:
            minutes[key, minute] = observed.sums
        hours[key, minute // HOUR * HOUR] += observed.sums
    _add_to_minutes(conn, _rows(minutes, changed=time.time()))
    _add_to_hours(conn, _rows(hours))


def query(
    conn: Connection,
    where: Mapping[str, str | list[str]],
    by: Sequence[str] = (),
    *,
    since: float = 0,
    until: float = _END_OF_TIME,
    step: int | None = None,
    hourly: bool = False,
    changed_since: float | None = None,
    scored_only: bool = False,
    with_usage: bool = False,
    limit: int | None = None,
) -> list[SeriesRow]:
    """The sums of the series that match `where`, grouped `by` these fields of their key.

    With a `step` in seconds they are also grouped by time. Rows come in the order of their
    `first`, and a `limit` keeps the latest. `hourly` is faster over days, and exact to the hour.
    Slices by a label are read only if `where` names the label, and usage only if it names the
    dimension or `with_usage` is set.
    """
    where = {"label": "", **where}
    filters = tuple((name, isinstance(value, list)) for name, value in where.items())
    statement = _query(
        by_hour if hourly else by_minute,
        filters,
        tuple(by),
        step,
        changed_since is not None,
        scored_only,
        with_usage or "dimension" in where,
    )
    span = {"since": int(since), "until": int(until), "changed_since": changed_since}
    rows = conn.execute(statement, {**where, **span, "limit": limit or _END_OF_TIME}).all()
    return [
        SeriesRow(
            SeriesKey(**dict(zip(by, row[8:], strict=True))) if by else _NO_KEY,
            Sums(*row[2:8]),
            row[0],
            row[1],
        )
        for row in reversed(rows)
    ]


def last_changed(conn: Connection, where: Mapping[str, str], since: int) -> float:
    """When a score of that minute or a later one was last stored; 0 if there is none."""
    c = by_minute.c
    matches = [c[name] == value for name, value in {"label": "", **where}.items()]
    return conn.scalar(select(func.max(c.changed)).where(*matches, c.minute >= since)) or 0


def agents(conn: Connection) -> dict[str, int]:
    """Each agent's last hour with traffic."""
    names, c = _distinct(by_hour.c.agent).subquery(), by_hour.c
    last = select(func.max(c.minute)).where(
        c.agent == names.c.name, c.dimension == OVERALL, c.label == ""
    )
    rows = conn.execute(select(names.c.name, last.scalar_subquery()))
    return {name: hour for name, hour in rows if hour is not None}


def dimensions(conn: Connection, agent: str) -> list[str]:
    """Those of scores."""
    names = conn.scalars(_distinct(by_hour.c.dimension, by_hour.c.agent == agent))
    return [name for name in names if name not in USAGE_SERIES]


def remove_slice(conn: Connection, agent: str, label: str, value: str) -> None:
    c, names = by_hour.c, [*dimensions(conn, agent), *USAGE_SERIES]
    its_own = (c.agent == agent, c.dimension.in_(names), c.label == label, c.value == value)
    conn.execute(delete(by_hour).where(*its_own))


def expire(conn: Connection, before: float) -> None:
    for table, seconds in ((by_minute, 60), (by_hour, HOUR)):
        conn.execute(delete(table).where(table.c.minute < int(before) - seconds))


@lru_cache(256)  # building a statement takes longer than running it
def _query(
    table: Table,
    filters: tuple[tuple[str, bool], ...],
    by: tuple[str, ...],
    step: int | None,
    changed_only: bool,
    scored_only: bool,
    with_usage: bool,
) -> Select[Any]:
    c = table.c
    groups: list[ColumnElement[Any]] = [c[name] for name in by]
    first: ColumnElement[int] = func.min(c.minute)
    if step is not None:
        first = c.minute if step == 60 else c.minute - c.minute % literal_column(str(step))
    # PostgreSQL would give the sum of whole numbers as a Decimal.
    sums = [cast(func.sum(c[name]), c[name].type) for name in Sums.__struct_fields__]
    statement: Select[Any] = select(first, func.max(c.minute), *sums, *groups)
    for name, is_list in filters:
        value: Any = bindparam(name, expanding=is_list)
        statement = statement.where(c[name].in_(value) if is_list else c[name] == value)
    if changed_only:
        # With one bound, or grouped in the key's order, databases would read the whole table.
        statement = statement.where(c.changed.between(bindparam("changed_since"), float("inf")))
        groups.reverse()
    else:
        statement = statement.where(c.minute >= bindparam("since"), c.minute < bindparam("until"))
    if scored_only:
        statement = statement.where(c.scored > 0)
    if not with_usage:
        statement = statement.where(*(c.dimension != name for name in USAGE_SERIES))
    groups += [] if step is None else [first]
    newest_first = (first.desc(), *(c[name].desc() for name in by))
    return (
        statement.group_by(*groups)
        .order_by(*newest_first)
        .limit(bindparam("limit", type_=BigInteger))
    )


def _rows(series: Mapping[tuple[SeriesKey, int], Sums], **more: float) -> list[dict[str, Any]]:
    return [
        {**key._asdict(), "minute": minute, **asdict(series[key, minute]), **more}
        for key, minute in sorted(series)  # in one order, or replicas would deadlock
    ]


def _adding(dialect: Dialect, table: Table) -> Any:
    statement = upsert(dialect, table)
    sums = {name: table.c[name] + statement.excluded[name] for name in Sums.__struct_fields__}
    if table is by_minute:
        sums["changed"] = statement.excluded.changed
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=sums)


_add_to_minutes = BulkWrite(lambda dialect: _adding(dialect, by_minute))
_add_to_hours = BulkWrite(lambda dialect: _adding(dialect, by_hour))


def _distinct(column: ColumnElement[Any], *within: ColumnElement[bool]) -> Select[Any]:
    """Hops through the index from one value to the next, where DISTINCT would read all of it."""
    seen = select(func.min(column).label("name")).where(*within).cte(recursive=True)
    following = select(func.min(column)).where(*within, column > seen.c.name).scalar_subquery()
    seen = seen.union_all(select(following).where(seen.c.name.is_not(None)))
    return select(seen.c.name).where(seen.c.name.is_not(None)).limit(MOST_NAMES)
