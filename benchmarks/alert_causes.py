"""How often an alert names the true cause first, and how often it blames an innocent label.

    python -m benchmarks.alert_causes [TRIALS [SEED]]

Traffic has 10 labels of 2 to 50 values, some common and some rare. The second label follows the
first four times in five, and the values of the third differ in their usual failure rate. Causes
are read when the detector fires, and again ten minutes later.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from time import process_time
from timeit import timeit

from monitor.alerts.cause import Observed, causes_of
from monitor.alerts.description import RESULTS_BEFORE, RESULTS_DURING
from monitor.alerts.detector import Detector
from monitor.series import Sums

SIZES = (10, 10, 5, 2, 3, 8, 20, 30, 50, 50)
RATE, QUIET_MINUTES, LONGEST_MINUTES, LATER_MINUTES = 20, 150, 120, 10
SCENARIOS = ("one value breaks", "everything gets worse", "the mix changes")
HARD = ("label2", "4")
_WEIGHTS = [[1 / (rank + 1) for rank in range(size)] for size in SIZES]


def traffic(rng: random.Random, extra, hard_share: float = 0) -> list[Observed]:
    """One minute's results. `extra` gives the added chance of failure for a result's labels."""
    columns = [rng.choices(range(len(each)), each, k=RATE) for each in _WEIGHTS]
    minute = []
    for values in map(list, zip(*columns, strict=True)):
        values[1] = values[0] if rng.random() < 0.8 else values[1]
        values[2] = 4 if rng.random() < hard_share else values[2]
        labels = {f"label{at}": str(value) for at, value in enumerate(values)}
        usual = (0.01, 0.02, 0.04, 0.08, 0.3)[values[2]]
        score = float(rng.random() >= usual + extra(labels))
        minute.append(Observed(labels, Sums(1, score, score)))
    return minute


def trial(rng: random.Random, scenario: str) -> Iterator[tuple[str, bool, bool]]:
    """For each reading of the causes: is the first right, and is any wrong?"""
    at = rng.randrange(len(SIZES))
    guilty = (f"label{at}", str(rng.choices(range(SIZES[at]), _WEIGHTS[at])[0]))
    harm = rng.uniform(0.3, 1)
    truth, extra, hard_share = {
        "one value breaks": ([(*guilty, False)], lambda x: harm * (x[guilty[0]] == guilty[1]), 0),
        "everything gets worse": ([], lambda _: harm / 3, 0),
        "the mix changes": ([(*HARD, True)], lambda _: 0, harm * 0.8),
    }[scenario]
    detector, minutes, drop = Detector(), [], None
    for number in range(QUIET_MINUTES + LONGEST_MINUTES):
        is_quiet = number < QUIET_MINUTES
        minutes.append(traffic(rng, lambda _: 0) if is_quiet else traffic(rng, extra, hard_share))
        drop = drop or detector.add(60 * (number + 1), sum((o.sums for o in minutes[-1]), Sums()))
        if drop and (age := number + 1 - drop.started // 60) in (0, LATER_MINUTES):
            if is_quiet:
                return
            onset = drop.began // 60 - 1
            during = [each for minute in minutes[onset:] for each in minute][-RESULTS_DURING:]
            before = [each for minute in minutes[:onset] for each in minute][-RESULTS_BEFORE:]
            named = [
                (c.kind, c.value, c.mix) for c in causes_of(during, before, drop.baseline.mean)
            ]
            yield "later" if age else "at once", named[:1] == truth, bool({*named} - {*truth})
            if age:
                return


def measure(trials: int, seed: int) -> dict[tuple[str, str], Counter[str]]:
    rng, counts = random.Random(seed), {}
    for scenario in SCENARIOS:
        for _ in range(trials):
            for when, right, wrong in trial(rng, scenario):
                found = counts.setdefault((scenario, when), Counter())
                found.update(alerts=1, right=right, wrong=wrong)
    return counts


def milliseconds_to_find(count_during: int, count_before: int) -> float:
    """The CPU time of one search for causes, with the results at hand."""
    rng = random.Random(1)

    def results(count, extra):
        return [one for _ in range(count // RATE) for one in traffic(rng, extra)]

    during = results(count_during, lambda labels: 0.5 * (labels["label0"] == "0"))
    before = results(count_before, lambda _: 0)
    return 100 * timeit(lambda: causes_of(during, before, 0.95), timer=process_time, number=10)


if __name__ == "__main__":
    trials, seed = map(int, [*sys.argv[1:], *("200", "11")[len(sys.argv) - 1 :]])
    for (scenario, when), found in measure(trials, seed).items():
        right, wrong = (found[name] / found["alerts"] for name in ("right", "wrong"))
        print(f"{scenario}, {when}: {found['alerts']} alerts, {right:.1%} right, {wrong:.1%} false")
    for counts in ((100, 100), (RESULTS_DURING, RESULTS_BEFORE)):
        print(f"among {sum(counts)} results: {milliseconds_to_find(*counts):.0f} ms")
