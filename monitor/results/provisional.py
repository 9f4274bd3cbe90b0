"""Lets a run's root replace the result that was made without it, and counts the run once.

The store's sums can be taken back. A Prometheus counter cannot, so a provisional result's scores
reach the metrics only after its root has had more time to come.
"""

import threading
import time
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from cachetools import FIFOCache
from msgspec.structs import replace

from monitor.config import Config
from monitor.formats.outcome import is_provisional
from monitor.series import OVERALL, Tally, overall_score
from monitor.store import Connection, provisional, series
from monitor.store.provisional import CLOCK_SLACK_SECONDS, RunTime
from monitor.store.results import Stored, end_of, time_of
from scorers import Result, Score

WITHHELD_ROOT_WAITS = 5
"""How long scores are kept from the metrics, in multiples of `assembly.root_wait_seconds`."""
MAX_WITHHELD = 5000

ResultKey = tuple[str, str]
"""An agent and an id."""


class Replaced(NamedTuple):
    keys: list[ResultKey]
    feedback: dict[str, Score]
    """What people said of the run, which holds whatever its spans show."""
    exported: set[str]
    """The judged and sampled dimensions on which Prometheus has counted the run."""


def remove_replaced(
    conn: Connection,
    raw: Sequence[Result],
    entries: Sequence[Stored],
    config: Config,
    overall_fingerprint: str,
) -> dict[int, Replaced]:
    """Remove the provisional results that these new ones replace, and take back their sums.

    Returns what each one replaced, by its place in `entries`.
    """
    trace_ids = [key for entry in entries if (key := entry.result.interaction.trace_id)]
    waiting = provisional.in_traces(conn, trace_ids)
    replaced: dict[int, Replaced] = {}
    for place, entry in enumerate(entries if waiting else ()):
        for old in waiting.get(entry.result.interaction.trace_id or "", ()):
            if _replaces(entry.result, raw[place], old) and (
                taken := provisional.take(conn, old.seq)
            ):
                found = replaced.setdefault(place, Replaced([], {}, set()))
                found.keys.append((old.agent, old.id))
                old_entry, uncounted = taken
                _take_back(conn, old_entry.result, uncounted, config, overall_fingerprint, found)
    return replaced


def _replaces(new: Result, raw: Result, old: RunTime) -> bool:
    start, end = time_of(raw.interaction), end_of(raw.interaction)
    is_final = not is_provisional(raw.interaction)
    is_same_run = new.id == old.id or (
        new.interaction.agent == old.agent and old.began_within(start, end)
    )
    return is_same_run and (is_final or end > old.end + CLOCK_SLACK_SECONDS)


def _take_back(
    conn: Connection,
    old: Result,
    uncounted: set[str],
    config: Config,
    overall_fingerprint: str,
    replaced: Replaced,
) -> None:
    """Subtract the scorers' scores from the store's sums, and note in `replaced` what stays."""
    of_scorers = {dimension.name for dimension in config.active_dimensions}
    inline = {dimension.name for dimension in config.inline_dimensions}
    counted = {n: s for n, s in old.scores.items() if n in of_scorers and n not in uncounted}
    as_first_counted = replace(old, passed=inline.isdisjoint(old.failed_dimensions))
    tally = Tally()
    overall = overall_score(as_first_counted, overall_fingerprint)
    tally.take_back(old.interaction, {**counted, OVERALL: overall})
    series.add(conn, tally)
    provisional.drop_empty_sums(conn, old.interaction.agent, time_of(old.interaction))
    replaced.feedback.update({n: s for n, s in old.scores.items() if n not in of_scorers})
    replaced.exported.update(counted.keys() - inline)


class WithheldScores:
    """Decides when the scores of provisional results, and of their replacements, are exported."""

    def __init__(self, config: Config) -> None:
        self._seconds = WITHHELD_ROOT_WAITS * config.assembly.root_wait_seconds
        self._held: dict[ResultKey, tuple[float, Tally]] = {}
        self._exported: FIFOCache[ResultKey, None] = FIFOCache(10 * MAX_WITHHELD)
        self._exported_dimensions: FIFOCache[ResultKey, set[str]] = FIFOCache(MAX_WITHHELD)
        self._lock = threading.Lock()

    def add(
        self, key: ResultKey, tally: Tally, replaced: Replaced | None, final: bool
    ) -> list[Tally]:
        """Call once the result is committed. Returns the oldest scores, if too many are held.

        A run that has been exported is not exported again.
        """
        replaces, dimensions = (replaced.keys, set(replaced.exported)) if replaced else ([], set())
        with self._lock:
            for old in replaces:
                self._held.pop(old, None)
                dimensions |= self._exported_dimensions.pop(old, set())
            if dimensions:
                self._exported_dimensions[key] = dimensions
            if any(old in self._exported for old in replaces):
                self._exported[key] = None
            else:
                self._held[key] = (0 if final else time.monotonic() + self._seconds, tally)
            return self._take(list(islice(self._held, max(len(self._held) - MAX_WITHHELD, 0))))

    def exported_dimensions(self, key: ResultKey) -> set[str]:
        """Those whose deferred score was exported for a result that this one replaced."""
        with self._lock:
            return self._exported_dimensions.get(key, set())

    def take_due(self) -> list[Tally]:
        now = time.monotonic()
        with self._lock:
            return self._take([key for key, (until, _) in self._held.items() if until <= now])

    def _take(self, keys: list[ResultKey]) -> list[Tally]:
        self._exported.update(dict.fromkeys(keys))
        return [self._held.pop(key)[1] for key in keys]
