import time

import pytest

from monitor.alerts.watcher import AlertUpdater
from monitor.series import OUTCOME_FINGERPRINT
from tests.alerts.scores import passes, simulate, this_minute, write


def firing(watch, hours_later=0):
    watch.update(time.time() + 3600 * hours_later)
    return [alert.dimension for alert in watch.update(time.time() + 3600 * hours_later)]


@pytest.mark.parametrize("hours", [3, 30, 240])
def test_a_drop_in_late_outcomes_alerts_until_they_stop_coming(store, hours):
    minutes = simulate((200, passes(0.95)), (15, passes(0.4)), last=this_minute() - 3600 * hours)
    watch = AlertUpdater(store)
    write(store, minutes[:200], dimension="resolved", fingerprint=OUTCOME_FINGERPRINT)
    assert firing(watch) == []

    write(store, minutes[200:], dimension="resolved", fingerprint=OUTCOME_FINGERPRINT)
    assert firing(watch) == ["resolved"]
    restarted = AlertUpdater(store)
    assert firing(restarted, hours_later=23) == ["resolved"]
    assert firing(restarted, hours_later=25) == []
    assert firing(AlertUpdater(store)) == []


def test_late_outcomes_whose_drop_is_over_raise_nothing(store):
    stretches = (200, passes(0.95)), (15, passes(0.4)), (100, passes(0.95))
    minutes = simulate(*stretches, last=this_minute() - 72 * 3600)
    write(store, minutes, dimension="resolved", fingerprint=OUTCOME_FINGERPRINT)
    assert firing(AlertUpdater(store)) == []
