"""Scores summed per minute of event time: what alerts, trends and version comparisons read."""

from sqlalchemy import BigInteger, Column, Connection, Double, Table, Text, func, select

from monitor.metrics.tally import Tally
from monitor.store.sql import metadata, upsert

rollups = Table(
    "rollups",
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
)

_SUMS = ("scored", "total", "squares", "failed", "skipped", "errors")


def add(conn: Connection, tally: Tally) -> None:
    rows = [
        {
            **key._asdict(),
            "scored": len(counts.values),
            "total": sum(counts.values),
            "squares": sum([value * value for value in counts.values]),
            "failed": counts.failed,
            "skipped": counts.skipped,
            "errors": counts.errors,
        }
        for key, counts in sorted(tally.series())  # in one order, or replicas would deadlock
    ]
    if rows:
        statement = upsert(conn, rollups)
        sums = {name: rollups.c[name] + statement.excluded[name] for name in _SUMS}
        add_up = statement.on_conflict_do_update(index_elements=rollups.primary_key, set_=sums)
        conn.execute(add_up, rows)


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
