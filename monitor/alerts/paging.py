"""Decides whether a firing drop is certain enough to page a person, and which share a page."""

from collections.abc import Callable, Sequence
from functools import partial

from monitor.alerts.evidence import Baseline, evidence_of_drop
from monitor.series import Minute, Sums
from monitor.store.alerts import Alert
from monitor.usage import LATENCY, TOKENS, fall_in_score

DAY = 86400
STRETCHES = (900, 6 * 3600)
"""A drop is judged by its latest stretch of each length, so that a slight one hides no outage."""
CONFIRMING_EVIDENCE = 20
OVERWHELMING_EVIDENCE = 100
BURST_MINUTES = 2
"""The worst minutes that are set aside, since one user's retries can fill them."""
SPIKE_MINUTES = {LATENCY: 20, TOKENS: 10}
"""The same for a rise. A model's provider is often slow for some minutes, and then again."""
RISE_STRETCHES = (3600, 6 * 3600)
RISE_MARGIN = fall_in_score(1.1)
"""On top of the detector's own tolerance, so that latency or tokens must rise by over a third."""
DAYS_COMPARED, LEAST_DAYS = 7, 2
MARGIN_SECONDS = 1800
"""The same time on an earlier day is widened by this on both sides."""
INCIDENT_GAP_SECONDS = 3600
"""A drop that begins this long after the agent's others have fired is another incident."""

ReadMinutes = Callable[[int, int], Sequence[Minute]]
"""A series' minutes from one time until before another."""


def is_confirmed(
    read: ReadMinutes, dimension: str, began: int, newest: int, baseline: Baseline
) -> bool:
    """Is the drop beyond doubt, more than a burst, and unusual for the time of day?"""
    spike = SPIKE_MINUTES.get(dimension)
    test = partial(_is_lasting_rise, spike) if spike else _is_beyond_doubt
    starts = {max(began, newest - length) for length in (RISE_STRETCHES if spike else STRETCHES)}
    return any(_is_unusual(read, test, began, since, newest + 60, baseline) for since in starts)


def by_incident(confirmed: Sequence[Alert]) -> list[list[Alert]]:
    """The alerts that share a page, each list in the order in which they began."""
    found: list[list[Alert]] = []
    for alert in sorted(confirmed, key=lambda alert: (alert.agent, alert.began)):
        others = found[-1] if found and found[-1][0].agent == alert.agent else []
        if any(alert.began <= other.started + INCIDENT_GAP_SECONDS for other in others):
            others.append(alert)
        else:
            found.append([alert])
    return found


def _is_unusual(
    read: ReadMinutes,
    test: Callable[[Sequence[Sums], Baseline], bool],
    began: int,
    since: int,
    until: int,
    baseline: Baseline,
) -> bool:
    minutes = [sums for _, sums in read(since, until)]
    if not test(minutes, baseline):
        return False
    own_days = (until - began) // DAY * DAY  # or a lasting drop would become its own excuse
    usual = _usual_mean(read, since - own_days - MARGIN_SECONDS, until - own_days + MARGIN_SECONDS)
    return usual is None or usual >= baseline.mean or test(minutes, baseline.moved_to(usual))


def _is_beyond_doubt(minutes: Sequence[Sums], baseline: Baseline) -> bool:
    return (
        _evidence_without_worst(0, minutes, baseline) >= OVERWHELMING_EVIDENCE
        or _evidence_without_worst(BURST_MINUTES, minutes, baseline) >= CONFIRMING_EVIDENCE
    )


def _is_lasting_rise(spike: int, minutes: Sequence[Sums], baseline: Baseline) -> bool:
    if baseline.mean <= 2 * RISE_MARGIN:  # at the end of the scale
        return False
    tolerated = baseline.moved_to(baseline.mean - RISE_MARGIN)
    return _evidence_without_worst(spike, minutes, tolerated) >= CONFIRMING_EVIDENCE


def _evidence_without_worst(count: int, minutes: Sequence[Sums], baseline: Baseline) -> float:
    by_loss = sorted(minutes, key=lambda sums: sums.total - baseline.mean * sums.scored)
    return evidence_of_drop(sum(by_loss[count:], Sums()), baseline)


def _usual_mean(read: ReadMinutes, since: int, until: int) -> float | None:
    """The median over earlier days, so that yesterday's outage does not excuse today's."""
    days = (
        sum((sums for _, sums in read(since - ago, until - ago)), Sums())
        for ago in range(DAY, DAYS_COMPARED * DAY + 1, DAY)
    )
    means = sorted(day.mean for day in days if day.scored)
    return means[len(means) // 2] if len(means) >= LEAST_DAYS else None
