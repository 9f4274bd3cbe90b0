"""End users' ratings and named outcomes, each a dimension of its interaction or its session."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec

from monitor.config import Config
from monitor.config.root import FEEDBACK, RESERVED_DIMENSIONS
from monitor.errors import InputError, UnavailableError
from monitor.formats.feedback import UserRating
from monitor.formats.records import id_in_other_period
from monitor.results.comments import CommentRedactor
from monitor.results.recording import Recorder, Selection, Transaction
from monitor.series import OUTCOME_FINGERPRINT
from monitor.store import (
    Connection,
    deferred,
    outcome_names,
    results,
    sessions,
    tombstones,
)
from monitor.store.deferred import (
    ANY_AGENT,
    HAS_COMMENT,
    KEPT_SECONDS,
    Job,
    session_id_in,
    session_key,
)
from monitor.store.results import Stored
from monitor.store.sessions import StoredSession
from monitor.store.sql import as_json, chunks
from scorers import Interaction, Result, Score
from scorers.registry import SCORERS

MAX_COMMENT_CHARS = 4000
MAX_COMMENTS = 20
"""Kept with one rating that is sent again and again."""
AT_A_TIME = 100
"""Of a batch, to a transaction, so that the pipeline never waits long to write."""
NAME_REFRESH_SECONDS = 3600

Early = dict[str, tuple[float, str]]
"""A waiting job's payload: each name's score and redacted comment."""
_read_payload = msgspec.json.Decoder(Early).decode


class Feedback:
    """Applies each rating at once, or queues it until what it rates is stored."""

    def __init__(self, config: Config, recorder: Recorder) -> None:
        self.on_complaint: Callable[[Transaction, Stored], None] = lambda transaction, entry: None
        self._config, self._recorder = config.feedback, recorder
        recorder.have_waiting_comments = self._have_waiting_comments
        configured = (dimension.name for dimension in config.all_dimensions)
        self._taken_names = {*configured, *SCORERS, *RESERVED_DIMENSIONS} - {FEEDBACK}

    def submit(self, rating: UserRating) -> str | None:
        """Store a raw rating. Returns the id of what it rates, or None if it waits for that.

        Blocks, and raises UnavailableError if it was not stored.
        """
        [outcome] = self.submit_all([rating])
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    def submit_all(self, ratings: Sequence[UserRating]) -> list[str | InputError | None]:
        """As `submit`, but one rating's fault is returned in its place and stops no other."""
        outcomes: list[str | InputError | None] = []
        for some in chunks(ratings, AT_A_TIME):
            comments = self._with_sessions_read(some)
            with self._recorder.transaction() as transaction:
                conn, now = transaction.conn, time.time()
                # Held to the commit by any replica that is storing results.
                sessions.lock_sessions(conn)
                names, room = outcome_names.last_used(conn), None
                for rating in some:
                    try:
                        self._check_name(rating.name, names)
                        rated = self._apply_if_stored(transaction, rating, comments)
                        outcomes.append(rated)
                    except InputError as error:
                        outcomes.append(error)
                        continue
                    if rated is None:
                        room = (self._room(conn, now) if room is None else room) - 1
                        if room < 0:
                            raise UnavailableError("too many ratings wait for their interactions")
                        self._keep_waiting(conn, rating, now)
                    if names.get(rating.name, 0) < now - NAME_REFRESH_SECONDS:
                        outcome_names.use(conn, rating.name, now)
                        names[rating.name] = now
        return outcomes

    def select(self, raw: Sequence[Result]) -> list[Selection | None]:
        """Select the results whose early rating needs their text, for a case or a comment."""
        stored_as = self._recorder.privacy.key
        with self._recorder.store.read() as conn:
            if deferred.is_empty(conn, FEEDBACK):
                return [None] * len(raw)
            keys = [list(map(stored_as, _keys_of(result.interaction))) for result in raw]
            early = deferred.with_keys(conn, FEEDBACK, [key for some in keys for key in some])
        wanted = {job.key for job in early if self._needs_text(_read_payload(job.payload or ""))}
        return [None if wanted.isdisjoint(some) else Selection() for some in keys]

    def enqueue(
        self, transaction: Transaction, new: Sequence[tuple[Stored, Selection | None]]
    ) -> None:
        """Apply the ratings that were waiting for these results or their sessions."""
        conn = transaction.conn
        sessions.lock_sessions(conn)
        if not new or deferred.is_empty(conn, FEEDBACK):
            return
        rated: dict[tuple[str, str], Stored] = {}
        for entry, _ in sorted(new, key=lambda pair: results.time_of(pair[0].result.interaction)):
            run = entry.result.interaction
            keys = _keys_with_session(run)
            rated |= {(agent, key): entry for agent in (ANY_AGENT, run.agent) for key in keys}
        early = deferred.with_keys(conn, FEEDBACK, list({key for _, key in rated}))
        due = [job for job in early if (job.agent, job.key) in rated]
        deferred.remove(conn, FEEDBACK, due)
        ahead = transaction.comment_redactor
        comments = ahead.copy() if ahead else CommentRedactor(self._recorder.privacy.redactor)
        for job in due:
            entry = rated[job.agent, job.key]
            ratings = _read_payload(job.payload or "")
            for name, (value, unchecked) in ratings.items():
                # Only now is it known which values the conversation has.
                comment = comments.redact(conn, unchecked, entry.result.interaction)
                if session_id_in(job.key) is None:
                    self._apply(transaction, entry, name, value, comment)
                else:
                    score = {name: self._score(name, value, comment)}
                    transaction.apply(entry.result.interaction.agent, job.key, score, "uniform")

    def _have_waiting_comments(self, conn: Connection, raw: Sequence[Interaction]) -> list[bool]:
        keys = [_keys_with_session(run, self._recorder.privacy.key) for run in raw]
        early = deferred.with_keys(conn, FEEDBACK, [key for some in keys for key in some])
        commented = {job.key for job in early if job.priority == HAS_COMMENT}
        return [not commented.isdisjoint(some) for some in keys]

    def _check_name(self, name: str, known: dict[str, float]) -> None:
        if name in self._taken_names:
            raise InputError(f"{name} is the name of a scorer; give the outcome another")
        if name != FEEDBACK and name not in known:
            used = sorted(known.keys() - {FEEDBACK})
            if len(used) >= self._config.max_names:
                raise InputError(f"feedback.max_names allows no more names than {', '.join(used)}")

    def _with_sessions_read(self, ratings: Sequence[UserRating]) -> CommentRedactor:
        comments = CommentRedactor(self._recorder.privacy.redactor)
        with self._recorder.store.read() as conn:
            for rating in (one for one in ratings if one.comment):
                with suppress(InputError):  # applying it reports that
                    if rated := self._rated(conn, rating):
                        comments.read_ahead(conn, [_about(rated)])
        return comments

    def _rated(self, conn: Connection, rating: UserRating) -> Stored | StoredSession | None:
        """Of a trace's runs, the answer that the user saw last."""
        key, agent = self._as_stored(rating)
        if rating.of_session:
            return sessions.find(conn, key, agent)
        return next(reversed(results.find(conn, key, agent)), None)

    def _apply_if_stored(
        self, transaction: Transaction, rating: UserRating, comments: CommentRedactor
    ) -> str | None:
        if (rated := self._rated(transaction.conn, rating)) is None:
            return None
        comment = _storable(comments.redact(transaction.conn, rating.comment, _about(rated)))
        if isinstance(rated, Stored):
            self._apply(transaction, rated, rating.name, rating.score, comment)
            return rated.result.id
        score = self._score(rating.name, rating.score, comment)
        score = _with_earlier_comments(score, rated.scores.get(rating.name))
        key = session_key(rated.session_id)
        transaction.apply(rated.agent, key, {rating.name: score}, "uniform")
        return rated.session_id

    def _room(self, conn: Connection, now: float) -> int:
        return self._config.max_early - deferred.count_since(conn, FEEDBACK, now - KEPT_SECONDS)

    def _keep_waiting(self, conn: Connection, rating: UserRating, now: float) -> None:
        key, agent = self._as_stored(rating)
        job = Job(agent or ANY_AGENT, session_key(key) if rating.of_session else key)
        if tombstones.is_erased(conn, "session" if rating.of_session else "id", key, agent):
            return
        early: Early = {}
        for other in deferred.with_keys(conn, FEEDBACK, [job.key]):
            if other.agent == job.agent:
                early = _read_payload(other.payload or "")
        earlier = early.get(rating.name, (0, ""))[1]
        comment = _storable(self._recorder.privacy.redactor.start().text(rating.comment))
        if comment not in earlier:
            earlier = f"{earlier}\n{comment}".strip()[-MAX_COMMENTS * MAX_COMMENT_CHARS :]
        early[rating.name] = rating.score, earlier
        priority = HAS_COMMENT if any(comment for _, comment in early.values()) else 0
        deferred.add(conn, FEEDBACK, [job._replace(priority=priority, payload=as_json(early))], now)

    def _as_stored(self, rating: UserRating) -> tuple[str, str | None]:
        stored_as = self._recorder.privacy.key
        return stored_as(rating.key), rating.agent and stored_as(rating.agent)

    def _needs_text(self, early: Early) -> bool:
        return any(value < self._config.threshold or comment for value, comment in early.values())

    def _apply(
        self, transaction: Transaction, entry: Stored, name: str, value: float, comment: str
    ) -> None:
        result = entry.result
        before = result.scores.get(name)
        score = _with_earlier_comments(self._score(name, value, comment), before)
        if before and (before.score, list(before.evidence)) == (value, score.evidence):
            return
        transaction.apply(result.interaction.agent, result.id, {name: score}, "uniform")
        if not score.passed:
            self.on_complaint(transaction, entry)

    def _score(self, name: str, value: float, comment: str) -> Score:
        source = "the user rated it" if name == FEEDBACK else "it was reported as"
        return Score(
            value,
            f"{source} {value:g} on a scale from 0 to 1",
            [comment] if comment else [],
            passed=value >= self._config.threshold,
            fingerprint=OUTCOME_FINGERPRINT,
        )


