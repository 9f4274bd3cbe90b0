"""The geometry of a trend plot, in a box of 100 by 100 that the page stretches."""

import math
from collections.abc import Iterable, Sequence

from monitor.store.alerts import Alert
from monitor.web.overview import Point, TimeWindow, VersionSeen

LEAST_HEIGHT = 0.1
"""The axis covers at least this much, so that noise does not look like a drop."""

LONGEST_GAP = 4
"""The line breaks between points that are more steps apart than this."""


class Plot:
    def __init__(
        self,
        points: Sequence[Point],
        span: TimeWindow,
        drops: Iterable[Alert] = (),
        versions: Iterable[VersionSeen] = (),
        baseline: float | None = None,
        is_amount: bool = False,
    ) -> None:
        self.points, self.span, self.baseline = points, span, baseline
        levels = [point.mean for point in points] + ([] if baseline is None else [baseline])
        self.top = max(LEAST_HEIGHT, math.ceil(max(levels, default=1) * 10 - 1e-9) / 10)
        lowest = math.floor(min(levels, default=0) * 10 + 1e-9) / 10
        self.bottom = min(lowest, self.top - LEAST_HEIGHT)
        self.is_amount = is_amount
        if is_amount:  # from 0, so that a rise is seen in proportion
            scale = 10 ** math.floor(math.log10(self.top))
            self.top, self.bottom = math.ceil(self.top / scale) * scale, 0
        self.bands = [(self.x(drop.began), self.x(drop.ended or span.until)) for drop in drops]
        began = points[0].start + span.step if points else span.until
        new = (seen for seen in versions if seen.is_new and seen.first_seen >= began)
        self.releases = [(self.x(seen.first_seen), seen.version) for seen in new]

        runs: list[list[Point]] = []
        for point in points:
            if not runs or point.start - runs[-1][-1].start > LONGEST_GAP * span.step:
                runs.append([])
            runs[-1].append(point)
        self.line = self.area = self.dots = ""
        for run in runs:
            places = [(self.x(point.start + span.step / 2), self.y(point.mean)) for point in run]
            path = "M" + "L".join(f"{x} {y}" for x, y in places)
            if len(places) == 1:
                self.dots += f"{path}h0"  # a stroke of no length
            else:
                self.line += path
                self.area += f"{path}V100H{places[0][0]}Z"

    def axis_label(self, level: float) -> str:
        if not self.is_amount:
            return f"{level:.1f}"
        size, suffix = (1e6, "M") if level >= 1e6 else (1e3, "k") if level >= 1e3 else (1, "")
        return f"{level / size:g}{suffix}"

    def x(self, time: float) -> float:
        share = (time - self.span.since) / (self.span.until - self.span.since)
        return round(100 * min(1, max(0, share)), 2)

    def y(self, level: float) -> float:
        return round(100 * (self.top - level) / (self.top - self.bottom), 2)
