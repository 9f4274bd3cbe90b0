"""Confidence intervals for a difference in scores, which are bounded and often just 0 or 1."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from monitor.series import Sums

CONFIDENCE = 0.95


class Interval(NamedTuple):
    low: float
    high: float


def paired(differences: Sequence[float], tests: int) -> Interval:
    """For the mean difference, wide enough that all of `tests` intervals hold together.

    One more difference each way, as large as the largest seen, keeps a few equal differences
    from looking certain. For scores of 0 and 1 that is Bonett and Price's adjustment.
    """
    largest = max(map(abs, differences)) or 1.0
    squares = math.fsum([d * d for d in differences]) + 2 * largest**2
    padded = Sums(len(differences) + 2, math.fsum(differences), squares)
    return _around(padded.mean, _variance_of_mean(padded), padded.scored - 1, tests)


def unpaired(baseline: Sums, candidate: Sums, tests: int) -> Interval:
    """Likewise, with a 0 and a 1 added to each side, as Agresti and Caffo do."""
    old, new = _padded(baseline), _padded(candidate)
    variance = _variance_of_mean(old) + _variance_of_mean(new)
    return _around(new.mean - old.mean, variance, min(old.scored, new.scored) - 1, tests)


def standard_errors_apart(baseline: Sums, candidate: Sums) -> float:
    """The candidate's mean less the baseline's, in units of that difference's noise."""
    old, new = _padded(baseline), _padded(candidate)
    noise = math.sqrt(_variance_of_mean(old) + _variance_of_mean(new))
    return (candidate.mean - baseline.mean) / noise


def _padded(sums: Sums) -> Sums:
    return Sums(sums.scored + 2, sums.total + 1, sums.squares + 1)


def _variance_of_mean(sample: Sums) -> float:
    return max(sample.squares - sample.total * sample.mean, 0) / (sample.scored - 1) / sample.scored


def _around(centre: float, variance: float, freedom: int, tests: int) -> Interval:
    margin = t_quantile(1 - (1 - CONFIDENCE) / 2 / tests, freedom) * math.sqrt(variance)
    return Interval(max(centre - margin, -1), min(centre + margin, 1))


def t_quantile(probability: float, freedom: int) -> float:
    """Student's t by Fisher's expansion: within 1% from five degrees of freedom."""
    z = NormalDist().inv_cdf(probability)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return math.fsum(term / freedom**power for power, term in enumerate(terms))
