"""A scorer's part of the durable queue: it adds, claims and completes jobs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from monitor.results.recording import Selection, Transaction
from monitor.results.sessions import load_session
from monitor.store import Connection, deferred, results
from monitor.store.deferred import Job, Lane, QueueStats, session_id_in
from monitor.store.results import Stored
from monitor.store.sql import lock
from scorers import Result, Score

LEASE_SECONDS = 12
"""Renewed while the work runs, so a killed process holds its jobs no longer than this."""


class LeasedJob(NamedTuple):
    job: Job
    result: Result
    """As it is stored, and so redacted."""


class DeferredQueue:
    """Replicas share it. A job that a crash cut short is done again, and its scores count once."""

    def __init__(self, name: str, max_backlog: int, max_wait_seconds: float) -> None:
        self.name = name
        self._max_backlog, self._max_wait_seconds = max_backlog, max_wait_seconds
        self._renewed_at: float | None = None

    def enqueue(
        self, transaction: Transaction, new: Sequence[tuple[Stored, Selection | None]], now: float
    ) -> bool:
        """Queue the selected results. Returns whether there were any."""
        jobs = []
        for (result, text_kept, _), selection in new:
            if selection is None:
                continue
            agent, lane = result.interaction.agent, selection.lane
            if selection.scores:
                transaction.apply(agent, result.id, selection.scores, lane)
            elif selection.needs_text and text_kept:
                jobs.append(Job(agent, result.id, lane, selection.priority))
        deferred.add(transaction.conn, self.name, jobs, now)
        return bool(jobs)

    def maintain(
        self, conn: Connection, in_flight: Sequence[Job], now: float
    ) -> tuple[QueueStats, Counter[str]]:
        """Lock the queue, renew this process's leases, and hold the queue to its limits.

        Call it first in each transaction that claims. Also returns what was dropped, by reason.
        """
        lock(conn, self.name)
        if self._renewed_at is None and conn.dialect.name == "sqlite":
            deferred.end_leases(conn, self.name)  # there is no other process that could hold one
        if self._renewed_at is None or not 0 <= now - self._renewed_at < LEASE_SECONDS / 4:
            deferred.lease(conn, self.name, in_flight, now + LEASE_SECONDS)
            self._renewed_at = now
        stats, dropped = deferred.stats(conn, self.name, now), Counter[str]()
        if stats.oldest is not None and stats.oldest < (before := now - self._max_wait_seconds):
            dropped["expired"] = deferred.drop_queued_before(conn, self.name, before, now)
            stats = deferred.stats(conn, self.name, now)
        for lane, waiting in stats.waiting.items():
            if (excess := waiting - self._max_backlog) > 0:
                dropped["backlog_full"] += deferred.drop_last(conn, self.name, lane, excess, now)
                stats.waiting[lane] = self._max_backlog
        return stats, dropped

    def claim(
        self, conn: Connection, lane: Lane, count: int, now: float
    ) -> tuple[list[LeasedJob], int]:
        """Lease a lane's first jobs. Also returns how many were dropped for lack of text."""
        claims, gone = [], []
        for job in deferred.first_due(conn, self.name, lane, count, now):
            if result := _with_text(conn, job):
                claims.append(LeasedJob(job, result))
            else:
                gone.append(job)
        deferred.remove(conn, self.name, gone)
        deferred.lease(conn, self.name, [claim.job for claim in claims], now + LEASE_SECONDS)
        return claims, len(gone)

    def complete(self, transaction: Transaction, done: Mapping[Job, Mapping[str, Score]]) -> None:
        """Apply graded, redacted scores, unless another replica has finished the job first."""
        lock(transaction.conn, self.name)
        ours = deferred.remove(transaction.conn, self.name, list(done))
        for job, scores in done.items():
            if scores and (job.agent, job.key) in ours:
                transaction.apply(job.agent, job.key, scores, job.lane)


def _with_text(conn: Connection, job: Job) -> Result | None:
    if (session_id := session_id_in(job.key)) is not None:
        session = load_session(conn, job.agent, session_id).session
        return None if session is None else Result(session_id, session, None, True, [], {})
    entry = results.get(conn, job.agent, job.key)
    return entry.result if entry is not None and entry.text_kept else None
