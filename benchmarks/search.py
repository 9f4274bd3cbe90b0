"""How long each filter takes on a million real runs, and what the search index costs to write.

    SHARED_DIR=... python -m benchmarks.search [--count N]

Two blocks of the airline and office runs are stored as `serve` would, and copied in SQL with their
part of the index. Of the copies, only the rare runs have a text to show. The newest 4,000 runs are
left unmerged, which is the worst case. AGENT_MONITOR_STORE__URL puts the store in an empty
PostgreSQL database. Exits with 1 if any address takes longer than the target.
"""

import argparse
import random
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

import psutil
from msgspec.structs import replace
from sqlalchemy import func, select, true

from benchmarks.pages import TARGET_MS
from benchmarks.real_runs import runs
from monitor.config import load_config
from monitor.results.privacy import Privacy
from monitor.store import Store, passages, results, search_index, search_merging
from monitor.store.results import Stored, outcome_marks
from monitor.store.search_index import BLOCK_ROWS, BUCKETS
from scorers import ToolCall
from tests.support.service import Service

SPAN = 2 * BLOCK_ROWS
UNMERGED = 4000
RARE_SEQ = 100
"""This run of each span has a word, a label, a model and a tool of its own."""

FILTERS = {
    "none": [{}],
    "common": [
        {"q": "the"},
        {"q": "change flight"},
        {"label": "tenant:t1"},
        {"model": "gpt-4o"},
        {"tool": "get_reservation_details"},
        {"q": "email", "outcome": "failed"},
    ],
    "rare": [
        {"q": "quokka"},
        {"q": "the quokka"},
        {"label": "tenant:rare"},
        {"model": "rare"},
        {"tool": "rare"},
        {"q": "quokka", "limit": 200},
    ],
    "absent": [{"q": "absent0"}, {"label": "a:b"}, {"model": "b"}, {"tool": "c"}, {"agent": "d"}],
    "common, but never together": [
        {"agent": "airline", "label": "source:office"},
        {"q": "flight", "model": "claude-2"},
        {"q": "reservation calendar"},
        {"q": "the to you your a and", "label": ["tenant:t1", "tenant:t2"]},
        {"agent": "airline", "dimension": "finished", "outcome": "failed", "q": "the"},
    ],
}


def scored_runs(config, store):
    evaluator, privacy = config.evaluator(), Privacy(config, store)
    real = [*runs("runs/airline.jsonl.gz"), *runs("runs/office.jsonl.gz")]
    random.Random(1).shuffle(real)
    return [privacy.kept(evaluator.evaluate(run), True).result for run in real]


def entry(scored, seq, start):
    result = scored[seq % len(scored)]
    run = replace(result.interaction, id=f"run{seq}", session_id=None)
    run.timestamp = datetime.fromtimestamp(start + seq, UTC)
    run.labels = run.labels | {"tenant": f"t{seq % 3}"}
    if seq == RARE_SEQ:
        run.input, run.model, run.labels = "the quokka", "rare", {"tenant": "rare"}
        run.tool_calls = [ToolCall("rare")]
    return Stored(replace(result, id=run.id, interaction=run), True)


def insert(store, entries):
    for first in range(0, len(entries), 64):
        with store.write() as conn:
            results.insert(conn, entries[first : first + 64])


def merge(store):
    with store.write() as conn:
        search_merging.merge(conn, lambda seqs: [])


def copy_span(conn, number):
    def copy(table, chosen, **changed):
        rows = select(*(changed.get(column.name, column) for column in table.c)).where(chosen)
        conn.execute(table.insert().from_select(table.c.keys(), rows))

    shift, c = number * SPAN, results.results.c
    renamed = f"copy{number:04}" + c.id
    copy(results.results, c.seq < SPAN, seq=c.seq + shift, time=c.time + shift, id=renamed)
    for table in (results.texts, passages.uses):
        copy(table, table.c.seq == RARE_SEQ, seq=table.c.seq + shift)
    c = search_index.postings.c
    copy(search_index.postings, c.bucket < SPAN * BUCKETS, bucket=c.bucket + shift * BUCKETS)
    c = search_index.blocks.c
    times = {name: c[name] + shift for name in ("earliest", "latest")}
    copy(search_index.blocks, c.first_seq < SPAN, first_seq=c.first_seq + shift, **times)


def build(data, count, start):
    config, spans = load_config(), max(count // SPAN, 1)
    with closing(Store.open(config, data, create=True)) as store:
        scored = scored_runs(config, store)
        entries = [entry(scored, seq, start) for seq in range(1, SPAN)]
        insert(store, entries)
        report_cost(store, entries)
        for number in range(1, spans):
            with store.write() as conn:
                copy_span(conn, number)
        if not store.is_sqlite:
            with store.write() as conn:
                conn.execute(select(func.setval("results_seq_seq", spans * SPAN - 1, true())))
                conn.exec_driver_sql("ANALYZE")
        insert(store, [entry(scored, spans * SPAN + n, start) for n in range(UNMERGED)])


def report_cost(store, entries):
    """Adding the stored results' terms a second time costs what it did the first time."""
    began = time.process_time()
    merge(store), merge(store)
    merged = time.process_time()
    with store.read() as conn:
        size = search_index.size(conn)
        conn.exec_driver_sql("BEGIN" if store.is_sqlite else "SELECT 1")
        for first in range(0, len(entries), 64):
            batch = enumerate((one.result for one in entries[first : first + 64]), first)
            new = [search_index.entry_of(n, 0, one, outcome_marks(one.scores)) for n, one in batch]
            search_index.add(conn, new)
        added = time.process_time()
        conn.rollback()
    adding, merging = (1e6 * took / len(entries) for took in (added - merged, merged - began))
    print(f"a run: {adding:.0f} µs to add, {merging:.0f} µs to merge, {size // len(entries)} bytes")


def measure(service, address, repeats=3):
    """The matches on its page, its least wall time and the service's mean CPU time, in ms."""
    found = len(service.http.get(f"/api{address}").raise_for_status().json()["items"])
    process, slowest = psutil.Process(service.process.pid), (0, 0)
    for path in (address, f"/api{address}"):
        before = sum(process.cpu_times()[:2])
        waits = [service.http.get(path).raise_for_status().elapsed for _ in range(repeats)]
        cpu = (sum(process.cpu_times()[:2]) - before) / repeats
        slowest = max(slowest[0], min(waits).total_seconds()), max(slowest[1], cpu)
    return found, 1000 * slowest[0], 1000 * slowest[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--count", type=int, default=1_000_000)
    count = parser.parse_args().count
    start = int(time.time()) - count - SPAN
    halfway = [{"q": words, "until": start + count // 2} for words in ("the", "quokka")]
    slowest = 0
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder, "data"), count, start)
        service = Service(Path(folder)).start()
        try:
            print("found  wall ms  CPU ms  (the slower of the page and the API)")
            for kind, filters in (FILTERS | {"from halfway": halfway}).items():
                for wanted in filters:
                    query = urlencode(wanted, doseq=True)
                    found, wall, cpu = measure(service, f"/interactions?{query}")
                    slowest = max(slowest, wall)
                    print(f"{found:5} {wall:8.0f} {cpu:7.0f}  {kind}: {query}", flush=True)
        finally:
            service.stop()
    print(f"slowest: {slowest:.0f} ms, {slowest / TARGET_MS:.2f} of the target")
    sys.exit(slowest > TARGET_MS)


if __name__ == "__main__":
    main()
