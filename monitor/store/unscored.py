"""Why recent traces were not scored."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Column, Connection, Double, Table, Text, delete, or_, select

from monitor.store.bulk import KEYS, is_among, rows_with
from monitor.store.sql import metadata, upsert

MAX_ROWS = 20_000
"""Of the routine reasons, and as many of the others, which the routine ones must not push out."""
ROUTINE = ("sampled_out", "not_an_agent")

unscored = Table(
    "unscored",
    metadata,
    Column("trace_id", Text, primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("reason", Text, nullable=False),
    Column("detail", Text, nullable=False),
)

_given_up = select(unscored.c.trace_id, unscored.c.time).where(
    is_among(unscored.c.trace_id, KEYS), unscored.c.reason == "incomplete"
)


def add(conn: Connection, reasons: Mapping[str, tuple[str, str]], now: float) -> None:
    rows = [
        {"trace_id": trace_id, "time": now, "reason": reason, "detail": detail}
        for trace_id, (reason, detail) in sorted(reasons.items())
    ]
    if rows:
        insert = upsert(conn, unscored)
        newer = {name: insert.excluded[name] for name in ("time", "reason", "detail")}
        was_routine = or_(*(unscored.c.reason == reason for reason in ROUTINE))
        conn.execute(
            insert.on_conflict_do_update(
                index_elements=["trace_id"], set_=newer, where=was_routine
            ),
            rows,
        )


def get(conn: Connection, trace_id: str) -> tuple[str, str] | None:
    query = select(unscored.c.reason, unscored.c.detail).where(unscored.c.trace_id == trace_id)
    row = conn.execute(query).first()
    return None if row is None else (row.reason, row.detail)


def incomplete_at(conn: Connection, trace_ids: Sequence[str]) -> dict[str, float]:
    """When those of these traces that were given up as incomplete were."""
    return dict(rows_with(conn, _given_up, trace_ids))


def expire(conn: Connection, before: float) -> None:
    is_routine = unscored.c.reason.in_(ROUTINE)
    for kind in (is_routine, ~is_routine):
        newest_first = select(unscored.c.time).where(kind).order_by(unscored.c.time.desc())
        last_to_fit = conn.scalar(newest_first.offset(MAX_ROWS).limit(1)) or 0
        conn.execute(delete(unscored).where(kind, unscored.c.time < max(before, last_to_fit)))
