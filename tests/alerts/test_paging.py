"""Which drops page. `benchmarks/false_pages.py` measures how often on real runs."""

from monitor.alerts.watcher import AlertUpdater
from tests.alerts.scores import passes, simulate, this_minute, write
from tests.alerts.test_watch import BAD, GOOD, update


def firing_and_confirmed(store):
    watch = AlertUpdater(store)
    firing = update(watch)
    return len(firing), len(watch.confirmed(firing))


def test_a_burst_alerts_and_only_a_lasting_drop_pages(store):
    minutes = simulate((200, GOOD), (1, passes(0)), (10, BAD))
    write(store, minutes[:201])
    assert firing_and_confirmed(store) == (1, 0)
    write(store, minutes[201:])
    assert firing_and_confirmed(store) == (1, 1)


def test_an_outage_pages_in_its_first_minute(store):
    write(store, simulate((200, GOOD), (1, passes(0)), rate=50))
    assert firing_and_confirmed(store) == (1, 1)


def earlier_days(store, *draws):
    for days, draw in enumerate(draws, 1):
        write(store, simulate((90, draw), rate=2, last=this_minute() - days * 86400 + 1800))


def test_what_happens_every_day_at_this_time_pages_only_when_it_is_worse(store):
    earlier_days(store, passes(0.7), passes(0.7))
    minutes = simulate((400, GOOD), (20, passes(0.7)), (10, passes(0.1)), rate=20)
    write(store, minutes[:420])
    assert firing_and_confirmed(store) == (1, 0)
    write(store, minutes[420:])
    assert firing_and_confirmed(store) == (1, 1)


def test_yesterdays_outage_does_not_excuse_todays(store):
    earlier_days(store, BAD, GOOD)
    write(store, simulate((400, GOOD), (20, BAD), rate=20))
    assert firing_and_confirmed(store) == (1, 1)
