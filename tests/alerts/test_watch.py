"""Alerts in the store, on both databases, as scores arrive in time, late and from elsewhere."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from monitor.alerts.backtest import replay_store
from monitor.alerts.watcher import AlertUpdater
from monitor.config import load_config
from monitor.store import Store, alerts
from tests.alerts.scores import passes, simulate, this_minute, write
from tests.support.postgres import private_postgres
from tests.support.service import wait_for

GOOD, BAD = passes(0.97), passes(0.5)


def update(watch, later=0):
    """Twice, since the first update at a backlog only waits for more."""
    watch.update(time.time() + later)
    return watch.update(time.time() + later)


def ended(store):
    with store.read() as conn:
        return alerts.recent(conn)


def test_an_alert_describes_its_drop_survives_a_restart_and_ends(store):
    minutes = simulate((200, GOOD), (20, BAD), (30, GOOD))
    watch = AlertUpdater(store)
    write(store, minutes[:200], version="v1", model="m")
    assert update(watch) == []

    write(store, minutes[200:210], version="v2", model="m")
    (first,) = update(watch)
    assert (first.agent, first.dimension) == ("bot", "answered")
    assert (first.version, first.model) == ("v2", None)
    assert first.began == minutes[200][0] <= first.started
    assert first.baseline == pytest.approx(0.97, abs=0.015)
    assert first.scored == 100
    assert first.mean == pytest.approx(sum(sum(xs) for _, xs in minutes[200:210]) / 100)

    watch = AlertUpdater(store)
    assert update(watch) == [first]
    write(store, minutes[210:220], version="v2", model="m")
    (later,) = update(watch)
    assert (later.id, later.baseline, later.scored) == (first.id, first.baseline, 200)

    write(store, minutes[220:], version="v3", model="m")
    assert update(watch) == update(AlertUpdater(store)) == []
    (over,) = ended(store)
    assert (over.id, over.ending, over.version) == (first.id, "recovered", "v2")
    with store.read() as conn:
        (found,) = replay_store(conn)
    assert (found.drop.started, found.drop.ended) == (over.started, over.ended)


def test_the_minute_in_progress_is_judged_as_it_fills(store):
    watch, now = AlertUpdater(store), this_minute()
    write(store, simulate((200, GOOD), last=now - 60))
    write(store, [(now, [1.0, 0.0])])
    assert update(watch) == []
    write(store, [(now, [0.0] * 10)])
    (alert,) = watch.update(time.time())
    assert (alert.started, alert.scored) == (now, 12)


@pytest.mark.parametrize(("canary", "named"), [(passes(0), ("v2", "new")), (BAD, (None, None))])
def test_a_version_or_model_is_named_only_if_the_others_do_better(store, canary, named):
    write(store, simulate((200, GOOD), (10, BAD if canary is BAD else GOOD)), version="v1")
    write(store, simulate((200, GOOD), (10, canary), rate=3, seed=1), version="v2", model="new")
    (alert,) = update(AlertUpdater(store))
    assert (alert.version, alert.model) == named


def test_an_accepted_drop_is_the_new_normal(store):
    minutes = simulate((200, GOOD), (60, passes(0.7)), (5, passes(0.1)), rate=20)
    watch = AlertUpdater(store)
    write(store, minutes[:250])
    (alert,) = update(watch)
    with store.write() as conn:
        assert alerts.accept(conn, alert.id)
        assert not alerts.accept(conn, alert.id)
    write(store, minutes[250:260])
    assert update(watch) == update(AlertUpdater(store)) == []
    assert [one.ending for one in ended(store)] == ["accepted"]

    write(store, minutes[260:])
    (worse,) = update(watch)
    assert worse.baseline == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize("delay", [0, 5 * 3600])
@pytest.mark.parametrize("rate", [3, 40])
def test_a_further_fall_right_after_accepting_raises_a_new_alert(store, rate, delay):
    last, watch = this_minute() - delay, AlertUpdater(store)
    minutes = simulate((200, GOOD), (40, passes(0.7)), rate=rate, last=last - 1800)
    write(store, minutes[:200])
    for minute in minutes[200:]:
        write(store, [minute])
        if firing := update(watch):
            break
    with store.write() as conn:
        assert alerts.accept(conn, firing[0].id)
    write(store, simulate((30, passes(0.25)), rate=rate, last=minute[0] + 1800))
    (worse,) = update(watch)
    assert worse.id != firing[0].id
    assert worse.mean < 0.4 < worse.baseline


@pytest.mark.parametrize(("hours", "raised"), [(1.5, 1), (12, 1), (30, 0)])
def test_old_timestamps_raise_alerts_for_a_day_and_always_show_as_a_delay(store, hours, raised):
    watch = AlertUpdater(store)
    write(store, simulate((200, GOOD), (10, BAD), last=this_minute() - int(hours * 3600)))
    assert len(update(watch)) == raised
    assert watch.delays() == {"bot": pytest.approx(hours * 3600, abs=120)}


@pytest.mark.parametrize("seed", range(4))
def test_a_drop_begins_no_earlier_than_the_release_that_it_blames(store, seed):
    minutes = simulate((200, GOOD), (15, passes(0.7)), seed=seed)
    minutes[199] = (minutes[199][0], [0.0] * 2 + [1.0] * 8)  # by chance
    write(store, minutes[:200], version="v1")
    write(store, minutes[200:], version="v2")
    (alert,) = update(AlertUpdater(store))
    assert alert.version == "v2"
    assert alert.began >= minutes[200][0]
    assert alert.scored == sum(len(xs) for start, xs in minutes if start >= alert.began)


def test_a_new_definition_starts_a_new_baseline_and_ends_the_old_alert(store):
    minutes = simulate((200, GOOD), (10, BAD), (20, passes(0.2)))
    watch = AlertUpdater(store)
    write(store, minutes[:210])
    assert len(update(watch)) == 1
    write(store, minutes[210:], fingerprint="stricter")
    assert update(watch) == []
    assert [one.ending for one in ended(store)] == ["redefined"]


def test_an_alert_ends_a_day_after_its_last_score(store):
    watch = AlertUpdater(store)
    write(store, simulate((200, GOOD), (10, BAD)))
    assert len(update(watch)) == len(update(watch, later=23 * 3600)) == 1
    assert update(watch, later=25 * 3600) == []
    assert [one.ending for one in ended(store)] == ["silent"]
    with store.write() as conn:
        alerts.expire(conn, time.time() - 3600)
        assert len(alerts.recent(conn)) == 1
        alerts.expire(conn, time.time() + 60)
        assert alerts.recent(conn) == []


@pytest.mark.parametrize("live_scores", [[], [1.0]])
def test_replaying_a_backlog_with_past_drops_raises_nothing(store, live_scores):
    minutes = simulate((300, GOOD), (40, BAD), (220, GOOD), (20, BAD), (20, GOOD))
    watch = AlertUpdater(store)
    for start in range(0, len(minutes), 20):
        write(store, [*minutes[start : start + 20], (minutes[-1][0], live_scores)])
        assert watch.update(time.time()) == []
    assert update(watch) == ended(store) == []


def test_scores_that_are_always_late_still_raise_an_alert(store):
    last, watch = this_minute() - 1200, AlertUpdater(store)
    write(store, simulate((200, GOOD), (10, BAD), last=last))
    assert watch.update(time.time()) == []
    write(store, [(last, [0.0])])
    assert len(watch.update(time.time() + 130)) == 1


def test_old_failures_that_arrive_now_are_no_drop_now(store):
    watch = AlertUpdater(store)
    write(store, simulate((600, GOOD)))
    assert update(watch) == []
    for minutes_ago in (20, 180, 500):
        write(store, simulate((5, passes(0)), rate=100, last=this_minute() - 60 * minutes_ago))
        assert update(watch) == []


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_arrival_does_not_matter(store, seed):
    minutes = simulate((500, GOOD), (30, passes(0.8)), seed=seed)
    pieces = [(start, xs[half::2]) for start, xs in minutes for half in (0, 1)]
    late, watch = pieces[-120::2], AlertUpdater(store)
    random.Random(seed).shuffle(late)
    write(store, pieces[:-120] + pieces[-119::2])
    for start in range(0, len(late), 10):
        update(watch)
        write(store, late[start : start + 10])
    (alert,) = update(watch)
    since = [x for start, xs in minutes if start >= alert.began for x in xs]
    assert (alert.scored, alert.mean) == (len(since), pytest.approx(sum(since) / len(since)))


def test_replicas_that_look_at_once_raise_and_end_each_drop_once(store):
    minutes = simulate((100, GOOD), (10, BAD), (3, passes(1)), rate=40)
    watches, agents = [AlertUpdater(store) for _ in range(4)], ["a", "b", "c"]
    with ThreadPoolExecutor(4) as pool:
        for agent in agents:
            write(store, minutes[:110], agent)
        seen = list(pool.map(update, watches))
        assert sorted(alert.agent for alert in seen[0]) == agents
        assert all(each == seen[0] for each in seen)
        for agent in agents:
            write(store, minutes[110:], agent)
        assert list(pool.map(update, watches)) == [[]] * 4
    assert len(ended(store)) == 3


def test_a_drop_too_slight_for_a_minute_in_progress_is_raised_once_it_is_over(store):
    last, watch = this_minute(), AlertUpdater(store)
    history = simulate((200, GOOD), last=last - 60)
    write(store, history)
    for failures in range(1, 100):
        write(store, [(last, [0.0] + [1.0] * 5)])
        with store.read() as conn:
            if replay_store(conn):
                break
        assert watch.update(last + 30) == [], failures
    assert watch.update(last + 30) == []
    assert [alert.started for alert in watch.update(last + 60)] == [last]


def test_series_that_one_look_has_no_time_for_come_next(store, monkeypatch):
    monkeypatch.setattr("monitor.alerts.watcher.CPU_SECONDS", 0.001)
    for agent in range(5):
        write(store, simulate((400, GOOD), (5, BAD), rate=4), f"agent{agent}")
    watch = AlertUpdater(store)
    counts = [len(watch.update(time.time())) for _ in range(10)]
    assert counts[0] < counts[-1] == 5


def test_the_watcher_outlives_an_outage_of_the_store(serve):
    with private_postgres() as postgres:
        config = {"store": {"url": postgres.fresh_database()}}
        service = serve(config)
        postgres.stop()
        wait_for(lambda: "cannot check for drops" in service.log, what=lambda: service.log)
        postgres.start()
        with closing(Store.open(load_config(None, config), service.data)) as store:
            write(store, simulate((200, GOOD), (10, BAD)))
        service.wait_metric("score_drop", 1)
