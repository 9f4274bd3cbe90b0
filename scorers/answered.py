"""Whether the agent gave an answer at all."""

import re
from dataclasses import dataclass

from scorers.actions import ending_of
from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.score import Score
from scorers.text import error_opening

_VISIBLE = re.compile(r"[^\s\x00-\x1f\u00ad\u200b-\u200f\u2060\ufeff]")
_NONE_DUE = Score.skipped("the run was handed over or paused, so no answer is due")
_ANSWERED = Score(1.0, "the agent answered")


@dataclass(frozen=True)
class Answered(BuiltinScorer):
    description = "The run did not fail, and its answer is not empty."

    revision = 2

    def __call__(self, interaction: Interaction) -> Score:
        if interaction.error:
            return Score(0.0, "the run failed", [error_opening(interaction.error)])
        if ending_of(interaction) in ("handoff", "paused") and not interaction.output:
            return _NONE_DUE
        if interaction.output is None:
            return Score(0.0, "the run ended without an answer")
        if not _VISIBLE.search(interaction.output):
            return Score(0.0, "the answer is empty")
        return _ANSWERED
