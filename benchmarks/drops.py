"""Measures the drop detector on simulated scores, beside a tuned fixed-window rule.

    python -m benchmarks.drops --seeds 1 2 3 [--shapes five80 skewed5] [--command '… {} …']

Traffic swings by 80% over a day and the true mean wobbles by 0.01. Quiet series give the rate of
false alarms. The others drop after two days and stay down for one; a drop that is never reported
counts as a day's delay. The rival compares one window's mean with the day before it. It is given
every advantage: for each kind of series, the best of four windows, and the lowest threshold that
is silent on that kind's own quiet series.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

DAY, EPOCH = 1440, 1_798_761_600
QUIET_DAYS, WARM_DAYS, TRIALS = 100, 2, 6
RATES, DROPS, RIVAL_WINDOWS = (1, 10, 200), (0.05, 0.1, 0.3), (5, 15, 60, 360)

Draw = Callable[[np.random.Generator, np.ndarray], np.ndarray]
"""From each score's true mean to the scores."""


def pass_fail(rng: np.random.Generator, mean: np.ndarray) -> np.ndarray:
    return (rng.random(mean.size) < mean).astype(float)


def graded(rng: np.random.Generator, mean: np.ndarray) -> np.ndarray:
    return rng.beta(10 * mean, 10 * (1 - mean))


def five_point(rng: np.random.Generator, mean: np.ndarray) -> np.ndarray:
    return rng.binomial(4, mean) / 4


def skewed_five_point(rng: np.random.Generator, mean: np.ndarray) -> np.ndarray:
    """A judge that gives good answers 4 or 5, and bad ones 1 to 3."""
    is_good = rng.random(mean.size) < (mean - 0.25) / (0.875 - 0.25)
    return np.where(is_good, rng.integers(3, 5, mean.size), rng.integers(0, 3, mean.size)) / 4


SHAPES: dict[str, tuple[Draw, float]] = {
    "pass95": (pass_fail, 0.95),
    "pass80": (pass_fail, 0.80),
    "graded80": (graded, 0.80),
    "five80": (five_point, 0.80),
    "skewed5": (skewed_five_point, 0.83),
    "pass999": (pass_fail, 0.999),
}
USUAL_SHAPES = ("pass95", "pass80", "graded80")


@dataclass
class Series:
    name: str
    kind: str
    count: np.ndarray
    total: np.ndarray
    squares: np.ndarray


def simulate(rng: np.random.Generator, name: str, shape: str, rate: int, drop: float) -> Series:
    draw, level = SHAPES[shape]
    minute = np.arange((WARM_DAYS + (1 if drop else QUIET_DAYS)) * DAY)
    angle = 2 * np.pi * minute / DAY
    count = rng.poisson(rate * (1 + 0.8 * np.sin(angle + rng.uniform(0, 7))))
    wobble = min(0.01, (1 - level) / 2) * np.sin(angle + rng.uniform(0, 7))
    mean = level + wobble - drop * (minute >= WARM_DAYS * DAY)
    owner = np.repeat(minute, count)
    scores = draw(rng, mean[owner])
    total, squares = (np.bincount(owner, values, minute.size) for values in (scores, scores**2))
    return Series(name, f"{shape}/{rate}", count, total, squares)


def detect(command: str, series: list[Series]) -> dict[str, list[float]]:
    """The minutes, counted from the end of the warm-up, at which each series' alerts started."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        for one in series:
            for minute in np.flatnonzero(one.count).tolist():
                count = int(one.count[minute])
                mean = float(one.total[minute]) / count
                stdev = max(float(one.squares[minute]) / count - mean**2, 0) ** 0.5
                row = {"time": EPOCH + 60 * minute, "agent": one.name, "dimension": "quality"}
                file.write(json.dumps(row | {"count": count, "mean": mean, "stdev": stdev}) + "\n")
        file.flush()
        printed = subprocess.check_output(shlex.split(command.replace("{}", file.name)), text=True)
    started: dict[str, list[float]] = {one.name: [] for one in series}
    for alert in map(json.loads, printed.splitlines()):
        started[alert["agent"]].append((alert["started"] - EPOCH) / 60 - WARM_DAYS * DAY)
    return started


def delay(minutes: list[float]) -> float:
    return min([minute + 1 for minute in minutes if minute >= 0] + [DAY])


def shortfall(one: Series, window: int) -> np.ndarray:
    """For each minute after the warm-up: how far the window's mean is under the day before."""
    count, total = (np.concatenate([[0], np.cumsum(values)]) for values in (one.count, one.total))
    end = np.arange(WARM_DAYS * DAY, one.count.size) + 1

    def mean(stop: np.ndarray, length: int) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return (total[stop] - total[stop - length]) / (count[stop] - count[stop - length])

    return np.nan_to_num(mean(end - window, DAY) - mean(end, window))


def geomean(values: list[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))


def rival_delay(quiet: Series, dropped: list[Series]) -> float:
    def with_window(window: int) -> float:
        threshold = shortfall(quiet, window).max()
        fired = (np.flatnonzero(shortfall(one, window) > threshold) for one in dropped)
        return geomean([delay(minutes[:1].tolist()) for minutes in fired])

    return min(map(with_window, RIVAL_WINDOWS))


def measure(command: str, seed: int, shapes: list[str]) -> tuple[float, float]:
    """Returns false alarms per 100 series-days, and the lead over the rival."""
    rng = np.random.default_rng(seed)
    ours, theirs, false_alarms = [], [], []
    for shape, rate in product(shapes, RATES):
        quiet = simulate(rng, "quiet", shape, rate, 0)
        dropped = [
            simulate(rng, f"s{i}", shape, rate, drop) for i, drop in enumerate(DROPS * TRIALS)
        ]
        started = detect(command, [quiet, *dropped])
        false_alarms.append(len(started[quiet.name]))
        ours.append(geomean([delay(started[one.name]) for one in dropped]))
        theirs.append(rival_delay(quiet, dropped))
        delays = f"{ours[-1]:6.1f} min, rival {theirs[-1]:6.1f} min"
        print(f"{quiet.kind:14} {false_alarms[-1]} false alarms, {delays}", flush=True)
    per_100_days = 100 * float(np.mean(false_alarms)) / (QUIET_DAYS + WARM_DAYS)
    return per_100_days, geomean(theirs) / geomean(ours)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    backtest = f"{shlex.quote(sys.executable)} -m monitor alerts backtest {{}} --format jsonl"
    parser.add_argument("--command", default=backtest)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(11, 19))
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=USUAL_SHAPES)
    arguments = parser.parse_args()
    measured = [measure(arguments.command, seed, arguments.shapes) for seed in arguments.seeds]
    false_alarms, lead = np.mean(measured, axis=0)
    print(f"{false_alarms:.2f} false alarms per 100 series-days; {lead:.2f} times sooner")


if __name__ == "__main__":
    main()
