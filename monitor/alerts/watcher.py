"""Turns what the detectors see into the alerts of the store, which all replicas share."""

import asyncio
import logging
import time
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from monitor.alerts.cause import concentrated_in
from monitor.alerts.detector import Drop
from monitor.alerts.series_state import AHEAD_SECONDS, DEFINITION, SeriesState, matching
from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.exporters.prometheus.drops import DROPS, LAST_CHECK, ShownDrop
from monitor.logs import should_log
from monitor.series import SeriesKey
from monitor.store import Connection, Store, alerts, series
from monitor.store.alerts import Alert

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
"""Spent on detectors in one update. The series that are left come first in the next."""
MAX_SERIES = 10_000


class AlertUpdater:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._states: dict[SeriesKey, SeriesState] = {}  # least recently changed first
        self._changes: dict[SeriesKey, series.SeriesRow] = {}
        self._due: dict[SeriesKey, int] = {}  # the earliest minute to read again
        self._checked_at: float | None = None

    @property
    def known(self) -> list[SeriesKey]:
        """Most recently changed first."""
        return list(reversed(self._states))

    def update(self, now: float) -> list[Alert]:
        """Judge what has changed, and return the alerts that are firing. Blocks on the store."""
        with self._store.read() as conn:
            firing = {alert.series: alert for alert in alerts.firing(conn)}
            self._find_due(conn, firing, now)
            behind = self._refresh(conn, int(now))
            changed = list(self._alert_changes(conn, firing, behind, int(now)))
        self._forget_old(now)
        if not changed:
            return list(firing.values())
        try:
            with self._store.write() as conn:
                alerts.lock_alerts(conn)
                for state, alert in changed:
                    self._record(conn, state, alert)
                return alerts.firing(conn)
        except UnavailableError:
            for state, _ in changed:
                state.is_outdated = True  # it may be ahead of the store
            raise

    def _find_due(self, conn: Connection, firing: dict[SeriesKey, Alert], now: float) -> None:
        since = now - FRESH_SECONDS if self._checked_at is None else min(self._checked_at, now)
        changed = series.query(
            conn, {}, DEFINITION, changed_since=since - OVERLAP_SECONDS, scored_only=True
        )
        changes = {row.key: row for row in changed}
        due = {key: 0 for key in firing if key not in self._states}
        due |= {s: c.first for s, c in changes.items() if c != self._changes.get(s)}
        for key, state in self._states.items():
            has_alert, newest = state.recorded or key in firing, state.detector.newest
            if has_alert and not state.follows(firing.get(key)):
                state.is_outdated = True
            if state.is_outdated or state.read_at < newest + 60 <= now:  # its minute is over
                due.setdefault(key, newest)
        for key, minute in due.items():
            if key in self._due or key in self._states or len(self._due) < MAX_SERIES:
                self._due[key] = min(minute, self._due.get(key, minute))
        self._changes, self._checked_at = changes, now

    def _refresh(self, conn: Connection, now: int) -> set[SeriesKey]:
        """Returns the series that are behind the store or the clock, whose drops may be over."""
        behind, deadline = set(), time.thread_time() + CPU_SECONDS
        for key, minute in list(self._due.items()):
            if time.thread_time() > deadline:
                break
            old = self._states.pop(key, None)
            before = old.detector.newest if old else 0
            state = old if old and old.catch_up(conn, minute, now) else SeriesState(conn, key, now)
            self._states[key] = state
            del self._due[key]
            if before + 120 < state.detector.newest < now - LAGGING_SECONDS:
                behind.add(key)  # a backlog is being replayed
            drop = None if state.recorded else state.detector.drop
            if drop and max(minute, drop.started) < now - LAGGING_SECONDS:
                # The backlog may run beside live traffic, and the recovery be still to come.
                state.held_since = (old and old.held_since) or now
                if now < state.held_since + HOLD_SECONDS:
                    behind.add(key)
            else:
                state.held_since = None
        return behind | self._due.keys()

    def _alert_changes(
        self, conn: Connection, firing: dict[SeriesKey, Alert], behind: set[SeriesKey], now: int
    ) -> Iterator[tuple[SeriesState, Alert]]:
        """The alerts to raise, update or end."""
        dropped = [each for each in self._states.values() if each.recorded or each.detector.drop]
        newest_of_dimension: dict[tuple[str, str], int] = {}
        for key, state in self._states.items() if dropped else ():
            newest = max(state.detector.newest, newest_of_dimension.get(key[:2], 0))
            newest_of_dimension[key[:2]] = newest
        for state in dropped:
            key, newest, old = state.key, state.detector.newest, firing.get(state.key)
            is_redefined = newest < newest_of_dimension[key[:2]]
            if key in behind:
                continue
            if old is not None and state.recorded and state.follows(old):
                alert = _ended(old, state.recorded, newest, is_redefined, now)
                if alert is None and not _is_described(state.recorded, old):
                    alert = replace(_described(conn, key, state.recorded, now), id=old.id)
                if alert is not None:
                    yield state, alert
            elif not state.recorded and not is_redefined and newest >= now - FRESH_SECONDS:
                assert state.detector.drop is not None
                yield state, _described(conn, key, state.detector.drop, now)

    def _record(self, conn: Connection, state: SeriesState, alert: Alert) -> None:
        if not state.follows(alerts.latest(conn, state.key)):
            state.is_outdated = True
            return
        state.alert = alerts.save(conn, alert)
        state.recorded = None if alert.ending else state.detector.drop
        state.is_outdated = alert.ending is not None
        if alert.ending or not alert.id:
            event = alert.ending or "raised"
            log.info("alert %d on %s: %s", state.alert.id, alert.dimension, event)

    def _forget_old(self, now: float) -> None:
        excess = len(self._states) - MAX_SERIES
        for position, (key, state) in enumerate(list(self._states.items())):
            if not state.recorded and (position < excess or state.read_at < now - SILENT_SECONDS):
                del self._states[key]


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


