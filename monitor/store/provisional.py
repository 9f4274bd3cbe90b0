"""Results that were made without their root span, and the times that tell runs of a trace apart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, select, update

from monitor.store import causes, series
from monitor.store.bulk import KEYS, is_among, rows_with
from monitor.store.cases import cases
from monitor.store.cases import remove as remove_cases
from monitor.store.results import Stored, of_trace, remove, results, stored, trace_id_in, with_text
from monitor.store.sessions import lock_sessions, sessions
from monitor.store.sql import lock
from monitor.usage import Usage, read_usage

CLOCK_SLACK_SECONDS = 0.002
"""JavaScript rounds a span's start to the millisecond."""
LATEST_RUNS = 500

_c = results.c


class RunTime(NamedTuple):
    """When a stored run began and ended, in unix seconds."""

    seq: int
    agent: str
    id: str
    start: float
    end: float
    is_provisional: bool


def began_within(began: float, start: float, end: float) -> bool:
    return start - CLOCK_SLACK_SECONDS <= began <= end


_times = select(_c.seq, _c.agent, _c.id, _c.time, _c.ended, _c.provisional, _c.other_trace_id)
_in_traces = _times.where(is_among(_c.other_trace_id, KEYS), _c.provisional.is_not(None))


def in_traces(conn: Connection, trace_ids: Sequence[str]) -> dict[str, list[RunTime]]:
    """The provisional results of those of these traces that have any."""
    found: dict[str, list[RunTime]] = {}
    for row in rows_with(conn, _in_traces, trace_ids):
        found.setdefault(row.other_trace_id, []).append(_run_time(row))
    return found


def runs_of_trace(conn: Connection, trace_id: str) -> list[RunTime]:
    return list(map(_run_time, conn.execute(_times.where(of_trace(trace_id)))))


def latest_runs(conn: Connection, agent: str) -> list[tuple[float, bool]]:
    """When an agent's latest traced runs ended, oldest first, and whether each had its root."""
    latest = _times.where(_c.agent == agent).order_by(_c.time.desc()).limit(LATEST_RUNS)
    return [
        (row.ended, row.provisional is None)
        for row in reversed(conn.execute(latest).all())
        if row.ended is not None and trace_id_in(row.id)
    ]


def never_gets_roots(conn: Connection, agent: str, stored_before: float) -> bool:
    """Whether the agent's latest result from before this time is still provisional."""
    old = select(_c.provisional).where(
        _c.agent == agent, _c.time < stored_before, _c.stored_at < stored_before
    )
    return conn.scalar(old.order_by(_c.time.desc()).limit(1)) is not None


def note_uncounted(conn: Connection, seq: int, dimensions: Sequence[str]) -> None:
    """Remember that these scores of a result, if it is provisional, are in no series."""
    noted = _c.provisional + "".join(f"|{name}" for name in dimensions)
    conn.execute(
        update(results).where(_c.seq == seq, _c.provisional.is_not(None)).values(provisional=noted)
    )


def take(conn: Connection, seq: int) -> tuple[Stored, set[str], Usage | None] | None:
    """Remove a provisional result, and the pending case that it alone made.

    Returns it, the dimensions that are in no series, and its usage. None if another replica took
    it first.
    """
    lock_sessions(conn)  # before any result's row, so that replicas lock in one order
    row = conn.execute(with_text.where(_c.seq == seq).with_for_update(of=results)).first()
    if row is None:
        return None
    entry = stored(row)
    remove(conn, [seq])
    if row.session_id:
        its_session = (sessions.c.session_id == row.session_id, sessions.c.agent == row.agent)
        conn.execute(update(sessions).where(*its_session).values(turns=sessions.c.turns - 1))
    if not entry.result.passed:
        lock(conn, "harvest")
        its_own = (cases.c.agent == row.agent, cases.c.result_id == row.id)
        unreviewed = (cases.c.status == "pending", cases.c.occurrences == 1)
        remove_cases(conn, *its_own, *unreviewed)
        causes.take_back(conn, causes.sightings_of(entry))
    return entry, set(row.provisional.split("|")), read_usage(row.usage) if row.usage else None


def drop_empty_sums(conn: Connection, agent: str, time: float) -> None:
    """Remove the sums around this time from which every score has been taken back."""
    for table, seconds in ((series.by_minute, 60), (series.by_hour, series.HOUR)):
        c = table.c
        is_empty = c.scored + c.skipped + c.errors <= 0
        minute = int(time) // seconds * seconds
        conn.execute(delete(table).where(c.minute == minute, c.agent == agent, is_empty))


def _run_time(row: Any) -> RunTime:
    # An older release did not store the end.
    end = float("inf") if row.ended is None else row.ended
    return RunTime(row.seq, row.agent, row.id, row.time, end, row.provisional is not None)
