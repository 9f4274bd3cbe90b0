"""Chooses, on the pipeline's thread, the interactions that wait for the judge."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from monitor.config import Config
from monitor.results.recording import Recorder, Transaction
from monitor.scoring.sampling import position
from monitor.store import judge_queue
from monitor.store.judge_queue import Entry, Lane
from monitor.store.results import Stored
from scorers import Dimension, Interaction, Result, Score
from scorers.judge.request import skipped

NEAR_MISS = 0.15
"""A score that passes by less than this, and is not perfect, makes a suspect."""
COMPLAINT = 2.0
"""The suspicion of an interaction that its user rated badly; other signs stay at or below 1."""


class _Choice(NamedTuple):
    offered: list[Lane]
    uniform: float | None
    suspect: float | None
    skips: dict[str, Score] | None = None
    """Its scores, if it has nothing to ask the judge."""


class Intake:
    """It admits more than the budget pays for, and the queue's order does the rest."""

    def __init__(
        self, config: Config, recorder: Recorder, clock: Callable[[], float] = time.time
    ) -> None:
        self.admitted: dict[Lane, float] = {"uniform": 1.0, "suspect": 1.0}
        """The share of what each lane is offered that enters the queue."""
        self.on_queued: Callable[[], None] = lambda: None
        self._dimensions, self._clock = config.judged_dimensions, clock
        self._rate, self._salt = config.judge.rate, f"judge {config.sampling.salt}"
        self._wants_suspects = config.judge.suspect_share > 0
        self._thresholds = {d.name: d.threshold for d in config.inline_dimensions}
        self._key = recorder.privacy.key
        self._chosen: dict[str, _Choice] = {}
        self._offered: Counter[Lane] = Counter()
        self._lock = threading.Lock()

    def dimensions_of(self, interaction: Interaction) -> list[Dimension]:
        return [d for d in self._dimensions if d.applies_to(interaction.agent)]

    def needs_text(self, result: Result) -> bool:
        draw = position(result.id.encode(), self._salt)
        # What has failed is harvested already.
        suspicion = self._suspicion(result) if self._wants_suspects and result.passed else 0
        if draw >= self._rate and not suspicion:
            return False
        offered: list[Lane] = []
        uniform = suspect = None
        if draw < self._rate:
            offered.append("uniform")
            uniform = draw if draw < self._rate * self.admitted["uniform"] else None
        if suspicion:
            offered.append("suspect")
            suspect = -suspicion if 1 - draw <= self.admitted["suspect"] else None
        dimensions = self.dimensions_of(result.interaction)
        skips = skipped(result.interaction, dimensions)
        if len(skips) < len(dimensions):
            self._chosen[self._key(result.id)] = _Choice(offered, uniform, suspect)
            return uniform is not None or suspect is not None
        if skips and uniform is not None:
            graded = {d.name: d.grade(skips[d.name]) for d in dimensions}
            self._chosen[self._key(result.id)] = _Choice([], None, None, graded)
        return False

    def stored(self, transaction: Transaction, new: Sequence[Stored]) -> None:
        chosen, self._chosen = self._chosen, {}
        entries, offered = [], []
        for entry in new if chosen else ():
            if choice := chosen.get(entry.result.id):
                offered += choice.offered
                if choice.skips:
                    transaction.add_late(entry.result.id, choice.skips)
                elif entry.text_kept and (choice.uniform, choice.suspect) != (None, None):
                    entries.append(Entry(entry.result.id, choice.uniform, choice.suspect))
        if offered:
            self._queue(transaction, entries, offered)

    def complained_of(self, transaction: Transaction, entry: Stored) -> None:
        """Put an interaction that its user rated badly first in the suspect lane."""
        result = entry.result
        unjudged = [
            d for d in self.dimensions_of(result.interaction) if d.name not in result.scores
        ]
        if self._wants_suspects and entry.text_kept and unjudged:
            self._queue(transaction, [Entry(result.id, None, -COMPLAINT)], ["suspect"])

    def take_offered(self) -> Counter[Lane]:
        """How many each lane was offered since the last call."""
        with self._lock:
            offered, self._offered = self._offered, Counter()
        return offered

    def _queue(self, transaction: Transaction, entries: list[Entry], offered: list[Lane]) -> None:
        def announce() -> None:
            with self._lock:
                self._offered.update(offered)
            if entries:
                self.on_queued()

        if entries:
            judge_queue.add(transaction.conn, entries, self._clock())
        transaction.after_commit.append(announce)

    def _suspicion(self, result: Result) -> float:
        """From 0 to 1: half for the nearest miss, half for a failed or retried tool."""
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
