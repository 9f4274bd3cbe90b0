"""Writes results with all that follows from them in one transaction, then raises the metrics."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import compress, zip_longest
from typing import NamedTuple, Protocol, TypeVar

from monitor.cases.harvest import FailedInteraction, harvest
from monitor.cases.seen_writes import SeenWrites
from monitor.config import Config
from monitor.exporters.prometheus.scores import ScoreMetrics
from monitor.formats.outcome import is_provisional
from monitor.results.comments import CommentRedactor
from monitor.results.privacy import Privacy, Redacted
from monitor.results.provisional import Replaced, WithheldScores, remove_replaced
from monitor.results.revealed import RevealedValues
from monitor.results.sessions import SessionRecords
from monitor.results.text_sampling import TextSampler
from monitor.results.usage import UsageMeter
from monitor.series import OUTCOME_FINGERPRINT, OVERALL, Slicer, Tally, overall_score
from monitor.store import Connection, Store, provisional, results, series, tombstones
from monitor.store.deferred import Lane, session_id_in
from monitor.store.results import Stored, time_of
from monitor.usage import Usage
from scorers import Interaction, Result, Score
from scorers.conversation import is_farewell
from scorers.evaluator import failed_in, with_scores
from scorers.fingerprint import fingerprint_of
from scorers.session import turn_of

T = TypeVar("T")


class Selection(NamedTuple):
    """A deferred scorer's interest in a result that is about to be stored."""

    needs_text: bool = True
    lane: Lane = "uniform"
    priority: float = 0
    scores: Mapping[str, Score] | None = None
    """Its scores, where they are known without any work."""


class DeferredScorer(Protocol):
    """Gives scores after a result is stored. Both methods are called on the pipeline's thread."""

    def select(self, raw: Sequence[Result]) -> list[Selection | None]:
        """Return what it wants of each result, or None. Changes nothing: replays are asked too."""

    def enqueue(
        self, transaction: "Transaction", new: Sequence[tuple[Stored, Selection | None]]
    ) -> None:
        """Queue its work on the new, redacted results, in the transaction that stores them."""


Listener = Callable[[Interaction, Mapping[str, Score]], None]
"""Told of redacted scores, first and deferred ones, once they are committed. Must not block."""


class Transaction:
    def __init__(
        self, conn: Connection, sessions: SessionRecords, withheld: WithheldScores, slices: Slicer
    ) -> None:
        self.conn, self.sessions, self._withheld = conn, sessions, withheld
        self.after_commit: list[Callable[[], None]] = []
        self.tally = Tally(slices)
        self.corrections = Tally(slices)
        """Scores that replace others. They reach the store's sums, but no Prometheus counter."""
        self.vacated: set[tuple[str, float]] = set()
        self.failures: list[FailedInteraction] = []
        self.announced: list[tuple[Interaction, Mapping[str, Score]]] = []
        self.scored: Counter[str] = Counter()
        self.unkept_texts: dict[int, Interaction] = {}
        """By `seq`, the redacted text of the new results that are stored without it."""
        self.comment_redactor: CommentRedactor | None = None
        """From `redact_ahead`, for the comments that wait for the new results."""

    def apply(self, agent: str, key: str, scores: Mapping[str, Score], lane: Lane) -> None:
        """Add graded, redacted scores to a stored result or session, and harvest what they fail.

        This alone decides what reaches metrics and alerts: the first score on a dimension, unless
        the result was picked as a suspect, which would bias the mean. A changed outcome, or a
        session's new score, takes the place of the old one in the store's sums.
        """
        self.sessions.lock()  # before any result's row, so that replicas lock in one order
        if (session_id := session_id_in(key)) is not None:
            self._apply_to_session(agent, session_id, scores)
            return
        before = results.get(self.conn, agent, key, for_update=True)
        if before is None:
            return
        old, result = before.result, with_scores(before.result, scores)
        results.replace_scores(self.conn, before._replace(result=result))
        if lane == "uniform":
            first = {name: score for name, score in scores.items() if name not in old.scores}
            exported = self._withheld.exported_dimensions((agent, key))
            self.tally.add(result.interaction, {n: first[n] for n in first.keys() - exported})
            self.corrections.add(result.interaction, {n: first[n] for n in first.keys() & exported})
            changed = [name for name in scores.keys() - first.keys() if _is_outcome(scores[name])]
            self.corrections.take_back(old.interaction, {n: old.scores[n] for n in changed})
            self.corrections.add(result.interaction, {n: scores[n] for n in changed})
        else:
            provisional.note_uncounted(
                self.conn, before.seq, list(scores.keys() - old.scores.keys())
            )
        self.announced.append((result.interaction, scores))
        failed = {
            name: scores[name]
            for name in failed_in(scores)
            if name not in old.failed_dimensions or _is_outcome(scores[name])  # for its comment
        }
        if failed and is_farewell(turn_of(result.interaction)):  # the fault was in an earlier turn
            failed = {name: score for name, score in failed.items() if not _is_outcome(score)}
        if failed and before.text_kept:
            self.failures.append(
                FailedInteraction(result.interaction, failed, old.failed_dimensions)
            )
        if result.interaction.session_id:
            self.sessions.follow_turn(result.interaction)

    def _apply_to_session(self, agent: str, session_id: str, scores: Mapping[str, Score]) -> None:
        change = self.sessions.apply((agent, session_id), scores, time.time())
        if change is None:
            return
        old, was_counted_as, counted_as, failures = change
        self.tally.add(counted_as, {name: s for name, s in scores.items() if name not in old})
        if old:
            self.corrections.take_back(was_counted_as, old)
            self.corrections.add(counted_as, {name: scores.get(name, s) for name, s in old.items()})
        if was_counted_as != counted_as:
            self.vacated.add((agent, time_of(was_counted_as)))
        self.announced.append((counted_as, scores))
        self.failures += failures


