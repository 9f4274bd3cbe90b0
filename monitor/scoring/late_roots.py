"""Fails a provisional result whose ordinary root comes when its steps are no longer held.

An agent's own root makes a run by itself. An ordinary one, such as a request's span, holds only the
error, so the rest is taken from the store.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from monitor.formats.outcome import (
    ROOT_MISSING,
    FailedRoot,
    NotScored,
    Run,
    RunOrReason,
    is_provisional,
)
from monitor.store import Store, provisional, results
from monitor.store.provisional import RunTime
from scorers import Interaction
from scorers.interaction import SOURCES_MISSING
from scorers.redaction import Redactor

_MOST_TRACES = 10_000


class RecentFailedRoots:
    """For a provisional run that its root overtook, because the run was waiting in a queue."""

    def __init__(self) -> None:
        self._by_trace: dict[str, list[NotScored]] = {}

    def add_those_in(self, outcomes: Sequence[RunOrReason]) -> None:
        for one in outcomes:
            if isinstance(one, NotScored) and one.failed_roots and one.trace_id:
                known = self._by_trace.setdefault(one.trace_id, [])
                known += [] if one in known else [one]
        self.discard(self.trace_ids()[:-_MOST_TRACES])

    def of(self, runs: Sequence[Run]) -> list[RunOrReason]:
        """Those in the traces of the provisional ones among these runs."""
        trace_ids = {r.interaction.trace_id or "" for r in runs if is_provisional(r.interaction)}
        return [root for trace_id in trace_ids for root in self._by_trace.get(trace_id, ())]

    def trace_ids(self) -> list[str]:
        return list(self._by_trace)

    def discard(self, trace_ids: Iterable[str]) -> None:
        for trace_id in trace_ids:
            self._by_trace.pop(trace_id, None)


def with_failed_runs(
    store: Store, redactor: Redactor, outcomes: list[RunOrReason]
) -> list[RunOrReason]:
    """The same outcomes, with a failed run in place of each root that ends a provisional one."""
    trace_ids = [
        one.trace_id
        for one in outcomes
        if isinstance(one, NotScored) and one.failed_roots and one.trace_id
    ]
    if not trace_ids:
        return outcomes
    found: list[RunOrReason] = []
    with store.read() as conn:
        waiting = provisional.in_traces(conn, trace_ids)
        for one in outcomes:
            ended = _ended_by(one, waiting) if isinstance(one, NotScored) else []
            runs = [
                _failed(entry.result.interaction, root, redactor)
                for old, root in ended
                if (entry := results.get(conn, old.agent, old.id))
            ]
            found += runs or [one]
    return found


def _ended_by(
    outcome: NotScored, waiting: dict[str, list[RunTime]]
) -> list[tuple[RunTime, FailedRoot]]:
    return [
        (old, root)
        for old in waiting.get(outcome.trace_id or "", ())
        for root in outcome.failed_roots
        if old.id in root.run_ids and old.began_within(root.start, root.end)
    ]


def _failed(stored: Interaction, root: FailedRoot, redactor: Redactor) -> Run:
    """Its text is redacted or gone, so no check may count on its sources."""
    metadata = {key: value for key, value in stored.metadata.items() if key != ROOT_MISSING}
    return Run(
        replace(
            stored,
            id=root.run_ids[0],
            error=redactor.start(stored).text(root.error),  # it may quote a name that is gone
            ending="failed",
            timestamp=datetime.fromtimestamp(root.start, UTC),
            latency_seconds=root.end - root.start,
            metadata=metadata | {SOURCES_MISSING: True},
        )
    )
