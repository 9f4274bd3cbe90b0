"""Turns what the detectors see into the alerts of the store, which all replicas share."""

import logging
from operator import attrgetter

from msgspec.structs import replace

from monitor.alerts.cause import concentrated_in
from monitor.alerts.detector import Drop
from monitor.alerts.track import AHEAD_SECONDS, Track
from monitor.store import Connection, Store, alerts, minutes
from monitor.store.alerts import Alert, Series

log = logging.getLogger(__name__)

FRESH_SECONDS = 3600
"""A series whose latest score is older is history, and raises no alert."""
SILENT_SECONDS = 86400
"""Without a score for this long, a series is forgotten and its alert ends."""
LAGGING_SECONDS = 300
OVERLAP_SECONDS = 60
"""Changes are asked for again for this long, since commits are slow and clocks differ."""
MAX_TRACKS = 10_000


class Watch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tracks: dict[Series, Track] = {}  # least recently changed first
        self._changes: dict[Series, minutes.Change] = {}
        self._looked: float | None = None

    @property
    def known(self) -> list[Series]:
        """Most recently changed first."""
        return list(reversed(self._tracks))

    def look(self, now: float) -> list[Alert]:
        """Judge what has changed, and return the alerts that stand. Blocks on the store."""
        with self._store.read() as conn:
            standing = {alert.series: alert for alert in alerts.standing(conn)}
            replaying = self._refresh(conn, standing, now)
            news = self._news(conn, standing, replaying, int(now))
        self._forget_old(now)
        if not news:
            return list(standing.values())
        try:
            with self._store.write() as conn:
                alerts.take_turn(conn)
                for track, alert in news:
                    self._record(conn, track, alert)
                return alerts.standing(conn)
        except BaseException:
            # The tracks may now be ahead of the store.
            self._tracks, self._changes, self._looked = {}, {}, None
            raise

    def _refresh(self, conn: Connection, standing: dict[Series, Alert], now: float) -> set[Series]:
        """Returns the series that are still being replayed, whose drops may be long over."""
        since = now - FRESH_SECONDS if self._looked is None else min(self._looked, now)
        changes = minutes.changed_since(conn, since - OVERLAP_SECONDS)
        changed = {s: c.earliest_minute for s, c in changes.items() if c != self._changes.get(s)}
        outdated = standing.keys() - self._tracks.keys()
        for series, track in self._tracks.items():
            has_alert = track.recorded or series in standing
            if track.is_outdated or (has_alert and not track.follows(standing.get(series))):
                outdated.add(series)
        replaying = set()
        for series in changed.keys() | outdated:
            old = self._tracks.get(series)
            before = old.detector.newest if old else 0
            if old and series not in outdated and old.catch_up(conn, changed[series], int(now)):
                track = old
            else:
                track = Track(conn, series, int(now))
            self._tracks.pop(series, None)
            self._tracks[series] = track
            if before + 120 < track.detector.newest < now - LAGGING_SECONDS:
                replaying.add(series)
        self._changes, self._looked = changes, now
        return replaying

    def _news(
        self, conn: Connection, standing: dict[Series, Alert], replaying: set[Series], now: int
    ) -> list[tuple[Track, Alert]]:
        """The alerts to raise, update or end."""
        tracks = [track for track in self._tracks.values() if track.recorded or track.detector.drop]
        newest_of_dimension: dict[tuple[str, str], int] = {}
        for series, track in self._tracks.items() if tracks else ():
            newest = max(track.detector.newest, newest_of_dimension.get(series[:2], 0))
            newest_of_dimension[series[:2]] = newest
        news = []
        for track in tracks:
            series, newest = track.series, track.detector.newest
            is_redefined = newest < newest_of_dimension[series[:2]]
            if drop := track.recorded:
                old = standing.get(series)
                if old is None or not track.follows(old):
                    continue  # another replica has just raised it
                alert = old
                if drop.resumed is not None:
                    alert = replace(old, mean=drop.mean, scored=drop.scored)
                    alert = replace(alert, baseline_sums=tuple(drop.resumed))
                    alert = replace(alert, ended=drop.ended, ending="recovered")
                elif is_redefined or newest < now - SILENT_SECONDS:
                    alert = replace(old, ended=max(newest, old.started))
                    alert = replace(alert, ending="redefined" if is_redefined else "silent")
                elif (drop.mean, drop.scored) != (old.mean, old.scored):
                    alert = replace(_described(conn, series, drop, now), id=old.id)
                if alert != old:
                    news.append((track, alert))
            elif newest >= now - FRESH_SECONDS and not is_redefined and series not in replaying:
                assert track.detector.drop is not None
                news.append((track, _described(conn, series, track.detector.drop, now)))
        return news

    def _record(self, conn: Connection, track: Track, alert: Alert) -> None:
        if not track.follows(alerts.latest(conn, track.series)):
            track.is_outdated = True
            return
        track.alert = alerts.save(conn, alert)
        track.recorded = None if alert.ending else track.detector.drop
        track.is_outdated = alert.ending is not None
        if alert.ending or not alert.id:
            log.info(
                "alert %d on %s: %s", track.alert.id, alert.dimension, alert.ending or "raised"
            )

    def _forget_old(self, now: float) -> None:
        excess = len(self._tracks) - MAX_TRACKS
        for position, (series, track) in enumerate(list(self._tracks.items())):
            if not track.recorded and (position < excess or track.read_at < now - SILENT_SECONDS):
                del self._tracks[series]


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
