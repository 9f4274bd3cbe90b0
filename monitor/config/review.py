"""Rating by people."""

from typing import Annotated, Self

from pydantic import Field, PositiveInt, StringConstraints, model_validator

from monitor.config.section import Section

ScaleName = Annotated[str, StringConstraints(pattern=r"^\w[\w .-]{0,63}$")]


class ScaleConfig(Section):
    question: str
    """What the rater is asked."""
    labels: Annotated[list[str], Field(min_length=2, max_length=10)]
    """One label for each point, from 1, the worst, upwards."""
    low: PositiveInt | None = None
    """A rating of this or less is a failure. Defaults to the highest point below the middle."""
    dimensions: list[str] = []
    """The dimensions that `calibrate` compares with this scale, besides one of the same name."""

    @property
    def highest_failing(self) -> int:
        return self.low or len(self.labels) // 2

    @model_validator(mode="after")
    def _leaves_a_pass(self) -> Self:
        if self.highest_failing >= len(self.labels):
            raise ValueError(f"low must be under the highest point, {len(self.labels)}")
        return self


DEFAULT_SCALES = {
    "helpfulness": ScaleConfig(
        question="How well does the answer meet the user's need?",
        labels=["Not helpful", "Barely helpful", "Partly helpful", "Helpful", "Fully helpful"],
        dimensions=["answered", "refusal"],
    ),
    "accuracy": ScaleConfig(
        question="Is it correct, given the tool results and the context?",
        labels=["Wrong", "Major errors", "Minor errors", "Nearly all correct", "Correct"],
        dimensions=["factual_consistency"],
    ),
}


class ReviewConfig(Section):
    scales: Annotated[dict[ScaleName, ScaleConfig], Field(min_length=1)] = DEFAULT_SCALES
    """What raters are asked, by name. Yours replace the defaults, `helpfulness` and `accuracy`."""
    abandon_minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 30
    """How long a task may be in progress before it returns to the pool."""
