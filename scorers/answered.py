"""Whether the agent gave an answer at all."""

import re
from dataclasses import dataclass

from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.quoting import opening
from scorers.score import Score

_VISIBLE = re.compile(r"[^\s\x00-\x1f\u00ad\u200b-\u200f\u2060\ufeff]")
_ANSWERED = Score(1.0, "the agent answered")


@dataclass(frozen=True)
class Answered(BuiltinScorer):
    description = "The run did not fail, and its answer is not empty."

    def __call__(self, interaction: Interaction) -> Score:
        if interaction.error:
            return Score(0.0, "the run failed", [opening(interaction.error)])
        if interaction.output is None:
            return Score(0.0, "the run ended without an answer")
        if not _VISIBLE.search(interaction.output):
            return Score(0.0, "the answer is empty")
        return _ANSWERED
