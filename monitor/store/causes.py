"""One row per way of failing, with its count by the hour and what was decided about it."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Double,
    Table,
    Text,
    case,
    delete,
    func,
    select,
    update,
)

from monitor.failure_kinds import CauseKey, cause_of
from monitor.store import decisions
from monitor.store.bulk import BulkWrite
from monitor.store.case_causes import cases_of, links
from monitor.store.case_members import members
from monitor.store.cases import NO_CONVERSATION, CaseStatus, cases
from monitor.store.decisions import Decision
from monitor.store.results import Stored, time_of
from monitor.store.sql import as_key, chunks, digest_of, metadata, upsert
from scorers import Interaction, Score
from scorers.text import excerpt

CauseStatus = Literal["open", "accepted", "ignored", "fixed"]
TrendStep = Literal["hour", "day"]

HOUR, DAY = 3600, 86_400
TRENDS: Mapping[TrendStep, tuple[int, int]] = {"hour": (HOUR, 24), "day": (DAY, 14)}
"""A step's seconds, and the number of steps."""
EXAMPLES = 3

causes = Table(
    "causes",
    metadata,
    Column("id", Text, primary_key=True),  # a digest of the next four
    Column("agent", Text, nullable=False),
    Column("dimension", Text, nullable=False),
    Column("tool", Text, nullable=False),  # "" if none
    Column("summary", Text),  # null once it has expired or been erased, until the cause recurs
    Column("status", Text, nullable=False),
    Column("decided_at", Double),
    Column("reopened_at", Double),  # when it returned after it was marked fixed
    Column("occurrences", BigInteger, nullable=False),
    Column("first_seen", Double, nullable=False),
    Column("last_seen", Double, nullable=False),
    Column("updated_at", Double, nullable=False),  # by our clock, which retention counts from
)

