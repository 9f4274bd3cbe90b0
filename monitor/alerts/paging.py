"""Decides whether a firing drop is certain enough to page a person."""

from collections.abc import Callable, Sequence

from monitor.alerts.evidence import Baseline, evidence_of_drop
from monitor.series import Minute, Sums

DAY = 86400
STRETCHES = (900, 6 * 3600)
"""A drop is judged by its latest stretch of each length, so that a slight one hides no outage."""
CONFIRMING_EVIDENCE = 20
OVERWHELMING_EVIDENCE = 100
BURST_MINUTES = 2
"""The worst minutes that are set aside, since one user's retries can fill them."""
DAYS_COMPARED, LEAST_DAYS = 7, 2
MARGIN_SECONDS = 1800
"""The same time on an earlier day is widened by this on both sides."""

ReadMinutes = Callable[[int, int], Sequence[Minute]]
"""A series' minutes from one time until before another."""


def is_confirmed(read: ReadMinutes, began: int, newest: int, baseline: Baseline) -> bool:
    """Is the drop beyond doubt, more than a burst, and unusual for the time of day?"""
    starts = {max(began, newest - length) for length in STRETCHES}
    return any(_is_unusual(read, since, newest + 60, baseline) for since in starts)


def _is_unusual(read: ReadMinutes, since: int, until: int, baseline: Baseline) -> bool:
    minutes = [sums for _, sums in read(since, until)]
    if not _is_beyond_doubt(minutes, baseline):
        return False
    usual = _usual_mean(read, since - MARGIN_SECONDS, until + MARGIN_SECONDS)
    if usual is None or usual >= baseline.mean:
        return True
    return _is_beyond_doubt(minutes, baseline.moved_to(usual))


def _is_beyond_doubt(minutes: Sequence[Sums], baseline: Baseline) -> bool:
    by_loss = sorted(minutes, key=lambda sums: sums.total - baseline.mean * sums.scored)
    return (
        evidence_of_drop(sum(by_loss, Sums()), baseline) >= OVERWHELMING_EVIDENCE
        or evidence_of_drop(sum(by_loss[BURST_MINUTES:], Sums()), baseline) >= CONFIRMING_EVIDENCE
    )


def _usual_mean(read: ReadMinutes, since: int, until: int) -> float | None:
    """The median over earlier days, so that yesterday's outage does not excuse today's."""
    days = (
        sum((sums for _, sums in read(since - ago, until - ago)), Sums())
        for ago in range(DAY, DAYS_COMPARED * DAY + 1, DAY)
    )
    means = sorted(day.mean for day in days if day.scored)
    return means[len(means) // 2] if len(means) >= LEAST_DAYS else None
