"""A scorer that `agent-monitor learn` has fitted to a team's own labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path

import msgspec

from scorers.dimension import CombiningScorer
from scorers.interaction import Interaction
from scorers.learned.checks import available_checks, failed_checks
from scorers.learned.features import BLOCKS, describe, features_of
from scorers.learned.model import Model, read_model
from scorers.score import Score

SIGNS_QUOTED = 5


@dataclass(frozen=True)
class Learned(CombiningScorer):
    description = "It resembles the good examples that its model was learned from."

    model: str
    """The file that `learn` wrote."""
    threshold: float | None = None
    """Its dimension's, below which it gives evidence. The model has a default."""
    fitted: Model = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        fitted = read_model(Path(self.model))
        unknown = (set(fitted.checks) - available_checks().keys()) | (
            fitted.linear.blocks.keys() - BLOCKS.keys()
        )
        if unknown:
            raise ValueError(f"{self.model} uses {min(unknown)!r}, unknown here; learn it again")
        object.__setattr__(self, "fitted", fitted)
        object.__setattr__(self, "scope", fitted.scope)
        object.__setattr__(self, "default_threshold", fitted.threshold)

    def definition(self) -> str:
        """The weights decide the scores, wherever the file is kept."""
        weights = msgspec.json.encode(self.fitted.linear)
        return f"Learned {self.revision} {blake2b(weights).hexdigest()}"

    def combine(self, interaction: Interaction, scores: Mapping[str, Score]) -> Score:
        fitted = self.fitted
        failed = list(failed_checks(interaction, scores, fitted.checks))
        features = features_of(interaction, failed)
        weighing = fitted.linear.weigh(features)
        value = weighing.probability
        reasoning = f"learned from {fitted.examples:,} labels of {fitted.label}"
        if value >= (fitted.threshold if self.threshold is None else self.threshold):
            return Score(value, f"it resembles the good examples; {reasoning}")
        signs = [describe(*sign) for sign in weighing.most_negative(SIGNS_QUOTED)]
        return Score(value, f"it has signs of the bad examples; {reasoning}", signs)
