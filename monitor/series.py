"""Series of scores: the key that names one, and the sums that stand for its scores."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct, structs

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


class Tally:
    """The scores of one transaction, grouped once for both the store and the metrics."""

    def __init__(self) -> None:
        self._groups: defaultdict[
            tuple[str, int, str, str], defaultdict[tuple[str, str | None], Observations]
        ] = defaultdict(lambda: defaultdict(Observations))

    def add(self, interaction: Interaction, scores: Mapping[str, Score]) -> None:
        group, trace_id = self._group_of(interaction), interaction.trace_id
        for name, score in scores.items():
            observed = group[name, score.fingerprint]
            observed.sums.add(score)
            if (value := score.score) is not None:
                observed.values.append(value)
                observed.trace_ids[value] = trace_id

    def take_back(self, interaction: Interaction, scores: Mapping[str, Score]) -> None:
        """Subtract scores that were added before. Only the store's sums can go down."""
        for name, score in scores.items():
            sums = Sums()
            sums.add(score)
            self._group_of(interaction)[name, score.fingerprint].sums += -sums

    def _group_of(self, interaction: Interaction) -> dict[tuple[str, str | None], Observations]:
        assert interaction.timestamp is not None
        minute = int(interaction.timestamp.timestamp()) // 60 * 60
        source = (interaction.agent, minute, interaction.version or "", interaction.model or "")
        return self._groups[source]

    def series(self) -> Iterator[tuple[SeriesKey, int, Observations]]:
        """Each series and minute that has new scores."""
        for (agent, minute, version, model), group in self._groups.items():
            for (name, fingerprint), observed in group.items():
                yield SeriesKey(agent, name, fingerprint or "", version, model), minute, observed


def overall_score(result: Result, fingerprint: str | None = None) -> Score:
    """A result's `overall` and verdict, as the score of one more dimension."""
    if result.overall is None:
        return Score(None, outcome="skipped", fingerprint=fingerprint)
    return Score(result.overall, passed=result.passed, fingerprint=fingerprint)
