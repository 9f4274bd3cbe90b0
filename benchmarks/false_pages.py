"""False alerts and pages per agent, on real runs that are drawn at random and never get worse.

    SHARED_DIR=... python -m benchmarks.false_pages [--days N] [--seed N] [--rate N] [--usage-only]

Runs come `rate` a minute, with a daily swing of 80% in volume. Each night the harder half of the
tasks goes from 30% of the traffic to 70%. Twice a day, one failing run is retried 5 to 20 times
within two minutes.

The runs record neither tokens nor time. Tokens are counted from their text, four characters to
one, with a model call for each tool call. Time follows from the tokens, with a Pareto tail. The
provider's speed swings by a fifth over the day and drifts by about a tenth, and three times a day
it is 2 to 10 times slower for up to ten minutes.

The delays are those of the page when a fifth of the runs then break, or latency or tokens double.
"""

import argparse
import random
from bisect import bisect_left
from collections import defaultdict
from itertools import chain
from math import exp, pi, sin
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.real_runs import runs
from monitor.alerts.detector import Detector
from monitor.alerts.paging import is_confirmed
from monitor.series import OVERALL, Minute, Sums
from monitor.usage import LATENCY, MEASURES, TOKENS
from scorers import Evaluator, Interaction
from scorers.jsontext import as_text

DAY, BURSTS_A_DAY, SLOWDOWNS_A_DAY, BROKEN_SHARE = 1440, 2, 3, 0.2
FAULTS = ("scores", LATENCY, TOKENS)


class Run(NamedTuple):
    scores: dict[str, float]
    tokens: float
    seconds: float


def usage_of(run: Interaction) -> tuple[float, float]:
    prompt = len(as_text([run.instructions, run.history, run.input])) / 4
    read, written = prompt, len(run.output or "") / 4
    for call in run.tool_calls:
        written += len(call.signature()) / 4
        prompt += len(call.describe()) / 4
        read += prompt
    return read + written, 0.4 * (len(run.tool_calls) + 1) + written / 50 + read / 20_000


def scored_halves(name: str) -> tuple[list[Run], list[Run]]:
    """The runs of the harder tasks, and of the easier."""
    evaluator, tasks = Evaluator(), defaultdict(list)
    for run in runs(f"runs/{name}.jsonl.gz"):
        result = evaluator.evaluate(run)
        values = {n: s.score for n, s in result.scores.items()} | {OVERALL: result.overall}
        scores = {name: value for name, value in values.items() if value is not None}
        tasks[run.metadata["group"]].append(Run(scores, *usage_of(run)))
    ranked = sorted(tasks.values(), key=lambda task: fmean(r.scores.get(OVERALL, 1) for r in task))
    half = len(ranked) // 2
    return [*chain(*ranked[:half])], [*chain(*ranked[half:])]


def simulate(rng: random.Random, hard, easy, days, rate, with_scores, fault=None, fault_from=0):
    failing = [run for run in hard + easy if run.scores.get(OVERALL, 1) <= 0.5]
    series: dict[str, list[Minute]] = defaultdict(list)
    retries: list[Run] = []
    drift, slowdown, slow_until = 0.0, 1.0, 0
    for minute in range(1, days * DAY):
        wave = sin(2 * pi * minute / DAY)
        count = sum(rng.random() < (1 + 0.8 * wave) / 3 for _ in range(3 * rate))
        drawn = [
            rng.choice(hard if rng.random() < 0.5 - 0.2 * wave else easy) for _ in range(count)
        ]
        broken = fault if minute >= fault_from else None
        if broken == "scores":
            zero = {"answered": 0.0, OVERALL: 0.0}
            drawn = [r._replace(scores=zero) if rng.random() < BROKEN_SHARE else r for r in drawn]
        drawn, retries = drawn + retries, []
        if rng.random() < BURSTS_A_DAY / DAY:
            burst = [rng.choice(failing)] * rng.randint(5, 20)
            cut = rng.randrange(len(burst))
            drawn, retries = drawn + burst[cut:], burst[:cut]
        drift = 0.98 * drift + rng.gauss(0, 0.02)
        if rng.random() < SLOWDOWNS_A_DAY / DAY:
            slowdown, slow_until = rng.uniform(2, 10), minute + rng.randint(1, 10)
        pace = exp(drift) * (1 + 0.2 * wave) * (slowdown if minute < slow_until else 1)
        by_name = defaultdict(list)
        for run in drawn:
            for name, value in run.scores.items() if with_scores else ():
                by_name[name].append(value)
            seconds = run.seconds * pace * rng.paretovariate(1.5)
            for name, amount in ((LATENCY, seconds), (TOKENS, run.tokens)):
                by_name[name].append(MEASURES[name].score(amount * (2 if broken == name else 1)))
        for name, values in by_name.items():
            sums = Sums(len(values), sum(values), sum(value * value for value in values))
            series[name].append((60 * minute, sums))
    return series


def watch(series: dict[str, list[Minute]]) -> tuple[list[int], list[int]]:
    """When each alert fired, and when each page did. Confirmed drops that overlap are one page."""
    alerts, spans = [], []
    for name, minutes in series.items():
        times, detector, span = [time for time, _ in minutes], Detector(), None

        def read(since, until, minutes=minutes, times=times):
            return minutes[bisect_left(times, since) : bisect_left(times, until)]

        for time, sums in minutes:
            if detector.add(time, sums):
                alerts.append(time)
            if (drop := detector.drop) is None:
                span = None
            elif span:
                span[1] = time
            elif is_confirmed(read, name, drop.began, time, drop.baseline):
                spans.append(span := [time, time])
    pages, until = [], -1
    for start, end in sorted(spans):
        pages += [start] * (start > until)
        until = max(until, end)
    return alerts, pages


def report(name: str, days: int, seed: int, rate: int, usage_only: bool) -> None:
    rng, halves = random.Random(seed), scored_halves(name)
    series = simulate(rng, *halves, days, rate, not usage_only)
    rises = {measure: series.pop(measure) for measure in MEASURES}
    for what, some in (("scores", series), ("usage", rises))[usage_only:]:
        alerts, pages = watch(some)
        on_days = [at // 60 // DAY + 1 for at in pages]
        print(f"{name}, {what}: {len(alerts)} alerts and {len(pages)} pages (on days {on_days})")
    for fault in FAULTS[usage_only:]:
        delays = []
        for start in range(3 * DAY, 4 * DAY, DAY // 5):
            series = simulate(rng, *halves, 5, rate, fault == "scores", fault, start)
            _, paged = watch(series)
            later = (at // 60 - start + 1 for at in paged if at >= 60 * start)
            delays.append(min(later, default=DAY))
        print(f"  worse {fault} pages after {median(delays)} minutes, at most {max(delays)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in (("--days", 90), ("--seed", 11), ("--rate", 6)):
        parser.add_argument(option, type=int, default=default)
    parser.add_argument("--usage-only", action="store_true")
    arguments = parser.parse_args()
    for name in ("airline", "office"):
        report(name, **vars(arguments))
