"""Replicas that write to one PostgreSQL store at the same time."""

import time
from concurrent.futures import ThreadPoolExecutor

from monitor.config import load_config
from monitor.formats.outcome import ROOT_MISSING
from monitor.store import Store, causes, retention, search, search_index
from tests.support.postgres import fresh_database
from tests.support.session_traffic import SessionTraffic

ROUNDS = 8


def test_late_roots_replace_results_beside_other_writers_without_a_deadlock(tmp_path, monkeypatch):
    monkeypatch.setattr(search_index, "BLOCK_ROWS", 8)
    config = load_config(None, {"store": {"url": fresh_database()}})
    store, start = Store.open(config, tmp_path), time.time() - 99
    failed = {"agent": "bot", "output": "", "instructions": "Be brief. " * 100, "timestamp": start}

    def replica(number):
        traffic = SessionTraffic(store)
        for turn in range(ROUNDS):
            keys = [f"{number:08x}{turn:08x}{run:016x}" for run in range(3)]
            runs = [failed | {"id": key, "trace_id": key} for key in keys]
            traffic.send(run | {"input": "early", "metadata": {ROOT_MISSING: True}} for run in runs)
            traffic.send(run | {"input": "whole"} for run in runs)
        return traffic

    with ThreadPoolExecutor() as pool:
        replicas = [pool.submit(replica, number) for number in (1, 2)]
        while not all(one.done() for one in replicas):
            search.index_some(store)
            list(retention.apply(store, config.retention))
            time.sleep(0.05)
    traffic, _ = (one.result() for one in replicas)

    with store.read() as conn:
        early, whole = (
            search.newest(conn, search.Filter(words=[word]), 200)[0] for word in ("early", "whole")
        )
        (cause,) = causes.listing(conn, causes.Among(), 10)
    assert not early
    assert len(whole) == cause.count == traffic.sums("answered").failed == 2 * 3 * ROUNDS
    store.close()
