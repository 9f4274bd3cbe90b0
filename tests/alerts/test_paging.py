"""Which drops page. `benchmarks/false_pages.py` measures how often on real runs."""

from monitor.alerts.evidence import Baseline
from monitor.alerts.paging import is_confirmed
from monitor.alerts.watcher import AlertUpdater
from tests.alerts.scores import passes, simulate, sums, this_minute, write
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


def test_a_drop_that_has_lasted_for_days_still_pages_after_a_restart():
    minutes = sums(simulate((3 * 1440, GOOD), (5 * 1440, BAD), rate=2))

    def read(since, until):
        return [minute for minute in minutes if since <= minute[0] < until]

    began, baseline = minutes[3 * 1440][0], Baseline(1400, 2800, 2716, 2716, 40)
    assert is_confirmed(read, "answered", began, minutes[-1][0], baseline)


def test_a_later_drop_is_another_incident_and_pages_again(store):
    for dimension, bad_minutes in (("answered", 200), ("refusal", 190), ("pii", 15)):
        write(store, simulate((300 - bad_minutes, GOOD), (bad_minutes, BAD)), dimension=dimension)
    watch = AlertUpdater(store)
    update(watch)
    confirmed = watch.confirmed(update(watch, later=200))
    found = watch.incidents(confirmed)
    dimensions = [{alert.dimension for alert in some} for some in found.values()]
    assert dimensions == [{"answered", "refusal"}, {"pii"}]
    # It keeps its number, in another replica too, once the first has ended.
    first, second = found.values()
    assert (
        watch.incidents(second) == AlertUpdater(store).incidents(second) == {second[0].id: second}
    )
    assert AlertUpdater(store).incidents(first).keys() == found.keys() - {second[0].id}
