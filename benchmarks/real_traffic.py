"""Real agents' runs as OTLP requests, and runs of other shapes that are made from real text.

The runs and the program that turns them into spans are in the folder that SHARED_DIR names.
"""

import gzip
import importlib
import json
import random
import sys
import sysconfig
from pathlib import Path

from tests.support.needs import shared

CODING_RUN_BYTES = 250_000


def requests(runs, seed=1):
    """Each model call repeats its whole prompt, as with a real instrumentation."""
    return list(_replay().requests(runs, seed))


def span_count(runs):
    return sum(map(_replay().span_count, runs))


def _replay():
    if (folder := str(shared("bench"))) not in sys.path:
        sys.path.append(folder)
    return importlib.import_module("replay")


def public_runs():
    """Every turn of `airline` and every run of `office`, once."""
    return _rows("runs/airline") + _rows("runs/office")


def mixed_runs():
    """The public runs, and then runs with longer results."""
    return public_runs() + search_runs(350)


def _rows(name):
    with gzip.open(shared(f"data/{name}.jsonl.gz")) as lines:
        return list(map(json.loads, lines))


def search_runs(count, seed=1):
    """A search gives the passages of a public RAG answer among others, as an MCP server would."""
    rng = random.Random(seed)
    rows = [
        row for row in _rows("labelled/grounding") if row["metadata"]["source"] == "ragtruth-qa"
    ]
    rng.shuffle(rows)
    runs = []
    for number, row in enumerate(rows[:count]):
        passages = [text for one in (row, *rng.sample(rows, 3)) for text in one["context"]]
        hits = [{"rank": rank, "text": text} for rank, text in enumerate(passages)]
        result = {"content": [{"type": "text", "text": json.dumps(hits)}], "isError": False}
        call = {
            "name": "mcp__docs__search",
            "args": {"query": row["input"][:200]},
            "result": result,
        }
        runs.append(_run("search", number, row["input"], [call], row["output"]))
    return runs


def coding_runs(count, seed=1):
    """An agent reads parts of Python's own library, edits one and runs its tests."""
    rng, library = random.Random(seed), Path(sysconfig.get_path("stdlib"))
    files = sorted(p for p in library.glob("[a-r]*/*.py") if p.stat().st_size > 8000)
    runs = []
    for number in range(count):
        calls = []
        while _bytes_as_spans(calls) < CODING_RUN_BYTES:
            file = rng.choice(files)
            path, lines = (
                str(file.relative_to(library)),
                file.read_text("utf-8", "replace").split("\n"),
            )
            start = rng.randrange(max(len(lines) - 150, 1))
            shown = enumerate(lines[start : start + 150], start + 1)
            result = "\n".join(f"{at:6}\t{line}" for at, line in shown)
            calls.append({"name": "read_file", "args": {"path": path}, "result": result})
        old, passed = max(lines[start : start + 150], key=len), rng.randrange(20, 400)
        edit = {"path": path, "old": old, "new": f"{old}  # noqa"}
        calls.append({"name": "edit_file", "args": edit, "result": f"Edited {path}"})
        tests = {"exit_code": 0, "stdout": f"{passed} passed in {rng.uniform(1, 30):.2f}s"}
        calls.append({"name": "bash", "args": {"command": "pytest -q"}, "result": tests})
        question = f"The linter complains about a long line in {path}. Please silence it."
        answer = f"I edited `{path}` so that the linter skips that line. All {passed} tests pass."
        runs.append(_run("coder", number, question, calls, answer))
    return runs


def _bytes_as_spans(calls):
    """A result is in its tool's span, and in the prompt of every later model call."""
    return sum(len(call["result"]) * (len(calls) - at + 3) for at, call in enumerate(calls))


def _run(agent, number, question, calls, answer):
    return {
        "id": f"{agent}-{number}",
        "agent": agent,
        "version": "1",
        "model": "gpt-4o",
        "input": question,
        "tool_calls": calls,
        "output": answer,
    }
