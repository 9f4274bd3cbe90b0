"""How far each automated dimension agrees with people's ratings."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from itertools import combinations, groupby, pairwise, zip_longest
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from monitor.config import Config
from monitor.config.root import FEEDBACK
from monitor.ratings.agreement import Confusion, Estimate, alpha, kappa, kappa_estimate, proportion
from monitor.ratings.scales import configured_name, with_distinct_scales
from monitor.series import OUTCOME_FINGERPRINT, OVERALL, overall_score
from monitor.store import Connection, ratings
from monitor.store.ratings import InteractionKey, Rating
from monitor.store.ratings.raters import identity
from scorers import Dimension, Interaction, Score
from scorers.evaluator import summarize, with_scores

SampleChoice = Literal["all", "uniform"]


ENOUGH = 30
ENOUGH_OF_EACH = 5
"""Interactions that people failed, and that they passed."""
WORTH_A_CHANGE = 0.05
"""The gain in kappa under which the threshold is better left alone."""
DISAGREEMENTS = 5
EXCERPT = 200


class Disagreement(Struct):
    interaction_id: str
    task_id: int
    score: float
    scorer_passed: bool
    reasoning: str
    ratings: dict[str, float]
    feedback: str
    input: str = ""


class Threshold(Struct):
    value: float
    kappa: float


class DimensionAgreement(Struct, kw_only=True):
    """Precision and recall are of failures, with people's verdicts as the truth."""

    dimension: str
    scales: list[str]
    interactions: int
    enough: bool
    both_fail: int
    only_scorer_fails: int
    only_people_fail: int
    both_pass: int
    kappa: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    threshold: float | None
    suggested_threshold: Threshold | None
    disagreements: list[Disagreement]
    notes: list[str]


class RaterAgreement(Struct):
    """`same_verdict` is the share of pairs of raters who agree on whether it is a failure."""

    scale: str
    interactions: int
    enough: bool
    alpha: Estimate | None
    same_verdict: float | None


class Calibration(Struct):
    ratings: int
    interactions: int
    uniform_interactions: int
    raters: int
    notes: list[str]
    dimensions: list[DimensionAgreement]
    between_raters: list[RaterAgreement]


class _Pair(NamedTuple):
    score: Score
    value: float
    people_fail: bool
    ratings: Sequence[Rating]


def calibration(
    conn: Connection,
    config: Config,
    agent: str | None = None,
    sample: SampleChoice = "all",
    hidden: Set[InteractionKey] = frozenset(),
) -> Calibration:
    given = with_distinct_scales(list(ratings.listing(conn, agent=agent, hidden=hidden)))
    by_interaction: defaultdict[tuple[str, str], dict[str, Rating]] = defaultdict(dict)
    uniform = set()
    for rating in sorted(given, key=lambda one: one.completed_at):
        key = rating.agent, rating.interaction_id
        if rating.uniform or sample == "all":
            by_interaction[key][identity(rating.rater)] = rating  # the last
        if rating.uniform:
            uniform.add(key)
    rated = [list(each.values()) for each in by_interaction.values()]
    every = [rating for each in rated for rating in each]
    scales = list(dict.fromkeys(name for rating in every for name in rating.scores))
    dimensions = agreement_of_dimensions(rated, scales, config)
    worst = [one for dimension in dimensions for one in dimension.disagreements]
    texts = ratings.interactions(conn, [one.task_id for one in worst])
    excerpts = {task_id: (run.input or "")[:EXCERPT] for task_id, run in texts}
    for one in worst:
        one.input = excerpts.get(one.task_id, "")
    between = [_between_raters(scale, rated) for scale in scales]
    notes = _notes(len(rated), len(uniform), between)
    raters = len({identity(rating.rater) for rating in every})
    return Calibration(len(every), len(rated), len(uniform), raters, notes, dimensions, between)


