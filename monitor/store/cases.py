"""The regression queue. A case has its own copy of the text, so it outlives the result."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Index,
    Row,
    Select,
    Table,
    Text,
    bindparam,
    case,
    delete,
    false,
    func,
    select,
    tuple_,
    update,
)

from monitor.errors import ConflictError
from monitor.store import case_causes, case_members, decisions, text_sizes
from monitor.store.bulk import KEYS, NUMBERS, BulkWrite, is_among, rows_with
from monitor.store.case_members import Key, Member
from monitor.store.database import Store
from monitor.store.decisions import Decision
from monitor.store.sql import as_json, chunks, digest_of, metadata
from scorers import Interaction, Score, ToolCall

CaseStatus = Literal["pending", "accepted", "rejected"]

CANDIDATES_PER_KEY = 8
MOST_IN_A_PIECE = 100
"""A decision takes a transaction for each piece, so that the pipeline never waits long to write."""
NO_CONVERSATION = '{"input":null,"output":null}'
"""The interaction of a rejected case once its text has expired."""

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
    Column("result_id", Text, nullable=False, index=True),
    Column("trace_id", Text),
    Column("session_id", Text),
    Column("correction", Text, nullable=False),  # JSON: a Review
    Column("edited", Boolean, nullable=False, server_default=false()),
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
    allow: list[str] = []
    """Dimensions and checks that cannot fail it as a test."""
    passed_dimensions: list[str] = []
    """Those that its interaction had passed when it was reviewed."""
    real_values: dict[str, str] = {}
    """For a placeholder in the correction, a digest of what the reviewer typed."""
    edited: bool = False
    """It has a correction that a reviewer saved, not just one that came with the interaction."""
    members: list[Member] = []
    """Its newest interactions, and every one that somebody commented on."""
    decisions: list[Decision] = []
    """Oldest first."""

    @property
    def revision(self) -> str:
        """Changes with every decision on it, and not when it merely recurs."""
        decided = [self.status, self.expected_output, self.expected_tool_calls, self.allow]
        return str(digest_of(as_json(decided)))


class Review(Struct, array_like=True):
    """The fields of a case that a reviewer sets."""

    expected_output: str | None
    expected_tool_calls: list[ToolCall] | None
    allow: list[str] = []
    passed_dimensions: list[str] = []
    real_values: dict[str, str] = {}


class DuplicateKeys(Struct, frozen=True):
    """Near-duplicates share a key, and their normalized questions are alike."""

    question: str
    head_key: int
    tail_key: int


def _newest_with_each(key: str) -> Select[int, str, str]:
    sought, other = NUMBERS.subquery(), cases.alias()
    newest = select(other.c.id).where(other.c[key] == sought.c.value).correlate(sought)
    newest = newest.order_by(other.c.first_seen.desc()).limit(CANDIDATES_PER_KEY)
    query = select(cases.c[key], cases.c.id, cases.c.gist)
    query = query.join_from(sought, cases, is_among(cases.c.id, newest))
    return query.order_by(cases.c.first_seen.desc())


_with_head, _with_tail = _newest_with_each("head_key"), _newest_with_each("tail_key")
_statuses = select(cases.c.id, cases.c.status).where(is_among(cases.c.id, KEYS))
_expired = select(cases.c.id).where(
    is_among(cases.c.id, KEYS), cases.c.interaction == NO_CONVERSATION
)
_made_from = select(cases.c.agent, cases.c.result_id, cases.c.id).where(
    is_among(cases.c.result_id, KEYS)
)
_made_from = _made_from.order_by(cases.c.id)
_count_pending = select(func.count()).where(cases.c.status == "pending")
_add_cases = BulkWrite(lambda _: cases.insert())

_MOST_FREQUENT_FIRST = (cases.c.occurrences.desc(), cases.c.last_seen.desc(), cases.c.id)
_has_no_comment = cases.c.id.not_in(decisions.commented("case"))
is_disposable = (cases.c.status == "pending") & ~cases.c.edited & _has_no_comment
"""Holds no reviewer's work, so it may expire or make room. Any other case is kept for good."""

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


