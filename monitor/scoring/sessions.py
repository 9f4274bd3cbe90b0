"""Closes the sessions that have gone quiet, and scores each as a whole."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import accumulate

from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.results.recording import Recorder, Selection, Transaction
from monitor.results.sessions import LoadedSession, load_sessions
from monitor.scoring.deferred import LEASE_SECONDS, DeferredQueue
from monitor.scoring.processes import ScorerProcess
from monitor.store import deferred, session_turns, sessions
from monitor.store.deferred import Job, session_id_in, session_key
from monitor.store.results import Stored
from monitor.store.session_turns import MAX_TURNS
from monitor.store.sql import chunks
from scorers import Evaluator, Result, Score, Session
from scorers.conversation import RECENT_MESSAGES
from scorers.dimension import BuiltinScorer

log = logging.getLogger(__name__)

AT_A_TIME = 200
TURNS_AT_A_TIME = 400
MAX_BACKLOG = 10_000
"""Never reached: a session is queued only when a replica is ready to score it."""
IDLE_SECONDS = 0.5

_TEXT_MISSING = Score.skipped("the text of some of its turns was not kept, or is too long")


class SessionScorer:
    """The time at which a session closes is in the store, so any replica may score it."""

    def __init__(
        self, config: Config, recorder: Recorder, clock: Callable[[], float] = time.time
    ) -> None:
        self.on_scored: Callable[[Transaction, Session], None] = lambda transaction, session: None
        self._recorder, self._clock = recorder, clock
        self._dimensions = [d for d in config.session_dimensions if not d.is_judged]
        bundled = [d for d in self._dimensions if isinstance(d.scorer, BuiltinScorer)]
        self._evaluator = Evaluator(bundled)
        self._processes = [ScorerProcess(config, d) for d in self._dimensions if d not in bundled]
        may_hold_text = config.privacy.passing_texts_per_minute > 0
        self._holds_text = may_hold_text and bool(config.session_dimensions)
        self._queue = DeferredQueue("sessions", MAX_BACKLOG, deferred.KEPT_SECONDS)

    def select(self, raw: Sequence[Result]) -> list[Selection | None]:
        return [None] * len(raw)

    def enqueue(
        self, transaction: Transaction, new: Sequence[tuple[Stored, Selection | None]]
    ) -> None:
        """Keep their sessions open, and hold the text that would otherwise be gone by the end."""
        conn, now = transaction.conn, self._clock()
        open_sessions = transaction.sessions.add_turns([entry for entry, _ in new], now)
        held = {
            seq: run
            for seq, run in (transaction.unkept_texts.items() if self._holds_text else ())
            if run.session_id and open_sessions[run.agent, run.session_id].turns <= MAX_TURNS
        }
        session_turns.hold(conn, held, now)
        kept = [entry.result.interaction for entry, _ in new if entry.text_kept]
        transaction.sessions.count_text([*kept, *held.values()])

    async def run(self) -> None:
        """Until it is cancelled. What it had claimed by then is scored after the next start."""
        try:
            while True:
                with suppress(UnavailableError):  # the pipeline reports it; the leases run out
                    if jobs := await asyncio.to_thread(self.claim):
                        await self._with_leases(jobs)
                        continue
                await asyncio.sleep(IDLE_SECONDS)
        finally:
            for process in self._processes:
                process.close()

    def claim(self) -> list[Job]:
        """Close some quiet sessions, and lease them along with any that a crash left."""
        name = self._queue.name
        with self._recorder.store.read() as conn:
            if deferred.is_empty(conn, name) and not sessions.due(conn, self._clock(), 1):
                return []
        with self._recorder.transaction() as transaction:
            conn, now = transaction.conn, self._clock()
            self._queue.maintain(conn, [], now)
            sessions.lock_sessions(conn)
            due = sessions.due(conn, now, AT_A_TIME)
            # One that resumed while it was being scored closes again once that is done.
            queued = deferred.with_keys(conn, name, [session_key(key) for _, key in due])
            busy = {(job.agent, session_id_in(job.key)) for job in queued}
            idle = [key for key in due if key not in busy]
            turns_before = accumulate((due[key] for key in idle), initial=0)
            closing = [key for key in idle if next(turns_before) < TURNS_AT_A_TIME]
            sessions.close(conn, closing)
            deferred.add(conn, name, [Job(agent, session_key(key)) for agent, key in closing], now)
            jobs = deferred.first_due(conn, name, "uniform", AT_A_TIME, now)
            deferred.lease(conn, name, jobs, now + LEASE_SECONDS)
        return jobs

    def score(self, jobs: list[Job]) -> None:
        try:
            self._score(jobs)
        except (UnavailableError, CancelledError):
            raise
        except Exception as error:  # it would otherwise end the process again at each start
            if len(jobs) > 1:
                self._score_halves(jobs)
                return
            log.exception("could not score a session")
            fault = Score.error(f"scoring the session raised {type(error).__name__}")
            with self._recorder.transaction() as transaction:
                errors = {d.name: d.grade(fault) for d in self._dimensions}
                self._queue.complete(transaction, {jobs[0]: errors})

    def _score_halves(self, jobs: list[Job]) -> None:
        self.score(jobs[: len(jobs) // 2])
        self.score(jobs[len(jobs) // 2 :])

    def _score(self, jobs: list[Job]) -> None:
        keys = {job: (job.agent, session_id_in(job.key) or "") for job in jobs}
        with self._recorder.store.read() as conn:
            stored = sessions.with_ids(conn, [session_id for _, session_id in keys.values()])
            by_key = load_sessions(conn, [stored[key] for key in keys.values() if key in stored])
        if by_key is None:
            self._score_halves(jobs)
            return
        loaded = {job: by_key[key] for job, key in keys.items() if key in by_key}
        scores: dict[Job, dict[str, Score]] = {job: {} for job in jobs} | self._scores(loaded)
        for job, each in loaded.items():
            if not each.is_whole:  # what was found in text that has gone since is still true
                failed = stored[keys[job]].failed_dimensions
                scores[job] = {n: s for n, s in scores[job].items() if n not in failed}
        with self._recorder.transaction() as transaction:
            self._queue.maintain(transaction.conn, jobs, self._clock())  # its lock comes first
            transaction.sessions.read(by_key)
            for key, each in by_key.items():
                transaction.sessions.recount(stored[key], each.turns)
            self._queue.complete(transaction, scores)
            for each in loaded.values():
                if each.session is not None:
                    self.on_scored(transaction, each.session)
            held = [t.seq for each in loaded.values() for t in each.turns if not t.text_kept]
            session_turns.release(transaction.conn, held)

    async def _with_leases(self, jobs: list[Job]) -> None:
        scoring = asyncio.get_running_loop().run_in_executor(None, self.score, jobs)
        try:
            while not (await asyncio.wait([scoring], timeout=LEASE_SECONDS / 4))[0]:
                with suppress(UnavailableError):
                    await asyncio.to_thread(self._renew, jobs)
            scoring.result()
        finally:
            scoring.cancel()

    def _renew(self, jobs: list[Job]) -> None:
        with self._recorder.transaction() as transaction:
            self._queue.maintain(transaction.conn, jobs, self._clock())

    def _scores(self, loaded: dict[Job, LoadedSession]) -> dict[Job, dict[str, Score]]:
        """Graded and redacted. Some turns may lack their text, and a part proves no success."""
        readable = {job: each.session for job, each in loaded.items() if each.session}
        longest = max((len(each.turns) for each in loaded.values()), default=0)
        together = chunks(list(readable.values()), max(1, RECENT_MESSAGES // (longest + 1)))
        results = (result for some in together for result in self._evaluator.evaluate_many(some))
        given = {job: result.scores for job, result in zip(readable, results, strict=True)}
        for process in self._processes:
            due = [job for job in readable if process.dimension.applies_to(job.agent)]
            for job, score in zip(due, process.score([readable[j] for j in due]), strict=True):
                redactor = self._recorder.privacy.redactor
                redacted = redactor.start(already_redacted=readable[job]).score(score)
                given[job][process.dimension.name] = redacted
        return {
            job: {
                d.name: given[job][d.name]
                if job in given and (each.is_whole or given[job][d.name].passed is False)
                else d.grade(_TEXT_MISSING)
                for d in self._dimensions
                if d.applies_to(job.agent)
            }
            for job, each in loaded.items()
        }
