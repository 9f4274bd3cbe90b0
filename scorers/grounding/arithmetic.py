"""Searches for the arithmetic that leads to a figure, and says how likely a match was by chance.

Among many numbers, some sum or product matches anything. So the search widens in stages, and the
stage that reaches the figure is also tried on the figure's neighbours.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, combinations
from typing import NamedTuple

from scorers.grounding.figures import Figure
from scorers.grounding.language import FUNCTION_WORDS
from scorers.grounding.quantities import Range, without_unit
from scorers.grounding.units import DURATION, MONEY, PERCENT, TEMPERATURE

PERIODS = [
    n**sign
    for n in (4, 7, 8, 12, 24, 26, 30, 40, 52, 60, 365, 2080, 3600, 86_400)
    for sign in (1, -1)
]
"""How much of one period there is in another, working days and weeks included."""
UNITS_OF_TIME = [n**sign for n in (8, 12, 24, 60, 3600) for sign in (1, -1)]

_NO_NOUN = FUNCTION_WORDS | {""}
_RATES = ("rate", "apr", "apy", "interest", "tax", "vat", "discount", "margin", "commission")
_LARGEST_COUNT = 1000
_MAX_TERMS = 9
_MAX_TOTALS = 12
_UNSEEN_CHANCE = 0.15
_NEIGHBOURS = (-6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6)

Test = Callable[[float, float], bool]
"""Whether a stage of the search has a result within a range."""


class Match(NamedTuple):
    steps: int
    chance: float
    """The share of the figure's neighbours that are as easily reached."""


def best_match(
    figure: Figure,
    ranges: list[Range],
    pools: Sequence[Sequence[Figure]],
    factors: Sequence[float] = (),
    totals: Sequence[float] = (),
    max_steps: int = 2,
) -> Match | None:
    """`pools` are operands, the likeliest first. `factors` may only multiply."""
    spans = without_unit(figure, ranges)
    value, step = figure.readings[0]
    shifts = [1 + n * _grain(value, step) / value for n in _NEIGHBOURS] if value else []
    shifts = [shift for shift in shifts if shift > 0] or [1]
    best = None
    for steps, reaches in _stages(figure, pools, factors, totals, max_steps):
        if any(reaches(low, high) for low, high in spans):
            hits = sum(any(reaches(*_moved(each, by)) for each in spans) for by in shifts)
            # So few neighbours understate the chance of the widest stage.
            chance = hits / len(shifts) + (steps > 1) * _UNSEEN_CHANCE
            best = Match(best.steps, min(chance, best.chance)) if best else Match(steps, chance)
            if not hits:
                break
    return best


def sums(figure: Figure, operands: Sequence[Figure]) -> list[float]:
    """The sums and differences of the operands that measure what the figure does."""
    terms = [_value(each, figure) for each in operands if _is_alike(each, figure)]
    found = [result for a, b in combinations(terms, 2) for result in (a + b, abs(a - b))]
    for start in range(len(terms) - 2):
        found += list(accumulate(terms[start:]))[2:]
    return found


def mean(figure: Figure, operands: Sequence[Figure]) -> list[float]:
    terms = [_value(each, figure) for each in operands if _is_alike(each, figure)]
    return [sum(terms) / len(terms)] if terms else []


def of_columns(figures: Sequence[Figure]) -> list[float]:
    """The sum of the figures that count the same thing."""
    columns: dict[str, list[float]] = {}
    for figure in figures:
        columns.setdefault(figure.noun, []).append(figure.readings[0][0])
    return [sum(each) for each in columns.values() if len(each) > 1]


def _stages(
    figure: Figure,
    pools: Sequence[Sequence[Figure]],
    factors: Sequence[float],
    totals: Sequence[float],
    max_steps: int,
) -> Iterator[tuple[int, Test]]:
    """Each stage, after its number of steps."""
    results: list[float] = []
    *stated, widest = pools
    for pool in filter(None, [*stated, [*map(Figure.of, totals[:_MAX_TOTALS]), *widest]]):
        added = sums(figure, [each for each in pool if each.spelling])
        yield 1, partial(_has, sorted(added))
        alike = {_value(each, figure) for each in pool if _is_alike(each, figure)} - {0}
        rates = [rate for each in pool for rate in _rates(each)]
        scales = [*factors, *rates]
        scaled = [value * scale for value in alike for scale in scales]
        yield 1, partial(_has, sorted(scaled))
        results = sorted([*added, *scaled, *_of_pairs(figure, pool, alike)])
        yield 1, partial(_has, results)
        if figure.kind == MONEY:
            yield 1, partial(_has, _subset_sums(figure, pool))
    if max_steps > 1 and results:
        values = list({_value(each, figure) for each in pool} - {0})
        if figure.kind == MONEY:
            results = sorted(results + _subset_sums(figure, stated[-1]))
        yield (
            2,
            partial(
                _has_after_a_step,
                results,
                list(alike),
                [*filter(None, [*values, *rates, *factors])],
            ),
        )


