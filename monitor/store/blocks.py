"""Which kinds of result each block of consecutive rows holds, so that a search can skip the rest.

A kind is an agent, a version and a pattern of outcomes. This costs a few rows per batch, where an
index would cost one per result. A row may outlive its results; it only has to miss none.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import BigInteger, Column, Connection, Double, Table, Text, case, delete

from monitor.store.sql import metadata, upsert

BLOCK_ROWS = 1024

blocks = Table(
    "result_blocks",
    metadata,
    Column("block", BigInteger, primary_key=True),  # results.seq // BLOCK_ROWS
    Column("agent", Text, primary_key=True),
    Column("version", Text, primary_key=True),
    Column("outcomes", Text, primary_key=True),
    Column("earliest", Double, nullable=False),
    Column("latest", Double, nullable=False),
    sqlite_with_rowid=False,
)

_upserts: dict[str, Any] = {}
"""By dialect: building one takes longer than running it."""


def add(conn: Connection, rows: Iterable[tuple[int, Mapping[str, Any]]]) -> None:
    """Note these new or changed rows of `results`, each given with its `seq`."""
    times: dict[tuple[int, str, str, str], list[float]] = {}
    for seq, row in rows:
        kind = (seq // BLOCK_ROWS, row["agent"], row["version"], row["outcomes"])
        times.setdefault(kind, []).append(row["time"])
    names = blocks.c.keys()
    noted = [
        dict(zip(names, (*kind, min(seen), max(seen)), strict=True))
        for kind, seen in sorted(times.items())  # in one order, or replicas would deadlock
    ]
    if noted:
        conn.execute(_widen(conn), noted)


def drop_below(conn: Connection, seq: int) -> None:
    """Call with the lowest `seq` that retention has left."""
    conn.execute(delete(blocks).where(blocks.c.block < seq // BLOCK_ROWS))


def _widen(conn: Connection) -> Any:
    if conn.dialect.name not in _upserts:
        statement = upsert(conn, blocks)
        old, new = blocks.c, statement.excluded
        span = {
            "earliest": case((new.earliest < old.earliest, new.earliest), else_=old.earliest),
            "latest": case((new.latest > old.latest, new.latest), else_=old.latest),
        }
        _upserts[conn.dialect.name] = statement.on_conflict_do_update(
            index_elements=blocks.primary_key, set_=span
        )
    return _upserts[conn.dialect.name]
