"""Why recent traces were not scored, for the reasons that a user can fix."""

from collections.abc import Mapping

from sqlalchemy import Column, Connection, Double, Table, Text, delete, select

from monitor.store.sql import metadata, upsert

MAX_ROWS = 20_000

unscored = Table(
    "unscored",
    metadata,
    Column("trace_id", Text, primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("reason", Text, nullable=False),
    Column("detail", Text, nullable=False),
)


def add(conn: Connection, reasons: Mapping[str, tuple[str, str]], now: float) -> None:
    rows = [
        {"trace_id": trace_id, "time": now, "reason": reason, "detail": detail}
        for trace_id, (reason, detail) in sorted(reasons.items())
    ]
    if rows:
        conn.execute(upsert(conn, unscored).on_conflict_do_nothing(), rows)


def get(conn: Connection, trace_id: str) -> tuple[str, str] | None:
    query = select(unscored.c.reason, unscored.c.detail).where(unscored.c.trace_id == trace_id)
    row = conn.execute(query).first()
    return None if row is None else (row.reason, row.detail)


def expire(conn: Connection, before: float) -> None:
    newest_first = select(unscored.c.time).order_by(unscored.c.time.desc())
    last_to_fit = conn.scalar(newest_first.offset(MAX_ROWS).limit(1)) or 0
    conn.execute(delete(unscored).where(unscored.c.time < max(before, last_to_fit)))
