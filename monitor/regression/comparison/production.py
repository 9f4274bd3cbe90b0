"""Compares two versions of an agent by their scores in production."""

from monitor.config import Config
from monitor.errors import InputError
from monitor.regression.comparison import intervals
from monitor.regression.comparison.result import (
    Change,
    Comparison,
    change,
    check_min_change,
    conclude,
    under_threshold,
)
from monitor.series import OUTCOME_FINGERPRINT
from monitor.store import Connection, series, sessions
from monitor.store.series import SeriesRow
from monitor.store.sql import as_key
from scorers.text import plural

FEWEST_SCORES = 30
MAX_ERROR_SHARE = 0.05
NOISE_IN_STANDARD_ERRORS = 1.0
"""One of a dozen dimensions nearly always falls by less, so that withholds no `ship`."""
_NAMES_SHOWN = 20

ByDefinition = dict[str, dict[str, SeriesRow]]
"""A version's sums by dimension, then by fingerprint."""


def compare_versions(
    conn: Connection,
    config: Config,
    names: tuple[str, str],
    agent: str | None,
    since: float,
    min_change: float,
) -> Comparison:
    check_min_change(min_change)
    agent = _agent_with(conn, names, agent, since)
    old, new = (_sums(conn, agent, version, since) for version in names)
    still_open = sessions.count_open(conn, as_key(agent), as_key(names[1]))
    of_sessions = {dimension.name for dimension in config.session_dimensions}
    awaited = sorted((of_sessions & old.keys()) - new.keys()) if still_open else []
    objections = _objections({name: old[name] for name in old.keys() - awaited}, new)
    pairs = {}
    for dimension in sorted(old.keys() & new.keys()):
        alike = [
            (earlier, row)
            for fingerprint, row in new[dimension].items()
            if row.sums.scored
            and (earlier := old[dimension].get(fingerprint))
            and earlier.sums.scored
        ]
        if alike:
            pairs[dimension] = max(alike, key=lambda pair: pair[1].last)
        elif _scored(old, dimension) and _scored(new, dimension):
            objections.append(f"{dimension} was scored by another scorer or with other settings")
    changes, noise = [], []
    for dimension, pair in pairs.items():
        before, after = (row.sums for row in pair)
        interval = intervals.unpaired(before, after, len(pairs))
        count = min(before.scored, after.scored)
        one = change(dimension, count, (before.mean, after.mean), interval, min_change)
        one.baseline_count, one.candidate_count = before.scored, after.scored
        one.is_outcome = pair[1].key.fingerprint == OUTCOME_FINGERPRINT
        changes.append(one)
        fall = -intervals.standard_errors_apart(before, after)
        if 0 < fall < NOISE_IN_STANDARD_ERRORS and not one.is_outcome:
            noise.append(dimension)
    changes.sort(key=lambda one: not one.is_outcome)
    objections += _under_thresholds(new, changes, config, min_change)
    too_few = all(found.count < FEWEST_SCORES for found in changes)
    if too_few:
        objections.append(f"too few interactions to tell: each version needs {FEWEST_SCORES}")
    found = conclude(
        (f"{agent} {names[0]}", f"{agent} {names[1]}"), changes, objections, min_change, noise
    )
    found.too_few_cases |= too_few
    found.notes[:0] = [_task_success(one) for one in changes if one.is_outcome]
    if awaited:
        found.notes.append(
            f"not compared yet: {', '.join(awaited)}; the candidate has "
            f"{plural(still_open, 'open session')} and no closed one"
        )
    found.notes.append("the versions served different requests, which may explain a difference")
    return found


def _agent_with(conn: Connection, names: tuple[str, str], agent: str | None, since: float) -> str:
    rows = series.query(
        conn, {} if agent is None else {"agent": as_key(agent)}, ("agent", "version"), since=since
    )
    seen = [(row.key.agent, row.key.version) for row in reversed(rows)]
    agents = sorted(set.intersection(*({a for a, v in seen if v == name} for name in names)))
    if len(agents) > 1:
        raise InputError(f"{', '.join(agents)} all have both versions: choose one with --agent")
    if not agents:
        known = ", ".join(f"{a} {v or '(no version)'}" for a, v in seen[:_NAMES_SHOWN]) or "none"
        whose = "no agent has" if agent is None else f"{agent} has no"
        raise InputError(f"{whose} scores for both {names[0]} and {names[1]}; found: {known}")
    return agents[0]


def _sums(conn: Connection, agent: str, version: str, since: float) -> ByDefinition:
    found: ByDefinition = {}
    where = {"agent": as_key(agent), "version": as_key(version)}
    for row in series.query(conn, where, ("dimension", "fingerprint"), since=since):
        found.setdefault(row.key.dimension, {})[row.key.fingerprint] = row
    return found


def _scored(version: ByDefinition, dimension: str) -> int:
    return sum(row.sums.scored for row in version.get(dimension, {}).values())


def _task_success(outcome: Change) -> str:
    return (
        f"task success, by {outcome.dimension}: {outcome.baseline:.1%} of "
        f"{outcome.baseline_count:,} on the baseline, {outcome.candidate:.1%} of "
        f"{outcome.candidate_count:,} on the candidate"
    )


def _under_thresholds(
    new: ByDefinition, changes: list[Change], config: Config, min_change: float
) -> list[str]:
    """A threshold is for one score, and real traffic always has some under it.

    So a mean under it counts only where it has fallen, or has no baseline and is well under.
    """
    verdicts, found = {one.dimension: one.verdict for one in changes}, []
    for dimension in config.active_dimensions:
        name, threshold = dimension.name, dimension.threshold
        if name in new and verdicts.get(name, "regression") == "regression":
            latest = max(new[name].values(), key=lambda row: row.last).sums
            if latest.scored >= FEWEST_SCORES and latest.mean < threshold - min_change:
                found += under_threshold(name, latest.mean, threshold)
    return found


def _objections(old: ByDefinition, new: ByDefinition) -> list[str]:
    objections = [
        f"{name} has been reported for the baseline only; the candidate's may be still to come"
        if OUTCOME_FINGERPRINT in old[name]
        else f"{name} was scored on the baseline only"
        for name in sorted(old)
        if _scored(old, name) >= FEWEST_SCORES and not _scored(new, name)
    ]
    for name, definitions in sorted(new.items()):
        latest = max(definitions.values(), key=lambda row: row.last).sums
        if latest.errors > MAX_ERROR_SHARE * (latest.scored + latest.errors):
            objections.append(f"{name} could not be scored {latest.errors} times on the candidate")
    return objections
