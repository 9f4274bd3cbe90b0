"""Erases a session or a trace from every table. Only sums and tombstones remain."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, or_, select

from monitor.errors import UnavailableError
from monitor.failure_kinds import CauseKey
from monitor.formats.records import id_in_other_period
from monitor.store import (
    alerts,
    case_members,
    causes,
    deferred,
    queued_runs,
    ratings,
    search,
    sessions,
    tombstones,
)
from monitor.store.cases import cases, with_ids
from monitor.store.cases import remove as remove_cases
from monitor.store.causes import Sighting, sightings_in
from monitor.store.database import Store
from monitor.store.deferred import session_key
from monitor.store.results import find, of_agent, of_trace, remove, results
from monitor.store.sql import lock
from monitor.store.unscored import unscored


class Erased(NamedTuple):
    results: int
    cases: int
    other: int


def forget(
    store: Store, session_id: str | None, trace_id: str | None, agent: str | None = None
) -> Erased:
    """Ids are as the store holds them. `trace_id` may also be an interaction's id.

    Without an `agent`, a session or a trace is erased for every agent that took part in it. An
    interaction's id that several agents use raises AmbiguousError.
    """
    traces = [trace_id, trace_id.lower()] if trace_id else []
    whose = [] if agent is None else [cases.c.agent == agent]
    with store.write() as conn:
        lock(conn, tombstones.LOCK)
        sessions.lock_sessions(conn)
        named = [one.result.id for one in find(conn, trace_id, agent)] if trace_id else []
        if (first_try := id_in_other_period(trace_id or "", -1)) and first_try in named:
            traces.append(first_try)
        chosen: list[ColumnElement[bool]] = [results.c.id.in_(traces), *map(of_trace, traces)]
        copies: list[ColumnElement[bool]] = [
            cases.c.result_id.in_(traces),
            cases.c.trace_id.in_(traces),
        ]
        if session_id:
            chosen.append(results.c.session_id == session_id)
            copies.append(cases.c.session_id == session_id)
        seqs = conn.scalars(select(results.c.seq).where(or_(*chosen), *of_agent(agent))).all()
        found = search.load(conn, seqs, with_texts=False)
        failures = {
            (entry.result.id, one.cause): one
            for some in search.load_in_pieces(conn, seqs)
            for entry in some
            for one in causes.sightings_of(entry)
        }
        other = ratings.forget(conn, traces, session_id, agent) + deferred.forget(
            conn, traces, agent
        )
        other += queued_runs.forget(conn, traces, session_id, agent)
        erased, of_results = traces.copy(), []
        for result, _, _ in found:
            keys = [key for key in (result.id, result.interaction.trace_id) if key]
            other += deferred.forget(conn, keys, result.interaction.agent)
            erased += keys
            of_results += [(result.interaction.agent, key) for key in keys]
        tombstones.add(conn, "id", [*((agent, key) for key in traces), *of_results])
        tombstones.add(conn, "session", [(agent, session_id)] if session_id else [])
        remove(conn, seqs)
        if session_id:
            sessions.remove(conn, session_id, agent)
            other += deferred.forget(conn, [session_key(session_id)], agent)
        sessions.after_erasure(conn, [entry.result.interaction for entry in found])
        alerts.forget_labels(conn, [entry.result.interaction for entry in found])
        lock(conn, "harvest")
        failures |= _failures_in_cases(conn, or_(*copies), *whose)
        gone = causes.take_back(conn, list(failures.values()))
        alerts.forget_errors(conn, {(cause.agent, cause.summary) for cause in gone})
        case_count = remove_cases(conn, or_(*copies), *whose)
        case_members.forget(conn, erased, session_id, agent)
        other += conn.execute(delete(unscored).where(unscored.c.trace_id.in_(erased))).rowcount
    if store.is_sqlite:
        with store.read() as conn:  # the old pages are still in the write-ahead log
            if conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise UnavailableError("erased, but a long read holds the store's log: run again")
    return Erased(len(found), case_count, other)


def _failures_in_cases(
    conn: Connection, *copies: ColumnElement[bool]
) -> dict[tuple[str, CauseKey], Sighting]:
    """By their result's id and their cause, since the result may hold the same ones."""
    return {
        (case.interaction.id or "", one.cause): one
        for case in with_ids(conn, conn.scalars(select(cases.c.id).where(*copies)).all())
        if case.interaction.timestamp  # which a rejected case loses with its text
        for one in sightings_in(case.interaction, case.failures)
    }
