"""Picks, from a random pool, the interactions that people can teach the most about."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from typing import Literal, NamedTuple

from scorers import Result
from scorers.dimension import DEFAULT_THRESHOLD
from scorers.evaluator import weighted_mean
from scorers.text import folded_words

Strategy = Literal["edge_cases", "uniform", "long", "low", "borderline", "disagreement", "diverse"]

STRATEGIES: dict[Strategy, str] = {
    "edge_cases": "Edge cases",
    "uniform": "Uniform sample",
    "long": "Long answers",
    "low": "Low scores",
    "borderline": "Borderline scores",
    "disagreement": "Scorers that disagree",
    "diverse": "Diverse prompts",
}

BORDERLINE = 0.25
"""A score this near its threshold is borderline: one step of the judge's five."""


class PoolEntry(NamedTuple):
    seq: int
    length: int
    mean: float
    """Of all its scores, by weight. Unlike `overall`, it covers those that came later."""
    margin: float
    """From a threshold to the nearest score that is neither 0 nor 1."""
    spread: float
    """From the highest passing score to the lowest failing one; 0 unless there are both."""
    dissent: int
    """The scorers on the smaller side of that split."""
    failed: tuple[str, ...]
    shingles: frozenset[str]


def candidate(
    seq: int, result: Result, thresholds: Mapping[str, float], weights: Mapping[str, float]
) -> PoolEntry:
    scored = [(n, s.score, s.passed) for n, s in result.scores.items() if s.score is not None]
    margins = [abs(v - thresholds.get(n, DEFAULT_THRESHOLD)) for n, v, _ in scored if 0 < v < 1]
    passing = [value for _, value, passed in scored if passed]
    failing = [value for _, value, passed in scored if not passed]
    # Trigrams of letters, so that it works in scripts without spaces and ignores order numbers.
    asked = folded_words((result.interaction.input or "")[:400])
    letters = " ".join(word for word in asked if not word.isdigit())
    return PoolEntry(
        seq,
        len(result.interaction.output or ""),
        1.0 if (mean := weighted_mean(result.scores, weights)) is None else mean,
        min(margins, default=1.0),
        max(passing) - min(failing) if passing and failing else 0.0,
        min(len(passing), len(failing)),
        tuple(result.failed_dimensions),
        frozenset(letters[at : at + 3] for at in range(len(letters) - 2)),
    )


def pick(pool: Sequence[PoolEntry], strategy: Strategy, size: int) -> dict[int, Strategy]:
    """Up to `size` candidates by `seq`, each with its reason. Edge cases take turns."""
    rankings = {
        name: rank(pool) for name, rank in _RANKINGS.items() if strategy in (name, "edge_cases")
    }
    chosen: dict[int, Strategy] = {}
    while rankings and len(chosen) < size:
        for name in list(islice(rankings, size - len(chosen))):
            best = next((one for one in rankings[name] if one.seq not in chosen), None)
            if best is None:
                del rankings[name]
            else:
                chosen[best.seq] = name
    return chosen


def _long(pool: Sequence[PoolEntry]) -> Iterator[PoolEntry]:
    return iter(sorted((one for one in pool if one.length), key=lambda one: -one.length))


def _low(pool: Sequence[PoolEntry]) -> Iterator[PoolEntry]:
    return _varied(sorted((one for one in pool if one.mean < 1), key=lambda one: one.mean))


def _borderline(pool: Sequence[PoolEntry]) -> Iterator[PoolEntry]:
    near = (one for one in pool if one.margin <= BORDERLINE)
    return _varied(sorted(near, key=lambda one: one.margin))


def _disagreement(pool: Sequence[PoolEntry]) -> Iterator[PoolEntry]:
    split = (one for one in pool if one.dissent)
    return _varied(sorted(split, key=lambda one: (-one.dissent, -one.spread)))


def _varied(ranked: Sequence[PoolEntry]) -> Iterator[PoolEntry]:
    """The ways of failing take turns, or one outage would fill the batch."""
    by_failure = defaultdict(list)
    for one in ranked:
        by_failure[one.failed].append(one)
    return (one for turn in zip_longest(*by_failure.values()) for one in turn if one)


def _diverse(pool: Sequence[PoolEntry]) -> Iterator[PoolEntry]:
    """Always the prompt that is least like any taken so far."""
    left = [(0.0, one) for one in pool]
    while left:
        _, taken = left.pop(min(range(len(left)), key=lambda index: left[index][0]))
        yield taken
        left = [(max(likeness, _likeness(one, taken)), one) for likeness, one in left]


def _likeness(one: PoolEntry, other: PoolEntry) -> float:
    shared = len(one.shingles & other.shingles)
    either = len(one.shingles) + len(other.shingles) - shared
    return shared / either if either else 1.0


_RANKINGS: dict[Strategy, Callable[[Sequence[PoolEntry]], Iterator[PoolEntry]]] = {
    "low": _low,
    "borderline": _borderline,
    "disagreement": _disagreement,
    "long": _long,
    "diverse": _diverse,
}