def _described(conn: Connection, key: SeriesKey, drop: Drop, now: int) -> Alert:
    by_source = partial(series.query, conn, matching(key), ("version", "model"), scored_only=True)
    during = by_source(since=max(drop.began, now - 86400), until=now + AHEAD_SECONDS)
    before = by_source(since=drop.began - 3600, until=drop.began)
    version, model = (
        concentrated_in(label, during, before, drop.baseline.mean) for label in ("version", "model")
    )
    return Alert(
        agent=key.agent,
        dimension=key.dimension,
        fingerprint=key.fingerprint,
        began=drop.began,
        started=drop.started,
        baseline=drop.baseline.mean,
        mean=drop.mean,
        scored=drop.scored,
        version=version,
        model=model,
        baseline_sums=tuple(drop.baseline),
    )


PAUSE_SECONDS = 3


class DropWatcher:
    def __init__(self, config: Config, store: Store) -> None:
        self._updater = AlertUpdater(store)
        self._max_agents = config.metrics.max_agents
        self._pages = config.server.public_url or f"http://localhost:{config.server.port}"

    async def run(self) -> None:
        """Until cancelled. While the store is unavailable, the gauges keep their last values."""
        LAST_CHECK.set_to_current_time()
        while True:
            try:
                await asyncio.to_thread(self._check)
            except UnavailableError as error:
                if should_log("drops"):
                    log.warning("cannot check for drops: %s", error)
            await asyncio.sleep(PAUSE_SECONDS)

    def _check(self) -> None:
        now = time.time()
        firing = {
            (a.agent, a.dimension): self._shown(a) for a in reversed(self._updater.update(now))
        }
        DROPS.show(firing, (key[:2] for key in self._updater.known), self._max_agents)
        LAST_CHECK.set(now)

    def _shown(self, alert: Alert) -> ShownDrop:
        figures = (alert.baseline, alert.mean, alert.scored, alert.began)
        url = f"{self._pages.rstrip('/')}/alerts/{alert.id}"
        return ShownDrop(*figures, alert.version or "", alert.model or "", url)
