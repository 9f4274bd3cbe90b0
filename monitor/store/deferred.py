"""The one durable queue of scores that come after their result, or wait for it.

A job refers to its result and holds no text, apart from an early rating's redacted comment.
"""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Double,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    delete,
    func,
    select,
    true,
    update,
)

from monitor.config.root import FEEDBACK
from monitor.store.bulk import KEYS, BulkWrite, is_among, rows_with
from monitor.store.sql import chunks, metadata, upsert

Lane = Literal["uniform", "suspect"]
"""How a job was chosen: whatever its content, or as a likely failure."""
ANY_AGENT = ""
KEPT_SECONDS = 86_400
HAS_COMMENT = 1
"""The `priority` of a waiting rating that has a comment."""
SESSION_MARK = "\x1f"
"""Begins the key of a job for a session, whose id a result may have as well."""

jobs = Table(
    "deferred_jobs",
    metadata,
    Column(
        "queue", Text, primary_key=True
    ),  # who scores it: judge, feedback, sessions, scorer:NAME
    Column("key", Text, primary_key=True),  # a result's id or a `session_key`; or a trace id
    Column("agent", Text, primary_key=True),
    Column("lane", Text, nullable=False),
    Column("priority", Double, nullable=False),  # lowest first
    Column("payload", Text),  # JSON
    Column("failures", Integer, nullable=False),
    Column("queued_at", Double, nullable=False, index=True),
    Column("due_at", Double, nullable=False, default=0),  # the end of a lease, or of a backoff
    Column("leased", Boolean, nullable=False, default=False),
    Index(None, "queue", "lane", "priority"),
)
_c = jobs.c


class Job(NamedTuple):
    agent: str
    key: str
    lane: Lane = "uniform"
    priority: float = 0
    payload: str | None = None
    failures: int = 0


class QueueStats(NamedTuple):
    waiting: dict[Lane, int]
    in_flight: int
    oldest: float | None


_JOB = [_c[name] for name in Job._fields]
_is_in_queue, _is_of_agent = _c.queue == bindparam("in_queue"), _c.agent == bindparam("whose")
_is_named = _is_in_queue & _is_of_agent & (_c.key == bindparam("its_key"))
_any_in_queue = select(_c.key).where(_is_in_queue).limit(1)
_with_keys = select(_c.queued_at, *_JOB).where(_is_in_queue, is_among(_c.key, KEYS))
_remove = delete(jobs).where(_is_in_queue, _is_of_agent, is_among(_c.key, KEYS)).returning(_c.key)
_lease = BulkWrite(
    lambda _: update(jobs).where(_is_named).values(due_at=bindparam("until"), leased=true())
)


def session_key(session_id: str) -> str:
    return SESSION_MARK + session_id


def session_id_in(key: str) -> str | None:
    return key[1:] if key.startswith(SESSION_MARK) else None


def add(conn: Connection, queue: str, new: Sequence[Job], now: float) -> None:
    """A job replaces one for the same result, but never moves it to another lane."""
    queued = {"queue": queue, "queued_at": now, "due_at": 0, "leased": False}
    _add_jobs(conn, [job._asdict() | queued for job in new])


def stats(conn: Connection, queue: str, now: float) -> QueueStats:
    in_flight = _c.leased & (_c.due_at > now)
    uniform, suspect, flying, oldest = conn.execute(
        select(
            func.count().filter(~in_flight, _c.lane == "uniform"),
            func.count().filter(~in_flight, _c.lane == "suspect"),
            func.count().filter(in_flight),
            func.min(_c.queued_at),
        ).where(_c.queue == queue)
    ).one()
    return QueueStats({"uniform": uniform, "suspect": suspect}, flying, oldest)


def is_empty(conn: Connection, queue: str) -> bool:
    return conn.scalar(_any_in_queue, {"in_queue": queue}) is None


def first_due(conn: Connection, queue: str, lane: Lane, count: int, now: float) -> list[Job]:
    query = select(*_JOB).where(_c.queue == queue, _c.lane == lane, _c.due_at <= now)
    rows = conn.execute(query.order_by(_c.priority, _c.queued_at.desc()).limit(count))
    return list(map(Job._make, rows))