def candidates(
    conn: Connection, sought: Collection[DuplicateKeys]
) -> defaultdict[int, list[tuple[str, str]]]:
    """For each of their keys, the ids and normalized questions of the newest few cases with it."""
    found = defaultdict(list)
    for key, case_id, question in (
        *rows_with(conn, _with_head, {one.head_key for one in sought}),
        *rows_with(conn, _with_tail, {one.tail_key for one in sought}),
    ):
        found[key].append((case_id, question))
    return found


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
            "updated_at": time.time(),
            "head_key": keys.head_key,
            "tail_key": keys.tail_key,
            "gist": keys.question,
            "result_id": one.interaction.id,
            "trace_id": one.interaction.trace_id,
            "session_id": one.interaction.session_id,
            "correction": review_of(one),
            "edited": one.edited,
            "failures": as_json(one.failures),
            "interaction": as_json(one.interaction),
        }
        for one, keys in new
    ]
    _add_cases(conn, rows)


def count_again(conn: Connection, sightings: Sequence[tuple[str, float]]) -> None:
    if sightings:
        conn.execute(_count_again, [{"case_id": key, "time": at} for key, at in sightings])


def drop_stalest(conn: Connection, keep: int) -> None:
    """A case with a reviewer's correction or comment is neither counted nor dropped."""
    if conn.execute(_count_pending).scalar_one() > keep:
        pending = select(cases.c.id).where(is_disposable)
        freshest_first = pending.order_by(cases.c.updated_at.desc(), cases.c.id.desc())
        for some in chunks(conn.scalars(freshest_first.offset(keep)).all()):
            remove(conn, cases.c.id.in_(some))


def expire(conn: Connection, before: float) -> None:
    remove(conn, is_disposable, cases.c.updated_at < before)
    case_members.trim(conn, select(cases.c.id).where(cases.c.occurrences > case_members.KEPT))


def remove(conn: Connection, *conditions: ColumnElement[bool]) -> int:
    removed = conn.scalars(delete(cases).where(*conditions).returning(cases.c.id)).all()
    for some in chunks(removed):
        case_members.remove(conn, some)
        case_causes.remove(conn, some)
        decisions.remove(conn, "case", some)
    return len(removed)


def get(conn: Connection, case_id: str) -> Case | None:
    return next(_read(conn, [case_id]), None)


def statuses(conn: Connection, ids: Collection[str]) -> dict[str, CaseStatus]:
    """Of those that exist."""
    return dict(rows_with(conn, _statuses, ids))


def made_from(conn: Connection, keys: Collection[Key]) -> dict[Key, str]:
    """For those of these interactions whose own conversation a case holds, that case's id."""
    rows = rows_with(conn, _made_from, {result_id for _, result_id in keys})
    return {(row.agent, row.result_id): row.id for row in rows}


def save_failures(conn: Connection, changed: Case) -> None:
    """Write more failures of its own interaction, which may have reopened it."""
    values = {
        "status": changed.status,
        "failures": as_json(changed.failures),
        "interaction": as_json(changed.interaction),
    }
    conn.execute(update(cases).where(cases.c.id == changed.id).values(values))


def ids_starting(conn: Connection, prefix: str) -> list[str]:
    starts = cases.c.id.startswith(prefix, autoescape=True)
    return list(conn.scalars(select(cases.c.id).where(starts).limit(2)))


def listing(
    conn: Connection, status: CaseStatus | None = None, agent: str | None = None
) -> Iterator[Case]:
    """Most frequent first."""
    return with_ids(conn, listed_ids(conn, status, agent))


def listed_ids(conn: Connection, status: CaseStatus | None, agent: str | None) -> Sequence[str]:
    return conn.scalars(_ordered_ids(status, agent, None)).all()


def page(
    conn: Connection,
    status: CaseStatus | None,
    agent: str | None,
    cause: str | None,
    limit: int,
    offset: int,
) -> list[Case]:
    """Of that listing, and fewer than `limit` if their texts are very long."""
    ids = conn.scalars(_ordered_ids(status, agent, cause).limit(limit).offset(offset)).all()
    return list(_read(conn, next(_ids_in_pieces(conn, ids))))


def _ordered_ids(status: CaseStatus | None, agent: str | None, cause: str | None) -> Select[str]:
    """Sorting whole rows would carry every text through the sort."""
    return select(cases.c.id).where(*_among(status, agent, cause)).order_by(*_MOST_FREQUENT_FIRST)


def pending_of_cause(conn: Connection, cause: str) -> Sequence[str]:
    return conn.scalars(select(cases.c.id).where(*_among("pending", None, cause))).all()


