"""A comparison: the rule that gives its recommendation, and its table."""

import re
from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from monitor.errors import InputError
from monitor.regression.comparison.intervals import CONFIDENCE, Interval

MIN_CHANGE = 0.05
PASS_RATE = "pass rate"
ROUNDING = 1e-9

Direction = Literal["improvement", "regression", "neutral"]
Recommendation = Literal["ship", "investigate", "rollback"]


class Change(Struct, kw_only=True):
    dimension: str
    count: int
    """The pairs of cases, or the scores of the version that has fewer."""
    baseline: float
    candidate: float
    difference: float
    interval: Interval
    verdict: Direction
    uncertain: bool
    """It is large enough to count, and may be noise."""
    baseline_count: int | None = None
    candidate_count: int | None = None
    """Each version's scores in production, where they are not paired."""
    is_outcome: bool = False
    """It was reported from outside, so it is the measure of task success."""


class Comparison(Struct, kw_only=True):
    recommendation: Recommendation
    reasons: list[str]
    notes: list[str]
    baseline: str
    candidate: str
    min_change: float
    too_few_cases: bool
    dimensions: list[Change]
    improvements: list[str]
    regressions: list[str]
    neutral: list[str]
    newly_failing: list[str] = []
    newly_passing: list[str] = []
    missing: list[str] = []
    errors: list[str] = []

    def to_markdown(self) -> str:
        return markdown(self)


def check_min_change(min_change: float) -> None:
    if not 0 <= min_change < 1:
        raise InputError("the smallest change that counts must be from 0 to under 1")


def change(
    dimension: str,
    count: int,
    means: tuple[float, float],
    interval: Interval,
    min_change: float,
    *,
    testable: bool = True,
) -> Change:
    difference = means[1] - means[0]
    large = abs(difference) > min_change + ROUNDING
    real = testable and (interval.low > 0 if difference > 0 else interval.high < 0)
    direction: Direction = "improvement" if difference > 0 else "regression"
    return Change(
        dimension=dimension,
        count=count,
        baseline=means[0],
        candidate=means[1],
        difference=difference,
        interval=interval,
        verdict=direction if large and real else "neutral",
        uncertain=large and not real,
    )


def under_threshold(dimension: str, mean: float, threshold: float) -> list[str]:
    if mean >= threshold - ROUNDING:
        return []
    return [f"{dimension} averages {mean:.3f}, under its threshold of {threshold:.3g}"]


def conclude(
    names: tuple[str, str],
    changes: list[Change],
    objections: list[str],
    min_change: float,
    noise: Collection[str] = (),
) -> Comparison:
    """`objections` are whatever else stands in the way of `ship`; a fall in `noise` does not."""
    by_verdict = {
        verdict: [c.dimension for c in changes if c.verdict == verdict]
        for verdict in ("improvement", "regression", "neutral")
    }
    falls = [c for c in changes if c.verdict == "regression"]
    uncertain = [c for c in changes if c.uncertain]
    doubted = [c for c in uncertain if c.difference < 0 and c.dimension not in noise]
    doubts = list(map(_doubt, doubted))
    reasons = [f"{c.dimension} fell by {-c.difference:.3f}" for c in falls] + doubts + objections
    recommendation: Recommendation = "investigate" if reasons else "ship"
    # More cases passing while a dimension falls is a trade, which takes a person to weigh.
    if falls and PASS_RATE not in by_verdict["improvement"]:
        recommendation = "rollback"
    beyond_noise = ", beyond noise" if any(c.dimension in noise for c in uncertain) else ""
    return Comparison(
        recommendation=recommendation,
        reasons=reasons or [f"no dimension fell by more than {min_change:g}{beyond_noise}"],
        notes=[_doubt(c) for c in uncertain if c not in doubted],
        baseline=names[0],
        candidate=names[1],
        min_change=min_change,
        too_few_cases=any(c.uncertain for c in changes),
        dimensions=changes,
        improvements=by_verdict["improvement"],
        regressions=by_verdict["regression"],
        neutral=by_verdict["neutral"],
    )


def _doubt(found: Change) -> str:
    moved = f"{'rose' if found.difference > 0 else 'fell'} by {abs(found.difference):.3f}"
    return f"{found.dimension} {moved}, but there are too few cases to tell that from noise"


COLUMNS = (
    "dimension", "n", "baseline", "candidate", "difference", f"{CONFIDENCE:.0%} interval", "verdict"
)  # fmt: skip
CASES_LISTED = 25

_NAME_LENGTH = 200


def cells(change: Change) -> list[str]:
    counts = f"{change.baseline_count} / {change.candidate_count}"
    return [
        change.dimension,
        str(change.count) if change.baseline_count is None else counts,
        f"{change.baseline:.3f}",
        f"{change.candidate:.3f}",
        f"{change.difference:+.3f}",
        f"{change.interval.low:+.3f} to {change.interval.high:+.3f}",
        "neutral (uncertain)" if change.uncertain else change.verdict,
    ]


def case_lists(found: Comparison) -> Iterator[tuple[str, list[str]]]:
    """Each title, with the first few of its cases."""
    lists = {
        "Newly failing": found.newly_failing,
        "Newly passing": found.newly_passing,
        "In error": found.errors,
        "Missing": found.missing,
    }
    for title, names in lists.items():
        if names:
            cut = f", the first {CASES_LISTED}" if len(names) > CASES_LISTED else ""
            yield f"{title} ({len(names)}{cut})", names[:CASES_LISTED]


def markdown(found: Comparison) -> str:
    rows = [[_code(name), *rest] for name, *rest in map(cells, found.dimensions)]
    rule = ["---", *["---:"] * (len(COLUMNS) - 2), "---"]
    blocks = [
        f"## Recommendation: {found.recommendation}",
        f"Candidate {_code(found.candidate)} against baseline {_code(found.baseline)}.",
        "\n".join(f"- {_escaped(line)}" for line in [*found.reasons, *found.notes]),
        "\n".join(f"| {' | '.join(row)} |" for row in [COLUMNS, rule, *rows]),
    ]
    for title, names in case_lists(found):
        blocks.append(f"**{title}:** {', '.join(map(_code, names))}")
    return "\n\n".join(blocks) + "\n"


def _code(name: str) -> str:
    """In a code span, a name can neither link, mention anyone nor leave its cell."""
    return f"`{re.sub('[`|]', '_', ' '.join(name.split()))[:_NAME_LENGTH] or ' '}`"


def _escaped(text: str) -> str:
    special = r"[\\`*\[\]<>&|~@#]|(?<![^\W_])_|_(?![^\W_])"  # inside a word, _ is plain
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))
