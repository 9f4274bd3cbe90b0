"""The cost of the commands that read a store or a file of runs, on few real runs and on many.

    SHARED_DIR=... python -m benchmarks.commands [COUNT ...]

Past the 1,852 public runs, they are sent again under other ids. `serve` stores them with all their
text, closes their sessions, and takes each session's label as the outcome `resolved`.
"""

import json
import sys
import time
from itertools import count, islice

import yaml

from benchmarks import real_traffic, scenarios
from benchmarks.processes import measure_command

AT_A_TIME = 200
KEEPS_ALL = {"privacy": {"passing_texts_per_minute": 10**6}, "sessions": {"idle_seconds": 5}}
OTHER_SCORERS = {
    "dimensions": {
        "tool_loop": {"max_repeats": 3},
        "progress": {"max_repeats": 3},
        "grounded": {"scorer": "factual_consistency"},
        "success": {"scorer": "learned", "model": "success.json"},
    }
}
COMMANDS = [
    "score runs.jsonl --format jsonl",
    "score runs.jsonl --format jsonl --by session",
    "learn runs.jsonl --label label --group group --out files.json --force",
    "learn --label resolved --by session --out success.json --force --data data",
    "rescore --config other.yaml --data data",
    "calibrate --data data",
    "cases list --data data",
    "cases export --status all --out cases.jsonl --data data",
    "backup --out backup --data data",
    "forget --session {session} --data data",
]


def copies_of(runs):
    for copy in count():
        for run in runs:
            session = run.get("session_id") or run["id"]
            yield run | {"id": f"{run['id']}-{copy}", "session_id": f"{session}-{copy}"}


def fill(service, runs):
    outcomes = {run["session_id"]: run["metadata"]["label"] for run in runs}
    ratings = [{"session_id": s, "name": "resolved", "score": v} for s, v in outcomes.items()]
    for start in range(0, len(runs), AT_A_TIME):
        service.send(*runs[start : start + AT_A_TIME])
        service.wait_scored(start, 600)
    service.wait_metric("evaluations_total", len(outcomes), 600, dimension="progress")
    for start in range(0, len(ratings), AT_A_TIME):
        batch = ratings[start : start + AT_A_TIME]
        service.http.post("/v1/feedback", json=batch).raise_for_status()
    time.sleep(2)  # for the search index
    service.stop()


def main():
    print("| command | runs | seconds | CPU seconds | MB |\n|---|--:|--:|--:|--:|")
    for size in map(int, sys.argv[1:] or (1000, 10_000)):
        runs = list(islice(copies_of(real_traffic.public_runs()), size))
        with scenarios.running(KEEPS_ALL) as (service, _):
            fill(service, runs)
            folder = service.folder
            (folder / "runs.jsonl").write_text("\n".join(map(json.dumps, runs)))
            (folder / "other.yaml").write_text(yaml.safe_dump(OTHER_SCORERS))
            for command in COMMANDS:
                arguments = command.format(session=runs[0]["session_id"]).split()
                wall, cpu, peak = measure_command(folder, *arguments)
                print(f"| {command} | {size} | {wall:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
