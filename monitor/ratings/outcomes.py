"""How far the scorers agree with each kind of label, and whether one could be learned from it."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from datetime import UTC, datetime

from msgspec import Struct, structs

from monitor.config import Config
from monitor.config.root import HUMAN
from monitor.ratings.agreement import Estimate, auroc
from monitor.ratings.calibration import (
    Calibration,
    DimensionAgreement,
    SampleChoice,
    agreement_of_dimensions,
    calibration,
)
from monitor.ratings.labels import Labelled, labelled, scope_of
from monitor.ratings.readiness import ADVISED_LABELS, MIN_OF_EACH, lack_of_labels
from monitor.store import Connection, outcome_names
from monitor.store.ratings import InteractionKey, Rating
from scorers.dimension import Scope
from scorers.learned import Learned

LATEST = 2000
"""Labels of each name that are read."""

_NO_TIME = datetime.fromtimestamp(0, UTC)


class LearnedCheck(Struct):
    """A learned scorer against the labels of what it has scored, none of which it was fitted to."""

    dimension: str
    labels: int
    auroc: Estimate | None
    auroc_when_learned: float
    still_agrees: bool | None
    verdict: str


class LabelReport(Struct, kw_only=True):
    name: str
    scope: Scope
    good: int
    bad: int
    can_learn: bool
    advice: str
    learned: list[LearnedCheck]
    dimensions: list[DimensionAgreement]
    """For an outcome, the scorers' agreement with it."""


class CalibrationReport(Calibration):
    labels: list[LabelReport]


def calibration_report(
    conn: Connection,
    config: Config,
    agent: str | None,
    sample: SampleChoice,
    hidden: Set[InteractionKey] = frozenset(),
) -> CalibrationReport:
    """`sample` and `hidden` choose among people's ratings, and leave the other labels alone."""
    of_ratings = structs.asdict(calibration(conn, config, agent, sample, hidden))
    return CalibrationReport(**of_ratings, labels=_label_reports(conn, config, agent))


def _label_reports(conn: Connection, config: Config, agent: str | None) -> list[LabelReport]:
    """One for each outcome, for people's ratings, and for each judged dimension that has labels."""
    outcomes, reports = list(outcome_names.last_used(conn)), []
    for name in (*outcomes, HUMAN, *(dimension.name for dimension in config.judged_dimensions)):
        scope = "turn" if name == HUMAN else scope_of(conn, name, agent)
        found, usable = [], Counter[bool]()
        for each in labelled(conn, name, scope, agent, LATEST):
            found.append(each._replace(interaction=None))
            usable[each.good] += scope == "session" or each.interaction is not None
        if not found:
            continue
        good = sum(each.good for each in found)
        lack = lack_of_labels(usable[True], usable[False])
        rated = [[_as_rating(name, each)] for each in found] if name in outcomes else []
        reports.append(
            LabelReport(
                name=name,
                scope=scope,
                good=good,
                bad=len(found) - good,
                can_learn=lack is None,
                advice=lack or _how_to_learn(name, usable.total()),
                learned=list(_checks(name, scope, found, config)),
                dimensions=agreement_of_dimensions(rated, [name], config),
            )
        )
    return reports


def _how_to_learn(name: str, count: int) -> str:
    more = f"; it will be better with {ADVISED_LABELS}" if count < ADVISED_LABELS else ""
    return f"there are enough labels for `agent-monitor learn --label {name} --out FILE`{more}"


def _as_rating(name: str, each: Labelled) -> Rating:
    label = each.scores[name]
    return Rating(
        task_id=0,
        batch_id=0,
        uniform=False,
        interaction_id=each.id,
        agent=each.agent,
        version=None,
        rater=name,
        scores={name: int(each.good)},
        low=[] if each.good else [name],
        feedback=" ".join(label.evidence),
        completed_at=_NO_TIME,
        seconds_spent=0,
        case_id=None,
        automated=dict(each.scores),
    )


def _checks(
    label: str, scope: Scope, found: Sequence[Labelled], config: Config
) -> Iterator[LearnedCheck]:
    """Only against the label that it was learned from can a scorer be worse than it was."""
    for dimension in config.all_dimensions:
        if not isinstance(dimension.scorer, Learned) or dimension.scope not in (scope, "turn"):
            continue
        sides: dict[bool, list[float]] = {True: [], False: []}
        for each in found:
            score = each.scores.get(dimension.name)
            if score and score.score is not None and score.fingerprint == dimension.fingerprint:
                sides[each.good].append(score.score)
        now, then = auroc(sides[True], sides[False]), dimension.scorer.fitted.auroc
        agrees: bool | None = None
        if now is None or min(map(len, sides.values())) < MIN_OF_EACH:
            verdict = f"too few new labels: it takes {MIN_OF_EACH} good and {MIN_OF_EACH} bad"
        elif now.low <= 0.5:
            agrees, verdict = False, "no better than chance on the new labels"
        elif now.high < then and dimension.scorer.fitted.label == label:
            agrees, verdict = False, "worse than when it was learned: learn it again"
        else:
            agrees, verdict = True, "it agrees with the new labels"
        count = sum(map(len, sides.values()))
        yield LearnedCheck(dimension.name, count, now, then, agrees, verdict)
