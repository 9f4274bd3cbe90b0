"""Measures of agreement, each with its 95% interval."""

import math
import random
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

Z = 1.959964
DRAWS = 1000


class Estimate(Struct):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


class Confusion(NamedTuple):
    both_fail: float
    only_scorer: float
    only_people: float
    both_pass: float


def kappa(table: Confusion) -> float | None:
    """Cohen's; undefined when both sides always give the same one verdict."""
    a, b, c, d = table
    by_chance = (a + b) * (b + d) + (a + c) * (c + d)
    return 2 * (a * d - b * c) / by_chance if by_chance else None


def kappa_estimate(table: Confusion) -> Estimate | None:
    """The interval is drawn from the table's posterior under Jeffreys' prior.

    The usual formula and the bootstrap both claim certainty when a cell is empty, as it often is.
    """
    if (value := kappa(table)) is None:
        return None
    draw = random.Random(0).gammavariate
    drawn = sorted(
        kappa(Confusion(*[draw(count + 0.5, 1) for count in table])) or 0.0 for _ in range(DRAWS)
    )
    tail = DRAWS // 40
    return Estimate(value, min(value, drawn[tail]), max(value, drawn[-1 - tail]))


def proportion(hits: float, total: float) -> Estimate | None:
    """With Wilson's interval."""
    if not total:
        return None
    middle = (hits + Z * Z / 2) / (total + Z * Z)
    reach = Z * math.sqrt(hits * (total - hits) / total + Z * Z / 4) / (total + Z * Z)
    value = hits / total
    return Estimate(value, min(value, max(0, middle - reach)), max(value, min(1, middle + reach)))


def auroc(good: Sequence[float], bad: Sequence[float]) -> Estimate | None:
    """The chance that a good one scores above a bad one, with Hanley and McNeil's interval."""
    if not good or not bad:
        return None
    ranked, pairs = sorted(bad), len(good) * len(bad)
    area = sum(bisect_left(ranked, s) + bisect_right(ranked, s) for s in good) / 2 / pairs
    of_good, of_bad = area / (2 - area) - area**2, 2 * area**2 / (1 + area) - area**2
    variance = area * (1 - area) + (len(good) - 1) * of_good + (len(bad) - 1) * of_bad
    reach = Z * math.sqrt(max(variance, 0) / pairs)
    return Estimate(area, max(area - reach, 0), min(area + reach, 1))


def alpha(units: Sequence[Sequence[int]]) -> Estimate | None:
    """Krippendorff's, for interval data, with a jackknife interval. A unit has 2 or more values."""
    parts = [_sums(unit) for unit in units]
    totals = [math.fsum(column) for column in zip(*parts, strict=True)]
    if not parts or (value := _alpha(*totals)) is None:
        return None
    without = [_alpha(*(all_ - own for all_, own in zip(totals, p, strict=True))) for p in parts]
    others = [each for each in without if each is not None]
    if len(others) < len(parts):
        return Estimate(value, min(value, -1), 1)
    mean = sum(others) / len(others)
    spread = math.sqrt(sum((each - mean) ** 2 for each in others) * (1 - 1 / len(others)))
    reach = Z * spread or 3 / len(others)  # the rule of three, where no rater ever differed
    return Estimate(value, min(value, max(-1, value - reach)), min(1, value + reach))


def _sums(unit: Sequence[int]) -> tuple[float, float, float, float]:
    count, total, squares = len(unit), sum(unit), sum(value * value for value in unit)
    return count, total, squares, (count * squares - total * total) / (count - 1)


def _alpha(count: float, total: float, squares: float, within: float) -> float | None:
    between = count * squares - total * total
    return 1 - (count - 1) * within / between if between else None
