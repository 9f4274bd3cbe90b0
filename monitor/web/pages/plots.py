"""The geometry of a trend plot, in a box of 100 by 100 that the page stretches."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from monitor.store.alerts import Alert
from monitor.web.overview import Point, Span, VersionSeen

LEAST_HEIGHT = 0.1
"""The axis covers at least this much, so that noise does not look like a drop."""


class Plot:
    class Band(NamedTuple):
        left: float
        width: float

    def __init__(
        self,
        points: Sequence[Point],
        span: Span,
        drops: Iterable[Alert] = (),
        versions: Iterable[VersionSeen] = (),
        baseline: float | None = None,
    ) -> None:
        self.points, self.span, self.baseline = points, span, baseline
        self._starts = {point.start for point in points}
        levels = [point.mean for point in points] + ([] if baseline is None else [baseline])
        self.top = min(1.0, max(LEAST_HEIGHT, math.ceil(max(levels, default=1) * 10 - 1e-9) / 10))
        lowest = math.floor(min(levels, default=0) * 10 + 1e-9) / 10
        self.bottom = max(0.0, min(lowest, self.top - LEAST_HEIGHT))
        edges = [(self.x(drop.began), self.x(drop.ended or span.until)) for drop in drops]
        self.bands = [self.Band(left, right - left) for left, right in edges if right > left]
        began = points[0].start + span.step if points else span.until
        self.releases = [
            (self.x(v.first_seen), v.version) for v in versions if v.first_seen >= began
        ]

    def x(self, time: float) -> float:
        share = (time - self.span.since) / (self.span.until - self.span.since)
        return round(100 * min(1, max(0, share)), 2)

    def y(self, level: float) -> float:
        return round(100 * (self.top - level) / (self.top - self.bottom), 2)

    @property
    def line(self) -> str:
        """Broken where nothing was scored."""
        return "".join(
            f"{'L' if self._has(p.start, -1) else 'M'}{self._at(p)}" for p in self.points
        )

    @property
    def dots(self) -> str:
        """The points that have no neighbour, each as a stroke of no length."""
        lone = (p for p in self.points if not self._has(p.start, -1) and not self._has(p.start, 1))
        return "".join(f"M{self._at(point)}h0" for point in lone)

    def _has(self, start: int, steps_on: int) -> bool:
        return start + steps_on * self.span.step in self._starts

    def _at(self, point: Point) -> str:
        return f"{self.x(point.start + self.span.step / 2)} {self.y(point.mean)}"
