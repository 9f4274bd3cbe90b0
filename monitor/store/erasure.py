"""Erases a session or a trace from every table. Only the sums per minute remain."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, or_

from monitor.errors import UnavailableError
from monitor.store import feedback, judge_queue, ratings
from monitor.store.cases import cases
from monitor.store.database import Store
from monitor.store.results import of_trace, remove, results, stored, with_text
from monitor.store.unscored import unscored


class Erased(NamedTuple):
    results: int
    cases: int
    other: int


def forget(store: Store, session_id: str | None, trace_id: str | None) -> Erased:
    """Ids are as the store holds them. `trace_id` may also be an interaction's id."""
    traces = [trace_id, trace_id.lower()] if trace_id else []
    chosen: list[ColumnElement[bool]] = [results.c.id.in_(traces), *map(of_trace, traces)]
    copies: list[ColumnElement[bool]] = [
        cases.c.result_id.in_(traces),
        cases.c.trace_id.in_(traces),
    ]
    if session_id:
        chosen.append(results.c.session_id == session_id)
        copies.append(cases.c.session_id == session_id)
    with store.write() as conn:
        found = [stored(row) for row in conn.execute(with_text.where(or_(*chosen)))]
        ids = [entry.result.id for entry in found] + traces
        traces += [key for entry in found if (key := entry.result.interaction.trace_id)]
        remove(conn, [entry.seq for entry in found])
        case_count = conn.execute(delete(cases).where(or_(*copies))).rowcount
        other = conn.execute(delete(unscored).where(unscored.c.trace_id.in_(traces))).rowcount
        other += ratings.forget(conn, ids, traces, session_id)
        other += feedback.forget(conn, ids, traces) + judge_queue.forget(conn, ids, traces)
    if store.is_sqlite:
        with store.read() as conn:  # the old pages are still in the write-ahead log
            if conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise UnavailableError("erased, but a long read holds the store's log: run again")
    return Erased(len(found), case_count, other)
