"""Runs dimensions over an interaction. One scorer's failure never touches another's score."""

import inspect
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from statistics import median
from typing import Any, Protocol

from scorers.dimension import CombiningScorer, Dimension, Verdict
from scorers.faults import Fault, FaultScorer, count_once
from scorers.interaction import Interaction
from scorers.registry import default_dimensions
from scorers.score import Result, Score
from scorers.session import Session

_LEAST_LOSS = 0.5


class JudgeLike(Protocol):
    async def rate(
        self, interaction: Interaction, dimensions: Sequence[Dimension]
    ) -> Mapping[str, Score]:
        """A Score for each dimension, from one call. Failures are `error` scores."""

    async def aclose(self) -> None:
        """Close the connections; a later `rate` opens new ones."""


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
        scores, waiting = self._start(interaction)
        if waiting or self._judged:
            import asyncio

            asyncio.run(self._finish_and_close(interaction, scores, waiting))
        return summarize(interaction, scores, self._weights)

    async def aevaluate(self, interaction: Interaction) -> Result:
        scores, waiting = self._start(interaction)
        await self._finish(interaction, scores, waiting)
        return summarize(interaction, scores, self._weights)

    def _start(
        self, interaction: Interaction
    ) -> tuple[dict[str, Score], list[tuple[Dimension, Awaitable[Verdict]]]]:
        scores = dict(interaction.turn_scores) if isinstance(interaction, Session) else {}
        waiting: list[tuple[Dimension, Awaitable[Verdict]]] = []
        faults: dict[str, list[Fault]] = {}
        run = None
        for dimension, scorer in self._direct:
            if not dimension.applies_to(interaction.agent):
                continue
            try:
                if isinstance(scorer, FaultScorer):
                    run = run or scorer.read(interaction)
                    found = faults[dimension.name] = scorer.find(run)
                    verdict: Any = scorer.score(run, found)
                elif isinstance(scorer, CombiningScorer):
                    verdict = scorer.combine(interaction, scores)
                else:
                    verdict = scorer(interaction)
                if type(verdict) is not Score and inspect.isawaitable(verdict):
                    waiting.append((dimension, verdict))
                else:
                    scores[dimension.name] = dimension.grade(verdict)
            except (Exception, SystemExit) as error:
                scores[dimension.name] = dimension.grade(raised(error))
        failed = [d for d, _ in self._direct if d.name in scores and scores[d.name].passed is False]
        if len(failed) > 1:
            count_once(failed, faults, scores)
        return scores, waiting

    async def _finish(
        self,
        interaction: Interaction,
        scores: dict[str, Score],
        waiting: list[tuple[Dimension, Awaitable[Verdict]]],
    ) -> None:
        for dimension, pending in waiting:
            try:
                scores[dimension.name] = dimension.grade(await pending)
            except (Exception, SystemExit) as error:
                scores[dimension.name] = dimension.grade(raised(error))
        judged = [d for d in self._judged if d.applies_to(interaction.agent)]
        if judged and self.judge is not None:
            verdicts = await self.judge.rate(interaction, judged)
            scores.update({d.name: d.grade(verdicts[d.name]) for d in judged})

    async def _finish_and_close(
        self,
        interaction: Interaction,
        scores: dict[str, Score],
        waiting: list[tuple[Dimension, Awaitable[Verdict]]],
    ) -> None:
        try:
            await self._finish(interaction, scores, waiting)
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
