"""Fails a provisional result whose ordinary root comes when its steps are no longer held.

An agent's own root makes a run by itself. An ordinary one, such as a request's span, holds only the
error, so the rest is taken from the store.
"""

from collections.abc import Sequence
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


class RootsOfQueuedRuns:
    """Keeps a failed root whose provisional run waits in a queue, and so is not yet stored."""

    def __init__(self) -> None:
        self._by_run: dict[str, list[RunOrReason]] = {}

    def expect(self, queued: Sequence[Run]) -> None:
        for run in queued:
            if is_provisional(run.interaction):
                self._by_run.setdefault(run.interaction.id, [])

    def keep_any_of(self, outcomes: Sequence[RunOrReason]) -> None:
        for one in outcomes if self._by_run else ():
            roots = one.failed_roots if isinstance(one, NotScored) else ()
            for run_id in self._by_run.keys() & {key for root in roots for key in root.run_ids}:
                self._by_run[run_id].append(one)

    def take(self, stored: Sequence[Run]) -> list[RunOrReason]:
        return [root for run in stored for root in self._by_run.pop(run.interaction.id, ())]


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
