"""Scores summed per minute of event time: what alerts, trends and version comparisons read."""

import operator
import time
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Dialect,
    Double,
    Table,
    Text,
    delete,
    func,
    select,
)

from monitor.series import Counts, SeriesKey, Tally
from monitor.store.sql import metadata, upsert


def _table(name: str, *more: Column[Any]) -> Table:
    return Table(
        name,
        metadata,
        Column("agent", Text, primary_key=True),
        Column("dimension", Text, primary_key=True),  # also "overall"
        Column("minute", BigInteger, primary_key=True, index=True),  # its start, in unix seconds
        Column("version", Text, primary_key=True),  # "" if unknown
        Column("model", Text, primary_key=True),  # "" if unknown
        Column("fingerprint", Text, primary_key=True),  # of the dimension's definition
        Column("scored", BigInteger, nullable=False),
        Column("total", Double, nullable=False),
        Column("squares", Double, nullable=False),
        Column("failed", BigInteger, nullable=False),  # among the scored
        Column("skipped", BigInteger, nullable=False),
        Column("errors", BigInteger, nullable=False),
        *more,
    )


rollups = _table("rollups", Column("changed", Double, nullable=False, index=True))
"""`changed` is how the drop detector finds backlogs, late verdicts and other replicas' rows."""
hourly = _table("hourly_rollups")
"""The same by the hour, for trends over days."""

_SUMS = ("scored", "total", "squares", "failed", "skipped", "errors")


def add(conn: Connection, tally: Tally) -> None:
    minutes = {key: _sums(counts) for key, counts in tally.series()}
    hours: dict[SeriesKey, Sequence[float]] = {}
    for key, sums in minutes.items():
        hour = key._replace(minute=key.minute // 3600 * 3600)
        hours[hour] = [*map(operator.add, hours[hour], sums)] if hour in hours else sums
    if minutes:
        _add_up(conn, rollups, minutes, changed=time.time())
        _add_up(conn, hourly, hours)


def expire(conn: Connection, before: float) -> None:
    for table, seconds in ((rollups, 60), (hourly, 3600)):
        conn.execute(delete(table).where(table.c.minute < int(before) - seconds))


def _sums(counts: Counts) -> Sequence[float]:
    values = counts.values
    squares = sum([value * value for value in values])
    return len(values), sum(values), squares, counts.failed, counts.skipped, counts.errors


def _add_up(
    conn: Connection, table: Table, series: Mapping[SeriesKey, Sequence[float]], **more: float
) -> None:
    names = (*SeriesKey._fields, *_SUMS)
    # In one order, or replicas would deadlock.
    rows = [dict(zip(names, (*key, *series[key]), strict=True), **more) for key in sorted(series)]
    conn.execute(_adding(conn.dialect, table), rows)


@cache
def _adding(dialect: Dialect, table: Table) -> Any:
    statement = upsert(dialect, table)
    sums = {name: table.c[name] + statement.excluded[name] for name in _SUMS}
    if table is rollups:
        sums["changed"] = statement.excluded.changed
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=sums)


def means_by_version(conn: Connection, agent: str) -> dict[tuple[str, str], float]:
    """The mean score by dimension and version."""
    series = (rollups.c.dimension, rollups.c.version)
    query = (
        select(*series, func.sum(rollups.c.total), func.sum(rollups.c.scored))
        .where(rollups.c.agent == agent, rollups.c.scored > 0)
        .group_by(*series)
    )
    rows = conn.execute(query)
    return {(name, version): total / int(count) for name, version, total, count in rows}
