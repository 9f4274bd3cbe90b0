"""Tells what was sent or read again from what is new, where an id alone does not."""

from monitor.formats.outcome import NotScored, Run, RunOrReason, is_provisional
from monitor.formats.records import RETRY_SECONDS
from monitor.results.privacy import Privacy
from monitor.store import Connection, provisional, queued_runs, results, tombstones, unscored
from monitor.store.provisional import CLOCK_SLACK_SECONDS, began_within
from monitor.store.results import end_of, time_of
from scorers.interaction import SOURCES_MISSING

PARTIAL_REASONS = ("incomplete", "no_content")
"""What a part of a run can look like."""
LONG_RUN_SECONDS = 30
"""A shorter run is hardly given up on before its root comes, and is spared the query."""


def without_replays(
    conn: Connection, outcomes: list[RunOrReason], privacy: Privacy
) -> list[RunOrReason]:
    """The same outcomes, with `duplicate` in place of those that are stored already."""
    runs = [outcome for outcome in outcomes if isinstance(outcome, Run)]
    _mark_lost_spans(conn, runs)
    retries = _retries(conn, runs, privacy)
    return [
        NotScored(None, "duplicate")
        if id(outcome) in retries or _is_part_of_stored_run(conn, outcome, privacy)
        else outcome
        for outcome in outcomes
    ]


def _is_part_of_stored_run(conn: Connection, outcome: RunOrReason, privacy: Privacy) -> bool:
    """A replay can begin in the middle of a trace. Another run of it has a time of its own."""
    if isinstance(outcome, NotScored):
        if not outcome.trace_id or outcome.reason not in PARTIAL_REASONS:
            return False
        start, end = outcome.period or (0, float("inf"))
        stored = provisional.runs_of_trace(conn, outcome.trace_id)
        return any(start <= run.end and run.start <= end for run in stored)
    interaction = outcome.interaction
    if outcome.has_own_root or not interaction.trace_id:
        return False
    agent, start, end = privacy.key(interaction.agent), time_of(interaction), end_of(interaction)
    return any(
        run.agent == agent
        and run.start - CLOCK_SLACK_SECONDS <= start
        and end <= run.end + CLOCK_SLACK_SECONDS
        and not run.is_provisional
        for run in provisional.runs_of_trace(conn, interaction.trace_id)
    )


def _mark_lost_spans(conn: Connection, runs: list[Run]) -> None:
    """A root that comes after a restart lacks the spans that were closed without it."""
    traced = [(key, run) for run in runs if run.first_step and (key := run.interaction.trace_id)]
    rooted = [trace_id for trace_id, run in traced if not is_provisional(run.interaction)]
    queued = queued_runs.in_traces(conn, rooted)  # first, since from there they go to the results
    stored = provisional.in_traces(conn, [trace_id for trace_id, _ in traced])
    for trace_id, run in traced:
        start, first_step = time_of(run.interaction), run.first_step - CLOCK_SLACK_SECONDS
        began = [old.start for found in (queued, stored) for old in found.get(trace_id, ())]
        if any(began_within(time, start, first_step) for time in began):
            run.interaction.metadata[SOURCES_MISSING] = True
    long = [
        (trace_id, run.interaction)
        for trace_id, run in traced
        if (run.interaction.latency_seconds or 0) > LONG_RUN_SECONDS and not run.continues_trace
    ]
    given_up = unscored.incomplete_at(conn, [trace_id for trace_id, _ in long])
    for trace_id, interaction in long:
        if given_up.get(trace_id, 0) > time_of(interaction):
            interaction.metadata[SOURCES_MISSING] = True


def _retries(conn: Connection, runs: list[Run], privacy: Privacy) -> set[int]:
    """The `id()` of each run that repeats a record from the end of the previous period."""
    anonymous = [(run.earlier_id, run) for run in runs if run.earlier_id]
    keys = [privacy.key(earlier_id) for earlier_id, _ in anonymous]
    times = results.times(conn, keys)
    times |= dict.fromkeys(tombstones.erased_ids(conn, keys), float("inf"))
    retries = set()
    for earlier_id, run in anonymous:
        received = time_of(run.interaction)
        if received - times.get(privacy.key(earlier_id), 0) <= RETRY_SECONDS:
            retries.add(id(run))
        else:
            times.setdefault(privacy.key(run.interaction.id), received)
    return retries
