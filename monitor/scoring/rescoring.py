"""What another config would make of the stored traffic. It only reads."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import Struct, structs

from monitor.config import Config
from monitor.config.root import HUMAN
from monitor.ratings.agreement import Confusion, kappa
from monitor.ratings.labels import labelled
from monitor.results.sessions import load_in_batches
from monitor.scoring.sampling import position
from monitor.series import OUTCOME_FINGERPRINT
from monitor.store import Connection, samples, sessions
from monitor.store.results import time_of
from monitor.store.search import Filter
from scorers import Dimension, Evaluator, Interaction, Score
from scorers.dimension import BuiltinScorer, CombiningScorer, Scope
from scorers.evaluator import failed_in
from scorers.learned import Learned
from scorers.pii import Pii
from scorers.session import Session, worst_scores
from scorers.text import excerpt

EXAMPLES = 3
"""Of each dimension's flips in each direction."""

Scores = Mapping[str, Score]


class Flip(Struct):
    id: str
    agent: str
    input: str
    before: float | None
    after: float | None
    now_fails: bool
    reason: str


class Change(Struct):
    """Shares are of the traffic: each kept text is weighted by its chance of being kept."""

    dimension: str
    failed_before: float = 0
    failed_after: float = 0
    newly_failing: int = 0
    newly_passing: int = 0
    errors: int = 0
    examples: list[Flip] = []


class Agreement(Struct):
    caught: float | None
    falsely_failed: float | None
    kappa: float | None


class LabelChange(Struct):
    label: str
    labelled: int
    before: Agreement
    after: Agreement


class ScopeReport(Struct):
    scope: Scope
    rescored: int
    verdict: Change
    """Of all the scorers together."""
    dimensions: list[Change]
    labels: list[LabelChange]


class Rescoring(Struct):
    scopes: list[ScopeReport]
    not_rescored: dict[str, str]
    """Dimensions that keep their stored scores, under the new thresholds, and why."""
    notes: list[str]


def rescore(conn: Connection, config: Config, agent: str | None, limit: int) -> Rescoring:
    """Takes the latest `limit` turns whose text is kept, and as many closed sessions."""
    rescorer, turns, whole = _Rescorer(config), _Comparison("turn"), _Comparison("session")
    rated = {(e.agent, e.id): e.good for e in labelled(conn, HUMAN, "turn", agent, limit)}
    rescored_turns: dict[int, Scores] = {}
    for page in samples.turns_with_text(conn, agent, limit):
        for entry, weight in zip(page, samples.weights(conn, page), strict=True):
            run, before = entry.result.interaction, entry.result.scores
            after = rescorer.scores(run, before)
            if run.session_id:
                rescored_turns[entry.seq] = after
            turns.add(run, before, after, weight, rated.get((run.agent, run.id)))
    latest = sessions.listing(conn, Filter(agent), "newest", limit, 0)
    for stored, loaded in load_in_batches(conn, [one for one in latest if one.closes_at is None]):
        if loaded.session is not None and loaded.is_whole:
            of_turns = worst_scores(
                rescored_turns.pop(turn.seq, {})
                or rescorer.scores(turn.result.interaction, turn.result.scores, turn.text_kept)
                for turn in loaded.turns
            )
            session = structs.replace(loaded.session, turn_scores=of_turns)
            after = of_turns | rescorer.scores(session, stored.scores)
            whole.add(session, stored.all_scores, after, max(samples.weights(conn, loaded.turns)))
    of_turns_too = {dimension.name for dimension in config.active_dimensions}
    scopes = [turns.report(set()), whole.report(of_turns_too | turns.names)]
    return Rescoring(
        [scope for scope in scopes if scope.rescored],
        {d.name: why for d in config.all_dimensions if (why := _why_not(d))},
        list(_notes(config, min(turns.earliest_label, whole.earliest_label))),
    )


def _why_not(dimension: Dimension) -> str | None:
    if isinstance(dimension.scorer, Pii):
        return "what it looks for has been redacted"
    return "it would call the judge" if dimension.is_judged else None


def _notes(config: Config, earliest_label: float) -> Iterator[str]:
    for each in config.all_dimensions:
        if isinstance(each.scorer, Learned) and earliest_label < each.scorer.fitted.learned_at:
            yield (
                f"{each.name} may have been fitted to these labels, which flatters its agreement; "
                f"its AUROC on held-out groups was {each.scorer.fitted.auroc:.2f}"
            )
        elif not isinstance(each.scorer, BuiltinScorer):
            yield f"{each.name} is your own, and sees placeholders here where `serve` has values"


