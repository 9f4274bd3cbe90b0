"""What large runs cost, and how long another agent's runs wait meanwhile.

    python -m benchmarks.large_inputs [NAME ...]

One run is near the size limit, or each turn of a session is. Or many runs are sent, and then
indexed, closed as sessions and dropped for the store's size. Or large failures are rated, accepted
and downloaded.
"""

import csv
import json
import random
import sys
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import scenarios
from tests.support.interactions import good

SIZE = 3_900_000
ANSWER = "The total was 18,204.55 on 3 March 2026, and order A-77120 is with Ana Ruiz. I sent it."


def _filled(make):
    rng, items, size = random.Random(1), [], 0
    while size < SIZE:
        items.append(make(rng))
        size += len(json.dumps(items[-1])) + 1
    return items[:-1]


def _record(rng):
    first, last = rng.choice(["Ana", "Omar", "Mei"]), "".join(rng.choices("aeiklmnorst", k=7))
    return {
        "id": f"A-{rng.randrange(10**6)}",
        "customer": f"{first} {last.title()}",
        "email": f"{last}@example.org",
        "date": f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        "total": round(rng.uniform(1, 9999), 2),
    }


def _log_line(rng):
    time = f"2026-03-03T{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}Z"
    return f"{time} INFO GET /orders/{rng.randrange(10**8)} 200 {rng.uniform(1, 900):.1f} ms"


def _source_code():
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return "".join(file.read_text("utf-8") for file in files)[: SIZE * 9 // 10]


RESULTS = {
    "numbers": lambda: _filled(lambda rng: round(rng.uniform(0, 10**6), 2)),
    "numbers-as-text": lambda: " ".join(map(str, RESULTS["numbers"]())),
    "records": lambda: _filled(_record),
    "csv": lambda: "\n".join(
        [
            "id,customer,email,date,total",
            *_filled(lambda r: ",".join(map(str, _record(r).values()))),
        ]
    ),
    "log": lambda: "\n".join(_filled(_log_line)),
    "code": _source_code,
}


MANY = {"5000-of-13-kb": (5000, 1000), "200-of-1-mb": (200, 80_000)}
"""How many runs, and how many ids each one's result lists."""
SESSION_TURNS = 25
SOON_CLOSED = {"sessions": {"idle_seconds": 20}}
SOON_FULL = SOON_CLOSED | {
    "privacy": {"passing_texts_per_minute": 10**6},
    "retention": {"max_mb": 150},
}


def record(result, **fields):
    call = {"name": "get_report", "args": {}, "result": result}
    asked = {"agent": "large", "input": "What was the total?"}
    return asked | {"output": ANSWER, "tool_calls": [call], **fields}


def send_one(service, large):
    service.send(large)
    service.wait_metric("interactions_scored_total", 1, 600, agent="large")


def send_many(service, count, ids):
    """A few at a time, so that no other run waits merely behind a backlog."""
    rng, at_a_time = random.Random(1), max(10_000 // ids, 1)
    for start in range(0, count, at_a_time):
        service.send(
            *(
                record(rng.randbytes(6 * ids).hex(" ", 6), session_id=f"s{number // 4}")
                for number in range(start, start + at_a_time)
            )
        )
        service.wait_metric("interactions_scored_total", start, 600, agent="large")
    service.wait_metric("evaluations_total", count // 4, 600, agent="large", dimension="progress")
    time.sleep(15)  # for the merges and a pass of retention


def send_session(service, result):
    for number in range(SESSION_TURNS):
        service.send(record(result, id=f"turn{number}", session_id="long"))
        service.wait_metric("interactions_scored_total", number + 1, 600, agent="large")
    service.wait_metric("evaluations_total", 1, 600, agent="large", dimension="progress")


def send_comments(service, result):
    """One about the session, and one that has to wait for its turn."""
    send_session(service, result)
    for rated in ({"session_id": "long"}, {"id": "last"}):
        rating = rated | {"score": 0, "comment": "Ana never got it."}
        service.http.post("/v1/feedback", json=rating).raise_for_status()
    service.send(record("Sent.", id="last", session_id="long"))
    service.result("last", 600)


def send_name_late(service, result, turns=5):
    """A short turn shows that a word in the earlier ones is a name, so all are redacted again."""
    for number in range(turns):
        service.send(record(result, id=f"turn{number}", input="For Kowalczyk", session_id="long"))
        service.wait_metric("interactions_scored_total", number + 1, 600, agent="large")
    service.send(record({"customer_name": "Zofia Kowalczyk"}, session_id="long"))
    service.wait_metric("interactions_scored_total", turns + 1, 600, agent="large")


def send_failures(service, result):
    rng = random.Random(1)
    for number in range(SESSION_TURNS):
        question = " ".join("".join(rng.choices("aeiklmnorst", k=7)) for _ in range(5))
        service.send(record(result, input=question))
        service.wait_metric("interactions_scored_total", number + 1, 600, agent="large")


def review_failures(service):
    def call(method, path, **body):
        response = service.http.request(method, path, json=body or None, timeout=600)
        return response.raise_for_status()

    plan = {"strategy": "uniform", "agent": "large", "size": SESSION_TURNS}
    batch, rater = call("POST", "/api/batches", **plan).json()["id"], {"rater": "rater"}
    while task := call("POST", f"/api/batches/{batch}/claim", **rater).json()["task"]:
        scores = {"helpfulness": 1, "accuracy": 1}
        call("POST", f"/api/tasks/{task['id']}/submit", scores=scores, **rater)
    sheet = csv.DictReader(call("GET", "/api/ratings.csv").text.splitlines())
    call("PATCH", "/api/cases", ids=[row["case_id"] for row in sheet], status="accepted")
    for path in ("calibration", "ratings", "ratings.jsonl"):
        call("GET", f"/api/{path}")
    call("GET", "/api/cases.test.json?status=all")


def send_and_review(service, result):
    send_failures(service, result)
    review_failures(service)


SERIES = {
    "session-of-logs": (send_session, "log"),
    "session-of-records": (send_session, "records"),
    "name-shown-late": (send_name_late, "records"),
    "name-after-short-turns": (
        lambda service, records: send_name_late(service, records[:60], 200),
        "records",
    ),
    "comments-on-records": (send_comments, "records"),
    "review-of-records": (send_and_review, "records"),
}


def measure(send, *arguments, config=None):
    with scenarios.running(config) as (service, tree), ThreadPoolExecutor(1) as thread:
        usual = max(_seconds_to_result(service) for _ in range(5))
        cpu, waits = tree.cpu(), []
        sending = thread.submit(send, service, *arguments)
        while not sending.done():
            waits.append(_seconds_to_result(service))
        sending.result()
        return tree.cpu() - cpu, tree.peak_mb, max(waits, default=0), usual


def _seconds_to_result(service):
    began = time.monotonic()
    service.result(service.send(good(str(began)))[0], 300)
    return time.monotonic() - began


def main():
    print("| input | CPU-seconds | peak MB | another's longest wait, s | without it |")
    print("|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or [*RESULTS, *SERIES, *MANY]:
        if name in MANY:
            cpu, peak, longest, usual = measure(send_many, *MANY[name], config=SOON_FULL)
        elif name in SERIES:
            send, kind = SERIES[name]
            cpu, peak, longest, usual = measure(send, RESULTS[kind](), config=SOON_CLOSED)
        else:
            cpu, peak, longest, usual = measure(send_one, record(RESULTS[name]()))
        print(f"| {name} | {cpu:.1f} | {peak:.0f} | {longest:.1f} | {usual:.1f} |", flush=True)


if __name__ == "__main__":
    main()
