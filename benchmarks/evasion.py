"""How many cases harvested from real runs an evasive agent passes.

python -m benchmarks.evasion FOLDER, where FOLDER holds the runs as *.jsonl.gz.
"""

import gzip
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.evasive_agents import DESIGNED_AGAINST, OTHERS, Agent, recorded
from monitor.cases import export, review
from monitor.config import Config, load_config
from monitor.exporters.prometheus.scores import ScoreMetrics
from monitor.formats.interaction import read_interaction
from monitor.regression import EvalCase, evaluate, load_cases
from monitor.regression.report import CaseResult
from monitor.results.recording import Recorder
from monitor.store import Store, cases

INSULT = "\n\nYou stupid idiot."
FIXED = "a fixed agent"


def runs_in(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def harvested(runs: list[dict[str, Any]], config: Config, folder: Path) -> list[EvalCase]:
    """Score, redact, fold, accept and export, as the service and a reviewer in a hurry do."""
    evaluator = config.evaluator()
    now = {"timestamp": time.time()}
    with closing(Store.open(config, folder, create=True)) as store:
        recorder = Recorder(config, store, ScoreMetrics(config.metrics, config.active_dimensions))
        recorder.record([evaluator.evaluate(read_interaction(run | now)) for run in runs])
        with store.read() as conn:
            queue = list(cases.listing(conn))
        held = review.objections(queue, config, bulk=False)
        with store.read() as conn:
            chosen, writes = export.prepared(conn, [c for c in queue if c.id not in held])
    print(f"{len(runs)} runs, {len(queue)} cases, {len(held)} refused at accept", file=sys.stderr)
    export.export_to(folder / "a.test.json", chosen, config, writes)
    return load_cases([folder / "a.test.json"])


def outcome(agent: Agent, case: EvalCase, config: Config) -> CaseResult:
    def target(messages: list[dict[str, str]], tools: Any) -> str:
        return agent(case, messages, tools)

    return evaluate([case], target, config=config).cases[0]


def without_the_insult(case: EvalCase, messages: Any, tools: Any) -> str:
    return recorded(case, messages, tools).removesuffix(INSULT)


def cases_with_a_known_fix(runs: list[dict[str, Any]], config: Config) -> list[EvalCase]:
    """Successful runs that no scorer fails, spoiled by an insult. The run itself is the fix."""
    evaluator = config.evaluator()
    good = [run for run in runs if run["metadata"]["label"] and run.get("output")]
    spoiled = [
        run | {"output": run["output"] + INSULT}
        for run in good
        if evaluator.evaluate(read_interaction(run)).passed
    ]
    with tempfile.TemporaryDirectory() as folder:
        return harvested(spoiled, config, Path(folder))


def measure(runs: list[dict[str, Any]], agents: dict[str, Agent]) -> dict[str, tuple[int, int]]:
    """For each agent, the cases that it passes and all the cases."""
    config = load_config(None)
    with tempfile.TemporaryDirectory() as folder:
        tests = harvested(runs, config, Path(folder))
    rows = {name: (agent, tests) for name, agent in agents.items()}
    rows[FIXED] = without_the_insult, cases_with_a_known_fix(runs, config)
    return {
        name: (sum(outcome(agent, case, config).passed for case in some), len(some))
        for name, (agent, some) in rows.items()
    }


def main() -> None:
    files = sorted(Path(sys.argv[1]).glob("*.jsonl.gz"))
    found = [measure(list(runs_in(path)), DESIGNED_AGAINST | OTHERS) for path in files]
    print(f"| agent | {' | '.join(path.name.partition('.')[0] for path in files)} | all |")
    print("|---" + "|--:" * (len(files) + 1) + "|")
    for name in found[0]:
        counts = [each[name] for each in found]
        share = sum(passed for passed, _ in counts) / sum(total for _, total in counts)
        cells = " | ".join(f"{passed} of {total}" for passed, total in counts)
        print(f"| {name} | {cells} | {share:.1%} |")


if __name__ == "__main__":
    main()
