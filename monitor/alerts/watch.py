"""Turns what the detectors see into the alerts of the store, which all replicas share."""

import logging
import time
from collections.abc import Iterator
from operator import attrgetter

from msgspec.structs import replace

from monitor.alerts.cause import concentrated_in
from monitor.alerts.detector import Drop
from monitor.alerts.track import AHEAD_SECONDS, Track
from monitor.errors import UnavailableError
from monitor.store import Connection, Store, alerts, minutes
from monitor.store.alerts import Alert, Series

log = logging.getLogger(__name__)

FRESH_SECONDS = 3600
"""A series whose latest score is older is history, and raises no alert."""
SILENT_SECONDS = 86400
"""Without a score for this long, a series is forgotten and its alert ends."""
LAGGING_SECONDS = 300
HOLD_SECONDS = 120
"""How long a drop that is found among late scores may wait for more of them."""
OVERLAP_SECONDS = 60
"""Changes are asked for again for this long, since commits are slow and clocks differ."""
CPU_SECONDS = 0.3
"""Spent on detectors in one look. The series that are left come first in the next."""
MAX_TRACKS = 10_000


class Watch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tracks: dict[Series, Track] = {}  # least recently changed first
        self._changes: dict[Series, minutes.Change] = {}
        self._due: dict[Series, int] = {}  # the earliest minute to read again
        self._looked: float | None = None

    @property
    def known(self) -> list[Series]:
        """Most recently changed first."""
        return list(reversed(self._tracks))

    def look(self, now: float) -> list[Alert]:
        """Judge what has changed, and return the alerts that stand. Blocks on the store."""
        with self._store.read() as conn:
            standing = {alert.series: alert for alert in alerts.standing(conn)}
            self._find_due(conn, standing, now)
            behind = self._refresh(conn, int(now))
            news = list(self._news(conn, standing, behind, int(now)))
        self._forget_old(now)
        if not news:
            return list(standing.values())
        try:
            with self._store.write() as conn:
                alerts.take_turn(conn)
                for track, alert in news:
                    self._record(conn, track, alert)
                return alerts.standing(conn)
        except UnavailableError:
            for track, _ in news:
                track.is_outdated = True  # it may be ahead of the store
            raise

    def _find_due(self, conn: Connection, standing: dict[Series, Alert], now: float) -> None:
        since = now - FRESH_SECONDS if self._looked is None else min(self._looked, now)
        changes = minutes.changed_since(conn, since - OVERLAP_SECONDS)
        due = {series: 0 for series in standing if series not in self._tracks}
        due |= {s: c.earliest_minute for s, c in changes.items() if c != self._changes.get(s)}
        for series, track in self._tracks.items():
            has_alert, newest = track.recorded or series in standing, track.detector.newest
            if has_alert and not track.follows(standing.get(series)):
                track.is_outdated = True
            if track.is_outdated or track.read_at < newest + 60 <= now:  # its minute is over
                due.setdefault(series, newest)
        for series, minute in due.items():
            if series in self._due or series in self._tracks or len(self._due) < MAX_TRACKS:
                self._due[series] = min(minute, self._due.get(series, minute))
        self._changes, self._looked = changes, now

    def _refresh(self, conn: Connection, now: int) -> set[Series]:
        """Returns the series that are behind the store or the clock, whose drops may be over."""
        behind, deadline = set(), time.thread_time() + CPU_SECONDS
        for series, minute in list(self._due.items()):
            if time.thread_time() > deadline:
                break
            old = self._tracks.pop(series, None)
            before = old.detector.newest if old else 0
            track = old if old and old.catch_up(conn, minute, now) else Track(conn, series, now)
            self._tracks[series] = track
            del self._due[series]
            if before + 120 < track.detector.newest < now - LAGGING_SECONDS:
                behind.add(series)  # a backlog is being replayed
            drop = None if track.recorded else track.detector.drop
            if drop and max(minute, drop.started) < now - LAGGING_SECONDS:
                # The backlog may run beside live traffic, and the recovery be still to come.
                track.held_since = (old and old.held_since) or now
                if now < track.held_since + HOLD_SECONDS:
                    behind.add(series)
            else:
                track.held_since = None
        return behind | self._due.keys()

    def _news(
        self, conn: Connection, standing: dict[Series, Alert], behind: set[Series], now: int
    ) -> Iterator[tuple[Track, Alert]]:
        """The alerts to raise, update or end."""
        dropped = [each for each in self._tracks.values() if each.recorded or each.detector.drop]
        newest_of_dimension: dict[tuple[str, str], int] = {}
        for series, track in self._tracks.items() if dropped else ():
            newest = max(track.detector.newest, newest_of_dimension.get(series[:2], 0))
            newest_of_dimension[series[:2]] = newest
        for track in dropped:
            series, newest, old = track.series, track.detector.newest, standing.get(track.series)
            is_redefined = newest < newest_of_dimension[series[:2]]
            if series in behind:
                continue
            if old is not None and track.recorded and track.follows(old):
                alert = _ended(old, track.recorded, newest, is_redefined, now)
                if alert is None and not _is_described(track.recorded, old):
                    alert = replace(_described(conn, series, track.recorded, now), id=old.id)
                if alert is not None:
                    yield track, alert
            elif not track.recorded and not is_redefined and newest >= now - FRESH_SECONDS:
                assert track.detector.drop is not None
                yield track, _described(conn, series, track.detector.drop, now)

    def _record(self, conn: Connection, track: Track, alert: Alert) -> None:
        if not track.follows(alerts.latest(conn, track.series)):
            track.is_outdated = True
            return
        track.alert = alerts.save(conn, alert)
        track.recorded = None if alert.ending else track.detector.drop
        track.is_outdated = alert.ending is not None
        if alert.ending or not alert.id:
            event = alert.ending or "raised"
            log.info("alert %d on %s: %s", track.alert.id, alert.dimension, event)

    def _forget_old(self, now: float) -> None:
        excess = len(self._tracks) - MAX_TRACKS
        for position, (series, track) in enumerate(list(self._tracks.items())):
            if not track.recorded and (position < excess or track.read_at < now - SILENT_SECONDS):
                del self._tracks[series]


def _ended(alert: Alert, drop: Drop, newest: int, is_redefined: bool, now: int) -> Alert | None:
    if drop.resumed is not None:
        alert = replace(alert, mean=drop.mean, scored=drop.scored, baseline_sums=drop.resumed[:])
        return replace(alert, ended=drop.ended, ending="recovered")
    if is_redefined or newest < now - SILENT_SECONDS:
        ending = "redefined" if is_redefined else "silent"
        return replace(alert, ended=max(newest, alert.started), ending=ending)
    return None


def _is_described(drop: Drop, alert: Alert) -> bool:
    # Replicas add the same scores up in different orders.
    return drop.scored == alert.scored and abs(drop.mean - alert.mean) < 1e-6


def _described(conn: Connection, series: Series, drop: Drop, now: int) -> Alert:
    during = minutes.groups(conn, series, max(drop.began, now - 86400), now + AHEAD_SECONDS)
    before = minutes.groups(conn, series, drop.began - 3600, drop.began - 60)
    version, model = (
        concentrated_in(attrgetter(label), during, before, drop.baseline.mean)
        for label in ("version", "model")
    )
    return Alert(
        **series._asdict(),
        began=drop.began,
        started=drop.started,
        baseline=drop.baseline.mean,
        mean=drop.mean,
        scored=drop.scored,
        version=version,
        model=model,
        baseline_sums=tuple(drop.baseline),
    )
