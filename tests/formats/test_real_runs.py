"""Real agents' runs read the same as traces and as records, and end as series in Prometheus."""

import gzip
import json
import re
import subprocess
import sys

import pytest

from tests.support.needs import shared
from tests.support.prometheus import Prometheus
from tests.support.service import json_lines

COMPARED = (
    "agent",
    "version",
    "model",
    "instructions",
    "history",
    "input",
    "output",
    "tool_calls",
    "ending",
)
KEEP_ALL = {"privacy": {"passing_texts_per_minute": 10**6}, "assembly": {"grace_seconds": 0}}


def stored_results(service):
    cursor = ""
    while cursor is not None:
        page = service.http.get("/api/interactions", params={"limit": 200, "cursor": cursor}).json()
        yield from page["items"]
        cursor = page["next"]


def renumbered(run):
    """Each store numbers placeholders with its own key, so count them from 0 instead."""
    numbers = {}

    def renumber(found):
        return f"<{found[1]}_{numbers.setdefault(found[0], len(numbers))}>"

    texts = json.dumps({field: run.get(field) for field in COMPARED})
    return run | json.loads(re.sub(r"<([A-Z_]+)_\d+>", renumber, texts))


@pytest.mark.parametrize("name", ["airline", "office"])
def test_both_ways_give_the_same_interactions_and_series(serve, name):
    path = shared(f"data/runs/{name}.jsonl.gz")
    runs = json_lines(gzip.decompress(path.read_bytes()).decode())
    traces, records = serve(KEEP_ALL), serve(KEEP_ALL)
    url = f"http://127.0.0.1:{traces.port}/v1/traces"
    subprocess.run(
        [sys.executable, "-B", shared("bench/replay.py"), path, "--url", url], check=True
    )
    records.send(*runs)

    read = []
    for service in (traces, records):
        service.wait_scored(len(runs), 120)
        read.append({})
        for result in stored_results(service):
            run = renumbered(result["interaction"])
            run["output"] = run["output"] or ""  # a message with no parts cannot say null
            session = (
                run["session_id"].removesuffix("-1") if service is traces else run["session_id"]
            )
            scores = {dimension: score["score"] for dimension, score in result["scores"].items()}
            read[-1][session or run["id"], len(run["history"])] = [*map(run.get, COMPARED), scores]
    assert len(read[0]) == len(runs)
    assert [key for key, fields in read[0].items() if fields != read[1].get(key)] == []

    def earlier_results(histories):
        calls = [
            call for history in histories for said in history for call in said.get("tool_calls", ())
        ]
        return sum(call["result"] is not None for call in calls)

    kept = earlier_results(fields[COMPARED.index("history")] for fields in read[0].values())
    assert kept == earlier_results(run.get("history", []) for run in runs)

    targets = [f"127.0.0.1:{service.port}" for service in (traces, records)]
    with Prometheus(traces.folder / "prometheus", targets) as prometheus:
        by_way = 'sum by (instance) (agent_monitor_score_{}{{dimension="overall"}})'
        prometheus.wait(f"count({by_way.format('count')}) == 2")
        counts, totals = (
            [v for _, v in prometheus.query(by_way.format(n))] for n in ("count", "sum")
        )
    assert counts == [len(runs)] * 2
    assert totals[0] == pytest.approx(totals[1])
