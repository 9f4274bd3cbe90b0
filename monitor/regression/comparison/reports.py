"""Compares two test reports, case by case."""

from collections import defaultdict
from pathlib import PurePath
from statistics import fmean

from monitor.errors import InputError
from monitor.regression.comparison import intervals
from monitor.regression.comparison.result import (
    MIN_CHANGE,
    PASS_RATE,
    ROUNDING,
    Change,
    Comparison,
    change,
    check_min_change,
    conclude,
    under_threshold,
)
from monitor.regression.report import CaseResult, Report
from scorers.text import plural

FEWEST_CHANGES = 5
"""With fewer, chance alone makes them all worse more than once in twenty."""

Pairs = list[tuple[CaseResult, CaseResult]]


def compare(baseline: Report, candidate: Report, min_change: float = MIN_CHANGE) -> Comparison:
    check_min_change(min_change)
    if not baseline.cases or not candidate.cases:
        raise InputError("a report has no cases, so there is nothing to compare")
    old, new = _by_name(baseline, candidate)
    shared = [name for name in old if name in new]
    missing = [name for name in old if name not in new]
    errors = [name for name, case in new.items() if case.status == "error"]
    objections = _objections(baseline, candidate)
    if missing:
        objections.append(f"the candidate is missing {plural(len(missing), 'case')}")
    if errors:
        objections.append(f"the candidate has {plural(len(errors), 'case')} in error")
    changes = _changes([(old[name], new[name]) for name in shared], min_change)
    found = conclude((baseline.agent, candidate.agent), changes, objections, min_change)
    found.missing, found.errors = missing, errors
    found.newly_failing = [name for name in shared if old[name].passed and not new[name].passed]
    found.newly_passing = [name for name in shared if new[name].passed and not old[name].passed]
    if len(shared) < FEWEST_CHANGES:
        found.too_few_cases = True
        found.notes.append(
            f"too few cases to tell a change from noise: the reports share {len(shared)}, "
            f"and it takes {FEWEST_CHANGES}"
        )
    if added := len(new) - len(shared):
        found.notes.append(f"the baseline lacks {plural(added, 'case')}, left out of the pairs")
    if broken := sum(case.status == "error" for case in baseline.cases):
        found.notes.append(f"the baseline has {plural(broken, 'case')} in error")
    return found


def _changes(pairs: Pairs, min_change: float) -> list[Change]:
    scored: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for old, new in pairs:
        for name in old.scores.keys() & new.scores.keys():
            scored[name].append((old.scores[name], new.scores[name]))
    passes = [(old.runs_passed / old.runs, new.runs_passed / new.runs) for old, new in pairs]
    rows = [(PASS_RATE, passes), *sorted(scored.items())] if pairs else []
    differences = [[new - old for old, new in values] for _, values in rows]
    moved = [tuple(d for d in row if abs(d) > ROUNDING) for row in differences]
    # Only a dimension that could be called spends any of the 5% (Tarone's rule), and two that
    # moved in just the same way are one test.
    tests = len({tuple(sorted(row)) for row in moved if len(row) >= FEWEST_CHANGES}) or 1
    return [
        change(
            name,
            len(values),
            (fmean([old for old, _ in values]), fmean([new for _, new in values])),
            intervals.paired(row, tests),
            min_change,
            testable=len(changed) >= FEWEST_CHANGES,
        )
        for (name, values), row, changed in zip(rows, differences, moved, strict=True)
    ]


def _objections(baseline: Report, candidate: Report) -> list[str]:
    objections = []
    for name, summary in candidate.dimensions.items():
        if scores := [case.scores[name] for case in candidate.cases if name in case.scores]:
            objections += under_threshold(name, fmean(scores), summary.threshold)
    for name, summary in baseline.dimensions.items():
        if name not in candidate.dimensions:
            objections.append(f"{name} was scored on the baseline only")
        elif not set(summary.fingerprints) <= set(candidate.dimensions[name].fingerprints):
            objections.append(f"{name} was scored by another scorer or with other settings")
    if not any(case.passed for case in candidate.cases):
        objections.append("no case passes on the candidate")
    return objections


def _by_name(*reports: Report) -> list[dict[str, CaseResult]]:
    """Cases go by their id. Where that repeats, as much of the file's path as tells them apart."""
    depths: defaultdict[str, int] = defaultdict(int)
    for report in reports:
        files: defaultdict[str, list[str]] = defaultdict(list)
        for case in report.cases:
            files[case.id].append(case.file)
        for case_id, paths in files.items():
            while len({_tail(path, depths[case_id]) for path in paths}) < len(paths):
                if depths[case_id] > max(path.count("/") for path in paths):
                    raise InputError(f"a report has the case {case_id[:100]!r} twice")
                depths[case_id] += 1
    return [{_name(case, depths[case.id]): case for case in report.cases} for report in reports]


def _name(case: CaseResult, depth: int) -> str:
    return f"{_tail(case.file, depth)}::{case.id}" if depth else case.id


def _tail(path: str, depth: int) -> str:
    return "/".join(PurePath(path).parts[-depth:]) if depth else ""
