"""Provisional runs that wait in some replica's queue, where a root may overtake them."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Double,
    Table,
    Text,
    delete,
    select,
    tuple_,
    update,
)

from monitor.formats.outcome import FailedRoot
from monitor.store.bulk import KEYS, BulkWrite, is_among, rows_with
from monitor.store.sql import as_json, metadata, upsert

queued_runs = Table(
    "queued_runs",
    metadata,
    Column("trace_id", Text, primary_key=True),
    Column("agent", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("session_id", Text),
    Column("start", Double, nullable=False),
    Column("queued_at", Double, nullable=False),
    Column("failed_root", Text),  # JSON, redacted
)
_c = queued_runs.c


class QueuedRun(NamedTuple):
    """Its ids are as the store holds them."""

    trace_id: str
    agent: str
    id: str
    session_id: str | None
    start: float


_fields = [_c[name] for name in QueuedRun._fields]
_in_traces = select(*_fields).where(is_among(_c.trace_id, KEYS))
_add = BulkWrite(lambda dialect: upsert(dialect, queued_runs).on_conflict_do_nothing())
_read_root = msgspec.json.Decoder(FailedRoot).decode


def add(conn: Connection, runs: Collection[QueuedRun]) -> None:
    _add(conn, [run._asdict() | {"queued_at": time.time()} for run in runs])


def in_traces(conn: Connection, trace_ids: Collection[str]) -> dict[str, list[QueuedRun]]:
    found: dict[str, list[QueuedRun]] = {}
    for row in rows_with(conn, _in_traces, trace_ids):
        found.setdefault(row.trace_id, []).append(QueuedRun(*row))
    return found


def set_failed_root(conn: Connection, run: QueuedRun, root: FailedRoot) -> bool:
    """Returns False if the run has left its queue."""
    chosen = update(queued_runs).where(_is_one_of([run]))
    return bool(conn.execute(chosen.values(failed_root=as_json(root))).rowcount)


def remove_unless_failed(
    conn: Connection, runs: Collection[QueuedRun]
) -> list[tuple[QueuedRun, FailedRoot]]:
    """Returns those that stay, each with its root."""
    conn.execute(delete(queued_runs).where(_is_one_of(runs), _c.failed_root.is_(None)))
    rows = conn.execute(select(_c.failed_root, *_fields).where(_is_one_of(runs)))
    return [(QueuedRun(*fields), _read_root(root)) for root, *fields in rows]


def remove(conn: Connection, runs: Collection[QueuedRun]) -> None:
    conn.execute(delete(queued_runs).where(_is_one_of(runs)))


def forget(conn: Connection, ids: Sequence[str], session_id: str | None, agent: str | None) -> int:
    """Erase those with these ids, of these traces or of this session, and return their number."""
    chosen = _c.id.in_(ids) | _c.trace_id.in_(ids)
    if session_id is not None:
        chosen |= _c.session_id == session_id
    whose = [] if agent is None else [_c.agent == agent]
    return conn.execute(delete(queued_runs).where(chosen, *whose)).rowcount


def expire(conn: Connection, before: float) -> None:
    """A row outlives its run where the queue's volume was lost."""
    conn.execute(delete(queued_runs).where(_c.queued_at < before))


def _is_one_of(runs: Collection[QueuedRun]) -> ColumnElement[bool]:
    keys = [(run.trace_id, run.agent, run.id) for run in runs]
    in_their_traces = _c.trace_id.in_({run.trace_id for run in runs})  # for the index
    return in_their_traces & tuple_(_c.trace_id, _c.agent, _c.id).in_(keys)
