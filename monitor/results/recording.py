"""Writes results with all that follows from them in one transaction, then raises the metrics."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Protocol

from monitor.cases.harvest import FailedInteraction, harvest
from monitor.config import Config
from monitor.exporters.prometheus.scores import ScoreMetrics
from monitor.results.privacy import Privacy
from monitor.series import Tally
from monitor.store import Connection, Store, results, rollups
from monitor.store.results import Stored
from scorers import Interaction, Result, Score
from scorers.dimension import fingerprint_of
from scorers.evaluator import summarize
from scorers.score import Outcome


class RecordingHook(Protocol):
    """Work that follows from a new result, such as the judge's. Called on the pipeline's thread."""

    def needs_text(self, result: Result) -> bool:
        """Given the raw result: must its redacted text be kept? Asked for replays too."""

    def stored(self, transaction: "Transaction", new: Sequence[Stored]) -> None:
        """Given the new, redacted results, inside a transaction that may yet fail and be redone."""


Listener = Callable[[Interaction, Mapping[str, Score]], None]
"""Told of redacted scores, first and late ones, once they are committed. Must not block."""


class Transaction:
    def __init__(self, conn: Connection, weights: Mapping[str, float]) -> None:
        self.conn = conn
        self.after_commit: list[Callable[[], None]] = []
        self.tally = Tally()
        self.failures: list[FailedInteraction] = []
        self.announced: list[tuple[Interaction, Mapping[str, Score]]] = []
        self.scored: Counter[str] = Counter()
        self._weights = weights

    def add_late(
        self,
        result_id: str,
        scores: Mapping[str, Score],
        *,
        counted: bool = True,
        replace: bool = False,
        text: Interaction | None = None,
    ) -> bool:
        """Add graded, redacted scores to a stored result, and harvest it if they fail.

        Only `counted` scores, which must come from a uniform sample, reach metrics and alerts.
        A dimension that the result already has changes only with `replace`, and is not counted
        again. `text` is stored if none was kept. Returns False if there is no such result.
        """
        before = results.get(self.conn, result_id, for_update=True)
        if before is None:
            return False
        old = before.result.scores
        first = {name: score for name, score in scores.items() if name not in old}
        changed = scores if replace else first
        interaction = before.result.interaction if before.text_kept or not text else text
        result = summarize(interaction, {**old, **changed}, self._weights)
        after = Stored(result, before.text_kept or text is not None, before.seq)
        results.replace_scores(self.conn, after)
        if counted:
            self.tally.add(interaction, first)
        self.announced.append((interaction, changed))
        failed = [n for n in result.failed_dimensions if n not in before.result.failed_dimensions]
        if failed and after.text_kept:
            self.failures.append(
                FailedInteraction(interaction, {name: changed[name] for name in failed})
            )
        return True


class Recorder:
    def __init__(self, config: Config, store: Store, metrics: ScoreMetrics) -> None:
        self.store = store
        self.privacy = Privacy(config, store)
        self.hooks: list[RecordingHook] = []
        self.listeners: list[Listener] = []
        self.weights = {dimension.name: dimension.weight for dimension in config.active_dimensions}
        self._config, self._metrics = config, metrics
        prompt = [(d.name, d.fingerprint, d.weight) for d in config.inline_dimensions]
        self._overall_fingerprint = fingerprint_of(str(sorted(prompt)))

    def record(self, scored: Sequence[Result]) -> int:
        """Store what is to be kept of the raw results that are new, and return their number."""
        if not scored:
            return 0
        entries = []
        for result in scored:
            needs = [hook.needs_text(result) for hook in self.hooks]
            entries.append(self.privacy.kept(result, any(needs)))
        with self.transaction() as transaction:
            new = results.insert(transaction.conn, entries)
            for entry in new:
                self._count(entry.result, transaction)
            for hook in self.hooks:
                hook.stored(transaction, new)
        return len(new)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Blocks, so never on the event loop. May raise UnavailableError."""
        with self.store.write() as conn:
            transaction = Transaction(conn, self.weights)
            yield transaction
            rollups.add(conn, transaction.tally)
            made = harvest(conn, transaction.failures, self._config.cases.max_pending)
        cases = [(case.agent, dimension) for case in made for dimension in case.failed_dimensions]
        self._metrics.add(transaction.tally, transaction.scored, cases)
        for listener in self.listeners:
            for interaction, scores in transaction.announced:
                listener(interaction, scores)
        for callback in transaction.after_commit:
            callback()

    def _count(self, result: Result, transaction: Transaction) -> None:
        interaction, scores = result.interaction, result.scores
        transaction.scored[interaction.agent] += 1
        transaction.announced.append((interaction, scores))
        # Counted now, before any late score: only some interactions get those, so a mean that
        # included them would move with the judge's budget.
        outcome: Outcome = "skipped" if result.overall is None else "scored"
        overall = Score(
            result.overall, "", (), outcome, result.passed, None, self._overall_fingerprint
        )
        transaction.tally.add(interaction, {**scores, "overall": overall})
        if not result.passed:
            failed = {name: scores[name] for name in result.failed_dimensions}
            transaction.failures.append(FailedInteraction(interaction, failed))
