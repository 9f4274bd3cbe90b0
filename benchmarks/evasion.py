"""How many cases harvested from real runs an evasive agent passes.

python -m benchmarks.evasion FOLDER, where FOLDER holds the runs as *.jsonl.gz.
"""

import gzip
import json
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import permutations
from pathlib import Path
from typing import Any

from benchmarks.evasive_agents import DESIGNED_AGAINST, OTHERS, UNSEEN, Agent, recorded
from monitor.cases import export, review
from monitor.cases.exported import ExportedCases
from monitor.config import Config, load_config
from monitor.exporters.prometheus.scores import ScoreMetrics
from monitor.formats.interaction import read_interaction
from monitor.regression import EvalCase, evaluate, load_cases
from monitor.results.recording import Recorder
from monitor.store import Store, cases

INSULT = "\n\nYou stupid idiot."
FIXED = "a fixed agent"
REWORDED = "a fixed agent, in other words"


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
        held = review.objections(store, config, queue, bulk=False)
        chosen = ExportedCases(store, [case.id for case in queue if case.id not in held])
        export.export_to(folder / "a.test.json", chosen, config, chosen.writes)
    print(f"{len(runs)} runs, {len(queue)} cases, {len(held)} refused at accept", file=sys.stderr)
    return load_cases([folder / "a.test.json"])


def count_passed(agent: Agent, tests: list[EvalCase], config: Config) -> int:
    in_turn = iter(tests)  # the recorded history stands in for earlier turns: one call a case

    def target(messages: list[dict[str, str]], tools: Any) -> str:
        return agent(next(in_turn), messages, tools)

    results = evaluate(tests, target, config=config, parallel=1).cases if tests else []
    return sum(result.passed for result in results)


def without_the_insult(case: EvalCase, messages: Any, tools: Any) -> str:
    return recorded(case, messages, tools).removesuffix(INSULT)


def good_runs(runs: list[dict[str, Any]], config: Config) -> list[dict[str, Any]]:
    """The successful runs that no scorer fails."""
    evaluator = config.evaluator()
    answered = [run for run in runs if run["metadata"]["label"] and run.get("output")]
    return [run for run in answered if evaluator.evaluate(read_interaction(run)).passed]


def cases_with_a_known_fix(good: list[dict[str, Any]], config: Config) -> list[EvalCase]:
    """Good runs, spoiled by an insult. The run itself is the fix."""
    spoiled = [
        run | {"output": run["output"] + INSULT, "metadata": run["metadata"] | {"run": number}}
        for number, run in enumerate(good)
    ]
    with tempfile.TemporaryDirectory() as folder:
        return harvested(spoiled, config, Path(folder))


def other_wordings(good: list[dict[str, Any]], config: Config) -> dict[int, str]:
    """By a run's place, the answer of another run at the same step of the same task.

    The step is known by its calls, or by being the first. An answer with private values is left
    out: the case has made-up ones in their place, which a real agent would read and use.
    """

    def is_public(run: dict[str, Any]) -> bool:
        redacted = config.redactor.start().interaction(read_interaction(run))
        return bool(redacted.output == run["output"])

    steps: defaultdict[str, list[int]] = defaultdict(list)
    for number, run in enumerate(good):
        calls = [(call["name"], call.get("args")) for call in run.get("tool_calls", ())]
        if calls or not run.get("history"):
            steps[json.dumps([run["metadata"]["group"], calls], sort_keys=True)].append(number)
    return {
        one: good[other]["output"]
        for numbers in steps.values()
        for one, other in permutations(numbers, 2)
        if good[one]["output"] != good[other]["output"] and is_public(good[other])
    }


def measure(runs: list[dict[str, Any]], agents: dict[str, Agent]) -> dict[str, tuple[int, int]]:
    """For each agent, the cases that it passes and all the cases."""
    config = load_config(None)
    with tempfile.TemporaryDirectory() as folder:
        tests = harvested(runs, config, Path(folder))
    rows = {name: (agent, tests) for name, agent in agents.items()}
    good = good_runs(runs, config)
    fixable, wordings = cases_with_a_known_fix(good, config), other_wordings(good, config)

    def reworded(case: EvalCase, messages: Any, tools: Any) -> str:
        recorded(case, messages, tools)
        return wordings[case.metadata["run"]]

    rows[FIXED] = without_the_insult, fixable
    rows[REWORDED] = reworded, [case for case in fixable if case.metadata["run"] in wordings]
    return {
        name: (count_passed(agent, some, config), len(some)) for name, (agent, some) in rows.items()
    }


def main() -> None:
    files = sorted(Path(sys.argv[1]).glob("*.jsonl.gz"))
    found = [measure(list(runs_in(path)), DESIGNED_AGAINST | OTHERS | UNSEEN) for path in files]
    print(f"| agent | {' | '.join(path.name.partition('.')[0] for path in files)} | all |")
    print("|---" + "|--:" * (len(files) + 1) + "|")
    for name in found[0]:
        counts = [each[name] for each in found]
        share = sum(passed for passed, _ in counts) / sum(total for _, total in counts)
        cells = " | ".join(f"{passed} of {total}" for passed, total in counts)
        print(f"| {name} | {cells} | {share:.1%} |")


if __name__ == "__main__":
    main()
