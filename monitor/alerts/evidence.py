"""How strongly a window of scores speaks against a baseline, in nats.

Scores lie between 0 and 1, so their likelihood is taken to be that of passes and failures, scaled
by a dispersion: 1 for such scores, and less for graded ones. Unlike a normal approximation, that
stays right when failures are rare. `benchmarks/drops.py` measures the constants.
"""

from math import log, sqrt
from typing import NamedTuple

from monitor.series import Sums

MEMORY_MINUTES = 1440
"""The time constant of the baseline, in minutes that had traffic."""
LEAST_MINUTES, LEAST_SCORES = 3, 30
"""A smaller baseline is compared with nothing."""
BASE_EVIDENCE = 10.6
DEEP_DROP_PENALTY = 5
LEAST_EVIDENCE = 4.0
RECOVERY_EVIDENCE = 10.0

_DECAY = 1 - 1 / MEMORY_MINUTES
_UNSEEN_FAILURES = 0.5  # a record without failures does not prove them impossible


class Baseline(NamedTuple):
    """Sums in which older minutes weigh less."""

    minutes: float = 0.0
    scored: float = 0.0
    total: float = 0.0
    squares: float = 0.0
    swings: float = 0.0
    """Squared steps from one minute's mean to the next. They exceed the variance of single scores
    where failures come in bursts, such as one user's retries."""

    def after(self, scored: float, total: float, squares: float, swing: float) -> "Baseline":
        return Baseline(
            self[0] * _DECAY + 1,
            self[1] * _DECAY + scored,
            self[2] * _DECAY + total,
            self[3] * _DECAY + squares,
            self[4] * _DECAY + swing,
        )

    @property
    def mean(self) -> float:
        return self.total / self.scored

    def moved_to(self, mean: float) -> "Baseline":
        """With another mean, and the same size and dispersion."""
        widest = max(self.mean * (1 - self.mean), 1e-9)
        scale = mean * (1 - mean) / widest
        variance = (self.squares / self.scored - self.mean**2) * scale
        squares = (variance + mean * mean) * self.scored
        return self._replace(total=mean * self.scored, squares=squares, swings=self.swings * scale)

    def floor_and_variance(self) -> tuple[float, float]:
        """Means down to the floor are ordinary drift. It is 0 while the baseline is too small."""
        minutes, scored, total, squares, swings = self
        if scored < LEAST_SCORES or minutes <= LEAST_MINUTES - 1:
            return 0.0, 1.0
        mean = total / (scored + _UNSEEN_FAILURES)
        tolerance = min(0.015, 0.001 + 0.75 * (1 - mean))
        variance = squares / (scored + _UNSEEN_FAILURES) - mean * mean
        return mean - tolerance, max(variance, swings / minutes - 0.1 * variance)


def evidence_of_drop(window: Sums, baseline: Baseline) -> float:
    """The evidence that the window's true mean is under the floor."""
    floor = baseline.floor_and_variance()[0]
    if not window.scored or window.mean >= floor:
        return 0.0
    scored, mean = window.scored, window.mean
    weight = baseline.scored * 2 / (2 - baseline.minutes / MEMORY_MINUTES)  # its effective size
    pooled = (weight * floor + scored * mean) / (weight + scored)
    ratio = scored * divergence(mean, pooled) + weight * divergence(floor, pooled)
    return ratio / _cautious(_floor_and_dispersion(baseline)[1], window)


def surplus_of_drop(window: Sums, minutes: int, baseline: Baseline) -> float:
    """The evidence of a drop, less what an alert needs."""
    floor, scored, mean = baseline.floor_and_variance()[0], window.scored, window.mean
    # Chance has fewer tries at long windows, and at those that seldom hold a failure.
    tries = min(1, scored * (1 - floor)) ** 0.9 / minutes
    # Deep drops are the rarer kind, and lose least by waiting for one more score.
    needed = BASE_EVIDENCE + log(tries) + DEEP_DROP_PENALTY * (baseline.mean - mean)
    return evidence_of_drop(window, baseline) - max(needed, LEAST_EVIDENCE)


def shows_recovery(window: Sums, dropped: Sums, baseline: Baseline) -> bool:
    """Is the window back at the baseline, and clearly above the scores of the drop?"""
    floor, dispersion = _floor_and_dispersion(baseline)
    # A drop is noticed when it looks its worst; and after a deep one, anything is clearly better.
    error = sqrt(dispersion * dropped.mean * (1 - dropped.mean) / dropped.scored)
    level = max(dropped.mean + error, baseline.mean - 0.2, baseline.mean / 2)
    if not level < floor <= window.mean:
        return False
    ratio = window.scored * divergence(window.mean, level)
    return ratio / _cautious(dispersion, window) >= RECOVERY_EVIDENCE


def _floor_and_dispersion(baseline: Baseline) -> tuple[float, float]:
    floor, variance = baseline.floor_and_variance()
    mean = baseline.total / (baseline.scored + _UNSEEN_FAILURES)
    return floor, variance / (mean * (1 - mean))


def _cautious(dispersion: float, window: Sums) -> float:
    """A dimension of steady scores may still give the odd 0, which must not raise an alert."""
    mean, scored = window.mean, window.scored
    widest = mean * (1 - mean)
    own = (window.squares / scored - mean * mean) / widest if widest > 1e-6 and scored > 1 else 1
    dispersion = max(dispersion, 0.9 * own)
    return dispersion + max(0, 1 - dispersion) * 0.3 / scored


def divergence(seen: float, expected: float) -> float:
    """The evidence per score for a pass rate of `seen` over one of `expected`."""
    seen = min(max(seen, 1e-12), 1 - 1e-12)
    return seen * log(seen / expected) + (1 - seen) * log((1 - seen) / (1 - expected))