def agreement_of_dimensions(
    rated: Sequence[Sequence[Rating]], scales: list[str], config: Config
) -> list[DimensionAgreement]:
    """`rated` holds each interaction's ratings. `overall` comes first, and then the best."""
    weights = {each.name: each.weight for each in config.inline_dimensions}
    every = [rating for each in rated for rating in each]
    for rating in every:
        rating.automated = {  # an end user or an outcome is no scorer
            name: score
            for name, score in rating.automated.items()
            if name != FEEDBACK and score.fingerprint != OUTCOME_FINGERPRINT
        }
        inline = {name: score for name, score in rating.automated.items() if name in weights}
        whole = summarize(Interaction(input=None, output=None), inline or rating.automated, weights)
        whole = with_scores(whole, rating.automated)
        verdict = f"failed {', '.join(whole.failed_dimensions) or 'no dimension'}"
        rating.automated[OVERALL] = replace(overall_score(whole), reasoning=verdict)
    names = dict.fromkeys(name for rating in every for name in rating.automated)
    dimensions = [found for name in names if (found := _dimension(name, rated, scales, config))]
    dimensions.sort(
        key=lambda one: (one.dimension != OVERALL, -(one.kappa.value if one.kappa else 0))
    )
    return dimensions


def _notes(rated: int, uniform: int, between: Sequence[RaterAgreement]) -> list[str]:
    notes = []
    if rated < ENOUGH:
        notes.append(f"Too few ratings: {rated} rated, and a first estimate needs {ENOUGH}.")
    if uniform < rated:
        notes.append(
            f"Non-uniform sample: {rated - uniform} of the {rated} interactions were not drawn "
            "uniformly, so these figures do not describe your traffic. A uniform batch would."
        )
    if rated and not any(scale.interactions for scale in between):
        notes.append("No interaction has two raters, so agreement between raters is unknown.")
    if changed := sorted(
        {configured_name(one.scale) for one in between if one.scale != configured_name(one.scale)}
    ):
        notes.append(
            f"The labels of {', '.join(changed)} have changed. Points on the earlier labels are "
            "kept apart, under the number of their last batch."
        )
    return notes


def _dimension(
    name: str, rated: Sequence[Sequence[Rating]], rated_scales: list[str], config: Config
) -> DimensionAgreement | None:
    scales = _scales_for(name, rated_scales, config)
    pairs = [pair for each in rated if (pair := _pair(name, scales, each))]
    if not pairs:
        return None
    notes: list[str] = []
    current = None
    if name != OVERALL:
        pairs, current = _of_one_definition(name, pairs, config, notes)
    fails = [p.value < current.threshold if current else not p.score.passed for p in pairs]
    if changed := sum(p.score.passed == fail for p, fail in zip(pairs, fails, strict=True)):
        notes.append(f"The config's threshold changes {changed} of the stored verdicts.")
    counts = Counter(zip(fails, (pair.people_fail for pair in pairs), strict=True))
    both, scorer, people, neither = (counts[a, b] for a in (True, False) for b in (True, False))
    table = Confusion(both, scorer, people, neither)
    enough = len(pairs) >= ENOUGH and min(both + people, scorer + neither) >= ENOUGH_OF_EACH
    if not enough:
        notes.append(
            f"Too few ratings: people failed {both + people} and passed {scorer + neither}; "
            f"it takes {ENOUGH}, with {ENOUGH_OF_EACH} of each."
        )
    disputed = [(p, fail) for p, fail in zip(pairs, fails, strict=True) if fail != p.people_fail]
    return DimensionAgreement(
        dimension=name,
        scales=scales,
        interactions=len(pairs),
        enough=enough,
        both_fail=both,
        only_scorer_fails=scorer,
        only_people_fail=people,
        both_pass=neither,
        kappa=kappa_estimate(table),
        precision=proportion(both, both + scorer),
        recall=proportion(both, both + people),
        threshold=current.threshold if current else None,
        suggested_threshold=_better_threshold(pairs, table) if enough and name != OVERALL else None,
        disagreements=_worst(disputed, scales),
        notes=notes,
    )


def _of_one_definition(
    name: str, pairs: list[_Pair], config: Config, notes: list[str]
) -> tuple[list[_Pair], Dimension | None]:
    """Those of the configured scorer, or else of the last one rated: others are not comparable."""
    current = next((each for each in config.all_dimensions if each.name == name), None)
    fingerprints = [pair.score.fingerprint for pair in pairs]
    if current is None or current.fingerprint not in fingerprints:
        current = None
        notes.append(
            "The config does not have this scorer as it was rated: verdicts are as stored."
        )
    fingerprint = current.fingerprint if current else fingerprints[-1]
    if others := len(pairs) - fingerprints.count(fingerprint):
        notes.append(f"Left out: {others} scored by another definition of this scorer.")
    return [pair for pair in pairs if pair.score.fingerprint == fingerprint], current


