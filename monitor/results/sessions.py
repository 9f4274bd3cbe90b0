"""Keeps each session's row in step with its turns, and reads a session back as one interaction."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from monitor.cases.harvest import FailedInteraction
from monitor.config import Config
from monitor.series import OUTCOME_FINGERPRINT
from monitor.store import Connection, session_turns, sessions
from monitor.store.results import Stored, time_of
from monitor.store.sessions import Key, StoredSession
from scorers import Interaction, Result, Score, Session, session_of
from scorers.conversation import is_farewell
from scorers.evaluator import failed_in, summarize
from scorers.session import in_order, turn_of, worst_scores

_NO_TEXT = Interaction(input=None, output=None)


class LoadedSession(NamedTuple):
    session: Session | None
    """Of the turns whose text is at hand; None if there are none."""
    turns: list[Stored]

    @property
    def is_whole(self) -> bool:
        """Whether every stored turn is in it, if only through a later turn's history."""
        return self.session is not None and len(self.session.turns) >= len(self.turns)


class SessionChange(NamedTuple):
    old: Mapping[str, Score]
    was_counted_as: Interaction
    counted_as: Interaction
    """All of a session's scores count at the time, and under the version, of its last turn."""
    failures: list[FailedInteraction]


def load_session(conn: Connection, agent: str, session_id: str) -> LoadedSession:
    turns = session_turns.latest(conn, agent, session_id)
    readable = [turn.result.interaction for turn in turns if session_turns.has_text(turn)]
    if not readable:
        return LoadedSession(None, turns)
    worst = worst_scores([turn.result.scores for turn in turns])
    return LoadedSession(replace(session_of(readable), turn_scores=worst), turns)


class SessionRecords:
    """Every change to a session's row. Each method takes the sessions' lock."""

    def __init__(self, config: Config) -> None:
        self._idle_seconds = config.sessions.idle_seconds
        self._weights = {dimension.name: dimension.weight for dimension in config.all_dimensions}

    def add_turns(
        self, conn: Connection, new: Sequence[Stored], now: float
    ) -> dict[Key, StoredSession]:
        """Open, or keep open, the sessions of these newly stored results, and return them."""
        turns: dict[Key, list[Result]] = {}
        for entry in new:
            run = entry.result.interaction
            if run.session_id:
                turns.setdefault((run.agent, run.session_id), []).append(entry.result)
        if not turns:
            return {}
        sessions.lock_sessions(conn)
        known = sessions.with_ids(conn, [session_id for _, session_id in turns])
        changed = {}
        for (agent, session_id), results in turns.items():
            times = [time_of(result.interaction) for result in results]
            session = changed[agent, session_id] = known.get((agent, session_id)) or StoredSession(
                session_id=session_id, agent=agent, started=times[0], last_turn=times[0]
            )
            for result, time in zip(results, times, strict=True):
                session.started = min(session.started, time)
                if time >= session.last_turn:
                    session.last_turn, session.ending = time, result.interaction.ending
                    session.version = result.interaction.version or ""
                    session.model = result.interaction.model or ""
            session.turns += len(results)
            session.closes_at, session.changed_at = now + self._idle_seconds, now
            self._sum_up(session, [session.turn_scores, *(result.scores for result in results)])
        sessions.save(conn, list(changed.values()))
        return changed

    def follow_turn(self, conn: Connection, turn: Interaction) -> None:
        """Take in that a turn's scores have changed."""
        sessions.lock_sessions(conn)
        if session := sessions.get(conn, turn.agent, turn.session_id or ""):
            self._sum_up(session, session_turns.latest_scores(conn, turn.agent, session.session_id))
            sessions.save(conn, [session])

    def apply(
        self, conn: Connection, key: Key, scores: Mapping[str, Score], now: float
    ) -> SessionChange | None:
        """Add or replace a session's scores. Returns None if the session is gone."""
        sessions.lock_sessions(conn)
        if (session := sessions.get(conn, *key)) is None:
            return None
        old, was_counted_as = session.scores, session.counted_as
        counted_as = _counted_as(session)
        session.scores, session.counted_as = old | dict(scores), counted_as
        found = {n: s for n, s in scores.items() if s.fingerprint != OUTCOME_FINGERPRINT}
        turn_scores = [session.turn_scores]
        if found:  # a turn may have been replaced or erased since it was added
            session.turns = sessions.count_turns(conn, *key)
            turn_scores = session_turns.latest_scores(conn, *key)
        session.changed_at = now
        self._sum_up(session, turn_scores)
        sessions.save(conn, [session])
        # Text that was outside the sample is held only until the session has been scored.
        if session.failed_dimensions and (found or session.closes_at is not None):
            session_turns.keep_whole(conn, *key)
        # An outcome says that something went wrong but not where, so it makes no case.
        failed = {name: found[name] for name in failed_in(found) if name not in failed_in(old)}
        failures = _turns_at_fault(conn, key, failed) if failed else []
        return SessionChange(old, was_counted_as or counted_as, counted_as, failures)

    def _sum_up(self, session: StoredSession, turn_scores: Sequence[Mapping[str, Score]]) -> None:
        session.turn_scores = {
            name: replace(score, evidence=()) if score.evidence else score
            for name, score in worst_scores(turn_scores).items()
        }
        session.overall = summarize(_NO_TEXT, session.all_scores, self._weights).overall


def _counted_as(session: StoredSession) -> Interaction:
    return Interaction(
        id=session.session_id,
        agent=session.agent,
        version=session.version or None,
        session_id=session.session_id,
        model=session.model or None,
        timestamp=datetime.fromtimestamp(session.last_turn, UTC),
        input=None,
        output=None,
    )


def _turns_at_fault(
    conn: Connection, key: Key, failed: Mapping[str, Score]
) -> list[FailedInteraction]:
    turns = session_turns.latest(conn, *key)
    runs = in_order([turn.result.interaction for turn in turns if turn.text_kept])
    by_turn: dict[int, dict[str, Score]] = {}
    for name, score in failed.items():
        if (at := _turn_at_fault(runs, score)) is not None:
            by_turn.setdefault(at, {})[name] = score
    harvested = {turn.result.id for turn in turns if not turn.result.passed}
    return [
        FailedInteraction(runs[at], scores)
        for at, scores in by_turn.items()
        if runs[at].id not in harvested
    ]


def _turn_at_fault(runs: Sequence[Interaction], score: Score) -> int | None:
    """The answer that the user reacted to, or that is quoted; else the last one that did work."""
    for quote in score.evidence[:1]:
        for at in range(1, len(runs)):
            if quote in (runs[at].input or ""):
                return at - 1
        if runs and quote in (runs[0].input or ""):
            return None  # the agent had not said anything yet
        for at in reversed(range(len(runs))):
            if quote in (runs[at].output or ""):
                return at
    earnest = [at for at, run in enumerate(runs) if not is_farewell(turn_of(run))]
    with_calls = [at for at in earnest if runs[at].tool_calls]
    return (with_calls or earnest)[-1] if earnest else None
