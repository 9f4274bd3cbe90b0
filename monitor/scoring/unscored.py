"""Counts what was not scored, and remembers why."""

import logging
import threading
import time
from collections import Counter
from typing import get_args

from cachetools import FIFOCache

from monitor.exporters.prometheus.service import NOT_SCORED
from monitor.formats.outcome import NotScored, Reason
from monitor.logs import should_log
from monitor.results.privacy import Privacy
from monitor.store import Store, tombstones, unscored

log = logging.getLogger(__name__)

REMEMBERED = 20_000
ROUTINE_ROWS_PER_MINUTE = 3000
"""Routine reasons can be the bulk of traffic. Past this many, they are only kept in memory."""

_ROUTINE = {
    "sampled_out": "it is not in the sample: see sampling.rate",
    "not_an_agent": "the trace holds no model call or agent span",
    "duplicate": "it is already stored",
    "erased": "it was erased with `forget`, and is not stored again",
}


class Unscored:
    def __init__(self, store: Store, privacy: Privacy) -> None:
        self._store, self._privacy = store, privacy
        self._minute = self._routine_rows = 0
        self._recent: FIFOCache[str, Reason] = FIFOCache(REMEMBERED)
        self._lock = threading.Lock()
        for reason in get_args(Reason):
            NOT_SCORED.labels(reason)

    def record(self, outcomes: list[NotScored]) -> None:
        fixable = [outcome for outcome in outcomes if outcome.reason not in _ROUTINE]
        reasons = {
            self._privacy.key(one.trace_id): (
                one.reason,
                _ROUTINE.get(one.reason) or _detail_of(one),
            )
            for one in (*self._take_routine(outcomes), *fixable)
            if one.trace_id
        }
        if reasons:
            with self._store.write() as conn:
                unscored.add(conn, reasons, time.time())
        for one in fixable:
            if should_log(one.detail if one.reason == "no_content" else one.reason):
                log.warning("not scored (%s): %s", one.reason, _detail_of(one))
        with self._lock:
            for one in outcomes:
                if one.trace_id and one.reason in _ROUTINE:
                    self._recent[one.trace_id[:256]] = one.reason
        for reason, count in Counter(one.reason for one in outcomes).items():
            NOT_SCORED.labels(reason).inc(count)

    def explain(self, key: str) -> tuple[str, str] | None:
        for spelling in (key, key.lower()):
            with self._store.read() as conn:
                if known := unscored.get(conn, self._privacy.key(spelling)):
                    return known
            with self._lock:
                if reason := self._recent.get(spelling):
                    return reason, _ROUTINE[reason]
        with self._store.read() as conn:
            is_erased = tombstones.is_erased(conn, "id", self._privacy.key(key), None)
        return ("erased", _ROUTINE["erased"]) if is_erased else None

    def _take_routine(self, outcomes: list[NotScored]) -> list[NotScored]:
        """Those with a routine reason that still fit in this minute's rows."""
        routine = [one for one in outcomes if one.trace_id and one.reason in unscored.ROUTINE]
        with self._lock:
            if (minute := int(time.time() // 60)) != self._minute:
                self._minute, self._routine_rows = minute, 0
            taken = routine[: ROUTINE_ROWS_PER_MINUTE - self._routine_rows]
            self._routine_rows += len(taken)
        return taken


def _detail_of(outcome: NotScored) -> str:
    if outcome.reason == "internal_error":
        return f"{outcome.detail}; it is kept, see `agent-monitor dead-letters`"
    return outcome.detail.replace("\0", "\ufffd")
