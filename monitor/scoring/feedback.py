"""End users' ratings, which become the `feedback` dimension of their interactions."""

import time
from collections.abc import Callable, Sequence

import msgspec

from monitor.config import Config
from monitor.config.root import FEEDBACK
from monitor.errors import UnavailableError
from monitor.formats.feedback import UserRating
from monitor.results.recording import Recorder, Selection, Transaction
from monitor.store import deferred, results
from monitor.store.deferred import ANY_AGENT, Job
from monitor.store.results import Stored
from monitor.store.sql import as_json, lock
from scorers import Interaction, Result, Score
from scorers.fingerprint import fingerprint_of

MAX_COMMENT_CHARS = 4000

_FINGERPRINT = fingerprint_of(FEEDBACK)
_read_payload = msgspec.json.Decoder(tuple[float, str]).decode


class Feedback:
    """Applies each rating at once, or queues it until its interaction is stored."""

    def __init__(self, config: Config, recorder: Recorder) -> None:
        self.on_complaint: Callable[[Transaction, Stored], None] = lambda transaction, entry: None
        self._config, self._recorder = config.feedback, recorder

    def submit(self, rating: UserRating) -> str | None:
        """Store a raw rating. Returns its interaction's id, or None if it waits for that.

        Blocks, and raises UnavailableError if it was not stored.
        """
        stored_as = self._recorder.privacy.key
        key, agent = stored_as(rating.key), rating.agent and stored_as(rating.agent)
        while True:
            with self._recorder.transaction() as transaction:
                conn = transaction.conn
                if runs := results.find(conn, key, agent):
                    interaction = runs[-1].result.interaction  # the answer that the user saw last
                    comment = self._redacted(rating.comment, interaction)
                    self._apply(transaction, runs[-1], rating.score, comment)
                    return interaction.id
                # Held from here to the commit by any replica that is storing results.
                lock(conn, FEEDBACK)
                if results.find(conn, key, agent):
                    continue
                now = time.time()
                if deferred.stats(conn, FEEDBACK, now).waiting["uniform"] >= self._config.max_early:
                    raise UnavailableError("too many ratings wait for their interactions")
                payload = as_json((rating.score, self._redacted(rating.comment, None)))
                deferred.add(conn, FEEDBACK, [Job(agent or ANY_AGENT, key, payload=payload)], now)
                return None

    def select(self, raw: Sequence[Result]) -> list[Selection | None]:
        """Select the results whose early rating needs their text, for a case or a comment."""
        stored_as = self._recorder.privacy.key
        with self._recorder.store.read() as conn:
            if deferred.is_empty(conn, FEEDBACK):
                return [None] * len(raw)
            keys = [list(map(stored_as, _keys_of(result))) for result in raw]
            early = deferred.with_keys(conn, FEEDBACK, [key for some in keys for key in some])
        wanted = {job.key for job in early if self._needs_text(*_read_payload(job.payload or ""))}
        return [None if wanted.isdisjoint(some) else Selection() for some in keys]

    def enqueue(
        self, transaction: Transaction, new: Sequence[tuple[Stored, Selection | None]]
    ) -> None:
        """Apply the ratings that were waiting for these results."""
        conn = transaction.conn
        lock(conn, FEEDBACK)
        if not new or deferred.is_empty(conn, FEEDBACK):
            return
        by_time = sorted(new, key=lambda pair: results.time_of(pair[0].result.interaction))
        rated = {
            (agent, key): entry
            for entry, _ in by_time
            for agent in (ANY_AGENT, entry.result.interaction.agent)
            for key in _keys_of(entry.result)
        }
        early = deferred.with_keys(conn, FEEDBACK, list({key for _, key in rated}))
        due = [job for job in early if (job.agent, job.key) in rated]
        deferred.remove(conn, FEEDBACK, due)
        for job in due:
            self._apply(transaction, rated[job.agent, job.key], *_read_payload(job.payload or ""))

    def _needs_text(self, value: float, comment: str) -> bool:
        return value < self._config.threshold or bool(comment)

    def _apply(self, transaction: Transaction, entry: Stored, value: float, comment: str) -> None:
        result, passed = entry.result, value >= self._config.threshold
        # Evidence expires with the text, so without text nothing would ever remove a comment.
        evidence = [comment] if comment and entry.text_kept else []
        before = result.scores.get(FEEDBACK)
        if before and (before.score, list(before.evidence)) == (value, evidence):
            return
        reasoning = f"the user rated it {value:g} on a scale from 0 to 1"
        score = Score(value, reasoning, evidence, passed=passed, fingerprint=_FINGERPRINT)
        transaction.apply(result.interaction.agent, result.id, {FEEDBACK: score}, "uniform")
        if not passed:
            self.on_complaint(transaction, entry)

    def _redacted(self, comment: str, interaction: Interaction | None) -> str:
        redaction = self._recorder.privacy.redactor.start(already_redacted=interaction)
        return redaction.text(comment)[:MAX_COMMENT_CHARS].replace("\0", "\ufffd")


def _keys_of(result: Result) -> list[str]:
    """What a rating may name it by."""
    return [key for key in (result.interaction.trace_id, result.id) if key]
