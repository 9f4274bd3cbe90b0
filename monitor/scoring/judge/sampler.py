"""Chooses, on the pipeline's thread, the interactions that wait for the judge."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from monitor.config import Config
from monitor.results.recording import Selection, Transaction
from monitor.scoring.deferred import DeferredQueue
from monitor.scoring.sampling import position
from monitor.store import deferred, session_turns
from monitor.store.deferred import Job, Lane, session_key
from monitor.store.results import Stored
from scorers import Dimension, Result, Session
from scorers.dimension import CombiningScorer
from scorers.judge.request import skipped

MAX_WAIT_SECONDS = 3600
NEAR_MISS = 0.15
"""A score that passes by less than this, and is not perfect, makes a suspect."""
LEARNED_DOUBT = 0.75
"""So does a learned score below this."""
COMPLAINT = 2.0
"""The suspicion of an interaction that its user rated badly; other signs stay at or below 1."""


class JudgeSampler:
    """The uniform lane is drawn first, whatever the content. Suspects come from the rest."""

    def __init__(self, config: Config, clock: Callable[[], float] = time.time) -> None:
        self.queue = DeferredQueue("judge", config.judge.max_backlog, MAX_WAIT_SECONDS)
        self.shares: dict[Lane, float] = {"uniform": 1.0, "suspect": 1.0}
        """How much of what each lane is offered the budget pays for."""
        self.on_queued: Callable[[], None] = lambda: None
        self._dimensions, self._clock = config.judged_dimensions, clock
        self._rate, self._salt = config.judge.rate, f"judge {config.sampling.salt}"
        self._wants_suspects = config.judge.suspect_share > 0
        self._thresholds = {d.name: d.threshold for d in config.inline_dimensions}
        self._learned = [
            d.name for d in config.inline_dimensions if isinstance(d.scorer, CombiningScorer)
        ]
        self._offered: Counter[Lane] = Counter()
        self._lock = threading.Lock()

    def unjudged(self, result: Result) -> list[Dimension]:
        agent = result.interaction.agent
        scope = "session" if isinstance(result.interaction, Session) else "turn"
        due = [d for d in self._dimensions if d.scope == scope and d.applies_to(agent)]
        return [dimension for dimension in due if dimension.name not in result.scores]

    def select(self, raw: Sequence[Result]) -> list[Selection | None]:
        return list(map(self._selection, raw))

    def enqueue(
        self, transaction: Transaction, new: Sequence[tuple[Stored, Selection | None]]
    ) -> None:
        offered: Counter[Lane] = Counter()
        for (result, _, _), selection in new:
            if selection and not selection.scores:
                offered[selection.lane] += 1
                # A suspect that the uniform lane could not afford was offered to both.
                offered["uniform"] += (
                    selection.lane == "suspect" and self._draw(result) < self._rate
                )
        any_queued = self.queue.enqueue(transaction, new, self._clock())
        transaction.after_commit.append(partial(self._announce, +offered, any_queued))

    def add_complaint(self, transaction: Transaction, entry: Stored) -> None:
        """Put an interaction that its user rated badly first in the suspect lane."""
        if self._wants_suspects and self.unjudged(entry.result):
            first = Selection(lane="suspect", priority=-COMPLAINT)
            any_queued = self.queue.enqueue(transaction, [(entry, first)], self._clock())
            transaction.after_commit.append(partial(self._announce, Counter(), any_queued))

    def add_session(self, transaction: Transaction, session: Session) -> None:
        """Offer a session that has closed to the uniform lane. One that resumes is drawn alike."""
        result = Result(session.id, session, None, True, [], {})
        if (draw := self._draw(result)) >= self._rate or not self.unjudged(result):
            return
        if is_sampled := draw < self._rate * self.shares["uniform"]:
            session_turns.keep_whole(transaction.conn, session.agent, session.id)
            job = Job(session.agent, session_key(session.id), priority=draw)
            deferred.add(transaction.conn, self.queue.name, [job], self._clock())
        offered: Counter[Lane] = Counter(["uniform"])
        transaction.after_commit.append(partial(self._announce, offered, is_sampled))

    def take_offered(self) -> Counter[Lane]:
        """How many each lane was offered since the last call."""
        with self._lock:
            offered, self._offered = self._offered, Counter()
        return offered

    def _announce(self, offered: Counter[Lane], any_queued: bool) -> None:
        with self._lock:
            self._offered.update(offered)
        if any_queued:
            self.on_queued()

    def _draw(self, result: Result) -> float:
        return position(result.id.encode(), self._salt)

    def _selection(self, result: Result) -> Selection | None:
        draw = self._draw(result)
        # What has failed is harvested already.
        suspicion = self._suspicion(result) if self._wants_suspects and result.passed else 0
        if draw >= self._rate and not suspicion:
            return None
        is_sampled = draw < self._rate * self.shares["uniform"]
        dimensions = self.unjudged(result)
        skips = skipped(result.interaction, dimensions)
        if len(skips) == len(dimensions):
            graded = {d.name: d.grade(skips[d.name]) for d in dimensions}
            return Selection(needs_text=False, scores=graded) if graded and is_sampled else None
        if is_sampled or not suspicion:
            return Selection(is_sampled, "uniform", draw)
        return Selection(1 - draw <= self.shares["suspect"], "suspect", -suspicion)

    def _suspicion(self, result: Result) -> float:
        """From 0 to 1: a learned scorer's doubt, or the signs that need no labels."""
        learned = (result.scores[name].score for name in self._learned if name in result.scores)
        lowest = min((value for value in learned if value is not None), default=1)
        signs = self._signs(result)
        return max(signs, 1 - lowest) if lowest < LEARNED_DOUBT else signs

    def _signs(self, result: Result) -> float:
        """Half for the nearest miss, half for a failed or retried tool."""
        margin = NEAR_MISS
        for name, score in result.scores.items():
            if score.score is not None and score.score < 1:
                margin = min(margin, score.score - self._thresholds[name])
        suspicion = (1 - margin / NEAR_MISS) / 2
        previous = None
        for call in result.interaction.tool_calls:
            is_retry = previous and (previous.name, previous.args) == (call.name, call.args)
            if is_retry or call.error is not None:
                return suspicion + 0.5
            previous = call
        return suspicion
