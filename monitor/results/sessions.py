"""Keeps each session's row in step with its turns, and reads a session back as one interaction."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from monitor.cases.harvest import FailedInteraction
from monitor.config import Config
from monitor.series import OUTCOME_FINGERPRINT
from monitor.store import Connection, session_turns, sessions, text_sizes
from monitor.store.results import Stored, time_of, without_text
from monitor.store.sessions import Key, StoredSession
from monitor.store.sql import chunks
from scorers import Interaction, Result, Score, Session, session_of
from scorers.conversation import is_farewell
from scorers.evaluator import failed_in, summarize
from scorers.session import in_order, turn_of, worst_scores

_SESSIONS_AT_A_TIME = 20
_NO_TEXT = Interaction(input=None, output=None)


class LoadedSession(NamedTuple):
    session: Session | None
    """Of the turns whose text is at hand; None if there are none."""
    turns: list[Stored]
    is_whole: bool
    """Every stored turn is in it, if only through a later turn's history."""


class SessionChange(NamedTuple):
    old: Mapping[str, Score]
    was_counted_as: Interaction
    counted_as: Interaction
    """All of a session's scores count at the time, and under the version, of its last turn."""
    failures: list[FailedInteraction]


def load_session(conn: Connection, agent: str, session_id: str) -> LoadedSession:
    return _joined(session_turns.latest(conn, agent, session_id))


def load_sessions(
    conn: Connection, some: Sequence[StoredSession]
) -> dict[Key, LoadedSession] | None:
    """None if there are several, and they have too much text to read at once."""
    found = sessions.latest_turns(conn, some)
    return None if found is None else {key: _joined(turns) for key, turns in found.items()}


def load_in_batches(
    conn: Connection, many: Sequence[StoredSession]
) -> Iterator[tuple[StoredSession, LoadedSession]]:
    """In their order, with the text of only a few in memory at a time."""
    for some in chunks(many, _SESSIONS_AT_A_TIME):
        together = load_sessions(conn, some)
        for one in some:
            key = one.agent, one.session_id
            yield one, together[key] if together else load_session(conn, *key)


def _joined(turns: list[Stored]) -> LoadedSession:
    readable = [turn.result.interaction for turn in turns if session_turns.has_text(turn)]
    if not readable:
        return LoadedSession(None, turns, False)
    session = session_of(readable)
    session.turn_scores = worst_scores([turn.result.scores for turn in turns])
    is_whole = len(readable) == len(turns) or len(session.turns) >= len(turns)
    return LoadedSession(session, turns, is_whole)


