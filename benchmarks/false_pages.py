"""False alerts and pages per agent, on real runs that are drawn at random and never get worse.

    SHARED_DIR=... python -m benchmarks.false_pages [DAYS [SEED]]

Runs come six a minute, with a daily swing of 80% in volume. Each night the harder half of the
tasks goes from 30% of the traffic to 70%. Twice a day, one failing run is retried 5 to 20 times
within two minutes. The last column is the delay of the page when a fifth of the runs then break.
"""

import random
import sys
from bisect import bisect_left
from collections import defaultdict
from itertools import chain
from math import pi, sin
from statistics import fmean, median

from benchmarks.real_runs import runs
from monitor.alerts.detector import Detector
from monitor.alerts.paging import is_confirmed
from monitor.series import OVERALL, Minute, Sums
from scorers import Evaluator

DAY, RATE, BURSTS_A_DAY, BROKEN_SHARE = 1440, 6, 2, 0.2
Scores = dict[str, float]


def scored_halves(name: str) -> tuple[list[Scores], list[Scores]]:
    """The runs of the harder tasks, and of the easier."""
    evaluator, tasks = Evaluator(), defaultdict(list)
    for run in runs(f"runs/{name}.jsonl.gz"):
        result = evaluator.evaluate(run)
        values = {n: s.score for n, s in result.scores.items()} | {OVERALL: result.overall}
        tasks[run.metadata["group"]].append({n: v for n, v in values.items() if v is not None})
    ranked = sorted(tasks.values(), key=lambda task: fmean(run.get(OVERALL, 1) for run in task))
    half = len(ranked) // 2
    return [*chain(*ranked[:half])], [*chain(*ranked[half:])]


def simulate(rng: random.Random, hard, easy, days: int, broken_from: int | None = None):
    failing = [run for run in hard + easy if run.get(OVERALL, 1) <= 0.5]
    series: dict[str, list[Minute]] = defaultdict(list)
    retries: list[Scores] = []
    for minute in range(1, days * DAY):
        wave = sin(2 * pi * minute / DAY)
        count = sum(rng.random() < (1 + 0.8 * wave) / 3 for _ in range(3 * RATE))
        drawn = [
            rng.choice(hard if rng.random() < 0.5 - 0.2 * wave else easy) for _ in range(count)
        ]
        if broken_from is not None and minute >= broken_from:
            broken = {"answered": 0.0, OVERALL: 0.0}
            drawn = [broken if rng.random() < BROKEN_SHARE else run for run in drawn]
        drawn, retries = drawn + retries, []
        if rng.random() < BURSTS_A_DAY / DAY:
            burst = [rng.choice(failing)] * rng.randint(5, 20)
            cut = rng.randrange(len(burst))
            drawn, retries = drawn + burst[cut:], burst[:cut]
        by_name = defaultdict(list)
        for run in drawn:
            for name, value in run.items():
                by_name[name].append(value)
        for name, values in by_name.items():
            sums = Sums(len(values), sum(values), sum(value * value for value in values))
            series[name].append((60 * minute, sums))
    return series


def watch(series: dict[str, list[Minute]]) -> tuple[list[int], list[int]]:
    """When each alert fired, and when each page did. Confirmed drops that overlap are one page."""
    alerts, spans = [], []
    for minutes in series.values():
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
            elif is_confirmed(read, drop.began, time, drop.baseline):
                spans.append(span := [time, time])
    pages, until = [], -1
    for start, end in sorted(spans):
        pages += [start] * (start > until)
        until = max(until, end)
    return alerts, pages


if __name__ == "__main__":
    days, seed = map(int, [*sys.argv[1:], *("90", "11")[len(sys.argv) - 1 :]])
    for name in ("airline", "office"):
        rng, halves = random.Random(seed), scored_halves(name)
        alerts, pages = watch(simulate(rng, *halves, days))
        delays = []
        for start in range(3 * DAY, 4 * DAY, DAY // 5):
            _, paged = watch(simulate(rng, *halves, 5, start))
            delays.append(
                min((at // 60 - start + 1 for at in paged if at >= 60 * start), default=DAY)
            )
        on_days = [at // 60 // DAY + 1 for at in pages]
        print(
            f"{name}: {len(alerts)} alerts and {len(pages)} pages in {days} days (on days "
            f"{on_days}); a real drop pages after {median(delays)} minutes, at most {max(delays)}"
        )
