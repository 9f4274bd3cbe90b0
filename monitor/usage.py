"""What a run used: time, tokens, money and tools. Each is summed in a series, as scores are."""

from math import expm1, log, log1p
from typing import NamedTuple

from msgspec import Struct, json

# No dimension of scores can have a colon in its name.
SECONDS = "usage:seconds"
INPUT_TOKENS, OUTPUT_TOKENS = "usage:input_tokens", "usage:output_tokens"
COST = "usage:cost"
"""Its `skipped` counts the uses of a model that lack a price, for all their tokens or some."""
TOOL_CALLS = "usage:tool_calls"
"""Its `scored` counts calls, and its `failed` those that gave an error."""
RUNS_WITH_TOKENS = "usage:runs_with_tokens"
TOTALS = (SECONDS, INPUT_TOKENS, OUTPUT_TOKENS, RUNS_WITH_TOKENS, COST, TOOL_CALLS)
"""The series of plain amounts, which no detector watches."""
TOOL = "usage:tool"
"""The label by which `TOOL_CALLS` is sliced."""

TOKENS_BY_MODEL = "tokens_by_model"
"""Set in `metadata` where a run used several models or a prompt cache: each model's `Tokens`."""

_LOG_RANGE = log(1e6)


class Measure(NamedTuple):
    """An amount that the drop detector watches, as a score that falls with its logarithm.

    So a doubling is the same fall at any level, and one very slow run weighs little.
    """

    name: str
    unit: str
    resolution: float
    """Amounts that are well under this count as alike, as do those over a million times it."""
    rise: str
    """What an agent does when it rises."""

    def score(self, amount: float) -> float:
        return max(0.0, 1 - log1p(amount / self.resolution) / _LOG_RANGE)

    def typical(self, mean_score: float) -> float:
        """The amount that a mean score stands for, which is close to the geometric mean."""
        return self.resolution * expm1((1 - mean_score) * _LOG_RANGE)

    def in_words(self, amount: float) -> str:
        figure = f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
        return f"{figure} {self.unit}"


LATENCY, TOKENS = "usage:latency", "usage:tokens"
MEASURES = {
    LATENCY: Measure("latency", "s", 0.05, "is slower"),
    TOKENS: Measure("token count", "tokens", 20, "uses more tokens"),
}
USAGE_SERIES = (*MEASURES, *TOTALS)


def as_shown(dimension: str, mean: float) -> float:
    """A series' mean as people read it: a score, or a measure's typical amount."""
    return MEASURES[dimension].typical(mean) if dimension in MEASURES else mean


def fall_in_score(factor: float) -> float:
    """By how much a measure's score falls when its amount is multiplied."""
    return log(factor) / _LOG_RANGE


class Tokens(NamedTuple):
    input: int
    output: int
    cache_read: int = 0
    """This and `cache_write` are parts of `input`."""
    cache_write: int = 0


class ModelUsage(Struct, array_like=True, omit_defaults=True, gc=False):
    model: str
    input_tokens: int
    output_tokens: int
    cost: float | None
    """None if the model has no price."""
    lacks_cache_price: bool = False
    """Its cached tokens have no price, and `cost` leaves them out."""


class Usage(Struct, array_like=True, omit_defaults=True, gc=False):
    """Of one run. Its names are redacted and bounded."""

    seconds: float | None
    models: list[ModelUsage]
    has_failed: bool = False
    calls: list[tuple[str, bool]] = []
    """Each call's tool, and whether it gave an error."""

    def amounts(self) -> dict[str, float]:
        """By measure. A failed run has none, or the end of an outage would look like a rise."""
        if self.has_failed:
            return {}
        found = {LATENCY: self.seconds} if self.seconds else {}
        if tokens := sum([one.input_tokens + one.output_tokens for one in self.models]):
            found[TOKENS] = tokens
        return found


read_usage = json.Decoder(Usage).decode
