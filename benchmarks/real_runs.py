"""How well the default dimensions see real agents fail, and whether a worse model raises an alert.

SHARED_DIR=... python -m benchmarks.real_runs [development]
"""

import gzip
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from statistics import fmean, median
from typing import get_args

import yaml
from msgspec.structs import replace

from benchmarks.accuracy import auroc
from benchmarks.labelled import Half, half_of
from monitor.alerts.detector import Detector
from monitor.config import load_config
from monitor.formats.records import read_records
from monitor.series import Sums
from scorers import Evaluator, Interaction, Result, ToolCall
from tests.support.needs import shared

RUNS_A_MINUTE = 6
RUNS_BEFORE, RUNS_AFTER = 4320, 720
CLEAR_LOSS = 0.09
"""A swap that loses this much true success should raise an alert."""
TRIALS = 20


def runs(path: str) -> list[Interaction]:
    data = (shared("data") / path).read_bytes()
    lines = gzip.decompress(data) if path.endswith(".gz") else data
    return [record.interaction for record in read_records(lines, load_config().records)]


def scored(name: str, half: Half) -> list[Result]:
    evaluator = Evaluator()
    found = runs(f"runs/{name}.jsonl.gz")
    return [evaluator.evaluate(run) for run in found if half_of(run.metadata["group"]) == half]


def written_runs(half: Half) -> tuple[list[Result], list[Result]]:
    """Model-written runs of other kinds of agent, scored: good ones, and some with a wrong fact."""
    path = Path(__file__).with_name("answers") / f"runs_{half.replace(' ', '_')}.yaml"
    good, wrong = [], []
    for run in yaml.safe_load(path.read_text("utf-8")):
        calls = [ToolCall(*call) for call in run["calls"]]
        good.append(Interaction(input=run["ask"], output=run["answer"], tool_calls=calls))
        if "wrong" in run:
            wrong.append(replace(good[-1], output=run["answer"].replace(*run["wrong"])))
    evaluator = Evaluator()
    return list(map(evaluator.evaluate, good)), list(map(evaluator.evaluate, wrong))


def succeeded(result: Result) -> bool:
    return bool(result.interaction.metadata["label"])


def flagged(results: Sequence[Result], successful: bool) -> float:
    """The share with a failed dimension, by session where there is one."""
    failed: dict[str, bool] = defaultdict(bool)
    for result in results:
        if succeeded(result) == successful:
            failed[result.interaction.session_id or result.id] |= not result.passed
    return fmean(failed.values())


def overall_auroc(results: Sequence[Result]) -> float:
    good = [result.overall or 0 for result in results if succeeded(result)]
    bad = [result.overall or 0 for result in results if not succeeded(result)]
    return auroc(good, bad)


def by_model(results: Sequence[Result]) -> dict[str, list[Result]]:
    """From the most successful model to the least."""
    found = defaultdict(list)
    for result in results:
        found[result.interaction.version or ""].append(result)
    return dict(sorted(found.items(), key=lambda item: -fmean(map(succeeded, item[1]))))


def runs_until_alert(before: Sequence[Result], after: Sequence[Result], seed: int) -> int | None:
    """Draws traffic from one model and then another, and feeds `overall` to the drop detector."""
    rng, detector = random.Random(seed), Detector()
    traffic = rng.choices(before, k=RUNS_BEFORE) + rng.choices(after, k=RUNS_AFTER)
    for minute, start in enumerate(range(0, len(traffic), RUNS_A_MINUTE), 1):
        values = [result.overall or 0 for result in traffic[start : start + RUNS_A_MINUTE]]
        sums = Sums(len(values), sum(values), sum(value * value for value in values))
        if detector.add(minute, sums) and start >= RUNS_BEFORE:
            return start + RUNS_A_MINUTE - RUNS_BEFORE
    return None


def report_swaps(office: Sequence[Result]) -> None:
    models = by_model(office)
    success = {model: fmean(map(succeeded, results)) for model, results in models.items()}
    for model, results in models.items():
        overall = fmean(result.overall or 0 for result in results)
        print(f"  {model:13} {len(results):4} runs, success {success[model]:4.0%}, {overall=:.2f}")
    false_alerts = []
    for old, new in permutations(models, 2):
        loss = success[old] - success[new]
        if 0 <= loss < CLEAR_LOSS:
            continue
        delays = [runs_until_alert(models[old], models[new], seed) for seed in range(TRIALS)]
        alerts = [delay for delay in delays if delay]
        if loss >= CLEAR_LOSS:
            delay = f", after a median of {median(alerts):.0f} runs" if alerts else ""
            print(f"  {old} to {new} loses {loss:.0%}: {len(alerts)} of {TRIALS} alert{delay}")
        elif alerts:
            false_alerts.append(f"{old} to {new}, {len(alerts)} of {TRIALS}")
    print(f"  alerts on a swap to a better model: {'; '.join(false_alerts) or 'none'}")


def report_flags(name: str, results: Sequence[Result]) -> None:
    for successful, outcome in ((False, "failed"), (True, "successful")):
        dimensions = Counter(
            name for r in results if succeeded(r) == successful for name in r.failed_dimensions
        )
        share = flagged(results, successful)
        print(f"  {name}, {outcome}: {share:.0%} flagged {dict(dimensions.most_common())}")


def main(halves: Sequence[Half]) -> None:
    everything = []
    for half in halves:
        print(half)
        office = scored("office", half)
        everything += office
        report_flags("office runs", office)
        print(f"  office, AUROC of overall: {overall_auroc(office):.2f}")
        report_flags("airline sessions", scored("airline", half))
        report_swaps(office)
        for kind, results in zip(("good", "with a wrong fact"), written_runs(half), strict=True):
            failed = sum(not result.passed for result in results)
            print(f"  written runs, {kind}: {failed} of {len(results)} flagged")
    if len(halves) > 1:
        print("both halves")
        report_swaps(everything)
    examples = runs("actions.jsonl")
    wrong = [r.id for r in examples if Evaluator().evaluate(r).passed != r.metadata["passes"]]
    print(f"actions.jsonl: {len(examples) - len(wrong)} of {len(examples)} right", *wrong)


if __name__ == "__main__":
    main(["development"] if sys.argv[1:] == ["development"] else get_args(Half))
