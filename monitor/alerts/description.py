"""Makes the alert that describes a drop, with its causes."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from monitor.alerts.cause import Observed, causes_of
from monitor.alerts.detector import Drop
from monitor.alerts.series_state import matching
from monitor.series import SeriesKey, Sums
from monitor.store import Connection, series, slices
from monitor.store.alerts import Alert, Cause

DAY = 86400
RESULTS_DURING, RESULTS_BEFORE = 2000, 3000
"""The latest results of the drop, and from before it, in which causes are looked for."""
GROWTH = 1.25
REFRESH_SECONDS = 300
"""Causes are looked for again once the drop has `GROWTH` times the scores, or after this long."""


class _Search(NamedTuple):
    began: int
    scored: int
    time: int


class Describer:
    def __init__(self) -> None:
        self._searches: dict[SeriesKey, _Search] = {}

    def describe(
        self,
        conn: Connection,
        key: SeriesKey,
        drop: Drop,
        newest: int,
        now: int,
        old: Alert | None = None,
    ) -> Alert:
        """`newest` is the series' latest minute, and `old` the alert that this one updates."""
        last = self._searches.get(key)
        is_recent = last and last.began == drop.began and now < last.time + REFRESH_SECONDS
        if old and last and is_recent and drop.scored < last.scored * GROWTH:
            causes = old.causes
        else:
            causes = _causes(conn, key, drop, newest)
            _begin_with_release(conn, key, drop, causes)
            self._searches[key] = _Search(drop.began, drop.scored, now)
        named = {cause.kind: cause.value for cause in causes if not cause.mix}
        return Alert(
            id=old.id if old else 0,
            agent=key.agent,
            dimension=key.dimension,
            fingerprint=key.fingerprint,
            began=drop.began,
            started=drop.started,
            baseline=drop.baseline.mean,
            mean=drop.mean,
            scored=drop.scored,
            version=named.get("version"),
            model=named.get("model"),
            causes=causes,
            baseline_sums=tuple(drop.baseline),
        )

    def keep_only(self, keys: Collection[SeriesKey]) -> None:
        self._searches = {key: search for key, search in self._searches.items() if key in keys}


def _causes(conn: Connection, key: SeriesKey, drop: Drop, newest: int) -> list[Cause]:
    since, until = max(drop.began, newest - DAY), newest + 60
    read = partial(slices.latest, conn, key.agent, key.dimension)
    if results := read(since, until, RESULTS_DURING):
        during = list(map(Observed.of_result, results))
        before = list(map(Observed.of_result, read(drop.began - DAY, drop.began, RESULTS_BEFORE)))
    else:  # the store is full, or they were erased: only the sums are at hand
        sums = partial(series.query, conn, matching(key), ("version", "model"), scored_only=True)
        during = list(map(Observed.of_series, sums(since=since, until=until)))
        before = list(map(Observed.of_series, sums(since=drop.began - 3600, until=drop.began)))
    return causes_of(during, before, drop.baseline.mean)


def _begin_with_release(conn: Connection, key: SeriesKey, drop: Drop, causes: list[Cause]) -> None:
    """Move the drop's onset up to the first score of the version or model that it is blamed on."""
    blamed = next((c for c in causes if c.kind in ("version", "model") and not c.mix), None)
    if blamed is None:
        return
    where = matching(key)
    seen = series.query(
        conn, where | {blamed.kind: blamed.value}, [blamed.kind], since=drop.began, scored_only=True
    )
    if seen and drop.began < seen[0].first <= drop.started:
        drop.began = seen[0].first
        minutes = series.query(conn, where, since=drop.began, step=60, scored_only=True)
        whole = sum((row.sums for row in minutes), Sums())
        drop.mean, drop.scored = whole.mean, whole.scored
