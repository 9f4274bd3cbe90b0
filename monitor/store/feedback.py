"""End users' ratings that came before their interaction was stored."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, Double, Table, Text, delete, func, select

from monitor.formats.feedback import UserRating
from monitor.store.sql import chunks, metadata, upsert

MAX_WAIT_SECONDS = 86_400

early = Table(
    "early_feedback",
    metadata,
    Column("key", Text, primary_key=True),  # an interaction's id or a trace id
    Column("score", Double, nullable=False),
    Column("comment", Text, nullable=False),  # redacted; "" if none
    Column("received_at", Double, nullable=False, index=True),
)

_ANY = select(early.c.key).limit(1)


def hold(conn: Connection, rating: UserRating, now: float) -> None:
    """A later rating replaces an earlier one."""
    row = rating._asdict() | {"received_at": now}
    statement = upsert(conn, early).values(row)
    conn.execute(statement.on_conflict_do_update(index_elements=["key"], set_=row))


def is_empty(conn: Connection) -> bool:
    return conn.scalar(_ANY) is None


def count(conn: Connection) -> int:
    return conn.scalar(select(func.count()).select_from(early)) or 0


def take(conn: Connection, keys: Sequence[str]) -> list[UserRating]:
    """Remove and return the ratings with these keys, oldest first."""
    rows = [
        row
        for some in chunks(keys)
        for row in conn.execute(delete(early).where(early.c.key.in_(some)).returning(early))
    ]
    rows.sort(key=lambda row: row.received_at)
    return [UserRating(row.key, row.score, row.comment) for row in rows]


def expire(conn: Connection, now: float) -> int:
    return conn.execute(delete(early).where(early.c.received_at < now - MAX_WAIT_SECONDS)).rowcount


def forget(conn: Connection, result_ids: Sequence[str], trace_ids: Sequence[str]) -> int:
    return len(take(conn, [*result_ids, *trace_ids]))