class _Rescorer:
    """A score whose scorer is unchanged was made from the raw text, so it is only graded again."""

    def __init__(self, config: Config) -> None:
        self._dimensions = sorted(
            config.all_dimensions, key=lambda each: isinstance(each.scorer, CombiningScorer)
        )
        self._evaluators = {d.name: Evaluator([d]) for d in self._dimensions if not _why_not(d)}
        self._rates = config.sampled_rates

    def scores(self, run: Interaction, stored: Scores, has_text: bool = True) -> dict[str, Score]:
        scope = "session" if isinstance(run, Session) else "turn"
        of_turns = run.turn_scores if isinstance(run, Session) else {}
        scores: dict[str, Score] = {}
        for dimension in self._dimensions:
            if dimension.scope != scope or not dimension.applies_to(run.agent):
                continue
            name, old = dimension.name, stored.get(dimension.name)
            is_sampled = (
                name not in self._rates or position(run.id.encode(), name) < self._rates[name]
            )
            can_score = has_text and is_sampled and name in self._evaluators
            if old and (old.fingerprint == dimension.fingerprint or not can_score):
                scores[name] = dimension.grade(old)
            elif can_score and isinstance(dimension.scorer, CombiningScorer):
                scores[name] = dimension.grade(dimension.scorer.combine(run, of_turns | scores))
            elif can_score:
                scores[name] = self._evaluators[name].evaluate(run).scores[name]
        return scores


class _Comparison:
    def __init__(self, scope: Scope) -> None:
        self.earliest_label = float("inf")
        self._scope, self._count, self._weight = scope, 0, 0.0
        self._verdict = Change("any dimension")
        self._changes: dict[str, Change] = {}
        self._labelled: Counter[str] = Counter()
        self._tables: dict[str, tuple[list[float], list[float]]] = {}

    @property
    def names(self) -> set[str]:
        return set(self._changes)

    def add(
        self,
        run: Interaction,
        stored: Scores,
        after: Scores,
        weight: float,
        rated: bool | None = None,
    ) -> None:
        before = {n: s for n, s in stored.items() if s.fingerprint != OUTCOME_FINGERPRINT}
        self._count, self._weight = self._count + 1, self._weight + weight
        for name in {**before, **after}:
            change = self._changes.setdefault(name, Change(name))
            old, new = before.get(name), after.get(name)
            change.errors += bool(new and new.outcome == "error" and new != old)
            if _tally(change, _fails(old), _fails(new), weight):
                _add_example(change, run, old, new)
        verdicts = bool(failed_in(before)), bool(failed_in(after))
        _tally(self._verdict, *verdicts, weight)

        labels = {name: bool(s.passed) for name, s in stored.items() if name not in before}
        for name, good in (labels if rated is None else labels | {HUMAN: rated}).items():
            self._labelled[name] += 1
            self.earliest_label = min(self.earliest_label, time_of(run))
            tables = self._tables.setdefault(name, ([0.0] * 4, [0.0] * 4))
            for table, fails in zip(tables, verdicts, strict=True):
                table[2 * (not fails) + good] += weight  # in the order of Confusion's fields

    def report(self, left_out: set[str]) -> ScopeReport:
        changed = [
            self._as_shares(change)
            for name, change in self._changes.items()
            if name not in left_out and (change.examples or change.errors)
        ]
        labels = [
            LabelChange(name, self._labelled[name], _agreement(before), _agreement(after))
            for name, (before, after) in self._tables.items()
        ]
        return ScopeReport(
            self._scope, self._count, self._as_shares(self._verdict), changed, labels
        )

    def _as_shares(self, change: Change) -> Change:
        total = self._weight or 1
        return structs.replace(
            change,
            failed_before=change.failed_before / total,
            failed_after=change.failed_after / total,
        )


def _fails(score: Score | None) -> bool:
    return score is not None and score.passed is False


def _tally(change: Change, failed: bool, fails: bool, weight: float) -> bool:
    """Returns whether the verdict flips."""
    change.failed_before += weight * failed
    change.failed_after += weight * fails
    change.newly_failing += fails and not failed
    change.newly_passing += failed and not fails
    return failed != fails


def _add_example(change: Change, run: Interaction, old: Score | None, new: Score | None) -> None:
    fails = _fails(new)
    if (change.newly_failing if fails else change.newly_passing) > EXAMPLES:
        return
    failure = new if fails else old
    assert failure is not None
    asked = run.turns[0].input if isinstance(run, Session) else run.input
    values = [score.score if score else None for score in (old, new)]
    reason = "; ".join([failure.reasoning, *failure.evidence[:2]])
    change.examples.append(
        Flip(run.id, run.agent, excerpt(asked), values[0], values[1], fails, reason)
    )


def _agreement(cells: list[float]) -> Agreement:
    table = Confusion(*cells)
    bad, good = table.both_fail + table.only_people, table.only_scorer + table.both_pass
    caught = table.both_fail / bad if bad else None
    return Agreement(caught, table.only_scorer / good if good else None, kappa(table))
