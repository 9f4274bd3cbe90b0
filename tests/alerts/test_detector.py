"""What is and is not a drop. `benchmarks/drops.py` measures how often and how soon."""

import random

import pytest

from monitor.alerts.backtest import replay
from monitor.alerts.detector import Detector
from monitor.series import Sums
from tests.alerts.scores import graded, passes, simulate, sums

DAY = 1440


def drops(*stretches, **options):
    """With times counted in minutes from the end of the first stretch."""
    minutes = simulate(*stretches, **options)
    found = [one.drop for one in replay([("bot", "quality", sums(minutes))])]
    zero = minutes[stretches[0][0] - 1][0] + 60
    for drop in found:
        drop.began, drop.started = (drop.began - zero) // 60, (drop.started - zero) // 60
        drop.ended = drop.ended and (drop.ended - zero) // 60
    return found


def among(values, weights):
    return lambda rng: rng.choices(values, weights)[0]


QUIET = {
    "pass or fail": passes(0.9),
    "graded": graded(0.8),
    "almost never fails": passes(0.999),
    "never fails": passes(1),
    "always fails": passes(0),
    "constant": lambda _: 0.75,
    "five points": among([0, 0.25, 0.5, 0.75, 1], [2, 2, 6, 50, 40]),
    "steady but for the odd zero": among([0, 0.9, 1], [1, 100, 900]),
}


@pytest.mark.parametrize("rate", [1, 10])
@pytest.mark.parametrize("kind", QUIET)
def test_steady_scores_raise_nothing(kind, rate):
    assert drops((3 * DAY, QUIET[kind]), rate=rate) == []


@pytest.mark.parametrize(
    ("normal", "dropped", "within"),
    [
        (passes(0.95), passes(0.6), 6),
        (graded(0.8), graded(0.75), 40),
        (passes(1), passes(0.9), 15),
        (lambda _: 0.75, lambda _: 0.5, 0),
    ],
)
def test_a_drop_raises_one_alert_that_ends_on_recovery(normal, dropped, within):
    (drop,) = drops((DAY, normal), (120, dropped), (DAY, normal))
    assert 0 <= drop.started <= within
    assert -15 <= drop.began <= drop.started
    assert 115 <= drop.ended <= 200
    assert drop.mean < drop.baseline.mean - 0.03


def test_a_lasting_drop_does_not_become_the_baseline():
    (drop,) = drops((DAY, passes(0.9)), (3 * DAY, passes(0.8)))
    assert drop.ended is None
    assert (drop.baseline.mean, drop.mean) == pytest.approx((0.9, 0.8), abs=0.02)
    assert drop.scored == 3600


def test_a_partial_recovery_ends_nothing():
    (drop,) = drops((DAY, graded(0.9)), (60, graded(0.4)), (600, graded(0.8)))
    assert drop.ended is None


def test_a_drop_does_not_lower_the_baseline_of_the_next():
    good, bad = passes(0.95), passes(0.5)
    first, second = drops((600, good), (600, bad), (30, good), (30, bad))
    assert first.ended < 630 <= second.started
    assert second.baseline.mean == pytest.approx(0.95, abs=0.01)


def test_drift_and_improvement_are_no_drops():
    assert drops((300, graded(0.8)), (400, graded(0.792)), (100, graded(0.95)), rate=100) == []


def test_one_failure_after_a_spotless_record_is_no_drop():
    detector = Detector()
    for minute in range(1, DAY):
        detector.add(60 * minute, Sums(1000, 1000, 1000))
    assert detector.add(60 * DAY, Sums(1, 0, 0)) is None


@pytest.mark.parametrize("seed", range(3))
def test_failures_that_always_come_in_bursts_soon_count_as_normal(seed):
    rng, detector = random.Random(seed), Detector()
    for minute in range(1, 3 * DAY):
        passed = 10 * sum(rng.random() < 0.95 for _ in range(4))  # four users, ten tries each
        assert detector.add(60 * minute, Sums(40, passed, passed)) is None or minute < 240
    assert detector.drop is None


@pytest.mark.parametrize("seed", range(5))
def test_minutes_given_anew_leave_no_trace(seed):
    rng = random.Random(seed)
    minutes = sums(simulate((900, passes(0.9)), (100, passes(0.7)), seed=seed))
    straight, revised = Detector(), Detector()
    for index, minute in enumerate(minutes):
        straight.add(*minute)
        if 50 < index < 900:
            revised.add(minute[0], Sums(3, 3, 3))
            back = index - rng.randrange(3)
            assert revised.rewind(minutes[back][0])
            for earlier in minutes[back:index]:
                revised.add(*earlier)
        revised.add(*minute)
    assert straight.drop is not None
    assert revised.drop == straight.drop
