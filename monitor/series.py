"""The scores of one transaction, grouped once for both the rollups and the metrics."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from scorers import Interaction, Score


class SeriesKey(NamedTuple):
    agent: str
    dimension: str
    minute: int
    version: str
    model: str
    fingerprint: str


class Counts:
    __slots__ = ("errors", "failed", "fingerprint", "skipped", "trace_ids", "values")

    def __init__(self) -> None:
        self.values: list[float] = []
        self.trace_ids: dict[float, str | None] = {}
        """A trace for each value, to be its exemplar."""
        self.failed = self.skipped = self.errors = 0
        self.fingerprint: str | None = None


class Tally:
    def __init__(self) -> None:
        self._groups: defaultdict[tuple[str, int, str, str], defaultdict[str, Counts]] = (
            defaultdict(lambda: defaultdict(Counts))
        )

    def add(self, interaction: Interaction, scores: Mapping[str, Score]) -> None:
        assert interaction.timestamp is not None
        minute = int(interaction.timestamp.timestamp()) // 60 * 60
        labels = (interaction.agent, minute, interaction.version or "", interaction.model or "")
        group, trace_id = self._groups[labels], interaction.trace_id
        for name, score in scores.items():
            counts, value = group[name], score.score
            counts.fingerprint = score.fingerprint
            if value is not None:
                counts.values.append(value)
                counts.trace_ids[value] = trace_id
                counts.failed += not score.passed
            elif score.outcome == "skipped":
                counts.skipped += 1
            else:
                counts.errors += 1

    def series(self) -> Iterator[tuple[SeriesKey, Counts]]:
        for (agent, minute, version, model), group in self._groups.items():
            for name, counts in group.items():
                fingerprint = counts.fingerprint or ""
                yield SeriesKey(agent, name, minute, version, model, fingerprint), counts


Minute = tuple[int, float, float, float]
"""Its start, and the number, sum and sum of squares of its scores."""
