"""How well a learned scorer does on real agents' runs, and what learning and scoring cost.

SHARED_DIR=... python -m benchmarks.learning
"""

import gzip
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean, quantiles

import numpy as np

from monitor.config import load_config
from monitor.formats.records import read_records
from monitor.ratings.agreement import auroc
from monitor.scoring.learning.examples import Examples, from_runs
from monitor.scoring.learning.fitting import Design
from monitor.scoring.learning.validation import estimates, folds_of, held_out_scores, learn
from scorers import Evaluator, Interaction, default_dimensions, session_of
from scorers.learned import Learned
from scorers.session import by_session_id

CONFIG = load_config()
RUNS = Path(os.environ["SHARED_DIR"], "data/runs")


def text_of(name: str) -> bytes:
    return gzip.decompress((RUNS / f"{name}.jsonl.gz").read_bytes())


def runs_of(name: str) -> list[Interaction]:
    return [run.interaction for run in read_records(text_of(name), CONFIG.records)]


def on_unseen_tasks(name: str, examples: Examples) -> None:
    """Every third task, in the order of their names, had no part in choosing the features."""
    design = Design(examples.kept, examples.private_words)
    groups = design.groups
    scores = held_out_scores(design, folds_of(groups, design.good))
    for part, rows in (("all tasks", groups >= 0), ("the untouched third", groups % 3 == 0)):
        own = np.unique(groups[rows], return_inverse=True)[1]
        area = estimates(scores[rows], design.good[rows], design.weights[rows], own, 0.5)[0]
        print(f"{name}, {part} ({own.max() + 1} tasks, {rows.sum()} examples): AUROC {area}")


def from_200_labels(examples: Examples) -> None:
    design = Design(examples.kept, examples.private_words)
    parts = {"all tasks": design.groups >= 0, "the untouched third": design.groups % 3 == 0}
    areas: dict[str, list[float]] = {part: [] for part in parts}
    for seed in range(20):
        rows = np.random.default_rng(seed).permutation(len(examples.kept))
        fit, others = design.fit(rows[:200]), rows[200:]
        for part, is_in in parts.items():
            tested = others[is_in[others]]
            scores, good = design.predict(fit, tested), design.good[tested]
            areas[part].append(auroc(list(scores[good]), list(scores[~good])).value)
    for part, found in areas.items():
        spread = f"{min(found):.2f} to {max(found):.2f}"
        print(f"200 labels, other runs of {part}: AUROC {fmean(found):.3f}, {spread}")


def shuffled(name: str, examples: Examples, count: int, tries: int) -> None:
    refused = 0
    for seed in range(tries):
        draw = random.Random(seed)
        some = draw.sample(examples.kept, count)
        labels = draw.sample([example.good for example in some], count)
        kept = [each._replace(good=good) for each, good in zip(some, labels, strict=True)]
        refused += not learn(replace(examples, kept=kept)).beats_chance
    print(f"{name}, {count} shuffled labels: refused in {refused} of {tries} tries")


def scoring(name: str, examples: Examples, runs: list[Interaction], folder: Path) -> None:
    (folder / "model.json").write_bytes(learn(examples).model.encode())
    scorer, evaluator = Learned(str(folder / "model.json")), Evaluator()
    start = time.process_time()
    results = list(map(evaluator.evaluate, runs))
    default_seconds = time.process_time() - start
    if examples.scope == "session":
        whole = Evaluator(default_dimensions("session"))
        start = time.process_time()
        results = [whole.evaluate(session_of(turns)) for turns in by_session_id(results)]
        print(f"default session dimensions: {_ms(time.process_time() - start, runs)} a turn")
    start = time.process_time()
    raw = [scorer.combine(result.interaction, result.scores).score for result in results]
    seconds = time.process_time() - start
    print(
        f"{name}: scoring {_ms(seconds, runs)} a run, {seconds / default_seconds:.2f} of defaults"
    )
    redacted = [
        scorer.combine(CONFIG.redactor.start().interaction(each.interaction), each.scores).score
        for each in results
    ]
    gaps = [abs(one - other) for one, other in zip(raw, redacted, strict=True)]
    print(f"  redacted: mean gap {fmean(gaps):.3f}, 95% under {quantiles(gaps, n=20)[-1]:.3f}")


def from_10_000_runs(folder: Path) -> None:
    records = list(map(json.loads, text_of("office").splitlines()))
    lines = (json.dumps(records[n % len(records)] | {"id": str(n)}) for n in range(10_000))
    (folder / "runs.jsonl").write_text("\n".join(lines))
    command = [sys.executable, "-m", "monitor", "learn", str(folder / "runs.jsonl")]
    options = ["--label", "label", "--group", "group", "--out", str(folder / "big.json")]
    subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"10,000 runs: {used.ru_utime + used.ru_stime:.0f} CPU-s, {used.ru_maxrss / 1024:.0f} MB")


def _ms(seconds: float, runs: list[Interaction]) -> str:
    return f"{seconds / len(runs) * 1000:.3f} ms"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, scope, count in (("office", "turn", 200), ("airline", "session", 88)):
            runs = runs_of(name)
            examples = from_runs(runs, "label", "group", scope, CONFIG.redactor)
            on_unseen_tasks(name, examples)
            if name == "office":
                from_200_labels(examples)
            shuffled(name, examples, count, tries=20)
            scoring(name, examples, runs, Path(folder))
        from_10_000_runs(Path(folder))


if __name__ == "__main__":
    main()
