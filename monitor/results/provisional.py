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
from msgspec.structs import astuple, replace

from monitor.config import Config
from monitor.formats.outcome import is_provisional
from monitor.series import OVERALL, Sums, Tally, overall_score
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
                found = replaced.setdefault(place, Replaced([], {}))
                found.keys.append((old.agent, old.id))
                old_entry, uncounted = taken
                feedback = _take_back(
                    conn, old_entry.result, uncounted, config, overall_fingerprint
                )
                found.feedback.update(feedback)
    return replaced


def _replaces(new: Result, raw: Result, old: RunTime) -> bool:
    start, end = time_of(raw.interaction), end_of(raw.interaction)
    is_final = not is_provisional(raw.interaction)
    is_same_run = new.id == old.id or (
        new.interaction.agent == old.agent and old.began_within(start, end)
    )
    return is_same_run and (is_final or end > old.end + CLOCK_SLACK_SECONDS)


def _take_back(
    conn: Connection, old: Result, uncounted: set[str], config: Config, overall_fingerprint: str
) -> dict[str, Score]:
    """Subtract the scorers' scores from the store's sums, and return the other scores."""
    of_scorers = {dimension.name for dimension in config.active_dimensions}
    inline = {dimension.name for dimension in config.inline_dimensions}
    counted = {n: s for n, s in old.scores.items() if n in of_scorers and n not in uncounted}
    as_first_counted = replace(old, passed=inline.isdisjoint(old.failed_dimensions))
    tally = Tally()
    overall = overall_score(as_first_counted, overall_fingerprint)
    tally.add(old.interaction, {**counted, OVERALL: overall})
    for observed in {observed for _, _, observed in tally.series()}:
        observed.sums = Sums(*(-value for value in astuple(observed.sums)))
    series.add(conn, tally)
    provisional.drop_empty_sums(conn, old.interaction.agent, time_of(old.interaction))
    return {name: score for name, score in old.scores.items() if name not in of_scorers}


class WithheldScores:
    """Decides when the scores of provisional results, and of their replacements, are exported."""

    def __init__(self, config: Config) -> None:
        self._seconds = WITHHELD_ROOT_WAITS * config.assembly.root_wait_seconds
        self._held: dict[ResultKey, tuple[float, Tally]] = {}
        self._exported: FIFOCache[ResultKey, None] = FIFOCache(10 * MAX_WITHHELD)
        self._lock = threading.Lock()

    def add(
        self, key: ResultKey, tally: Tally, replaces: Sequence[ResultKey], final: bool
    ) -> list[Tally]:
        """Call once the result is committed. Returns the oldest scores, if too many are held.

        A run that has been exported is not exported again.
        """
        with self._lock:
            for old in replaces:
                self._held.pop(old, None)
            if any(old in self._exported for old in replaces):
                self._exported[key] = None
            else:
                self._held[key] = (0 if final else time.monotonic() + self._seconds, tally)
            return self._take(list(islice(self._held, max(len(self._held) - MAX_WITHHELD, 0))))

    def take_due(self) -> list[Tally]:
        now = time.monotonic()
        with self._lock:
            return self._take([key for key, (until, _) in self._held.items() if until <= now])

    def _take(self, keys: list[ResultKey]) -> list[Tally]:
        self._exported.update(dict.fromkeys(keys))
        return [self._held.pop(key)[1] for key in keys]
