"""The regression queue. A case has its own copy of the text, so it outlives the result."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Double,
    Index,
    Row,
    Table,
    Text,
    bindparam,
    case,
    delete,
    func,
    select,
    union_all,
    update,
)

from monitor.store.sql import as_json, chunks, metadata
from scorers import Interaction, Score, ToolCall

CaseStatus = Literal["pending", "accepted", "rejected"]

CANDIDATES_PER_KEY = 8

cases = Table(
    "cases",
    metadata,
    Column("id", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("agent", Text, nullable=False),
    Column("occurrences", BigInteger, nullable=False),
    Column("recurred", BigInteger, nullable=False),
    Column("first_seen", Double, nullable=False),
    Column("last_seen", Double, nullable=False),
    # By our clock, unlike those two: a failure replayed from last year is new to the queue.
    Column("updated_at", Double, nullable=False, default=time.time, onupdate=time.time),
    Column("accepted_at", Double),
    Column("head_key", BigInteger, nullable=False),  # these two find near-duplicates
    Column("tail_key", BigInteger, nullable=False),
    Column("gist", Text, nullable=False),  # the normalized question
    Column("result_id", Text, nullable=False),
    Column("trace_id", Text),
    Column("session_id", Text),
    Column("cause_id", Text, index=True),
    Column("correction", Text, nullable=False),  # JSON: [answer, tool calls]
    Column("failures", Text, nullable=False),  # JSON
    Column("interaction", Text, nullable=False),  # JSON
    Index(None, "status", "updated_at"),
    Index(None, "head_key", "first_seen"),
    Index(None, "tail_key", "first_seen"),
)


class Case(Struct, kw_only=True):
    id: str
    status: CaseStatus = "pending"
    agent: str
    count: int = 1
    recurred: int = 0
    """Failures in production since it was accepted."""
    first_seen: float
    last_seen: float
    failed_dimensions: list[str]
    failures: dict[str, Score]
    interaction: Interaction
    """The first failure, redacted. Its output is never the expected one."""
    expected_output: str | None = None
    expected_tool_calls: list[ToolCall] | None = None


class DuplicateKeys(Struct, frozen=True):
    """Near-duplicates share a key, and their normalized questions are alike."""

    question: str
    head_key: int
    tail_key: int


_candidates = union_all(
    *(
        select(
            select(cases.c.id, cases.c.gist)
            .where(cases.c[key] == bindparam(key))
            .order_by(cases.c.first_seen.desc())
            .limit(CANDIDATES_PER_KEY)
            .subquery()
        )
        for key in ("head_key", "tail_key")
    )
)

_is_after_acceptance = cases.c.accepted_at < bindparam("time")
_count_again = (
    update(cases)
    .where(cases.c.id == bindparam("case_id"))
    .values(
        occurrences=cases.c.occurrences + 1,
        recurred=cases.c.recurred + case((_is_after_acceptance, 1), else_=0),
        last_seen=case(
            (cases.c.last_seen < bindparam("time"), bindparam("time")), else_=cases.c.last_seen
        ),
    )
)


def existing(conn: Connection, ids: Sequence[str]) -> set[str]:
    return {
        found
        for some in chunks(ids)
        for found in conn.scalars(select(cases.c.id).where(cases.c.id.in_(some)))
    }


def candidates(conn: Connection, keys: DuplicateKeys) -> Sequence[Row[str, str]]:
    """The id and normalized question of the newest few cases that share a key."""
    values = {"head_key": keys.head_key, "tail_key": keys.tail_key}
    return conn.execute(_candidates, values).all()


def insert(conn: Connection, new: Sequence[tuple[Case, DuplicateKeys]]) -> None:
    rows = [
        {
            "id": one.id,
            "status": one.status,
            "agent": one.agent,
            "occurrences": one.count,
            "recurred": one.recurred,
            "first_seen": one.first_seen,
            "last_seen": one.last_seen,
            "head_key": keys.head_key,
            "tail_key": keys.tail_key,
            "gist": keys.question,
            "result_id": one.interaction.id,
            "trace_id": one.interaction.trace_id,
            "session_id": one.interaction.session_id,
            "correction": as_json([one.expected_output, one.expected_tool_calls]),
            "failures": as_json(one.failures),
            "interaction": as_json(one.interaction),
        }
        for one, keys in new
    ]
    if rows:
        conn.execute(cases.insert(), rows)


def count_again(conn: Connection, sightings: Sequence[tuple[str, float]]) -> None:
    if sightings:
        conn.execute(_count_again, [{"case_id": key, "time": at} for key, at in sightings])


def drop_stalest(conn: Connection, keep: int) -> None:
    excess = total(conn, "pending") - keep
    if excess > 0:
        pending = select(cases.c.id).where(cases.c.status == "pending")
        stalest = pending.order_by(cases.c.updated_at).limit(excess)
        conn.execute(delete(cases).where(cases.c.id.in_(stalest)))


def expire(conn: Connection, before: float) -> None:
    conn.execute(delete(cases).where(cases.c.status == "pending", cases.c.updated_at < before))


def get(conn: Connection, case_id: str) -> Case | None:
    row = conn.execute(select(cases).where(cases.c.id == case_id)).first()
    return None if row is None else _case(row)


def ids_starting(conn: Connection, prefix: str) -> list[str]:
    starts = cases.c.id.startswith(prefix, autoescape=True)
    return list(conn.scalars(select(cases.c.id).where(starts).limit(2)))


def listing(
    conn: Connection,
    status: CaseStatus | None = None,
    agent: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Iterator[Case]:
    """Most frequent first."""
    order = (cases.c.occurrences.desc(), cases.c.last_seen.desc(), cases.c.id)
    page = select(cases.c.id).where(*_among(status, agent)).order_by(*order)
    ids = list(conn.scalars(page.limit(limit).offset(offset)))
    for some in chunks(ids, 200):  # sorting whole rows would carry every text through the sort
        rows = {row.id: row for row in conn.execute(select(cases).where(cases.c.id.in_(some)))}
        yield from (_case(rows[key]) for key in some if key in rows)


def total(conn: Connection, status: CaseStatus | None = None, agent: str | None = None) -> int:
    return conn.scalar(select(func.count()).select_from(cases).where(*_among(status, agent))) or 0


def save_review(conn: Connection, reviewed: Case, now: float) -> None:
    """Write the status and the correction. Accepting again clears the `recurred` flag."""
    values: Mapping[str, Any] = {
        "status": reviewed.status,
        "accepted_at": now if reviewed.status == "accepted" else None,
        "recurred": 0,
        "correction": as_json([reviewed.expected_output, reviewed.expected_tool_calls]),
    }
    conn.execute(update(cases).where(cases.c.id == reviewed.id).values(values))


def _among(status: CaseStatus | None, agent: str | None) -> list[ColumnElement[bool]]:
    wanted = {"status": status, "agent": agent}
    return [cases.c[name] == value for name, value in wanted.items() if value is not None]


def _case(row: Row[Any]) -> Case:
    failures = msgspec.json.decode(row.failures, type=dict[str, Score])
    output, calls = msgspec.json.decode(
        row.correction, type=tuple[str | None, list[ToolCall] | None]
    )
    return Case(
        id=row.id,
        status=row.status,
        agent=row.agent,
        count=row.occurrences,
        recurred=row.recurred,
        first_seen=row.first_seen,
        last_seen=row.last_seen,
        failed_dimensions=list(failures),
        failures=failures,
        interaction=msgspec.json.decode(row.interaction, type=Interaction),
        expected_output=output,
        expected_tool_calls=calls,
    )