class SessionRecords:
    """One transaction's changes to sessions. Each row is read once, and written at its end."""

    def __init__(self, conn: Connection, config: Config) -> None:
        self._conn, self._config = conn, config
        self._weights = {dimension.name: dimension.weight for dimension in config.all_dimensions}
        self._rows: dict[Key, StoredSession | None] = {}
        self._changed: dict[Key, StoredSession] = {}
        self._turns: dict[Key, Sequence[Stored]] = {}
        self._is_locked = False

    def lock(self) -> None:
        if not self._is_locked:
            sessions.lock_sessions(self._conn)
            self._is_locked = True

    def read(self, keys: Collection[Key]) -> None:
        """Read these rows in one query, ahead of changing them one by one."""
        if missing := [key for key in keys if key not in self._rows]:
            self.lock()
            found = sessions.with_ids(self._conn, [session_id for _, session_id in missing])
            self._rows |= {key: found.get(key) for key in missing}

    def save(self) -> None:
        for session in self._changed.values():
            session.overall = summarize(_NO_TEXT, session.all_scores, self._weights).overall
        sessions.save(self._conn, list(self._changed.values()))

    def add_turns(self, new: Sequence[Stored], now: float) -> dict[Key, StoredSession]:
        """Open, or keep open, the sessions of these newly stored results, and return them."""
        turns: dict[Key, list[Result]] = {}
        for entry in new:
            run = entry.result.interaction
            if run.session_id:
                turns.setdefault((run.agent, run.session_id), []).append(entry.result)
        self.read(turns)
        for key, results in turns.items():
            times = [time_of(result.interaction) for result in results]
            session = self._rows[key] = self._rows[key] or StoredSession(
                agent=key[0], session_id=key[1], started=times[0], last_turn=times[0]
            )
            for result, time in zip(results, times, strict=True):
                session.started = min(session.started, time)
                if time >= session.last_turn:
                    session.last_turn, session.ending = time, result.interaction.ending
                    session.version = result.interaction.version or ""
                    session.model = result.interaction.model or ""
            session.turns += len(results)
            session.closes_at = now + self._config.sessions.idle_seconds
            session.changed_at = now
            self._sum_up(session, [session.turn_scores, *(result.scores for result in results)])
        return {key: self._changed[key] for key in turns}

    def count_text(self, turns: Sequence[Interaction]) -> None:
        """Of added turns, those whose text is kept or held."""
        for turn in turns:
            if turn.session_id:
                session = self._changed[turn.agent, turn.session_id]
                session.text_size += text_sizes.share_of_session(turn)

    def follow_turn(self, turn: Interaction) -> None:
        """Take in that a turn's scores have changed."""
        key = turn.agent, turn.session_id or ""
        if session := self._get(key):
            self._sum_up(session, session_turns.latest_scores(self._conn, *key))

    def recount(self, as_read: StoredSession, turns: Sequence[Stored]) -> None:
        """Sum a session up from its turns, one of which may have been replaced or erased.

        If it has changed since these were read, they are out of date, and are left for next time.
        """
        session = self._get((as_read.agent, as_read.session_id))
        if session is not None and session == as_read and len(turns) < session_turns.MAX_TURNS:
            session.turns = len(turns)
            self._turns[session.agent, session.session_id] = turns
            self._sum_up(session, [turn.result.scores for turn in turns])

    def apply(self, key: Key, scores: Mapping[str, Score], now: float) -> SessionChange | None:
        """Add or replace a session's scores. Returns None if the session is gone."""
        if (session := self._get(key)) is None:
            return None
        old, was_counted_as = session.scores, session.counted_as
        counted_as = without_text(session, session.session_id, session.last_turn)
        session.scores, session.counted_as, session.changed_at = old | dict(scores), counted_as, now
        self._changed[key] = session
        found = {n: s for n, s in scores.items() if s.fingerprint != OUTCOME_FINGERPRINT}
        # Text that was outside the sample is held only until the session has been scored.
        is_held = bool(found) or session.closes_at is not None
        is_a_failed_turn = session.turns == 1 and failed_in(session.turn_scores)
        if is_held and session.failed_dimensions and not is_a_failed_turn:
            session_turns.keep_whole(self._conn, *key)
        # An outcome says that something went wrong but not where, so it makes no case.
        failed = {name: found[name] for name in failed_in(found) if name not in failed_in(old)}
        failures = []
        if failed:
            turns = self._turns.get(key) or session_turns.latest(self._conn, *key)
            failures = _turns_at_fault(turns, failed)
        return SessionChange(old, was_counted_as or counted_as, counted_as, failures)

    def _get(self, key: Key) -> StoredSession | None:
        self.read([key])
        return self._rows[key]

    def _sum_up(self, session: StoredSession, turn_scores: Sequence[Mapping[str, Score]]) -> None:
        self._changed[session.agent, session.session_id] = session
        session.turn_scores = {
            name: replace(score, evidence=()) if score.evidence else score
            for name, score in worst_scores(turn_scores).items()
        }


def _turns_at_fault(
    turns: Sequence[Stored], failed: Mapping[str, Score]
) -> list[FailedInteraction]:
    runs = in_order([turn.result.interaction for turn in turns if session_turns.has_text(turn)])
    by_turn: dict[int, dict[str, Score]] = {}
    for name, score in failed.items():
        if (at := _turn_at_fault(runs, score, len(runs) == len(turns))) is not None:
            by_turn.setdefault(at, {})[name] = score
    harvested = {turn.result.id for turn in turns if not turn.result.passed}
    return [
        FailedInteraction(runs[at], scores)
        for at, scores in by_turn.items()
        if runs[at].id not in harvested
    ]


def _turn_at_fault(runs: Sequence[Interaction], score: Score, are_all: bool) -> int | None:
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
    if not are_all:
        return None  # it may be one whose text is missing
    earnest = [at for at, run in enumerate(runs) if not is_farewell(turn_of(run))]
    with_calls = [at for at in earnest if runs[at].tool_calls]
    return (with_calls or earnest)[-1] if earnest else None
