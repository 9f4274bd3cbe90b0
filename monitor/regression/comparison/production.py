"""Compares two versions of an agent by their scores in production."""

from monitor.config import Config
from monitor.errors import InputError
from monitor.regression.comparison import intervals
from monitor.regression.comparison.result import (
    Comparison,
    change,
    check_min_change,
    conclude,
    under_threshold,
)
from monitor.store import Connection, series
from monitor.store.series import SeriesRow
from monitor.store.sql import as_key

FEWEST_SCORES = 30
MAX_ERROR_SHARE = 0.05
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
    objections = _objections(old, new, config)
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
    changes = []
    for dimension, pair in pairs.items():
        before, after = (row.sums for row in pair)
        interval = intervals.unpaired(before, after, len(pairs))
        count = min(before.scored, after.scored)
        changes.append(change(dimension, count, (before.mean, after.mean), interval, min_change))
    too_few = all(found.count < FEWEST_SCORES for found in changes)
    if too_few:
        objections.append(f"too few interactions to tell: each version needs {FEWEST_SCORES}")
    found = conclude(
        (f"{agent} {names[0]}", f"{agent} {names[1]}"), changes, objections, min_change
    )
    found.too_few_cases |= too_few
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


def _objections(old: ByDefinition, new: ByDefinition, config: Config) -> list[str]:
    thresholds = {dimension.name: dimension.threshold for dimension in config.active_dimensions}
    objections = [
        f"{name} was scored on the baseline only"
        for name in sorted(old)
        if _scored(old, name) >= FEWEST_SCORES and not _scored(new, name)
    ]
    for name, definitions in sorted(new.items()):
        latest = max(definitions.values(), key=lambda row: row.last).sums
        if latest.scored and name in thresholds:
            objections += under_threshold(name, latest.mean, thresholds[name])
        if latest.errors > MAX_ERROR_SHARE * (latest.scored + latest.errors):
            objections.append(f"{name} could not be scored {latest.errors} times on the candidate")
    return objections
