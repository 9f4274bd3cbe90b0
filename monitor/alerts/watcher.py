"""Turns what the detectors see into the alerts of the store, which all replicas share."""

import asyncio
import logging
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from monitor.alerts.cause import in_words
from monitor.alerts.description import Describer
from monitor.alerts.detector import Drop
from monitor.alerts.evidence import Baseline
from monitor.alerts.paging import by_incident, is_confirmed
from monitor.alerts.series_state import DEFINITION, SeriesState, minutes_of
from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.exporters.prometheus.drops import DROPS, LAST_CHECK, ShownDrop, ShownPage, ShownRise
from monitor.formats.labels import identifies_a_person
from monitor.logs import should_log
from monitor.series import OVERALL, Minute, SeriesKey
from monitor.store import Connection, Store, alerts, series
from monitor.store.alerts import Alert
from monitor.usage import MEASURES, as_shown

log = logging.getLogger(__name__)

FRESH_SECONDS = 3600
"""After a start, the series that have had scores stored within this time are loaded."""
SILENT_SECONDS = 86400
"""A series that has been inactive for longer is history: it raises no alert, and its alert ends."""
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
        self._describer = Describer()
        self._confirmed: set[int] = set()
        self._incidents: dict[int, int] = {}  # by alert
        self._unconfirmed: dict[int, Alert] = {}  # as each was when it was last judged

    @property
    def known(self) -> list[SeriesKey]:
        """Most recently changed first."""
        return list(reversed(self._states))

    def delays(self) -> dict[str, float]:
        """For each agent whose scores are being stored, the age of its newest."""
        newest: dict[str, int] = {}
        for key, row in self._changes.items():
            seen = self._states[key].detector.newest if key in self._states else 0
            newest[key.agent] = max(row.last, seen, newest.get(key.agent, 0))
        return {name: max(0, (self._checked_at or 0) - last - 60) for name, last in newest.items()}

    def confirmed(self, firing: Sequence[Alert]) -> list[Alert]:
        """Those of the firing alerts that should page. Once confirmed, an alert stays so."""
        self._confirmed &= {alert.id for alert in firing}
        judged, self._unconfirmed = self._unconfirmed, {}
        for alert in firing:
            if alert.id in self._confirmed:
                continue
            if judged.get(alert.id) != alert and self._is_confirmed(alert):
                self._confirmed.add(alert.id)
            else:
                self._unconfirmed[alert.id] = alert
        return [alert for alert in firing if alert.id in self._confirmed]

    def incidents(self, confirmed: Sequence[Alert]) -> dict[int, list[Alert]]:
        """By a number that lasts as long as the incident, and that replicas agree on."""
        found: dict[int, list[Alert]] = {}
        for together in by_incident(confirmed):
            known = (self._incidents[one.id] for one in together if one.id in self._incidents)
            number = min(known, default=0) or self._first_alert_since(together[0])
            found.setdefault(number, []).extend(together)
        self._incidents = {one.id: number for number, some in found.items() for one in some}
        return found

    def _first_alert_since(self, alert: Alert) -> int:
        with self._store.read() as conn:
            its_agents = alerts.firing(conn, alert.agent) + alerts.recent(conn, alert.agent)
        return min(one.id for one in (alert, *its_agents) if one.started >= alert.began)

    def _is_confirmed(self, alert: Alert) -> bool:
        with self._store.read() as conn:

            def read(since: int, until: int) -> list[Minute]:
                return minutes_of(conn, alert.series, since=since, until=until)

            last = minutes_of(conn, alert.series, since=alert.began, limit=1)
            baseline = Baseline(*alert.baseline_sums)
            return bool(last) and is_confirmed(
                read, alert.dimension, alert.began, last[0][0], baseline
            )

    def update(self, now: float) -> list[Alert]:
        """Judge what has changed, and return the alerts that are firing. Blocks on the store."""
        with self._store.read() as conn:
            firing = {alert.series: alert for alert in alerts.firing(conn)}
            self._find_due(conn, firing, now)
            behind = self._refresh(conn, int(now))
            changed = list(self._alert_changes(conn, firing, behind, int(now)))
        self._forget_old(now)
        self._describer.keep_only(firing.keys() | {alert.series for _, alert in changed})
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
            conn,
            {},
            DEFINITION,
            changed_since=since - OVERLAP_SECONDS,
            scored_only=True,
            with_usage=True,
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
            is_silent = state.active_at < now - SILENT_SECONDS
            if key in behind:
                continue
            if old is not None and state.recorded and state.follows(old):
                alert = _ended(old, state.recorded, newest, is_redefined, is_silent)
                if alert is None and not _is_described(state.recorded, old):
                    alert = self._describer.describe(conn, key, state.recorded, newest, now, old)
                if alert is not None:
                    yield state, alert
            elif not state.recorded and not is_redefined and not is_silent:
                assert state.detector.drop is not None
                yield state, self._describer.describe(conn, key, state.detector.drop, newest, now)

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


