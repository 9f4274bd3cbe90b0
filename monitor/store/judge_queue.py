"""The interactions that wait for the judge. A row refers to its result, and holds no text."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    Integer,
    Table,
    Text,
    delete,
    func,
    select,
    update,
)

from monitor.store.sql import chunks, metadata, upsert

Lane = Literal["uniform", "suspect"]

MAX_WAIT_SECONDS = 3600

queue = Table(
    "judge_queue",
    metadata,
    Column("result_id", Text, primary_key=True),
    Column("queued_at", Double, nullable=False, index=True),
    # Its place in each lane, lowest first, or null if it is not in that lane.
    Column("uniform", Double, index=True),
    Column("suspect", Double, index=True),
    Column("due_at", Double, nullable=False, default=0),  # the end of a lease, or of a backoff
    Column("leased", Boolean, nullable=False, default=False),
    Column("failures", Integer, nullable=False, default=0),
)


class Entry(NamedTuple):
    result_id: str
    uniform: float | None
    suspect: float | None


class Census(NamedTuple):
    waiting: dict[Lane, int]
    in_flight: int
    oldest: float | None


def add(conn: Connection, entries: Sequence[Entry], now: float) -> None:
    """An entry that is already there keeps its place in the uniform lane."""
    statement = upsert(conn, queue)
    conn.execute(
        statement.on_conflict_do_update(
            index_elements=["result_id"], set_={"suspect": statement.excluded.suspect}
        ),
        [entry._asdict() | {"queued_at": now} for entry in entries],
    )


def census(conn: Connection, now: float) -> Census:
    in_flight = queue.c.leased & (queue.c.due_at > now)
    uniform, suspect, flying, oldest = conn.execute(
        select(
            func.count(queue.c.uniform).filter(~in_flight),
            func.count(queue.c.suspect).filter(~in_flight),
            func.count().filter(in_flight),
            func.min(queue.c.queued_at),
        )
    ).one()
    return Census({"uniform": uniform, "suspect": suspect}, flying, oldest)


def first_due(
    conn: Connection, lane: Lane, count: int, now: float, *, suspects_only: bool = False
) -> dict[str, int]:
    """Ids with their failures so far. `suspects_only` leaves out those of the uniform lane."""
    place = queue.c[lane]
    query = select(queue.c.result_id, queue.c.failures)
    query = query.where(place.is_not(None), queue.c.due_at <= now)
    if suspects_only:
        query = query.where(queue.c.uniform.is_(None))
    query = query.order_by(place, queue.c.queued_at.desc()).limit(count)
    return {row.result_id: row.failures for row in conn.execute(query)}


def lease(conn: Connection, result_ids: Sequence[str], until: float) -> None:
    if result_ids:
        chosen = update(queue).where(queue.c.result_id.in_(result_ids))
        conn.execute(chosen.values(due_at=until, leased=True))


def end_leases(conn: Connection) -> None:
    conn.execute(update(queue).where(queue.c.leased).values(due_at=0, leased=False))


def put_back(conn: Connection, result_id: str, due_at: float, failures: int) -> None:
    chosen = update(queue).where(queue.c.result_id == result_id)
    conn.execute(chosen.values(due_at=due_at, leased=False, failures=failures))


def finish(conn: Connection, lane: Lane, result_ids: Sequence[str]) -> set[str]:
    """Returns the ids that left the queue. A suspect stays in the uniform lane, to be counted."""
    if not result_ids:
        return set()
    chosen = queue.c.result_id.in_(result_ids)
    removal = delete(queue).where(chosen)
    if lane == "suspect":
        conn.execute(update(queue).where(chosen).values(suspect=None, due_at=0, leased=False))
        removal = removal.where(queue.c.uniform.is_(None))
    return set(conn.scalars(removal.returning(queue.c.result_id)))


def trim(conn: Connection, lane: Lane, count: int, now: float) -> int:
    """Take the last `count` out of a lane, which leaves a uniform sample uniform."""
    place = queue.c[lane]
    idle = place.is_not(None) & (~queue.c.leased | (queue.c.due_at <= now))
    last = select(queue.c.result_id).where(idle).order_by(place.desc()).limit(count)
    trimmed = conn.execute(update(queue).where(queue.c.result_id.in_(last)).values({lane: None}))
    conn.execute(delete(queue).where(queue.c.uniform.is_(None), queue.c.suspect.is_(None)))
    return trimmed.rowcount


def expire(conn: Connection, now: float) -> int:
    """For rows that nothing serves. A running judge drops its own first, and counts them."""
    return drop_overdue(conn, now - MAX_WAIT_SECONDS)


def drop_overdue(conn: Connection, now: float) -> int:
    is_old = queue.c.queued_at < now - MAX_WAIT_SECONDS
    return conn.execute(delete(queue).where(is_old, queue.c.due_at <= now)).rowcount


def forget(conn: Connection, result_ids: Sequence[str], trace_ids: Sequence[str]) -> int:
    return sum(
        conn.execute(delete(queue).where(queue.c.result_id.in_(some))).rowcount
        for some in chunks([*result_ids, *trace_ids])
    )
