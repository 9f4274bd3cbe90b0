"""The two lanes within one budget, over simulated hours."""

import random

import pytest

from monitor.exporters.prometheus import REGISTRY
from monitor.store import deferred, judge_ledger
from scorers.endpoint import EndpointError
from tests.support.judged_traffic import JudgedTraffic

HOUR = 3600
PRICES = {"input": 1, "output": 10}  # a call costs 0.002


@pytest.fixture
def traffic(tmp_path):
    made = []

    def make(store_config=None, **settings):
        made.append(JudgedTraffic(tmp_path, store_config, **settings))
        return made[-1]

    yield make
    for each in made:
        each.store.close()


def metric(name, **labels):
    return REGISTRY.get_sample_value(f"agent_monitor_judge_{name}", labels)


def test_overload_is_spread_evenly_across_restarts(traffic, store_config):
    judged = traffic(store_config, max_calls_per_hour=120)
    for minute in range(0, 120, 2):
        judged.send([5] * 40)
        judged.wait(120)
        if minute % 14 == 0:
            judged.restart()
    assert 110 <= judged.most_calls_within(HOUR) <= 120
    assert all(20 <= calls <= 40 for calls in judged.calls_by(900))
    assert metric("uniform_rate") == pytest.approx(0.1, rel=0.25)


def test_overload_after_a_quiet_hour_does_not_use_up_the_next(traffic):
    judged = traffic(max_calls_per_hour=240)
    for minute in range(120):
        judged.send([5] * (50 if minute >= 60 else minute % 10 == 0))
        judged.wait(60)
    assert all(25 <= calls <= 70 for calls in judged.calls_by(600)[6:])


def test_traffic_within_the_budget_is_judged_as_it_comes(traffic):
    judged = traffic(max_calls_per_hour=120)
    for minute in range(90):
        judged.send([5] * (1 + minute % 2))
        judged.wait(60)
        assert len(judged.calls) == len(judged.ratings)


def test_a_burst_that_fits_is_judged_once_it_has_ended(traffic):
    judged = traffic(max_calls_per_hour=200)
    for second in range(10):
        judged.send([5] * (100 if second < 2 else 0))
        judged.wait(1)
    assert len(judged.calls) == judged.exported()[0] == 200
    judged.send([5])
    judged.wait(60)
    judged.wait(60)
    assert (len(judged.calls), metric("paused", reason="budget_calls")) == (200, 1)


def test_the_rate_picks_a_share(traffic):
    judged = traffic(rate=0.1, max_calls_per_hour=10**6)
    judged.send([5] * 2000)
    judged.wait(1)
    assert 160 < len(judged.calls) < 240


def test_spending_is_spread_over_the_day_and_stays_within_it(traffic, store_config):
    judged = traffic(store_config, prices=PRICES, max_spend_per_day=0.1)
    for _ in range(24 * 2):
        judged.send([5] * 4)
        judged.wait(HOUR / 2)
        judged.restart()
    assert 40 <= judged.most_calls_within(24 * HOUR) <= 50
    assert all(5 <= calls <= 25 for calls in judged.calls_by(6 * HOUR))


def test_calls_in_flight_count_at_their_worst_cost(traffic):
    judged = traffic(prices=PRICES, max_spend_per_day=0.15, max_output_tokens=4000)
    judged.send([5] * 30)
    assert len(judged.dispatcher.book([], 16).calls) == 2
    assert judged.dispatcher.book([], 16).calls == []


def test_a_call_that_never_left_is_not_charged(traffic):
    judged = traffic(prices=PRICES, max_spend_per_day=0.01, max_calls_per_hour=1)
    judged.send([5])
    [call] = judged.dispatcher.book([], 16).calls
    call.error = EndpointError("connection", "refused")
    call.error.was_sent = False
    judged.dispatcher.record_outcomes([call])
    judged.now += 10
    judged.wait(1)
    assert len(judged.calls) == 1


def test_a_dead_replicas_call_passes_to_another_and_counts_once(traffic, store_config):
    judged = traffic(store_config)
    judged.send([5])
    [lost] = judged.dispatcher.book([], 16).calls
    judged.now += 10
    judged.wait(5)
    assert judged.calls == []
    judged.wait(1)
    lost.reply = judged.calls[0].reply
    judged.dispatcher.record_outcomes([lost])
    assert judged.exported() == (1, 1)


def test_suspects_find_more_failures_and_do_not_move_the_mean(traffic):
    judged, rng = traffic(max_calls_per_hour=1200), random.Random(1)
    for _ in range(60):
        suspects = [rng.random() < 0.15 for _ in range(40)]
        judged.send([1 if is_suspect else 5 for is_suspect in suspects], suspects)
        judged.wait(60)
    truth = sum(rating == 5 for rating in judged.ratings.values()) / len(judged.ratings)
    assert judged.exported()[1] == pytest.approx(truth, abs=0.03)
    assert 150 < sum(call.job.lane == "suspect" for call in judged.calls) <= 300
    assert len({call.job.key for call in judged.calls}) == len(judged.calls) <= 1200


def test_the_backlog_is_bounded_in_size_and_age(traffic, store_config):
    judged = traffic(store_config, max_calls_per_hour=10**6, max_backlog=50)
    before = [metric("dropped_total", reason=reason) for reason in ("backlog_full", "expired")]
    judged.send([5] * 80)
    for seconds in (0, 0, HOUR + 1):
        judged.now += seconds
        judged.dispatcher.book([], 0)
    after = [metric("dropped_total", reason=reason) for reason in ("backlog_full", "expired")]
    assert [new - old for old, new in zip(before, after, strict=True)] == [30, 50]
    judged.wait(1)
    assert judged.calls == []


def test_what_is_forgotten_is_never_sent(traffic, store_config):
    judged = traffic(store_config)
    judged.send([5, 5])
    with judged.store.write() as conn:
        assert deferred.forget(conn, ["run-0"]) == 1
    judged.wait(1)
    assert [call.job.key for call in judged.calls] == ["run-1"]
    with judged.store.write() as conn:
        assert [judge_ledger.expire(conn, judged.now + h * HOUR) for h in (24, 26)] == [0, 1]
