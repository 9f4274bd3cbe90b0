"""Sums attempts up into a case's result, and those into a report."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from monitor.regression.evalsets.model import EvalCase
from monitor.regression.grading import Attempt
from monitor.regression.report import FORMAT, CaseResult, DimensionSummary, Failure, Report, Status
from monitor.series import Sums
from scorers import Dimension, Score
from scorers.jsontext import whole_characters
from scorers.redaction import Redactor

KEPT_LENGTH = 4000


@dataclass
class _DimensionTotals:
    case_means: Sums = field(default_factory=Sums)
    """Its `failed` are the cases in which some turn was under the threshold."""
    thresholds: list[float] = field(default_factory=list)
    fingerprints: set[str] = field(default_factory=set)


class Totals:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._dimensions: defaultdict[str, _DimensionTotals] = defaultdict(_DimensionTotals)

    def add(self, case: EvalCase, attempts: list[Attempt], seconds: float) -> CaseResult:
        passes = sum(not attempt.failures for attempt in attempts)
        first_of_each: dict[tuple[str, int | None, bool], Failure] = {}
        for failure in (failure for attempt in attempts for failure in attempt.failures):
            key = failure.criterion, failure.turn, failure.score is None
            first_of_each.setdefault(key, failure)
        failures = self._fit_to_publish(list(first_of_each.values()), len(case.turns))
        return CaseResult(
            id=case.id,
            file=whole_characters(case.file),
            passed=not failures,
            status=_status(failures, passes),
            runs=len(attempts),
            runs_passed=passes,
            seconds=round(seconds, 4),
            scores=self._add_scores(attempts),
            failures=failures,
        )

    def report(self, agent: str, cases: list[CaseResult], seconds: float) -> Report:
        passed = sum(case.passed for case in cases)
        return Report(
            format=FORMAT,
            agent=agent,
            seconds=round(seconds, 3),
            total=len(cases),
            passed=passed,
            failed=len(cases) - passed,
            flaky=sum(0 < case.runs_passed < case.runs for case in cases),
            errors=sum(case.status == "error" for case in cases),
            pass_rate=passed / len(cases),
            dimensions={
                name: _summary(totals) for name, totals in sorted(self._dimensions.items())
            },
            cases=cases,
        )

    def _add_scores(self, attempts: list[Attempt]) -> dict[str, float]:
        values: defaultdict[str, list[float]] = defaultdict(list)
        dimensions: dict[str, Dimension] = {}
        under = set()
        for attempt in attempts:
            for dimension, score in attempt.scores:
                values[dimension.name].append(score.score or 0.0)
                dimensions[dimension.name] = dimension
                if not score.passed:
                    under.add(dimension.name)
        means = {name: sum(scored) / len(scored) for name, scored in values.items()}
        for name, dimension in dimensions.items():
            totals = self._dimensions[name]
            totals.case_means.add(Score(means[name], passed=name not in under))
            totals.thresholds.append(dimension.threshold)
            totals.fingerprints.add(dimension.fingerprint)
        return means

    def _fit_to_publish(self, failures: list[Failure], turns: int) -> list[Failure]:
        """Reports end up in CI logs, and an answer may hold the very leak that failed it."""
        if not failures:
            return []
        texts = [[failure.message, failure.expected, failure.actual] for failure in failures]
        whole = [[text and whole_characters(text) for text in three] for three in texts]
        for failure, three in zip(failures, self._redactor.start().value(whole), strict=True):
            message, failure.expected, failure.actual = map(_cut, three)
            failure.message = message or ""
            failure.turn = failure.turn if turns > 1 else None
        return failures


def _cut(text: str | None) -> str | None:
    return f"{text[:KEPT_LENGTH]}…" if text and len(text) > KEPT_LENGTH else text


def _status(failures: list[Failure], passes: int) -> Status:
    if not failures:
        return "passed"
    if any(failure.score is None for failure in failures):
        return "error"
    return "flaky" if passes else "failed"


def _summary(totals: _DimensionTotals) -> DimensionSummary:
    return DimensionSummary(
        totals.case_means.mean,
        round(fmean(totals.thresholds), 9),
        totals.case_means.scored,
        totals.case_means.failed,
        sorted(totals.fingerprints),
    )
