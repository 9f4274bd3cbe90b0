"""How often `compare` calls a regression, beside the bare rule "some mean fell by over 0.05".

Run as `python -m benchmarks.comparisons`. Each case has its own difficulty on each dimension, and
every run draws its scores afresh.
"""

import argparse
import random
from statistics import fmean

from monitor.regression import compare
from monitor.regression.report import FORMAT, CaseResult, DimensionSummary, Report

KINDS = ("pass or fail", "five points", "continuous")
SIZES = (5, 10, 20, 50, 200)


def report_of(scores, threshold=0.5):
    """`scores` has a dict of dimensions for each case."""
    cases = []
    for number, scored in enumerate(scores):
        passed = min(scored.values()) >= threshold
        status = "passed" if passed else "failed"
        cases.append(
            CaseResult(
                id=f"c{number}",
                passed=passed,
                status=status,
                runs_passed=int(passed),
                scores=scored,
            )
        )
    passed = sum(case.passed for case in cases)
    dimensions = {
        name: DimensionSummary(fmean(s[name] for s in scores), threshold, len(scores), 0)
        for name in scores[0]
    }
    return Report(
        format=FORMAT,
        agent="simulated",
        total=len(cases),
        passed=passed,
        failed=len(cases) - passed,
        pass_rate=passed / len(cases),
        dimensions=dimensions,
        cases=cases,
    )


def draw(rng, kind, level):
    if kind == "pass or fail":
        return float(rng.random() < level)
    score = min(1.0, max(0.0, rng.gauss(level, 0.2)))
    return round(score * 4) / 4 if kind == "five points" else score


def alarm_rates(kind, cases, dimensions, trials, drop=0.0, seed=0):
    """The shares of trials in which `compare`, and the bare rule, see a regression."""
    rng, ours, bare = random.Random(seed), 0, 0
    names = [f"d{number}" for number in range(dimensions)]
    for _ in range(trials):
        levels = [{name: rng.betavariate(6, 1.5) for name in names} for _ in range(cases)]
        baseline, candidate = (
            report_of(
                [
                    {n: draw(rng, kind, level - loss * (n == "d0")) for n, level in case.items()}
                    for case in levels
                ]
            )
            for loss in (0, drop)
        )
        ours += bool(compare(baseline, candidate).regressions)
        bare += any(
            baseline.dimensions[n].mean - candidate.dimensions[n].mean > 0.05 for n in names
        )
    return ours / trials, bare / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--dimensions", type=int, default=7)
    options = parser.parse_args()
    print("| scores | cases | false regressions | by the bare rule | finds a drop of 0.2 |")
    print("|---|--:|--:|--:|--:|")
    for kind in KINDS:
        for cases in SIZES:
            setting = kind, cases, options.dimensions, options.trials
            false, bare = alarm_rates(*setting)
            found, _ = alarm_rates(*setting, drop=0.2)
            print(f"| {kind} | {cases} | {false:.1%} | {bare:.1%} | {found:.0%} |", flush=True)


if __name__ == "__main__":
    main()
