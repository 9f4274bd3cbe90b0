"""End users' ratings, which become the `feedback` dimension of their interactions."""

import time
from collections import OrderedDict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.formats.feedback import UserRating
from monitor.results.recording import Recorder, Transaction
from monitor.store import feedback as early
from monitor.store import results
from monitor.store.results import Stored
from monitor.store.sql import lock
from scorers import Interaction, Result, Score
from scorers.dimension import fingerprint_of

if TYPE_CHECKING:
    from monitor.scoring.judging.intake import Intake

DIMENSION = "feedback"
MAX_COMMENT_CHARS = 4000
MAX_AWAITED = 10_000

_FINGERPRINT = fingerprint_of(DIMENSION)


class Feedback:
    """Applies each rating at once, or when its interaction is stored."""

    def __init__(self, config: Config, recorder: Recorder, judging: "Intake | None") -> None:
        self._config, self._recorder, self._judging = config.feedback, recorder, judging
        self._awaited: OrderedDict[int, None] = OrderedDict()
        """Hashes of the ids whose early rating needs their text, for a case or a comment."""
        recorder.weights[DIMENSION] = config.feedback.weight

    def submit(self, rating: UserRating) -> str | None:
        """Store a raw rating. Returns its interaction's id, or None if it waits for that.

        Blocks, and raises UnavailableError if it was not stored.
        """
        key = self._recorder.privacy.key(rating.key)
        while True:
            with self._recorder.transaction() as transaction:
                if runs := results.find(transaction.conn, key):
                    interaction = runs[-1].result.interaction  # the answer that the user saw last
                    comment = self._redacted(rating.comment, interaction)
                    self._add(transaction, runs[-1], UserRating(key, rating.score, comment))
                    return interaction.id
                # Held from here to the commit by any replica that is storing results.
                lock(transaction.conn, DIMENSION)
                if results.find(transaction.conn, key):
                    continue
                if early.count(transaction.conn) >= self._config.max_early:
                    raise UnavailableError("too many ratings wait for their interactions")
                self._expect(rating)
                comment = self._redacted(rating.comment, None)
                early.hold(transaction.conn, UserRating(key, rating.score, comment), time.time())
                return None

    def needs_text(self, result: Result) -> bool:
        awaited = self._awaited
        return hash(result.id) in awaited or hash(result.interaction.trace_id) in awaited

    def stored(self, transaction: Transaction, new: Sequence[Stored]) -> None:
        lock(transaction.conn, DIMENSION)
        if not new or early.is_empty(transaction.conn):
            return
        by_time = sorted(new, key=lambda entry: results.time_of(entry.result.interaction))
        by_key = {key: entry for entry in by_time if (key := entry.result.interaction.trace_id)}
        by_key |= {entry.result.id: entry for entry in new}
        for rating in early.take(transaction.conn, list(by_key)):
            self._add(transaction, by_key[rating.key], rating)

    def _add(self, transaction: Transaction, entry: Stored, rating: UserRating) -> None:
        passed = rating.score >= self._config.threshold
        # Evidence expires with the text, so without text nothing would ever remove a comment.
        evidence = [rating.comment] if rating.comment and entry.text_kept else []
        reasoning = f"the user rated it {rating.score:g} on a scale from 0 to 1"
        score = Score(rating.score, reasoning, evidence, passed=passed, fingerprint=_FINGERPRINT)
        before = entry.result.scores.get(DIMENSION)
        if before and (before.score, list(before.evidence)) == (rating.score, evidence):
            return
        transaction.add_late(entry.result.id, {DIMENSION: score}, replace=True)
        if not passed and self._judging is not None:
            self._judging.complained_of(transaction, entry)

    def _expect(self, rating: UserRating) -> None:
        if rating.score < self._config.threshold or rating.comment:
            self._awaited[hash(rating.key)] = None
            if len(self._awaited) > MAX_AWAITED:
                self._awaited.popitem(last=False)

    def _redacted(self, comment: str, interaction: Interaction | None) -> str:
        redaction = self._recorder.privacy.redactor.start(already_redacted=interaction)
        return redaction.text(comment)[:MAX_COMMENT_CHARS].replace("\0", "\ufffd")