def _of_pairs(figure: Figure, pool: Sequence[Figure], alike: set[float]) -> list[float]:
    """The products, ratios and percentages of two operands."""
    values = sorted({_value(each, figure) for each in pool} - {0})
    pairs = list(combinations(values, 2))
    if figure.kind == PERCENT:
        shares = [100 * a / b for a, b in pairs]
        rises = [100 * (b - a) / a for a, b in pairs]
        rests = [100 - each for each in [*shares, *alike]]
        return [*shares, *rises, *rests, *(rise + 100 for rise in rises)]
    if figure.kind == TEMPERATURE:  # a difference, in the other scale
        return [(b - a) * scale for a, b in pairs for scale in (1.8, 1 / 1.8)]
    terms = alike if figure.kind else values
    found = [result for a in terms for b in values if a != b for result in (a * b, a / b)]
    if figure.kind == DURATION:  # such as how long a stock lasts
        found += [b / a for a, b in pairs]
    return found


def _rates(figure: Figure) -> tuple[float, ...]:
    """What a percentage or a fraction may multiply by: itself, a discount, or a surcharge."""
    value = figure.readings[0][0]
    if figure.kind == PERCENT or figure.noun in _RATES or (not figure.kind and value < 1):
        rate = value if value < 1 and figure.kind != PERCENT else value / 100
        return (rate, abs(1 - rate), 1 + rate) if rate not in (0, 1) else ()
    return ()


def _subset_sums(figure: Figure, pool: Sequence[Figure]) -> list[float]:
    terms = [_value(each, figure) for each in pool if each.kind == MONEY][-_MAX_TERMS:]
    totals: list[float] = []
    for at, term in enumerate(terms):
        totals += [total + term for total in totals + terms[:at]]
    return sorted(totals)


def _has(results: list[float], low: float, high: float) -> bool:
    at = bisect_left(results, low)
    return at < len(results) and results[at] <= high


def _has_after_a_step(
    results: list[float], terms: list[float], factors: list[float], low: float, high: float
) -> bool:
    """Undoes the last step, which is far quicker than making every result of two."""
    before = [(low + term * sign, high + term * sign) for term in terms for sign in (1, -1)]
    before += [(term - high, term - low) for term in terms]
    before += [(low * by, high * by) for factor in factors for by in (factor, 1 / factor)]
    return any(_has(results, *each) for each in before)


def _grain(value: float, step: float) -> float:
    """How far apart figures as round as this one are: $25.00 stands among $20 and $30."""
    for grain in (1e5, 1e4, 1000, 500, 100, 50, 10, 5, 1, 0.25):
        if step < grain <= value / 3 and value % grain == 0:
            return grain
    return step


def _moved(span: Range, factor: float) -> Range:
    shift = (span[0] + span[1]) / 2 * (factor - 1)
    return span[0] + shift, span[1] + shift


def _is_alike(operand: Figure, target: Figure) -> bool:
    if operand.kind and target.kind:
        return operand.kind == target.kind
    if target.unit:  # a field or a cell may hold it, but not one that counts things
        is_a_count = operand.noun.endswith("s") and operand.readings[0][0] < _LARGEST_COUNT
        return not is_a_count and (operand.is_field or operand.noun in _NO_NOUN)
    return not operand.unit or operand.kind == MONEY


def _value(operand: Figure, target: Figure) -> float:
    """In the target's unit, where it can be."""
    value, ours, theirs = operand.readings[0][0], target.unit, operand.unit
    if ours and theirs and ours.kind == theirs.kind and not (ours.is_vague or theirs.is_vague):
        return abs(value * theirs.size + theirs.offset - ours.offset) / ours.size
    return value