def with_keys(conn: Connection, queue: str, keys: Sequence[str]) -> list[Job]:
    """Oldest first."""
    rows = rows_with(conn, _with_keys, keys, in_queue=queue)
    return [Job._make(row[1:]) for row in sorted(rows, key=itemgetter(0))]


def lease(conn: Connection, queue: str, held: Sequence[Job], until: float) -> None:
    _lease(conn, [_naming(queue, job) | {"until": until} for job in held])


def end_leases(conn: Connection, queue: str) -> None:
    conn.execute(update(jobs).where(_c.queue == queue, _c.leased).values(due_at=0, leased=False))


def put_back(conn: Connection, queue: str, job: Job, due_at: float) -> None:
    waiting = update(jobs).values(due_at=due_at, leased=False, failures=job.failures)
    conn.execute(waiting.where(_is_named), _naming(queue, job))


def remove(conn: Connection, queue: str, done: Sequence[Job]) -> set[tuple[str, str]]:
    """Returns the agent and key of those that were still there."""
    keys = defaultdict(list)
    for job in done:
        keys[job.agent].append(job.key)
    return {
        (agent, key)
        for agent, its_keys in keys.items()
        for (key,) in rows_with(conn, _remove, its_keys, in_queue=queue, whose=agent)
    }


def drop_last(conn: Connection, queue: str, lane: Lane, count: int, now: float) -> int:
    """Remove a lane's last jobs. A uniform sample stays uniform, since its order is random."""
    query = select(*_JOB).where(_c.queue == queue, _c.lane == lane, _is_idle(now))
    last = conn.execute(query.order_by(_c.priority.desc()).limit(count))
    return len(remove(conn, queue, list(map(Job._make, last))))


def drop_from(conn: Connection, queue: str, lane: Lane, priority: float, now: float) -> int:
    chosen = (_c.queue == queue, _c.lane == lane, _c.priority >= priority, _is_idle(now))
    return conn.execute(delete(jobs).where(*chosen)).rowcount


def drop_queued_before(conn: Connection, queue: str, before: float, now: float) -> int:
    chosen = (_c.queue == queue, _c.queued_at < before, _is_idle(now))
    return conn.execute(delete(jobs).where(*chosen)).rowcount


def expire(conn: Connection, now: float, comments_before: float | None = None) -> int:
    """Remove ratings whose interaction never came, and the jobs of scorers that no longer run.

    A rating that has a comment stays until `comments_before` passes it, like any other comment.
    """
    old = _c.queued_at < now - KEPT_SECONDS
    if comments_before is not None:
        has_comment = (_c.queue == FEEDBACK) & (_c.priority == HAS_COMMENT)
        old = (old & ~has_comment) | ((_c.queued_at < comments_before) & has_comment)
    return conn.execute(delete(jobs).where(old)).rowcount


def count_since(conn: Connection, queue: str, since: float) -> int:
    return conn.scalar(select(func.count()).where(_c.queue == queue, _c.queued_at >= since)) or 0


def forget(conn: Connection, keys: Sequence[str], agent: str | None = None) -> int:
    whose = [] if agent is None else [_c.agent.in_((agent, ANY_AGENT))]
    return sum(
        conn.execute(delete(jobs).where(_c.key.in_(some), *whose)).rowcount for some in chunks(keys)
    )


@BulkWrite
def _add_jobs(dialect: Dialect) -> Any:
    statement = upsert(dialect, jobs)
    replaced = {name: statement.excluded[name] for name in ("priority", "payload", "queued_at")}
    return statement.on_conflict_do_update(
        index_elements=jobs.primary_key, set_=replaced, where=_c.lane == statement.excluded.lane
    )


def _naming(queue: str, job: Job) -> dict[str, Any]:
    """The parameters of `_is_named`."""
    return {"in_queue": queue, "whose": job.agent, "its_key": job.key}


def _is_idle(now: float) -> ColumnElement[bool]:
    return ~_c.leased | (_c.due_at <= now)