def waiting_comments(conn: Connection, key: str) -> list[str]:
    """What users wrote about an interaction or a session that is not stored, by its stored id."""
    waiting = deferred.with_keys(conn, FEEDBACK, [key, session_key(key)])
    return [
        text for job in waiting for _, text in _read_payload(job.payload or "").values() if text
    ]


def _about(rated: Stored | StoredSession) -> Interaction:
    if isinstance(rated, Stored):
        return rated.result.interaction
    return results.without_text(rated, rated.session_id, rated.last_turn)


def _storable(comment: str) -> str:
    return comment[:MAX_COMMENT_CHARS].replace("\0", "\ufffd")


def _with_earlier_comments(score: Score, before: Score | None) -> Score:
    """A new rating replaces the old one's value, but not what the user wrote with it."""
    comments = dict.fromkeys([*(before.evidence if before else ()), *score.evidence])
    return msgspec.structs.replace(score, evidence=list(comments)[-MAX_COMMENTS:])


def _keys_with_session(run: Interaction, stored_as: Callable[[str], str] = str) -> list[str]:
    """Those of the ratings that may wait for it. A raw run's ids need `stored_as`."""
    of_session = [session_key(stored_as(run.session_id))] if run.session_id else []
    return [*map(stored_as, _keys_of(run)), *of_session]


def _keys_of(run: Interaction) -> list[str]:
    """What a rating may name it by."""
    keys = run.trace_id, run.id, id_in_other_period(run.id, 1)
    return [key for key in keys if key]
