"""The interactions of each case: its own, and those that were folded into it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Double,
    Index,
    Row,
    Select,
    Subquery,
    Table,
    Text,
    delete,
    func,
    or_,
    select,
    tuple_,
    update,
)

from monitor.store.bulk import KEYS, BulkWrite, is_among, rows_with
from monitor.store.sql import as_json, metadata, upsert

KEPT = 1000
LISTED = 20
"""The newest of a case. Those on which somebody commented are counted apart, up to `KEPT`."""

members = Table(
    "case_members",
    metadata,
    Column("result_id", Text, primary_key=True),
    Column("agent", Text, primary_key=True),
    Column("case_id", Text, nullable=False),
    Column("seen_at", Double, nullable=False),
    Column("trace_id", Text),
    Column("session_id", Text),
    Column("question", Text, nullable=False),  # JSON
    Column("comments", Text),  # JSON
    Index(None, "case_id"),
)


class Member(Struct, kw_only=True):
    interaction_id: str
    agent: str
    case_id: str
    seen_at: float
    trace_id: str | None = None
    session_id: str | None = None
    question: str = ""
    """Its start, redacted."""
    comments: list[str] = []
    """What users and raters said of it, redacted."""


Key = tuple[str, str]
"""An interaction's agent and id."""

_of_results = select(members).where(is_among(members.c.result_id, KEYS))


def find(conn: Connection, keys: Collection[Key]) -> dict[Key, Member]:
    rows = rows_with(conn, _of_results, {result_id for _, result_id in keys})
    found = {(member.agent, member.interaction_id): member for member in _read(rows)}
    return {key: found[key] for key in keys if key in found}


def of_cases(conn: Connection, case_ids: Sequence[str]) -> dict[str, list[Member]]:
    """The listed members of each case, newest first."""
    ranked = _ranked(members.c.case_id.in_(case_ids))
    listed = or_(ranked.c.place <= LISTED, ranked.c.comments.is_not(None))
    found = defaultdict(list)
    newest = _read(conn.execute(select(ranked).where(listed)))
    for member in sorted(newest, key=lambda one: (-one.seen_at, one.interaction_id)):
        found[member.case_id].append(member)
    return found


def save(conn: Connection, changed: Collection[Member]) -> None:
    rows = [
        {
            "result_id": one.interaction_id,
            "agent": one.agent,
            "case_id": one.case_id,
            "seen_at": one.seen_at,
            "trace_id": one.trace_id,
            "session_id": one.session_id,
            "question": as_json(one.question),
            "comments": as_json(one.comments) if one.comments else None,
        }
        for one in changed
    ]
    _save_rows(conn, rows)


def drop_text(conn: Connection, case_id: str) -> None:
    wiped = update(members).values(question=as_json(""), comments=None)
    conn.execute(wiped.where(members.c.case_id == case_id))


def remove(conn: Connection, case_ids: Sequence[str]) -> None:
    conn.execute(delete(members).where(members.c.case_id.in_(case_ids)))


def trim(conn: Connection, case_ids: Select[str]) -> None:
    ranked = _ranked(members.c.case_id.in_(case_ids))
    oldest = select(ranked.c.result_id, ranked.c.agent).where(ranked.c.place > KEPT)
    conn.execute(delete(members).where(tuple_(members.c.result_id, members.c.agent).in_(oldest)))


def forget(conn: Connection, ids: Sequence[str], session_id: str | None, agent: str | None) -> int:
    """`ids` are those of interactions or of traces."""
    chosen: list[ColumnElement[bool]] = [members.c.result_id.in_(ids), members.c.trace_id.in_(ids)]
    if session_id:
        chosen.append(members.c.session_id == session_id)
    whose = [] if agent is None else [members.c.agent == agent]
    return conn.execute(delete(members).where(or_(*chosen), *whose)).rowcount


def _ranked(among: ColumnElement[bool]) -> Subquery:
    place = func.row_number().over(
        partition_by=(members.c.case_id, members.c.comments.is_(None)),
        order_by=(members.c.seen_at.desc(), members.c.result_id),
    )
    return select(members, place.label("place")).where(among).subquery()


@BulkWrite
def _save_rows(dialect: Dialect) -> Any:
    insert = upsert(dialect, members)
    newer = {name: insert.excluded[name] for name in ("case_id", "question", "comments")}
    return insert.on_conflict_do_update(index_elements=members.primary_key, set_=newer)


def _read(rows: Iterable[Row[Any]]) -> list[Member]:
    return [
        Member(
            interaction_id=row.result_id,
            agent=row.agent,
            case_id=row.case_id,
            seen_at=row.seen_at,
            trace_id=row.trace_id,
            session_id=row.session_id,
            question=msgspec.json.decode(row.question, type=str),
            comments=msgspec.json.decode(row.comments or "[]", type=list[str]),
        )
        for row in rows
    ]
