"""One series' detector, kept in step with the store."""

from typing import Any

from monitor.alerts.detector import Detector, Drop
from monitor.alerts.evidence import LEAST_MINUTES, LEAST_SCORES, MEMORY_MINUTES, Baseline
from monitor.series import OUTCOME_FINGERPRINT, Minute, SeriesKey, Sums
from monitor.store import Connection, alerts, series
from monitor.store.alerts import Alert

HISTORY_SECONDS = 14 * 86400
HISTORY_MINUTES = 3 * MEMORY_MINUTES
AHEAD_SECONDS = 600
ACCEPTED_SECONDS = 1800
"""How much of an accepted drop's last stretch the new baseline starts with."""
ACCEPTED_SCORES = 100
"""An accepted level weighs at least as much as this many scores, so that a further fall shows."""


DEFINITION = ("agent", "dimension", "fingerprint")
"""The fields of a key that one detector watches."""


def matching(key: SeriesKey) -> dict[str, str]:
    """The filter for a detector's series, over all versions and models."""
    return {name: getattr(key, name) for name in DEFINITION}


def minutes_of(conn: Connection, key: SeriesKey, **span: Any) -> list[Minute]:
    """The minutes that have scores, in order. `span` is as for `series.query`."""
    rows = series.query(conn, matching(key), step=60, scored_only=True, **span)
    return [(row.first, row.sums) for row in rows]


def _accepted_level(conn: Connection, alert: Alert, ended: int) -> Baseline:
    # The drop's first minute may have begun well.
    since = max(alert.began + 60, ended - ACCEPTED_SECONDS)
    minutes = minutes_of(conn, alert.series, since=since, until=ended)
    level = sum((sums for _, sums in minutes), Sums())
    if level.scored < LEAST_SCORES:
        level = Sums(1, alert.mean, alert.mean)  # as varied as passes and failures
    scale = max(1, ACCEPTED_SCORES / level.scored)
    length = max(len(minutes), LEAST_MINUTES)
    return Baseline(length, level.scored * scale, level.total * scale, level.squares * scale)


class SeriesState:
    """All that it knows follows from the rollups and the series' latest alert, so a restarted
    process or another replica arrives at the same."""

    def __init__(self, conn: Connection, key: SeriesKey, now: int) -> None:
        self.key = key
        self.alert = alerts.latest(conn, key)
        self.recorded: Drop | None = None
        """The detector's view of `alert`, if that is firing."""
        self.is_outdated = False
        self.held_since: int | None = None
        self._outcome_stored_at = 0.0
        first, baseline = now - HISTORY_SECONDS, None
        match self.alert:
            case Alert(ending="accepted", ended=int(ended)) as alert:
                first, baseline = max(first, ended), _accepted_level(conn, alert, ended)
            case Alert(ended=int(ended), baseline_sums=sums):
                first, baseline = max(first, ended + 60), Baseline(*sums)
            case Alert() as alert:
                first, baseline = alert.began, Baseline(*alert.baseline_sums)
                self.recorded = Drop(first, alert.started, baseline, alert.mean, alert.scored)
        self.detector = Detector(baseline, self.recorded)
        self._first = first
        self._read(conn, first, now)

    @property
    def active_at(self) -> float:
        """The time of its newest score. Outcomes are late by nature, so theirs is when one came."""
        return max(self.detector.newest, self._outcome_stored_at)

    def catch_up(self, conn: Connection, changed_minute: int, now: int) -> bool:
        """False if a new SeriesState is needed, as after a change that is too far back."""
        first = max(changed_minute, self._first)
        if self.detector.newest:
            first = min(first, self.detector.newest + 60)
        if self.is_outdated or not self.detector.rewind(first):
            return False
        self._read(conn, first, now)
        return True

    def follows(self, latest: Alert | None) -> bool:
        """Has nobody raised or ended an alert of this series behind its back?"""
        if latest is None or self.alert is None:
            return latest is self.alert
        return (latest.id, latest.ended) == (self.alert.id, self.alert.ended)

    def _read(self, conn: Connection, first: int, now: int) -> None:
        found = minutes_of(
            conn, self.key, since=first, until=now + AHEAD_SECONDS, limit=HISTORY_MINUTES
        )
        for start, sums in found:
            self.detector.add(start, sums, in_progress=now < start + 60)
        if self.key.fingerprint == OUTCOME_FINGERPRINT:
            stored_at = series.last_changed(conn, matching(self.key), first)
            self._outcome_stored_at = max(self._outcome_stored_at, stored_at)
        self.read_at = now