def next_pending(conn: Connection, after: Case, agent: str | None, cause: str | None) -> str | None:
    """The id of the pending case that `listing` would put next, whatever this one's status."""
    rank, own = tuple_(cases.c.occurrences, cases.c.last_seen), (after.count, after.last_seen)
    is_later = (rank < own) | ((rank == own) & (cases.c.id > after.id))
    query = select(cases.c.id).where(*_among("pending", agent, cause), is_later)
    found: str | None = conn.scalar(query.order_by(*_MOST_FREQUENT_FIRST).limit(1))
    return found


def count_without_question(conn: Connection, status: CaseStatus, agent: str | None) -> int:
    may_lack_it = cases.c.interaction.contains('"input":null')
    ids = conn.scalars(select(cases.c.id).where(*_among(status, agent), may_lack_it)).all()
    return sum(one.interaction.input is None for one in with_ids(conn, ids))


def total(
    conn: Connection,
    status: CaseStatus | None = None,
    agent: str | None = None,
    cause: str | None = None,
) -> int:
    return (
        conn.scalar(select(func.count()).select_from(cases).where(*_among(status, agent, cause)))
        or 0
    )


def check_none_has_expired(conn: Connection, ids: Sequence[str]) -> None:
    """Raises ConflictError for a case that can only stay rejected."""
    for (case_id,) in rows_with(conn, _expired, ids):
        raise ConflictError(f"case {case_id} was rejected, and its conversation has expired")


def save_review(conn: Connection, reviewed: Case, now: float) -> None:
    """Write the status and the correction. Accepting again clears the `recurred` flag."""
    if reviewed.status != "rejected":
        check_none_has_expired(conn, [reviewed.id])
    elif rows_with(conn, _expired, [reviewed.id]):
        return
    values: Mapping[str, Any] = {
        "status": reviewed.status,
        "accepted_at": now if reviewed.status == "accepted" else None,
        "recurred": 0,
        "correction": review_of(reviewed),
        "edited": reviewed.edited,
    }
    conn.execute(update(cases).where(cases.c.id == reviewed.id).values(values))
    if reviewed.status == "rejected":
        case_members.drop_text(conn, reviewed.id)


def _among(
    status: CaseStatus | None, agent: str | None, cause: str | None = None
) -> list[ColumnElement[bool]]:
    wanted = {"status": status, "agent": agent}
    equal = [cases.c[name] == value for name, value in wanted.items() if value is not None]
    return equal if cause is None else [*equal, cases.c.id.in_(case_causes.cases_of(cause))]


def review_of(one: Case) -> str:
    return as_json(Review(*(getattr(one, name) for name in Review.__struct_fields__)))


def with_ids(conn: Connection, ids: Sequence[str]) -> Iterator[Case]:
    """With only a few in memory at a time."""
    for some in chunks(ids, MOST_IN_A_PIECE):
        for piece in _ids_in_pieces(conn, some):
            yield from _read(conn, piece)


def read_in_pieces(store: Store, ids: Sequence[str]) -> Iterator[list[Case]]:
    """As `with_ids`, for slow work: it holds no connection between pieces, and leaves room for
    copies of their texts."""
    for some in chunks(ids, MOST_IN_A_PIECE):
        with store.read() as conn:
            pieces = _ids_in_pieces(conn, some, text_sizes.WORKING_COPIES)
        for piece in pieces:
            with store.read() as conn:
                found = list(_read(conn, piece))
            yield found


def _ids_in_pieces(conn: Connection, ids: Sequence[str], copies: int = 1) -> Iterator[list[str]]:
    sizes = select(cases.c.id, func.length(cases.c.interaction)).where(cases.c.id.in_(ids))
    return text_sizes.by_size(ids, {key: size * copies for key, size in conn.execute(sizes)})


def _read(conn: Connection, ids: Sequence[str]) -> Iterator[Case]:
    rows = {row.id: row for row in conn.execute(select(cases).where(cases.c.id.in_(ids)))}
    members = case_members.of_cases(conn, ids)
    decided = decisions.of(conn, "case", ids)
    return (_case(rows[key], members[key], decided[key]) for key in ids if key in rows)


def _case(row: Row[Any], members: list[Member], decided: list[Decision]) -> Case:
    failures = msgspec.json.decode(row.failures, type=dict[str, Score])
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
        edited=row.edited,
        members=members,
        decisions=decided,
        **msgspec.structs.asdict(msgspec.json.decode(row.correction, type=Review)),
    )
