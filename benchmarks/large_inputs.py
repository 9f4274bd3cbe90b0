"""What one run near the size limit costs, and how long another agent's runs wait meanwhile.

python -m benchmarks.large_inputs [NAME ...]
"""

import json
import random
import sys
import sysconfig
import time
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


def record(name):
    call = {"name": "get_report", "args": {}, "result": RESULTS[name]()}
    return {
        "agent": "large",
        "input": "What was the total?",
        "output": ANSWER,
        "tool_calls": [call],
    }


def measure(large):
    with scenarios.running() as (service, tree):
        usual = max(_seconds_to_result(service) for _ in range(5))
        cpu, waits = tree.cpu(), []
        service.send(large)
        while not service.metric("interactions_scored_total", agent="large"):
            waits.append(_seconds_to_result(service))
        return tree.cpu() - cpu, tree.peak_mb, max(waits, default=0), usual


def _seconds_to_result(service):
    began = time.monotonic()
    service.result(service.send(good(str(began)))[0], 300)
    return time.monotonic() - began


def main():
    print("| a result of 3.9 MB | CPU-seconds | peak MB | another's longest wait, s | without it |")
    print("|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or RESULTS:
        cpu, peak, longest, usual = measure(record(name))
        print(f"| {name} | {cpu:.1f} | {peak:.0f} | {longest:.1f} | {usual:.1f} |", flush=True)


if __name__ == "__main__":
    main()
