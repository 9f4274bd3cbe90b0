"""Brings a provisional run and its late root together, when its steps are no longer held.

An agent's own root makes a run by itself. An ordinary one, such as a request's span, holds only the
error, so the rest is taken from the store. If the provisional run still waits in a queue, of this
replica or another, the root is kept in the store until the run gets there.
"""

from collections.abc import Iterator, Mapping, Sequence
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
from monitor.results.privacy import Privacy
from monitor.store import Connection, Store, provisional, queued_runs, results
from monitor.store.provisional import RunTime, began_within
from monitor.store.queued_runs import QueuedRun
from monitor.store.results import time_of
from monitor.store.sql import as_json
from scorers import Interaction
from scorers.interaction import SOURCES_MISSING


def cut_before_late_roots(outcomes: Sequence[RunOrReason]) -> Iterator[slice]:
    """Parts to store one after another, since a root can only replace what is stored already."""
    start, provisional_ids = 0, dict[str | None, set[str]]()
    for place, one in enumerate(outcomes):
        if provisional_ids and _may_replace(one, provisional_ids):
            yield slice(start, place)
            start, provisional_ids = place, {}
        if isinstance(one, Run) and is_provisional(one.interaction):
            provisional_ids.setdefault(one.interaction.trace_id, set()).add(one.interaction.id)
    if outcomes:
        yield slice(start, None)


def _may_replace(outcome: RunOrReason, provisional_ids: Mapping[str | None, set[str]]) -> bool:
    if isinstance(outcome, NotScored):
        return bool(outcome.failed_roots) and outcome.trace_id in provisional_ids
    run = outcome.interaction
    of_its_trace = provisional_ids.get(run.trace_id, set())
    return run.id in of_its_trace if is_provisional(run) else bool(of_its_trace)


class LateRoots:
    """Each method blocks, and can be called again if it raises UnavailableError."""

    def __init__(self, store: Store, privacy: Privacy) -> None:
        self._store, self._privacy = store, privacy

    def with_failed_runs(self, outcomes: list[RunOrReason]) -> list[RunOrReason]:
        """The same outcomes, with a failed run in place of each root that ends a stored provisional
        one, and without the roots that now wait for a queued one."""
        roots = {
            place: (one.trace_id, one.failed_roots)
            for place, one in enumerate(outcomes)
            if isinstance(one, NotScored) and one.failed_roots and one.trace_id
        }
        if not roots:
            return outcomes
        trace_ids = [trace_id for trace_id, _ in roots.values()]
        with self._store.read() as conn:
            queued = queued_runs.in_traces(conn, trace_ids)
        # Before the results are read, since a run that has left its queue by then is among them.
        instead: dict[int, list[Run]] = {
            place: []
            for place, (trace_id, failed) in roots.items()
            if self._leave_with(queued.get(trace_id, ()), failed)
        }
        with self._store.read() as conn:
            stored = provisional.in_traces(conn, trace_ids)
            for place, (trace_id, failed) in roots.items():
                if runs := self._failed_runs(conn, stored.get(trace_id, ()), failed):
                    instead[place] = runs
        return [each for place, one in enumerate(outcomes) for each in instead.get(place, [one])]

    def note_queued(self, runs: Sequence[Run]) -> None:
        """Call it before they are put in a queue."""
        if queued := self._provisional_among(runs):
            with self._store.write() as conn:
                queued_runs.add(conn, queued)

    def overtakers_of(self, runs: Sequence[Run]) -> list[RunOrReason]:
        """What becomes of the roots that wait in the store for these runs.

        Call it once the runs are stored. If it gives anything, store that, and call `release`.
        """
        queued = self._provisional_among(runs)
        with self._store.read() as conn:
            if not queued_runs.in_traces(conn, [run.trace_id for run in queued]):
                return []
        found: list[RunOrReason] = []
        with self._store.write() as conn:
            overtaken = queued_runs.remove_unless_failed(conn, queued)
        with self._store.read() as conn:
            in_traces = provisional.in_traces(conn, [run.trace_id for run, _ in overtaken])
            for run, root in overtaken:
                of_trace = in_traces.get(run.trace_id, ())
                stored = [old for old in of_trace if (old.agent, old.id) == (run.agent, run.id)]
                failed = self._failed_runs(conn, stored, [root])
                found += failed or [NotScored(run.trace_id, "not_an_agent")]
        return found

    def release(self, runs: Sequence[Run]) -> None:
        with self._store.write() as conn:
            queued_runs.remove(conn, self._provisional_among(runs))

    def _provisional_among(self, runs: Sequence[Run]) -> list[QueuedRun]:
        key = self._privacy.key
        return [
            QueuedRun(
                key(one.trace_id or ""),
                key(one.agent),
                key(one.id),
                one.session_id and key(one.session_id),
                time_of(one),
            )
            for one in (run.interaction for run in runs)
            if is_provisional(one)
        ]

    def _leave_with(self, queued: Sequence[QueuedRun], roots: Sequence[FailedRoot]) -> bool:
        """Keep each root beside the runs that it ends, and return whether there were any."""
        is_left = False
        for run, root in ((run, root) for run in queued for root in roots if _ends(root, run)):
            textless = Interaction(
                input=None, output=None, id=run.id, agent=run.agent, session_id=run.session_id
            )
            redacted = replace(
                root, error=self._privacy.redactor.start_about(textless).text(root.error)
            )
            with self._store.write() as conn:
                is_left |= queued_runs.set_failed_root(conn, run, redacted)
        return is_left

    def _failed_runs(
        self, conn: Connection, stored: Sequence[RunTime], roots: Sequence[FailedRoot]
    ) -> list[Run]:
        return [
            self._failed(entry.result.interaction, root)
            for old in stored
            for root in roots
            if _ends(root, old) and (entry := results.get(conn, old.agent, old.id))
        ]

    def _failed(self, stored: Interaction, root: FailedRoot) -> Run:
        """Its text is redacted or gone, so no check may count on its sources."""
        metadata = {key: value for key, value in stored.metadata.items() if key != ROOT_MISSING}
        redaction = self._privacy.redactor.start_about(stored)
        return Run(
            replace(
                stored,
                id=root.run_ids[0],
                error=redaction.text(root.error),  # it may quote a name that is gone
                ending="failed",
                timestamp=datetime.fromtimestamp(root.start, UTC),
                latency_seconds=root.end - root.start,
                metadata=metadata | {SOURCES_MISSING: True},
            ),
            size=len(as_json(stored)),
        )


def _ends(root: FailedRoot, run: RunTime | QueuedRun) -> bool:
    return run.id in root.run_ids and began_within(run.start, root.start, root.end)