hours = Table(
    "cause_hours",
    metadata,
    Column("hour", BigInteger, primary_key=True),  # its start, in unix seconds
    Column("cause_id", Text, primary_key=True),
    Column("occurrences", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

_c = causes.c
_linked = links.join(cases, cases.c.id == links.c.case_id)
_read_failures = msgspec.json.Decoder(dict[str, Score]).decode


class Example(Struct):
    case_id: str
    interaction_id: str
    question: str
    reasoning: str


class Cause(Struct, kw_only=True):
    id: str
    status: CauseStatus
    agent: str
    dimension: str
    tool: str | None
    summary: str | None
    """The error or kind of claim without its ids. Empty for a judge's or a person's verdicts."""
    count: int
    first_seen: float
    last_seen: float
    reopened_at: float | None
    trend: list[int]
    """Failures in each step, the current one last."""
    cases: dict[CaseStatus, int]
    examples: list[Example]
    decisions: list[Decision]
    revision: str
    """Changes with every decision on it and when it is reopened, and not when it merely recurs."""


class Sighting(NamedTuple):
    cause: CauseKey
    time: float
    times: int = 1


class Among(NamedTuple):
    status: CauseStatus | None = None
    agent: str | None = None
    dimension: str | None = None
    id: str | None = None


def sightings_in(interaction: Interaction, failed: Mapping[str, Score]) -> list[Sighting]:
    at = time_of(interaction)
    return [Sighting(cause_of(interaction.agent, *failure), at) for failure in failed.items()]


def sightings_of(stored: Stored) -> list[Sighting]:
    """Those that were counted: a failure without text makes neither a case nor a cause."""
    result = stored.result
    failed = {name: result.scores[name] for name in result.failed_dimensions}
    return sightings_in(result.interaction, failed) if stored.text_kept else []


def count(conn: Connection, sightings: Sequence[Sighting]) -> set[str]:
    """Count them, and reopen each fixed cause that has failed since. Returns the ignored ones."""
    if not sightings:
        return set()
    by_cause, now = defaultdict(list), time.time()
    for sighting in sightings:
        by_cause[sighting.cause].append(sighting)
    rows = [
        cause._asdict()
        | {"tool": as_key(cause.tool), "summary": as_key(cause.summary), "status": "open"}
        | {"occurrences": sum(one.times for one in seen), "updated_at": now}
        | {"first_seen": min(one.time for one in seen), "last_seen": max(one.time for one in seen)}
        for cause, seen in sorted(by_cause.items())
    ]
    counted = conn.execute(_counting(conn.dialect), rows).all()
    _add_to_hours(conn, sightings, 1)
    return {cause_id for cause_id, status in counted if status == "ignored"}


def take_back(conn: Connection, sightings: Sequence[Sighting]) -> set[CauseKey]:
    """For failures that were erased or replaced. Returns the causes that are left with none, and
    whose words have gone."""
    emptied = []
    for cause_id, times in sorted(Counter(one.cause.id for one in sightings).items()):
        fewer = case((_c.occurrences > times, _c.occurrences - times), else_=0)
        change = update(causes).where(_c.id == cause_id).values(occurrences=fewer)
        if conn.scalar(change.returning(_c.occurrences)) == 0:
            emptied.append(cause_id)
    _add_to_hours(conn, sightings, -1)
    for some in chunks(emptied):
        _remove(conn, _c.id.in_(some), _c.decided_at.is_(None))
        conn.execute(update(causes).where(_c.id.in_(some)).values(summary=None))
    return {one.cause for one in sightings if one.cause.id in emptied}


def expire(conn: Connection, before: float, text_before: float) -> None:
    """A decision stays for good, and a summary as long as a case or a result may hold its words."""

    def has_case(*statuses: CaseStatus) -> ColumnElement[bool]:
        its_own = (links.c.cause_id == _c.id, cases.c.status.in_(statuses))
        return select(links.c.case_id).select_from(_linked).where(*its_own).exists()

    # One-off causes would otherwise pile up under a scorer whose reasoning never repeats.
    is_lone = (_c.occurrences <= 1) & _c.decided_at.is_(None)
    _remove(conn, _c.status == "open", (_c.updated_at < before) | is_lone, ~has_case("pending"))
    is_quiet = (_c.updated_at < text_before, _c.summary != "", ~has_case("pending", "accepted"))
    conn.execute(update(causes).where(*is_quiet).values(summary=None))
    step, steps = TRENDS["day"]
    conn.execute(delete(hours).where(hours.c.hour < int(time.time()) - step * steps))


def listing(
    conn: Connection, among: Among, limit: int, offset: int = 0, step: TrendStep = "hour"
) -> list[Cause]:
    """Most frequent first."""
    in_order = select(causes).order_by(_c.occurrences.desc(), _c.last_seen.desc(), _c.id)
    rows = conn.execute(in_order.where(*_conditions(among)).limit(limit).offset(offset)).all()
    ids = [row.id for row in rows]
    trends, counts = _trends(conn, ids, *TRENDS[step]), _case_counts(conn, ids)
    examples = _examples(conn, {row.id: row.dimension for row in rows})
    decided = decisions.of(conn, "cause", ids)
    return [
        Cause(
            id=row.id,
            status=row.status,
            agent=row.agent,
            dimension=row.dimension,
            tool=row.tool or None,
            summary=row.summary,
            count=row.occurrences,
            first_seen=row.first_seen,
            last_seen=row.last_seen,
            reopened_at=row.reopened_at,
            trend=trends[row.id],
            cases=counts[row.id],
            examples=examples[row.id],
            decisions=decided[row.id],
            revision=str(digest_of(f"{row.status} {row.decided_at}")),
        )
        for row in rows
    ]


def totals(conn: Connection, agent: str | None, dimension: str | None) -> Counter[str]:
    """The number of causes in each status."""
    query = select(_c.status, func.count()).where(*_conditions(Among(None, agent, dimension)))
    return Counter(dict(conn.execute(query.group_by(_c.status)).all()))


def set_status(conn: Connection, cause_id: str, status: CauseStatus) -> None:
    values = {"status": status, "decided_at": time.time(), "reopened_at": None}
    conn.execute(update(causes).where(_c.id == cause_id).values(values))


def cases_to_ignore(conn: Connection, cause_id: str) -> Sequence[str]:
    """Its pending cases that have no cause but ignored ones."""
    with_causes = links.join(causes, _c.id == links.c.cause_id)
    still_wanted = select(links.c.case_id).select_from(with_causes).where(_c.status != "ignored")
    its_own = select(cases.c.id).where(cases.c.id.in_(cases_of(cause_id)))
    wanted = (cases.c.status == "pending", cases.c.id.not_in(still_wanted))
    return conn.scalars(its_own.where(*wanted)).all()


def ignored_cases(conn: Connection, cause_id: str) -> Sequence[str]:
    """Those that were rejected by ignoring it, and whose conversation has not expired since."""
    ignored = cases.c.id.in_(cases_of(cause_id).where(links.c.ignored))
    is_whole = cases.c.interaction != NO_CONVERSATION
    query = select(cases.c.id).where(ignored, cases.c.status == "rejected", is_whole)
    return conn.scalars(query).all()


def pending_cases_without_cause(conn: Connection) -> Sequence[str]:
    unlinked = (cases.c.status == "pending", cases.c.id.not_in(select(links.c.case_id)))
    return conn.scalars(select(cases.c.id).where(*unlinked, cases.c.failures != "{}")).all()


def _conditions(among: Among) -> list[ColumnElement[bool]]:
    return [_c[name] == value for name, value in among._asdict().items() if value is not None]


def _remove(conn: Connection, *conditions: ColumnElement[bool]) -> None:
    removed = conn.scalars(delete(causes).where(*conditions).returning(_c.id)).all()
    for some in chunks(removed):
        conn.execute(delete(links).where(links.c.cause_id.in_(some)))
        conn.execute(delete(hours).where(hours.c.cause_id.in_(some)))
        decisions.remove(conn, "cause", some)


def _add_to_hours(conn: Connection, sightings: Iterable[Sighting], sign: int) -> None:
    sums = Counter[tuple[int, str]]()
    for cause, at, times in sightings:
        sums[int(at) // HOUR * HOUR, cause.id] += sign * times
    rows = [{"hour": h, "cause_id": key, "occurrences": n} for (h, key), n in sorted(sums.items())]
    _add_hours(conn, rows)


def _trends(conn: Connection, ids: Sequence[str], step: int, steps: int) -> dict[str, list[int]]:
    start = (int(time.time()) // step - steps + 1) * step
    found = {key: [0] * steps for key in ids}
    query = select(hours).where(hours.c.hour >= start, hours.c.cause_id.in_(ids))
    for hour, key, number in conn.execute(query.where(hours.c.occurrences > 0)):
        found[key][min((hour - start) // step, steps - 1)] += number  # a clock may be ahead
    return found


def _case_counts(conn: Connection, ids: Sequence[str]) -> dict[str, dict[CaseStatus, int]]:
    found: dict[str, dict[CaseStatus, int]] = {
        key: {"pending": 0, "accepted": 0, "rejected": 0} for key in ids
    }
    group = (links.c.cause_id, cases.c.status)
    query = select(*group, func.count()).select_from(_linked).where(links.c.cause_id.in_(ids))
    for key, status, number in conn.execute(query.group_by(*group)):
        found[key][status] = number
    return found


def _examples(conn: Connection, dimensions: Mapping[str, str]) -> dict[str, list[Example]]:
    """The latest cases of each cause, and rejected ones last."""
    order = (cases.c.status == "rejected", cases.c.last_seen.desc(), cases.c.id)
    place = func.row_number().over(partition_by=links.c.cause_id, order_by=order)
    among = select(links.c.cause_id, links.c.case_id, place.label("place")).select_from(_linked)
    ranked = among.where(links.c.cause_id.in_(dimensions)).subquery()
    is_own = (members.c.result_id == cases.c.result_id) & (members.c.agent == cases.c.agent)
    query = (
        select(ranked.c.cause_id, cases.c.id, cases.c.result_id, cases.c.failures)
        .add_columns(members.c.question)
        .join_from(ranked, cases, cases.c.id == ranked.c.case_id)
        .outerjoin(members, is_own)
        .where(ranked.c.place <= EXAMPLES)
    )
    found = defaultdict(list)
    for key, case_id, result_id, failures, question in conn.execute(query.order_by(ranked.c.place)):
        score = _read_failures(failures).get(dimensions[key])
        asked = msgspec.json.decode(question or '""')
        found[key].append(
            Example(case_id, result_id, asked, excerpt(score.reasoning if score else ""))
        )
    return found


@cache
def _counting(dialect: Dialect) -> Any:
    statement = upsert(dialect, causes)
    new = statement.excluded
    # By the failure's own time, so that a backlog from before the fix does not reopen it.
    has_returned = (_c.status == "fixed") & (new.last_seen > _c.decided_at)
    changed = {
        "summary": new.summary,
        "status": case((has_returned, "open"), else_=_c.status),
        "reopened_at": case((has_returned, new.last_seen), else_=_c.reopened_at),
        "occurrences": _c.occurrences + new.occurrences,
        "first_seen": case((new.first_seen < _c.first_seen, new.first_seen), else_=_c.first_seen),
        "last_seen": case((new.last_seen > _c.last_seen, new.last_seen), else_=_c.last_seen),
        "updated_at": new.updated_at,
    }
    statement = statement.on_conflict_do_update(index_elements=causes.primary_key, set_=changed)
    return statement.returning(_c.id, _c.status)


@BulkWrite
def _add_hours(dialect: Dialect) -> Any:
    statement = upsert(dialect, hours)
    more = {"occurrences": hours.c.occurrences + statement.excluded.occurrences}
    return statement.on_conflict_do_update(index_elements=hours.primary_key, set_=more)