def _scales_for(dimension: str, rated_scales: list[str], config: Config) -> list[str]:
    """Its own scales if it has any, and otherwise all."""
    named = [n for n, scale in config.review.scales.items() if dimension in scale.dimensions]
    own = [name for name in rated_scales if configured_name(name) in (dimension, *named)]
    return own or rated_scales


def _pair(name: str, scales: list[str], of_one: Sequence[Rating]) -> _Pair | None:
    """People fail an interaction when at least half of its raters do."""
    asked = [rating for rating in of_one if not rating.scores.keys().isdisjoint(scales)]
    score = next((r.automated[name] for r in reversed(asked) if name in r.automated), None)
    if score is None or score.score is None:
        return None
    against = sum(not set(rating.low).isdisjoint(scales) for rating in asked)
    return _Pair(score, score.score, 2 * against >= len(asked), asked)


def _better_threshold(pairs: Sequence[_Pair], now: Confusion) -> Threshold | None:
    """The cut between two neighbouring scores with the highest kappa, if it is worth a change."""
    steps = [
        (value, Counter(pair.people_fail for pair in same))
        for value, same in groupby(sorted(pairs, key=lambda p: p.value), lambda p: p.value)
    ]
    failed, passed = now.both_fail + now.only_people, now.only_scorer + now.both_pass
    caught = false_alarms = 0
    options = []
    for (below, verdicts), (above, _) in pairwise(steps):
        caught, false_alarms = caught + verdicts[True], false_alarms + verdicts[False]
        table = Confusion(caught, false_alarms, failed - caught, passed - false_alarms)
        options.append((kappa(table) or 0.0, below, above))
    if not options:
        return None
    best, below, above = max(options, key=lambda option: option[0])
    if best < max(kappa(now) or 0.0, 0.0) + WORTH_A_CHANGE:
        return None
    rounded = (round((below + above) / 2, digits) for digits in range(2, 8))
    return Threshold(next((cut for cut in rounded if below < cut <= above), above), best)


def _worst(disputed: Sequence[tuple[_Pair, bool]], scales: list[str]) -> list[Disagreement]:
    """Misses and false alarms take turns, the surest first. What another scorer caught is last."""

    def lowest(pair: _Pair) -> float:
        return min(_mean_ratings(pair, scales).values())

    missed = sorted(
        (p for p, fail in disputed if not fail),
        key=lambda p: (not p.ratings[0].automated[OVERALL].passed, -p.value, lowest(p)),
    )
    blamed = sorted((p for p, fail in disputed if fail), key=lambda p: (p.value, -lowest(p)))
    in_turn = [pair for both in zip_longest(missed, blamed) for pair in both if pair]
    return [
        Disagreement(
            pair.ratings[0].interaction_id,
            pair.ratings[0].task_id,
            pair.value,
            pair.people_fail,
            pair.score.reasoning[:EXCERPT],
            _mean_ratings(pair, scales),
            " / ".join(rating.feedback for rating in pair.ratings if rating.feedback)[:EXCERPT],
        )
        for pair in in_turn[:DISAGREEMENTS]
    ]


def _mean_ratings(pair: _Pair, scales: list[str]) -> dict[str, float]:
    given = {name: [r.scores[name] for r in pair.ratings if name in r.scores] for name in scales}
    return {name: sum(points) / len(points) for name, points in given.items() if points}


def _between_raters(scale: str, rated: Sequence[Sequence[Rating]]) -> RaterAgreement:
    asked = ([rating for rating in each if scale in rating.scores] for each in rated)
    units = [each for each in asked if len(each) > 1]
    same = [(scale in a.low) == (scale in b.low) for u in units for a, b in combinations(u, 2)]
    return RaterAgreement(
        scale,
        len(units),
        len(units) >= ENOUGH,
        alpha([[rating.scores[scale] for rating in unit] for unit in units]),
        sum(same) / len(same) if same else None,
    )
