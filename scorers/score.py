"""What scoring gives: a Score per dimension, and the Result that sums them up."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from scorers.interaction import Interaction

Outcome = Literal["scored", "skipped", "error"]


class Score(Struct, frozen=True, gc=False):
    """From 0 to 1, higher is better. The evaluator fills in `passed` and `fingerprint`."""

    score: float | None
    reasoning: str = ""
    evidence: Sequence[str] = ()
    outcome: Outcome = "scored"
    passed: bool | None = None
    model: str | None = None
    fingerprint: str | None = None

    @classmethod
    def skipped(cls, reasoning: str) -> "Score":
        """The dimension does not apply to this interaction."""
        return cls(None, reasoning, outcome="skipped")

    @classmethod
    def error(cls, reasoning: str) -> "Score":
        """The dimension applies but could not be scored: neither a pass nor a failure."""
        return cls(None, reasoning, outcome="error")


class Result(Struct, gc=False):
    """`overall` sums up the scored dimensions in one number, and is None if there are none."""

    id: str
    interaction: Interaction
    overall: float | None
    passed: bool
    failed_dimensions: list[str]
    scores: dict[str, Score]


NO_ANSWER = Score.skipped("there is no answer to read")
NO_TOOLS = Score.skipped("no tool was called")


MAX_QUOTES = 10
