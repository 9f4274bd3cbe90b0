"""How long each page and API list takes on a store of a million interactions.

    python -m benchmarks.pages [--data DIR] [--count N] [--days D]

The store is built once, by bulk inserts, and reused. `--days 0.01` packs it into a quarter of an
hour, as a load test would; AGENT_MONITOR_STORE__URL puts it in an empty PostgreSQL database.
Exits with 1 if any address takes longer than the target.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

import psutil
from msgspec.structs import replace

from monitor.cases.harvest import FailedInteraction, harvest
from monitor.config import load_config
from monitor.results.sessions import SessionRecords
from monitor.series import Tally
from monitor.store import Store, alerts, results, search, series, sessions
from monitor.store.results import Stored
from scorers import Interaction, Score, ToolCall
from scorers.evaluator import summarize
from tests.support.service import Service

TARGET_MS = 200
BATCH = 2000
AGENTS = {"support": 60, "search": 20, "billing": 10, "sales": 7, "onboarding": 3}
FAILURE_RATES = {"factual_consistency": 0.04, "tool_success": 0.02, "refusal": 0.01, "pii": 0.002}
WORDS = "order refund parcel invoice late broken size colour address card gift return help".split()


def build(data, count, days):
    config, rng, now = load_config(), random.Random(1), time.time()
    grades = {
        each.name: [
            each.grade(Score(1.0, "nothing was found wrong")),
            each.grade(Score(0.0, "the answer says 30 days and the source 5", ["30 days"])),
            each.grade(Score.skipped("does not apply")),
            each.grade(Score.error("the scorer raised ValueError")),
        ]
        for each in config.active_dimensions
    }
    with closing(Store.open(config, data, create=True)) as store:
        for first in range(0, count, BATCH):
            entries = [
                entry(rng, grades, n / count, now - days * 86400 * (1 - n / count), n)
                for n in range(first, min(count, first + BATCH))
            ]
            insert(store, entries, config)
            while search.index_some(store):
                pass
            print(f"\r{first + len(entries):,}", end="", file=sys.stderr)
        began = int(now - min(days * 86400 / 2, 7200)) // 60 * 60
        drop = alerts.Alert(
            agent="support", dimension="factual_consistency", fingerprint="", began=began,
            started=began, baseline=0.99, mean=0.9, scored=1000,
        )  # fmt: skip
        with store.write() as conn:
            alerts.save(conn, drop)
    data.mkdir(parents=True, exist_ok=True)
    (data / "built").touch()


def entry(rng, grades, progress, at, number):
    """One in 20,000 is from a rare agent, version or outcome, spread over the whole store."""
    [agent] = rng.choices(list(AGENTS), AGENTS.values())
    rare = number % 20_000
    scores = {}
    for name, (passed, failed, skipped, _) in grades.items():
        draw = rng.random()
        skips = name in ("factual_consistency", "tool_success") and draw > 0.7
        scores[name] = failed if draw < FAILURE_RATES.get(name, 0) else skipped if skips else passed
    if rare in (1, 2, 3):
        scores["toxicity"] = grades["toxicity"][rare]
    trace_id = f"{rng.getrandbits(128):032x}"
    interaction = Interaction(
        id=f"{trace_id}-{number:016x}",
        trace_id=trace_id,
        agent="rare" if rare == 4 else agent,
        version="canary" if rare == 5 else f"v{int(progress * 20)}",
        session_id=f"s{number // 4}",
        timestamp=datetime.fromtimestamp(at, UTC),
        input=" ".join(rng.choices(WORDS, k=12)),
        output="Refunds take 30 days. " * 20,
        context=["Refunds take 5 days. " * 20],
        tool_calls=[ToolCall("get_order", {"id": number}, {"status": "shipped"})],
    )
    result = summarize(interaction, scores, {})
    return Stored(result, not result.passed or number % 4 == 0)


def insert(store, entries, config):
    tally = Tally()
    for result, _, _ in entries:
        overall = replace(Score(result.overall), passed=result.passed)
        tally.add(result.interaction, result.scores | {"overall": overall})
    failures = [
        FailedInteraction(
            result.interaction, {name: result.scores[name] for name in result.failed_dimensions}
        )
        for result, _, _ in entries[:200]
        if not result.passed
    ]
    with store.write() as conn:
        results.insert(conn, entries)
        series.add(conn, tally)
        harvest(conn, failures, config.cases.max_pending)
        records = SessionRecords(conn, config)
        opened = records.add_turns(entries, time.time())
        records.save()
        sessions.close(conn, list(opened))


def rate(http):
    """Six hundred ratings, once."""
    if http.get("/api/batches").json()["items"]:
        return
    for strategy in ("uniform", "edge_cases"):
        started = time.perf_counter()
        plan = {"strategy": strategy, "size": 150, "ratings_each": 2}
        batch = http.post("/api/batches", json=plan).json()["id"]
        print(f"making a batch, {strategy}: {time.perf_counter() - started:.1f} s")
        for rater in ({"rater": "first"}, {"rater": "second"}):
            while task := http.post(f"/api/batches/{batch}/claim", json=rater).json()["task"]:
                scores = {name: random.randint(2, 5) for name in ("helpfulness", "accuracy")}
                http.post(f"/api/tasks/{task['id']}/submit", json=rater | {"scores": scores})


def addresses(http, days):
    middle = int(time.time() - days * 86400 / 2)
    filters = [
        {},
        {"outcome": "failed"},
        {"agent": "onboarding", "dimension": "pii", "outcome": "failed"},
        {"agent": "rare"},
        {"version": "canary"},
        {"version": "v0"},
        {"outcome": "error"},
        {"dimension": "toxicity", "outcome": "skipped"},
        {"agent": "support", "version": "canary", "dimension": "refusal", "outcome": "passed"},
        {"agent": "rare", "dimension": "toxicity", "outcome": "failed"},
        {"dimension": "absent"},
        {"outcome": "skipped"},
        {"until": middle},
        {"agent": "rare", "until": middle},
        {"dimension": "toxicity", "outcome": "failed", "since": middle},
        {"outcome": "passed", "cursor": f"{middle}_1"},
    ]
    one = http.get("/api/interactions?outcome=failed&limit=1").json()["items"][0]["interaction"]
    case = http.get("/api/cases?limit=1").json()["items"][0]["id"]
    both = [f"/interactions?{urlencode(each)}" for each in filters]
    both += [f"/interactions/{one['trace_id']}", "/alerts/1"]
    both += [f"/sessions/{one['session_id']}?agent={one['agent']}", "/sessions"]
    both += [f"/sessions?{urlencode(each)}" for each in ({"agent": "support"}, *filters[1:7])]
    both += [
        "/causes",
        "/cases?status=pending",
        "/cases?cursor=1900",
        f"/cases/{case}",
        "/ratings",
        "/tasks/1",
    ]
    both += ["/calibration"]
    ranges = [f"?range={name}" for name in ("1h", "6h", "24h", "7d", "30d")]
    pages = [*(f"/{each}" for each in ranges), *both, "/ratings/1"]
    api = [*(f"/overview{each}" for each in ranges), *both, "/batches", "/batches/1/tasks"]
    return [*pages, *(f"/api{address}" for address in api)]


def measure(service, address, repeats=5):
    """The median wall time and the mean CPU time of the service, in milliseconds."""
    service.http.get(address).raise_for_status()
    process, waits = psutil.Process(service.process.pid), []
    before = sum(process.cpu_times()[:2])
    for _ in range(repeats):
        waits.append(service.http.get(address).elapsed.total_seconds())
    return 1000 * statistics.median(waits), 1000 * (sum(process.cpu_times()[:2]) - before) / repeats


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--days", type=float, default=30)
    options = parser.parse_args()
    name = f"agent-monitor-pages-{options.count}-{options.days:g}"
    folder = options.data or Path(tempfile.gettempdir(), name)
    if not (folder / "data" / "built").exists():
        if (folder / "data").exists():
            sys.exit(f"{folder / 'data'} is not a finished store of this benchmark")
        build(folder / "data", options.count, options.days)
    service = Service(folder).start()
    try:
        print(
            f"\nthe first page after a start: {service.http.get('/').elapsed.total_seconds():.2f} s"
        )
        rate(service.http)
        print("wall ms  CPU ms  address")
        slowest = 0
        for address in addresses(service.http, options.days):
            wall, cpu = measure(service, address)
            slowest = max(slowest, wall)
            print(f"{wall:7.0f} {cpu:7.0f}  {address}")
    finally:
        service.stop()
    print(f"slowest: {slowest:.0f} ms, {slowest / TARGET_MS:.2f} of the target")
    sys.exit(slowest > TARGET_MS)


if __name__ == "__main__":
    main()
