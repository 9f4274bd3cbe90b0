"""Series of scores and of usage: the key that names one, and the sums that stand for it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct, structs

from monitor.usage import (
    COST,
    INPUT_TOKENS,
    MEASURES,
    OUTPUT_TOKENS,
    RUNS_WITH_TOKENS,
    SECONDS,
    TOOL,
    TOOL_CALLS,
    ModelUsage,
    Usage,
)
from scorers import Interaction, Result, Score
from scorers.fingerprint import fingerprint_of

OVERALL = "overall"
OUTCOME_FINGERPRINT = fingerprint_of("feedback")
"""Of every score that was sent as feedback, under any name, and that no scorer gave."""


class SeriesKey(NamedTuple):
    """A field is empty where it is unknown, or where a query does not group by it."""

    agent: str = ""
    dimension: str = ""
    fingerprint: str = ""
    """Of the dimension's definition. Only scores that share it are comparable."""
    version: str = ""
    model: str = ""
    label: str = ""
    """With `value`, the one label that the series is a slice by. Empty for all traffic."""
    value: str = ""


class Sums(Struct, gc=False):
    """The number, sum and sum of squares of some scores, and how many had another outcome."""

    scored: int = 0
    total: float = 0
    squares: float = 0
    failed: int = 0
    """Among the scored."""
    skipped: int = 0
    errors: int = 0

    @property
    def mean(self) -> float:
        return self.total / self.scored

    @property
    def outcomes(self) -> tuple[int, int, int, int]:
        """How many passed, failed, were skipped and ended in an error."""
        return self.scored - self.failed, self.failed, self.skipped, self.errors

    def add(self, score: Score) -> None:
        if (value := score.score) is not None:
            self.scored += 1
            self.total += value
            self.squares += value * value
            self.failed += not score.passed
        elif score.outcome == "skipped":
            self.skipped += 1
        else:
            self.errors += 1

    def add_amount(self, amount: float) -> None:
        self.scored += 1
        self.total += amount
        self.squares += amount * amount

    def __neg__(self) -> "Sums":
        return Sums(*(-value for value in structs.astuple(self)))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.scored + other.scored,
            self.total + other.total,
            self.squares + other.squares,
            self.failed + other.failed,
            self.skipped + other.skipped,
            self.errors + other.errors,
        )


Minute = tuple[int, Sums]
"""A minute's start in unix seconds, and the scores in it."""


class Observations:
    """One series' new scores: their sums, and each value with a trace to be its exemplar."""

    __slots__ = ("sums", "trace_ids", "values")

    def __init__(self) -> None:
        self.sums = Sums()
        self.values: list[float] = []
        self.trace_ids: dict[float, str | None] = {}


Slice = tuple[str, str]
"""A label and its value."""
Slicer = Callable[[Interaction], Sequence[Slice]]
"""Gives the slices that an interaction counts in, besides the whole of its agent's traffic."""
_Group = defaultdict[tuple[str, str | None], Observations]
"""By dimension and fingerprint."""


class Tally:
    """The scores and usage of one transaction, grouped once for both the store and the metrics."""

    def __init__(self, slices: Slicer = lambda _: ()) -> None:
        self._slices = slices
        self._groups: defaultdict[tuple[str, int, str, str, str, str], _Group] = defaultdict(
            lambda: defaultdict(Observations)
        )
        """By agent, minute, version, model, label and value."""

    def add(
        self, interaction: Interaction, scores: Mapping[str, Score], usage: Usage | None = None
    ) -> None:
        assert interaction.timestamp is not None
        agent, version, trace_id = (
            interaction.agent,
            interaction.version or "",
            interaction.trace_id,
        )
        minute = int(interaction.timestamp.timestamp()) // 60 * 60
        groups = self._groups
        whole = groups[agent, minute, version, interaction.model or "", "", ""]
        sliced = [groups[agent, minute, "", "", *one] for one in self._slices(interaction)]
        for group in (whole, *sliced):
            for name, score in scores.items():
                observed = group[name, score.fingerprint]
                observed.sums.add(score)
                if (value := score.score) is not None:
                    observed.values.append(value)
                    observed.trace_ids[value] = trace_id
            if usage is not None:
                _add_run(group, usage)
        if usage is None:
            return
        for used in usage.models:
            for group in (groups[agent, minute, version, used.model, "", ""], *sliced):
                _add_tokens(group, used)
        for tool, has_failed in usage.calls:
            for group in (groups[agent, minute, version, "", TOOL, tool], whole, *sliced):
                calls = group[TOOL_CALLS, None].sums
                calls.scored += 1
                calls.failed += has_failed

    def take_back(
        self, interaction: Interaction, scores: Mapping[str, Score], usage: Usage | None = None
    ) -> None:
        """Subtract what was added before. Only the store's sums can go down."""
        added = Tally(self._slices)
        added.add(interaction, scores, usage)
        for source, group in added._groups.items():
            for series, observed in group.items():
                self._groups[source][series].sums += -observed.sums

    def series(self) -> Iterator[tuple[SeriesKey, int, Observations]]:
        """Each series and minute that has something new."""
        for (agent, minute, *rest), group in self._groups.items():
            for (name, fingerprint), observed in group.items():
                yield SeriesKey(agent, name, fingerprint or "", *rest), minute, observed


def _add_run(group: _Group, usage: Usage) -> None:
    for name, amount in usage.amounts().items():
        group[name, None].sums.add_amount(MEASURES[name].score(amount))
    if usage.models:
        group[RUNS_WITH_TOKENS, None].sums.add_amount(1)
    if usage.seconds:
        observed = group[SECONDS, None]
        observed.sums.add_amount(usage.seconds)
        observed.values.append(usage.seconds)


def _add_tokens(group: _Group, used: ModelUsage) -> None:
    group[INPUT_TOKENS, None].sums.add_amount(used.input_tokens)
    group[OUTPUT_TOKENS, None].sums.add_amount(used.output_tokens)
    if used.cost is None or used.lacks_cache_price:
        group[COST, None].sums.skipped += 1
    if used.cost is not None:
        group[COST, None].sums.add_amount(used.cost)


def overall_score(result: Result, fingerprint: str | None = None) -> Score:
    """A result's `overall` and verdict, as the score of one more dimension."""
    if result.overall is None:
        return Score(None, outcome="skipped", fingerprint=fingerprint)
    return Score(result.overall, passed=result.passed, fingerprint=fingerprint)
