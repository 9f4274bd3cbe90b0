"""Scores every interaction: bundled scorers in this process, users' own in side processes."""

from collections.abc import Sequence

from monitor.config import Config
from monitor.metrics.pipeline import SET_ASIDE
from monitor.pipeline.crash_guard import CrashGuard
from monitor.pipeline.side_process import SideProcess
from scorers import Evaluator, Interaction, Result, Score
from scorers.dimension import BuiltinScorer
from scorers.evaluator import summarize


class Scoring:
    def __init__(self, config: Config, guard: CrashGuard) -> None:
        self._dimensions = config.prompt_dimensions
        bundled = [d for d in self._dimensions if isinstance(d.scorer, BuiltinScorer)]
        self._evaluator = Evaluator(bundled)
        self._sides = [SideProcess(config, d) for d in self._dimensions if d not in bundled]
        self._weights = {dimension.name: dimension.weight for dimension in self._dimensions}
        self._guard = guard

    def score(self, interactions: Sequence[Interaction]) -> list[Result]:
        results = [self._guarded(interaction) for interaction in interactions]
        self._guard.leave()
        if not self._sides:
            return results
        for side in self._sides:
            name = side.dimension.name
            due = [
                result
                for result in results
                if name not in result.scores and side.dimension.applies_to(result.interaction.agent)
            ]
            scores = side.score([result.interaction for result in due])
            for result, score in zip(due, scores, strict=True):
                result.scores[name] = score
        return [summarize(result.interaction, result.scores, self._weights) for result in results]

    def close(self) -> None:
        for side in self._sides:
            side.close()

    def _guarded(self, interaction: Interaction) -> Result:
        if self._guard.enter(interaction.id):
            return self._evaluator.evaluate(interaction)
        SET_ASIDE.inc()
        error = Score.error("set aside: scoring it kept ending the process")
        scores = {d.name: d.grade(error) for d in self._dimensions}
        return summarize(interaction, scores, self._weights)
