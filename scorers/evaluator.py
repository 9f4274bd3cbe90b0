"""Runs dimensions over an interaction. One scorer's failure never touches another's score."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from statistics import median
from typing import Any, Protocol

from scorers.dimension import BuiltinScorer, CombiningScorer, Dimension, Verdict
from scorers.faults import Fault, FaultScorer, count_once
from scorers.interaction import Interaction
from scorers.registry import default_dimensions
from scorers.score import Result, Score
from scorers.session import Session
from scorers.text import RECENT_TEXTS

_LEAST_LOSS = 0.5
_NOTHING = object()
_AT_A_TIME = RECENT_TEXTS // 2
"""Few enough that the words of each answer are still remembered when the last scorer asks."""


class JudgeLike(Protocol):
    async def rate(
        self, interaction: Interaction, dimensions: Sequence[Dimension]
    ) -> Mapping[str, Score]:
        """A Score for each dimension, from one call. Failures are `error` scores."""

    async def aclose(self) -> None:
        """Close the connections; a later `rate` opens new ones."""


class _Evaluation:
    """What has been found out about one interaction so far."""

    __slots__ = ("failed", "faults", "interaction", "place", "run", "scores", "waiting")

    def __init__(self, place: int, interaction: Interaction) -> None:
        self.place, self.interaction = place, interaction
        self.scores = dict(interaction.turn_scores) if isinstance(interaction, Session) else {}
        self.failed: list[Dimension] = []
        self.waiting: list[tuple[Dimension, Awaitable[Verdict]]] = []
        self.faults: dict[str, list[Fault]] = {}
        self.run: Any = None
        """The reading that the scorers of faults share."""


class Evaluator:
    def __init__(
        self,
        dimensions: Iterable[Dimension] | None = None,
        judge: JudgeLike | None = None,
        turn_weights: Mapping[str, float] | None = None,
    ) -> None:
        """`turn_weights` are those of the `turn_scores` that a session brings with it."""
        self.dimensions = list(default_dimensions() if dimensions is None else dimensions)
        self.judge = judge
        self._weights = {dimension.name: dimension.weight for dimension in self.dimensions}
        if len(self._weights) != len(self.dimensions):
            raise ValueError("two dimensions have the same name")
        self._weights = {**(turn_weights or {}), **self._weights}
        self._judged = [d for d in self.dimensions if d.is_judged]
        self._direct: list[tuple[Dimension, Any]] = [
            (d, d.scorer) for d in self.dimensions if not d.is_judged
        ]
        self._direct.sort(key=lambda pair: isinstance(pair[1], CombiningScorer))
        if self._judged and judge is None:
            raise ValueError(f"the dimension {self._judged[0].name} needs a judge")

    def evaluate(self, interaction: Interaction) -> Result:
        """Score one interaction. Inside an event loop, use `aevaluate`."""
        return self.evaluate_many([interaction])[0]

    def evaluate_many(
        self,
        interactions: Sequence[Interaction],
        before_scoring: Callable[[int], object] | None = None,
    ) -> list[Result]:
        """The same results as from `evaluate`, in less time.

        `before_scoring` is given an interaction's place each time that a scorer turns to it.
        """
        results = []
        for first in range(0, len(interactions), _AT_A_TIME):
            places = range(first, min(first + _AT_A_TIME, len(interactions)))
            some = [_Evaluation(place, interactions[place]) for place in places]
            self._start(some, before_scoring)
            for one in some:
                if one.waiting or self._judged:
                    import asyncio

                    asyncio.run(self._finish_and_close(one))
                results.append(summarize(one.interaction, one.scores, self._weights))
        return results

    async def aevaluate(self, interaction: Interaction) -> Result:
        evaluation = _Evaluation(0, interaction)
        self._start([evaluation], None)
        await self._finish(evaluation)
        return summarize(interaction, evaluation.scores, self._weights)

    def _start(
        self, some: Sequence[_Evaluation], before_scoring: Callable[[int], object] | None
    ) -> None:
        # A scorer takes them all in a row, while its code and patterns are in the CPU's cache.
        for dimension, scorer in self._direct:
            name, grade, due = dimension.name, dimension.grade, some
            finds_faults = isinstance(scorer, FaultScorer)
            combines = isinstance(scorer, CombiningScorer)
            is_bundled = isinstance(scorer, BuiltinScorer)
            graded: object = _NOTHING
            if dimension.agents is not None:
                due = [one for one in some if dimension.applies_to(one.interaction.agent)]
            for one in due:
                if before_scoring:
                    before_scoring(one.place)
                try:
                    if finds_faults:
                        run = one.run = one.run or scorer.read(one.interaction)
                        found = one.faults[name] = scorer.find(run)
                        verdict: Any = scorer.score(run, found)
                    elif combines:
                        verdict = scorer.combine(one.interaction, one.scores)
                    else:
                        verdict = scorer(one.interaction)
                    if type(verdict) is not Score and inspect.isawaitable(verdict):
                        one.waiting.append((dimension, verdict))
                        continue
                    # A bundled scorer gives one and the same Score whenever it finds nothing.
                    if not (is_bundled and verdict is graded):
                        score, graded = grade(verdict), verdict
                except (Exception, SystemExit) as error:
                    score, graded = grade(raised(error)), _NOTHING
                one.scores[name] = score
                if score.passed is False:
                    one.failed.append(dimension)
        for one in some:
            if len(one.failed) > 1:
                count_once(one.failed, one.faults, one.scores)

    async def _finish(self, evaluation: _Evaluation) -> None:
        interaction, scores = evaluation.interaction, evaluation.scores
        for dimension, pending in evaluation.waiting:
            try:
                scores[dimension.name] = dimension.grade(await pending)
            except (Exception, SystemExit) as error:
                scores[dimension.name] = dimension.grade(raised(error))
        judged = [d for d in self._judged if d.applies_to(interaction.agent)]
        if judged and self.judge is not None:
            verdicts = await self.judge.rate(interaction, judged)
            scores.update({d.name: d.grade(verdicts[d.name]) for d in judged})

    async def _finish_and_close(self, evaluation: _Evaluation) -> None:
        try:
            await self._finish(evaluation)
        finally:
            if self.judge is not None:
                await self.judge.aclose()  # its connections belong to this loop


def summarize(
    interaction: Interaction, scores: dict[str, Score], weights: Mapping[str, float]
) -> Result:
    """The Result of the graded scores that every interaction gets. This defines `overall`."""
    failed = failed_in(scores)
    overall = weighted_mean(scores, weights)
    if overall and failed:
        # In a plain mean, each dimension that passes would hide more of a failure.
        counted = (weights.get(name, 1.0) for name, s in scores.items() if s.score is not None)
        usual_weight = median(filter(None, counted))
        worst = max(_loss(scores[name]) * weights.get(name, 1.0) for name in failed)
        overall *= max(0, 1 - worst / usual_weight)
    return Result(interaction.id, interaction, overall, not failed, failed, scores)


def _loss(failed: Score) -> float:
    """The share of `overall` that a failure of the usual weight takes away."""
    return max(1 - (failed.score or 0), _LEAST_LOSS)


def with_scores(result: Result, later: Mapping[str, Score]) -> Result:
    """The result with more scores. They can fail it, and leave its `overall` as it is.

    Only some interactions get such scores, so a mean with them would move with their sampling.
    """
    scores = {**result.scores, **later}
    failed = failed_in(scores)
    return Result(result.id, result.interaction, result.overall, not failed, failed, scores)


def failed_in(scores: Mapping[str, Score]) -> list[str]:
    return [name for name, score in scores.items() if score.score is not None and not score.passed]


def weighted_mean(scores: Mapping[str, Score], weights: Mapping[str, float]) -> float | None:
    """Of those that were scored. A dimension that has no weight counts once."""
    total = total_weight = 0.0
    for name, score in scores.items():
        if score.score is not None:
            weight = weights.get(name, 1.0)
            total += weight * score.score
            total_weight += weight
    return total / total_weight if total_weight else None


def raised(error: BaseException) -> Score:
    return Score.error(f"the scorer raised {type(error).__name__}: {error}")