def _ended(
    alert: Alert, drop: Drop, newest: int, is_redefined: bool, is_silent: bool
) -> Alert | None:
    if drop.resumed is not None:
        alert = replace(alert, mean=drop.mean, scored=drop.scored, baseline_sums=drop.resumed[:])
        return replace(alert, ended=drop.ended, ending="recovered")
    if is_redefined or is_silent:
        ending = "redefined" if is_redefined else "silent"
        return replace(alert, ended=max(newest, alert.started), ending=ending)
    return None


def _is_described(drop: Drop, alert: Alert) -> bool:
    # Replicas add the same scores up in different orders.
    return drop.scored == alert.scored and abs(drop.mean - alert.mean) < 1e-6


PAUSE_SECONDS = 3


class DropWatcher:
    def __init__(self, config: Config, store: Store) -> None:
        self._updater = AlertUpdater(store)
        self._config = config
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
        found = self._updater.update(now)
        firing = {(a.agent, a.dimension): self._shown(a) for a in reversed(found)}
        confirmed = sorted(self._updater.confirmed(found), key=_clearest_last)
        incidents = self._updater.incidents([alert for alert in confirmed if not alert.measure])
        drops = {
            (some[0].agent, str(number)): self._page(max(some, key=_clearest_last), found)
            for number, some in incidents.items()
        }
        rises = {a.agent: self._rise(a, confirmed) for a in confirmed if a.measure}
        known = (key[:2] for key in self._updater.known)
        max_agents = self._config.metrics.max_agents
        DROPS.show(firing, known, max_agents, drops, rises, self._updater.delays())
        LAST_CHECK.set(now)

    def _shown(self, alert: Alert) -> ShownDrop:
        before, during = (as_shown(alert.dimension, x) for x in (alert.baseline, alert.mean))
        figures = (before, during, alert.scored, alert.began)
        return ShownDrop(*figures, alert.version or "", alert.model or "", self._url(alert))

    def _page(self, lead: Alert, firing: Sequence[Alert]) -> ShownPage:
        names = sorted(alert.dimension for alert in firing if alert.agent == lead.agent)
        dimensions = ", ".join(name for name in names if name not in MEASURES)
        return ShownPage(lead.dimension, dimensions, self._cause(lead), self._url(lead))

    def _rise(self, lead: Alert, confirmed: Sequence[Alert]) -> ShownRise:
        risen = {alert.dimension for alert in confirmed if alert.agent == lead.agent}
        change = " and ".join(one.rise for name, one in MEASURES.items() if name in risen)
        before, during = lead.level(lead.baseline), lead.level(lead.mean)
        since = f"{datetime.fromtimestamp(lead.began, UTC):%Y-%m-%d %H:%M} UTC"
        figures = f"A typical run went from {before} to {during}, since {since}."
        description = ". ".join(filter(None, (self._cause(lead), figures)))
        return ShownRise(change, description, self._url(lead))

    def _cause(self, alert: Alert) -> str:
        """The words pass through Prometheus, where `forget` cannot reach them."""
        listed = self._config.metrics.labels
        if listed is None:
            return in_words(alert.causes, lambda label: not identifies_a_person(label))
        return in_words(alert.causes, lambda label: label in listed)

    def _url(self, alert: Alert) -> str:
        return f"{self._pages.rstrip('/')}/alerts/{alert.id}"


def _clearest_last(alert: Alert) -> tuple[int, bool, int]:
    return len(alert.causes), alert.dimension != OVERALL, -alert.id