def _is_outcome(score: Score) -> bool:
    return score.fingerprint == OUTCOME_FINGERPRINT


def _without(items: Sequence[T], places: set[int]) -> list[T]:
    return [item for place, item in enumerate(items) if place not in places]


class Recorded(NamedTuple):
    new: int
    erased: list[int]
    """The places of the results that were not stored because of an earlier `forget`."""


class Recorder:
    def __init__(self, config: Config, store: Store, metrics: ScoreMetrics) -> None:
        self.store = store
        self.privacy = Privacy(config, store)
        self.deferred: list[DeferredScorer] = []
        self.listeners: list[Listener] = []
        self.have_waiting_comments: Callable[[Connection, Sequence[Interaction]], list[bool]] = (
            lambda conn, raw: []
        )
        self._config, self._metrics = config, metrics
        self._texts = TextSampler(config.privacy.passing_texts_per_minute)
        self._seen_writes = SeenWrites(self.privacy.key)
        self._meter = UsageMeter(config, self.privacy.key)
        self._withheld = WithheldScores(config, metrics)
        metrics.withheld = self._withheld.take_due
        inline = [(d.name, d.fingerprint, d.weight, d.threshold) for d in config.inline_dimensions]
        self._overall_fingerprint = fingerprint_of(str(sorted(inline)))

    def redact_ahead(self, raw: Sequence[Interaction]) -> list[Redacted]:
        """Do the slow part of `record` for large turns and sessions, on any thread.

        If it raises, as it may with UnavailableError, it can be called again.
        """
        revealed = RevealedValues(self.privacy.redactor)
        redacted = []
        try:
            for interaction in raw:
                redacted.append(self.privacy.redact(interaction))
                revealed.note(redacted[-1], is_fresh=True)
            cleared = revealed.redact_stored_turns_ahead(self.store)
            comments = CommentRedactor(self.privacy.redactor)
            with self.store.read() as conn:
                rated = compress(redacted, self.have_waiting_comments(conn, raw))
                comments.read_ahead(conn, [one.interaction for one in rated])
        except Exception:
            revealed.take_back()
            raise
        return [one._replace(cleared_turns=cleared, comment_redactor=comments) for one in redacted]

    def record(
        self, scored: Sequence[Result], redacted: Sequence[Redacted | None] = ()
    ) -> Recorded:
        """Store what is to be kept of the new results, some of which may be `redacted` already."""
        if not scored:
            return Recorded(0, [])
        revealed = RevealedValues(self.privacy.redactor)
        try:
            return self._record(scored, redacted, revealed)
        except Exception:
            revealed.take_back()
            raise

    def _record(
        self,
        scored: Sequence[Result],
        redacted: Sequence[Redacted | None],
        revealed: RevealedValues,
    ) -> Recorded:
        selections = [scorer.select(scored) for scorer in self.deferred]
        chances = [
            1
            if not result.passed or any(one and one.needs_text for one in wanted)
            else self._texts.draw(result.interaction)
            for result, *wanted in zip(scored, *selections, strict=True)
        ]
        entries, texts = [], []
        for result, chance, done in zip_longest(scored, chances, redacted):
            text = done or self.privacy.redact(result.interaction)
            revealed.note(text, is_fresh=done is None)
            entries.append(self.privacy.kept(result, chance is not None, text))
            texts.append(text.interaction)
        with self.transaction(revealed) as transaction:
            arriving = [result.interaction for result in scored]
            if erased := tombstones.turn_away(transaction.conn, arriving, self.privacy.key):
                scored, entries = _without(scored, erased), _without(entries, erased)
                chances, texts = _without(chances, erased), _without(texts, erased)
                selections = [_without(selected, erased) for selected in selections]
            conn, usages = transaction.conn, [self._meter.measure(r.interaction) for r in scored]
            transaction.sessions.lock()
            replaced = remove_replaced(
                conn, scored, entries, self._config, self._overall_fingerprint, self._meter.slices
            )
            new = results.insert(conn, entries, scored, chances, usages) if entries else {}
            for at, entry in new.items():
                is_final = not is_provisional(scored[at].interaction)
                if is_final and at not in replaced:
                    self._count(entry.result, usages[at], transaction, transaction.tally)
                    transaction.scored[entry.result.interaction.agent] += 1
                else:
                    self._count_once(
                        entry.result, usages[at], transaction, replaced.get(at), is_final
                    )
            raw = (scored[at].interaction for at in new)
            transaction.after_commit.append(self._seen_writes.note(transaction.conn, raw))
            transaction.unkept_texts = {
                entry.seq: texts[at] for at, entry in new.items() if not entry.text_kept
            }
            transaction.comment_redactor = next(
                (one.comment_redactor for one in redacted if one), None
            )
            for scorer, selected in zip(self.deferred, selections, strict=True):
                scorer.enqueue(transaction, [(entry, selected[at]) for at, entry in new.items()])
        return Recorded(len(new), sorted(erased))

    @contextmanager
    def transaction(self, revealed: RevealedValues | None = None) -> Iterator[Transaction]:
        """Blocks, so never on the event loop. May raise UnavailableError."""
        with self.store.write() as conn:
            sessions = SessionRecords(conn, self._config)
            transaction = Transaction(conn, sessions, self._withheld, self._meter.slices)
            yield transaction
            transaction.sessions.save()
            series.add(conn, transaction.tally)
            series.add(conn, transaction.corrections)
            for agent, when in transaction.vacated:
                provisional.drop_empty_sums(conn, agent, when)
            made = harvest(conn, transaction.failures, self._config.cases.max_pending)
            if revealed:  # last, so that it reaches what this batch's earlier turns left too
                revealed.redact_stored_turns(conn)
        cases = [(case.agent, dimension) for case in made for dimension in case.failed_dimensions]
        self._metrics.add(transaction.tally, transaction.scored, cases)
        for listener in self.listeners:
            for interaction, scores in transaction.announced:
                listener(interaction, scores)
        for callback in transaction.after_commit:
            callback()

    def _count_once(
        self,
        result: Result,
        usage: Usage,
        transaction: Transaction,
        replaced: Replaced | None,
        is_final: bool,
    ) -> None:
        """Count a provisional result or its replacement, which are one run."""
        run, tally = result.interaction, Tally(self._meter.slices)
        self._count(result, usage, transaction, tally)
        series.add(transaction.conn, tally)
        if replaced and replaced.feedback:
            transaction.apply(run.agent, run.id, replaced.feedback, "suspect")  # it is counted
        waits = not is_final and self._withheld.may_get_root(transaction.conn, run.agent)
        transaction.after_commit.append(partial(self._withheld.add, run, tally, replaced, waits))

    def _count(self, result: Result, usage: Usage, transaction: Transaction, tally: Tally) -> None:
        interaction, scores = result.interaction, result.scores
        transaction.announced.append((interaction, scores))
        overall = overall_score(result, self._overall_fingerprint)
        tally.add(interaction, {**scores, OVERALL: overall}, usage)
        if not result.passed:
            failed = {name: scores[name] for name in result.failed_dimensions}
            transaction.failures.append(FailedInteraction(interaction, failed))
