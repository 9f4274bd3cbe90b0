"""Each agent's dimensions over a span of time."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import Query
from msgspec import Struct
from pydantic import Field

from monitor.series import OVERALL, Sums
from monitor.store import Connection, alerts, series
from monitor.store.series import HOUR, SeriesRow
from monitor.usage import MEASURES, as_shown
from monitor.web import lookup
from monitor.web.context import Services
from monitor.web.inputs import MAX_ID, Parameters
from monitor.web.usage import AgentUsage, agent_usage

Range = Literal["1h", "6h", "24h", "7d", "30d"]

RANGES: dict[Range, tuple[int, int]] = {
    "1h": (HOUR, 60),
    "6h": (6 * HOUR, 300),
    "24h": (24 * HOUR, HOUR),
    "7d": (7 * 24 * HOUR, 3 * HOUR),
    "30d": (30 * 24 * HOUR, 12 * HOUR),
}
"""Each range's length and the length of its steps, in seconds."""

AGENTS_PER_PAGE = 6
VERSIONS_SHOWN = 5


class OverviewSearch(Parameters):
    range: Annotated[Range | None, Field(description="By default, one that fits the data.")] = None
    agent: str | None = None
    cursor: Annotated[int, Field(ge=0, le=MAX_ID)] = 0


OverviewQuery = Annotated[OverviewSearch, Query()]


class TimeWindow(NamedTuple):
    since: int
    until: int
    step: int

    @classmethod
    def ending(cls, end: float, length: float, step: int) -> "TimeWindow":
        until = int(end) // step * step + step
        return cls(until - int(length) // step * step, until, step)

    def query(
        self, conn: Connection, where: Mapping[str, str | list[str]], by: Sequence[str], **more: Any
    ) -> list[SeriesRow]:
        """`series.query` within this window, from the coarsest sums that its steps allow."""
        hourly = self.step % HOUR == 0
        return series.query(
            conn, where, by, since=self.since, until=self.until, hourly=hourly, **more
        )


class Point(Struct):
    start: int
    mean: float
    scored: int
    failed: int


class Trend(Struct):
    dimension: str
    mean: float | None
    scored: int
    failed: int
    skipped: int
    errors: int
    points: list[Point]


class VersionSeen(Struct):
    version: str
    first_seen: int
    interactions: int
    is_new: bool
    """It had no traffic before this span of time."""


class AgentOverview(Struct):
    agent: str
    last_hour_seen: int
    interactions: int
    versions: list[VersionSeen]
    dimensions: list[Trend]
    measures: list[Trend]
    """Latency and tokens. Their means are a typical run's amounts."""
    usage: AgentUsage


class Overview(Struct):
    """Times are in unix seconds. Agents with a firing drop come first."""

    range: Range
    since: int
    until: int
    step: int
    agents: list[AgentOverview]
    total: int
    next: int | None


def overview(services: Services, conn: Connection, query: OverviewSearch) -> Overview:
    now = time.time()
    last_hours = series.agents(conn)
    if (only := lookup.as_stored(services, query.agent)) is not None:
        last_hours = {name: hour for name, hour in last_hours.items() if name == only}
    firing = [alert for alert in alerts.firing(conn) if alert.agent in last_hours]
    chosen = query.range or _fitting_range(now, last_hours.values(), firing)
    span = TimeWindow.ending(now, *RANGES[chosen])
    dropping = {alert.agent for alert in firing}
    names = sorted(
        last_hours, key=lambda n: (n not in dropping, last_hours[n] + HOUR <= span.since, n)
    )
    end = query.cursor + AGENTS_PER_PAGE
    order = ["overall", *(dimension.name for dimension in services.config.all_dimensions)]
    agents = []
    for name in names[query.cursor : end]:
        present = series.dimensions(conn, name)
        shown = [each for each in dict.fromkeys([*order, *present]) if each in present]
        found = dimension_trends(conn, name, shown, span)
        count = sum(one.scored + one.skipped for one in found if one.dimension == "overall")
        seen, labels = versions(conn, [name], span), services.config.metrics.labels or ()
        measures = dimension_trends(conn, name, list(MEASURES), span)
        usage = agent_usage(conn, name, [one.version for one in seen], labels, span.since)
        agents.append(AgentOverview(name, last_hours[name], count, seen, found, measures, usage))
    return Overview(chosen, *span, agents, len(names), end if end < len(names) else None)


def dimension_trends(
    conn: Connection, agent: str, dimensions: list[str], span: TimeWindow
) -> list[Trend]:
    """In the given order, without those that have nothing in this span."""
    steps = defaultdict(list)
    for row in span.query(
        conn, {"agent": agent, "dimension": dimensions}, ["dimension"], step=span.step
    ):
        steps[row.key.dimension].append(row)
    return [_trend(name, steps[name]) for name in dimensions if name in steps]


def versions(
    conn: Connection, agents: list[str], span: TimeWindow, limit: int = VERSIONS_SHOWN
) -> list[VersionSeen]:
    """The newest named versions of these agents in this span, the oldest of them first."""
    rows = span.query(conn, {"agent": agents, "dimension": OVERALL}, ["version"], limit=limit + 1)
    named = [row for row in rows if row.key.version][-limit:]
    where: dict[str, str | list[str]] = {"agent": agents, "dimension": OVERALL}
    where["version"] = [row.key.version for row in named]
    hour = span.since // HOUR * HOUR
    earlier = series.query(conn, where, ["version"], until=hour, hourly=True)
    earlier += series.query(conn, where, ["version"], since=hour, until=span.since)
    old = {row.key.version for row in earlier}
    return [
        VersionSeen(key.version, first, sums.scored + sums.skipped, key.version not in old)
        for key, sums, first, _ in named
    ]


def _fitting_range(now: float, last_hours: Iterable[int], drops: Sequence[alerts.Alert]) -> Range:
    """Close in on a fresh drop, and widen until there is traffic to show."""
    if drops and min(drop.began for drop in drops) > now - HOUR / 2:
        return "1h"
    needed = max(6 * HOUR, now + HOUR - max(last_hours, default=now))
    return next((name for name, (length, _) in RANGES.items() if length >= needed), "30d")


def _trend(dimension: str, steps: Sequence[SeriesRow]) -> Trend:
    whole = sum((row.sums for row in steps), Sums())
    points = [
        Point(start, as_shown(dimension, sums.mean), sums.scored, sums.failed)
        for _, sums, start, _ in steps
        if sums.scored
    ]
    mean = as_shown(dimension, whole.mean) if whole.scored else None
    return Trend(dimension, mean, whole.scored, whole.failed, whole.skipped, whole.errors, points)
