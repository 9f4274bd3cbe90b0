"""The order and the clock in which partitions' records are let through."""

import random
from math import inf
from types import SimpleNamespace

import pytest

from monitor.ingest.kafka.merge import STALLED_SECONDS, Merge, Partition

NOW = 2_000_000_000


def fetch(partition, times, *, complete, now=NOW, size=10):
    records = [SimpleNamespace(timestamp=t * 1000, value=bytes(size), offset=0) for t in times]
    partition.add(records, now)
    partition.heard, partition.complete_at = now, now if complete else -inf


def times(taken):
    return [record.timestamp / 1000 for _, record in taken]


@pytest.fixture
def merge():
    return Merge([Partition("spans", NOW), Partition("logs", NOW)])


@pytest.mark.parametrize("seed", range(30))
def test_records_come_in_time_order_within_bounded_memory_whatever_is_fetched_when(seed):
    rng = random.Random(seed)
    unread = {
        name: sorted(rng.sample(range(NOW - 500, NOW), rng.choice([0, 3, 80]))) for name in "abcd"
    }
    everything = sorted(time for log in unread.values() for time in log)
    merge, taken, size = Merge([Partition(name, NOW) for name in unread]), [], 300_000
    for _ in range(3000):
        wanted = [p for p in merge.partitions if p.name in merge.worth_fetching(NOW)]
        if wanted and rng.random() < 0.8:
            partition = rng.choice(wanted)
            log, count = unread[partition.name], rng.randint(1, 3)
            fetch(partition, log[:count], complete=len(log) <= count, size=size)
            del log[:count]
            assert partition.size < merge.share + 4 * size
        else:
            taken += merge.take(rng.randint(1, 5) * size, NOW)
    assert times(taken) == everything
    assert [at for at, _ in taken] == sorted(at for at, _ in taken)


def test_under_lag_time_passes_as_it_did_in_the_records(merge):
    spans, logs = merge.partitions
    fetch(spans, range(NOW - 900, NOW - 800), complete=False)
    assert merge.take(10**6, NOW) == []
    fetch(logs, [], complete=True)
    taken = merge.take(10**6, NOW)
    assert taken[-1][0] - taken[0][0] == 99
    fetch(logs, [], complete=True, now=NOW + 30)
    merge.take(10**6, NOW + 30)
    assert merge.clock == taken[-1][0]


@pytest.mark.parametrize("stamps", [[], [-0.001], [NOW - 9999], [NOW + 9999]])
def test_without_lag_time_passes_as_on_the_wall_whatever_the_stamps(merge, stamps):
    clocks = []
    for now in range(NOW, NOW + 11):
        for partition in merge.partitions:
            fetch(partition, stamps, complete=True, now=now)
        assert len(merge.take(10**6, now)) == 2 * len(stamps)
        clocks.append(merge.clock)
    assert clocks[-1] - clocks[0] == 10


def test_an_outage_is_no_wait(merge):
    for partition in merge.partitions:
        fetch(partition, [NOW], complete=True)
    merge.take(10**6, NOW)
    before = merge.clock
    merge.take(10**6, NOW + 600)
    assert merge.clock == before
    for partition in merge.partitions:
        fetch(partition, [NOW + 600], complete=True, now=NOW + 600)
    assert len(merge.take(10**6, NOW + 600)) == 2
    assert merge.clock < before + 2


def test_a_partition_without_a_leader_holds_up_the_others_only_for_a_while(merge):
    spans, later = merge.partitions[0], NOW + STALLED_SECONDS
    fetch(spans, [NOW], complete=True, now=later - 1)
    assert merge.take(10**6, later - 1) == []
    assert times(merge.take(10**6, later)) == [NOW]
    assert "spans" in merge.worth_fetching(later)
