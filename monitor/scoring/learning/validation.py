"""Learns a model, and measures it on groups that were held out of the fit."""

import time
from typing import NamedTuple
from zlib import crc32

import numpy as np

from monitor.errors import InputError
from monitor.ratings.agreement import Estimate, proportion
from monitor.ratings.readiness import lack_of_labels
from monitor.scoring.learning.examples import Examples
from monitor.scoring.learning.fitting import Design, Floats, Rows, Sign
from scorers.learned.checks import available_checks
from scorers.learned.features import check_feature
from scorers.learned.model import Model

FOLDS = 10
MIN_GROUPS = 3
"""With good examples, and with bad ones."""
FALSE_FAILURES = 0.1
"""The threshold fails at most this share of the good examples."""
RESAMPLES = 1000
CHANCE_ERRORS = 3
"""How many standard errors an AUROC must be above 0.5. More than the usual 1.645, because folds
share their training data, which spreads the AUROC of random labels wider than the formula says."""
SIGNS = 10
CURVE_SHARES = (0.125, 0.25, 0.5)


class Report(NamedTuple):
    model: Model
    good: int
    bad: int
    groups: int
    auroc: Estimate
    beats_chance: bool
    caught: Estimate
    """The share of the bad examples that the threshold fails."""
    falsely_failed: Estimate
    curve: list[tuple[int, float]]
    """The held-out AUROC after fitting to fewer examples, and to all of them."""
    signs: list[Sign]


def learn(examples: Examples) -> Report:
    """Raises an InputError that says what to do if the labels are too few to tell anything."""
    _require_enough(examples)
    design = Design(examples.kept, examples.private_words)
    good, weights, groups = design.good, design.weights, design.groups
    folds = folds_of(groups, good)
    scores = held_out_scores(design, folds)
    threshold = _threshold(scores[good], weights[good])
    auroc, caught, falsely_failed = estimates(scores, good, weights, groups, threshold)

    count, bad = len(good), int((~good).sum())
    fitted_share = 1 - 1 / (folds.max() + 1)
    curve = [
        (round(count * fitted_share * share), _auroc(held_out_scores(design, folds, share), design))
        for share in CURVE_SHARES
        if min(bad, count - bad) * fitted_share * share >= 5
    ]
    fit = design.fit(np.arange(count))
    linear = design.model(fit)
    conduct = linear.blocks["conduct"].weights
    model = Model(
        label=examples.label,
        scope=examples.scope,
        threshold=threshold,
        checks=[n for n in available_checks() if crc32(check_feature(n).encode()) in conduct],
        examples=count,
        auroc=auroc.value,
        learned_at=round(time.time()),
        linear=linear,
    )
    margin = CHANCE_ERRORS * _error_by_chance(weights[good], weights[~good])
    return Report(
        model,
        count - bad,
        bad,
        int(groups.max()) + 1,
        auroc,
        auroc.low > 0.5 and auroc.value > 0.5 + margin,
        caught,
        falsely_failed,
        [*curve, (round(count * fitted_share), auroc.value)],
        design.signs_of_failure(fit, SIGNS),
    )


def held_out_scores(design: Design, folds: Rows, share: float = 1) -> Floats:
    """Each example's score from a fit to the other folds, or to a random share of them."""
    scores, draw = np.full(len(folds), 0.5), np.random.default_rng(0)
    for fold in np.unique(folds):
        sides = [np.flatnonzero((folds != fold) & (design.good == side)) for side in (True, False)]
        if all(map(len, sides)):
            some = [draw.permutation(rows)[: int(np.ceil(len(rows) * share))] for rows in sides]
            held_out = np.flatnonzero(folds == fold)
            scores[held_out] = design.predict(design.fit(np.concatenate(some)), held_out)
    return scores


def estimates(
    scores: Floats, good: np.ndarray, weights: Floats, groups: Rows, threshold: float
) -> list[Estimate]:
    """The AUROC, and the shares of the bad and of the good that fail. Resamples whole groups."""
    ranks = np.unique(scores, return_inverse=True)[1]
    fails, count, draw = scores < threshold, groups.max() + 1, np.random.default_rng(0)

    def measure(weight: Floats) -> tuple[float, float, float]:
        of_good, of_bad = weight * good, weight * ~good
        if not (of_good.any() and of_bad.any()):
            return np.nan, np.nan, np.nan
        caught, falsely_failed = (side[fails].sum() / side.sum() for side in (of_bad, of_good))
        return _area(ranks, of_good, of_bad), caught, falsely_failed

    drawn = [
        measure(weights * np.bincount(draw.integers(count, size=count), minlength=count)[groups])
        for _ in range(RESAMPLES)
    ]
    lows, highs = np.nanpercentile(drawn, [2.5, 97.5], axis=0)
    for at, side in ((1, ~good), (2, good)):  # resampling claims certainty where there is no miss
        total = int(side.sum())
        if wilson := proportion(measure(weights)[at] * total, total):
            lows[at], highs[at] = min(lows[at], wilson.low), max(highs[at], wilson.high)
    return [
        Estimate(float(value), float(min(low, value)), float(max(high, value)))
        for value, low, high in zip(measure(weights), lows, highs, strict=True)
    ]


def _require_enough(examples: Examples) -> None:
    good = sum(example.good for example in examples.kept)
    if lack := lack_of_labels(good, len(examples.kept) - good):
        raise InputError(f"cannot learn {examples.label} by {examples.scope}: {lack}")
    for side, name in ((True, "good"), (False, "bad")):
        found = len({example.group for example in examples.kept if example.good == side})
        if found < MIN_GROUPS:
            raise InputError(
                f"the {name} examples come from only {found} of the groups, and validation needs "
                f"{MIN_GROUPS}; add examples of other tasks, or name a finer --group"
            )


def folds_of(groups: Rows, good: np.ndarray) -> Rows:
    """Groups are dealt out in order of their share of good examples, so that folds are alike."""
    shares = np.bincount(groups, good) / np.bincount(groups)
    shuffled = np.random.default_rng(0).permutation(len(shares))
    order = shuffled[np.argsort(shares[shuffled], kind="stable")]
    return (np.argsort(order) % FOLDS)[groups]


def _threshold(scores: Floats, weights: Floats) -> float:
    """From the good examples' scores. Never above 0.5, where a score stops meaning "likely bad"."""
    order = np.argsort(scores)
    at = np.searchsorted(np.cumsum(weights[order]), FALSE_FAILURES * weights.sum(), side="right")
    return min(0.5, float(np.floor(scores[order][at] * 1000) / 1000))


def _auroc(scores: Floats, design: Design) -> float:
    ranks = np.unique(scores, return_inverse=True)[1]
    return _area(ranks, design.weights * design.good, design.weights * ~design.good)


def _area(ranks: Rows, of_good: Floats, of_bad: Floats) -> float:
    good, bad = np.bincount(ranks, of_good), np.bincount(ranks, of_bad)
    return float(good @ (np.cumsum(bad) - bad / 2) / good.sum() / bad.sum())


def _error_by_chance(*sides: Floats) -> float:
    """The standard error of the AUROC of random scores. Uneven weights count as fewer examples."""
    good, bad = (side.sum() ** 2 / (side**2).sum() for side in sides)
    return float(np.sqrt((good + bad + 1) / (12 * good * bad)))
