"""Lets a run's root replace the result that was made without it, and counts the run once.

The store's sums can be taken back. A Prometheus counter cannot, so a provisional result's scores
reach the metrics only after its root has had more time to come, unless its agent gets no roots.
"""

import threading
import time
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from cachetools import FIFOCache, TTLCache
from msgspec.structs import replace

from monitor.config import Config
from monitor.exporters.prometheus.scores import ScoreMetrics
from monitor.formats.outcome import is_provisional
from monitor.series import OVERALL, Slicer, Tally, overall_score
from monitor.store import Connection, provisional, series
from monitor.store.provisional import CLOCK_SLACK_SECONDS, RunTime, began_within
from monitor.store.results import Stored, end_of, time_of
from scorers import Interaction, Result, Score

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
    slices: Slicer,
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
                (result, _, _), uncounted, usage = taken
                counted = _counted_scores(result, uncounted, config, overall_fingerprint, found)
                tally = Tally(slices)
                tally.take_back(result.interaction, counted, usage)
                series.add(conn, tally)
                provisional.drop_empty_sums(conn, old.agent, time_of(result.interaction))
    return replaced


def _replaces(new: Result, raw: Result, old: RunTime) -> bool:
    start, end = time_of(raw.interaction), end_of(raw.interaction)
    is_final = not is_provisional(raw.interaction)
    is_same_run = new.id == old.id or (
        new.interaction.agent == old.agent and began_within(old.start, start, end)
    )
    return is_same_run and (is_final or end > old.end + CLOCK_SLACK_SECONDS)


def _counted_scores(
    old: Result,
    uncounted: set[str],
    config: Config,
    overall_fingerprint: str,
    replaced: Replaced,
) -> dict[str, Score]:
    """The scorers' scores that are in the store's sums. Notes in `replaced` what stays."""
    of_scorers = {dimension.name for dimension in config.active_dimensions}
    inline = {dimension.name for dimension in config.inline_dimensions}
    counted = {n: s for n, s in old.scores.items() if n in of_scorers and n not in uncounted}
    as_first_counted = replace(old, passed=inline.isdisjoint(old.failed_dimensions))
    replaced.feedback.update({n: s for n, s in old.scores.items() if n not in of_scorers})
    replaced.exported.update(counted.keys() - inline)
    return {**counted, OVERALL: overall_score(as_first_counted, overall_fingerprint)}


class _Held(NamedTuple):
    until: float
    tally: Tally
    is_counted: bool
    """Whether `interactions_scored_total` has it already."""


class WithheldScores:
    """Decides when provisional results, and their replacements, reach the metrics."""

    def __init__(self, config: Config, metrics: ScoreMetrics) -> None:
        self._seconds = WITHHELD_ROOT_WAITS * config.assembly.root_wait_seconds
        self._metrics = metrics
        self._held: dict[ResultKey, _Held] = {}
        self._exported: FIFOCache[ResultKey, None] = FIFOCache(10 * MAX_WITHHELD)
        self._exported_dimensions: FIFOCache[ResultKey, set[str]] = FIFOCache(MAX_WITHHELD)
        self._counted_traces: FIFOCache[tuple[str, str | None], None] = FIFOCache(MAX_WITHHELD)
        self._rootless: TTLCache[str, bool] = TTLCache(MAX_WITHHELD, self._seconds / 25)
        self._lock = threading.Lock()

    def may_get_root(self, conn: Connection, agent: str) -> bool:
        """False for an agent whose earlier result waited in vain. Call it from one thread."""
        if (is_rootless := self._rootless.get(agent)) is None:
            is_rootless = provisional.never_gets_roots(conn, agent, time.time() - self._seconds)
            self._rootless[agent] = is_rootless
        return not is_rootless

    def add(self, run: Interaction, tally: Tally, replaced: Replaced | None, waits: bool) -> None:
        """Call once the result is committed. A run that has been exported is not exported again.

        One root may replace all the provisional results of its trace, so only the first of them
        is counted before its scores are exported.
        """
        key, trace = (run.agent, run.id), (run.agent, run.trace_id)
        replaces, dimensions = (replaced.keys, set(replaced.exported)) if replaced else ([], set())
        with self._lock:
            olds = [self._held.pop(old, None) for old in replaces]
            is_counted = any(old is None or old.is_counted for old in olds)
            if not is_counted and trace not in self._counted_traces:
                self._metrics.add(Tally(), {run.agent: 1}, ())
                self._counted_traces[trace], is_counted = None, True
            for old in replaces:
                dimensions |= self._exported_dimensions.pop(old, set())
            if dimensions:
                self._exported_dimensions[key] = dimensions
            if any(old in self._exported for old in replaces):
                self._exported[key] = None
                return
            self._held[key] = _Held(time.monotonic() + self._seconds, tally, is_counted)
            overflow = islice(self._held, max(len(self._held) - MAX_WITHHELD, 0))
            for due in self._take(list(overflow) if waits else [key]):
                self._metrics.add(due, {}, ())

    def exported_dimensions(self, key: ResultKey) -> set[str]:
        """Those whose deferred score was exported for a result that this one replaced."""
        with self._lock:
            return self._exported_dimensions.get(key, set())

    def take_due(self) -> list[Tally]:
        now = time.monotonic()
        with self._lock:
            return self._take([key for key, held in self._held.items() if held.until <= now])

    def _take(self, keys: list[ResultKey]) -> list[Tally]:
        """Count these results, and return their scores."""
        self._exported.update(dict.fromkeys(keys))
        uncounted = Counter(key[0] for key in keys if not self._held[key].is_counted)
        self._metrics.add(Tally(), uncounted, ())
        return [self._held.pop(key).tally for key in keys]
