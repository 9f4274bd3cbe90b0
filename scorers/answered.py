"""Whether the agent gave an answer at all."""

from dataclasses import dataclass

from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.score import Score

_ANSWERED = Score(1.0, "the agent answered")


@dataclass(frozen=True)
class Answered(BuiltinScorer):
    description = "The run did not fail, and its answer is not empty."

    def __call__(self, interaction: Interaction) -> Score:
        if interaction.error:
            return Score(0.0, "the run failed", [interaction.error])
        if not (interaction.output or "").strip():
            return Score(0.0, "the answer is empty")
        return _ANSWERED
