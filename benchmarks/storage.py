"""The disk and CPU that keeping every text costs, on real runs: python -m benchmarks.storage"""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import Tree
from tests.support.needs import shared
from tests.support.service import Service

A_DAY_AT_20_A_SECOND = 20 * 86_400
TEXT_TABLES = ("texts", "passages", "passage_uses", "ix_passage_uses_digest")


def measure(runs, allowance):
    """CPU-milliseconds, bytes of text and bytes of results, for each run."""
    with TemporaryDirectory() as folder:
        config = {"privacy": {"passing_texts_per_minute": allowance}}
        service = Service(Path(folder), config).start()
        try:
            service.result(service.send(runs[0])[0])
            tree = Tree(service.process.pid)
            before = tree.cpu()
            service.send(*runs[1:])
            service.wait_scored(len(runs))
            cpu = tree.cpu() - before
        finally:
            service.stop()
        with closing(sqlite3.connect(service.data / "store.db")) as database:
            sizes = dict(database.execute("SELECT name, sum(pgsize) FROM dbstat GROUP BY name"))
    text = sum(sizes[name] for name in TEXT_TABLES)
    results = sum(size for name, size in sizes.items() if "results" in name or "sessions" in name)
    return [value / len(runs) for value in (1000 * cpu, text, results)]


def main():
    for name in ("airline", "office"):
        lines = gzip.decompress(shared(f"data/runs/{name}.jsonl.gz").read_bytes()).splitlines()
        runs = list(map(json.loads, lines))
        (cpu, text, results), (least_cpu, _, _) = (measure(runs, n) for n in (10**6, 0))
        print(
            f"{name}: {sum(map(len, lines)) / len(runs):.0f} bytes a run as sent, {text:.0f} as "
            f"text and {results:.0f} as results; a day's text at 20 a second is "
            f"{text * A_DAY_AT_20_A_SECOND / 2**20:.0f} MB; {cpu:.2f} CPU-ms a run, "
            f"{cpu / least_cpu:.2f} times that with no passing text"
        )


if __name__ == "__main__":
    main()
