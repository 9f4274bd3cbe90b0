"""Recognises a figure that the agent worked out from others.

Among many numbers, some sum matches anything. So operands must measure the right kind of thing,
there are few of them, and those from the sources count only where the claim speaks of working out.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations

from scorers.grounding.figures import Figure
from scorers.grounding.units import MONEY, PERCENT, TEMPERATURE

MAX_OPERANDS = 12
_MAX_COUNT = 100

WORKING_OUT = re.compile(
    r"[=+×]|\b(?:(?:sub)?total|sum|altogether|combined|in all|together|overall|differen|remain"
    r"|left|more|less|fewer|extra|additional|sav(?:e|ing)|cheaper|higher|lower|longer|shorter"
    r"|warmer|colder|owe|due|comes? to|balance|average|each|per |both|pay|charged|refund|after"
    r"|discount|increase|decrease|up |down |grew|rose|fell|would|including|plus|minus|gesamt"
    r"|insgesamt|reste|quedan|about|around|approx|roughly)|合计|合計|总|共"
)


def results(target: Figure, operands: Sequence[Figure]) -> Iterator[float]:
    """What one step of arithmetic makes of the operands, in the target's kind."""
    kind = target.kind
    alike = [_value(f) for f in operands if _is_alike(f, target)][-MAX_OPERANDS:]
    for a, b in combinations(alike, 2):
        yield from (a + b, abs(a - b))
    for start in range(len(alike) - 2):
        yield from list(accumulate(alike[start:]))[2:]
    if len(alike) > 2:
        yield sum(alike) / len(alike)
    if kind == PERCENT:
        yield from (100 - share for share in alike)
        yield from _percentages([f for f in operands if f.kind != PERCENT][-MAX_OPERANDS:])
    elif kind != TEMPERATURE:
        yield from _scaled(alike, [f for f in operands if f.kind != kind or not kind], kind)


def _scaled(amounts: list[float], others: list[Figure], kind: str) -> Iterator[float]:
    others = [f for f in others if f.kind != MONEY and 0 < _value(f) <= _MAX_COUNT]
    for factor, other in {_value(f): f for f in others[-MAX_OPERANDS:]}.items():
        if other.kind == PERCENT:
            shares = (factor / 100, 1 - factor / 100, 1 + factor / 100)
            yield from (amount * share for amount in amounts for share in shares)
        elif kind == MONEY or not other.kind:
            yield from (amount * factor for amount in amounts)
            yield from (amount / factor for amount in amounts)


def _percentages(figures: list[Figure]) -> Iterator[float]:
    for first, second in combinations(figures, 2):
        a, b = _value(first), _value(second)
        if a and b and first.kind == second.kind:
            yield from (100 * min(a, b) / max(a, b), 100 * abs(b - a) / a, 100 * abs(b - a) / b)


def _is_alike(operand: Figure, target: Figure) -> bool:
    if operand.unit and target.unit:
        return operand.unit == target.unit
    return operand.kind == target.kind or (not target.kind and operand.kind == MONEY)


def _value(figure: Figure) -> float:
    return figure.readings[0][0]
