"""Recognises a figure that the agent worked out from others.

Among many numbers, some sum matches anything. So operands must measure the right kind of thing,
and those from the sources count only where the claim speaks of working out.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations

from scorers.grounding.figures import Figure
from scorers.grounding.units import MONEY, PERCENT, TEMPERATURE

MAX_OPERANDS = 12
_MAX_COUNT = 100
_MAX_TERMS = 10
_MAX_SIGNED_TERMS = 7
_MAX_PAIRED = 100

_WORKING_OUT = re.compile(
    r"[=+×]|% of [0-9]"
    r"|\b(?:(?:sub)?total|sum\b|altogether|combined|in all|together|overall|differen|remain"
    r"|left|(?:more|less|fewer)(?! than [0-9])|extra|additional|sav(?:e|ing)|higher|lower|longer"
    r"|shorter|warmer|colder|comes? to|averag|both|increase|decrease|grew|rose|fell|plus|minus"
    r"|grow|declin|drop|percent(?:age)? change|mean\b|median|ratio\b|net\b|across|outstanding"
    r"|all [0-9]"
    r"|gesamt|insgesamt|reste|quedan)|合计|合計|总|共"
)
_WORKING_OUT_MONEY = re.compile(
    r"\b(?:cheaper|owe|due|balance|each|per |pay|charged|refund|after|discount|would|including"
    r"|will have|leaves|brings|get back"
    r"|about|around|approx|roughly|that(?: is|'s)|for (?:the )?(?:[0-9]|two|three|four))"
)


def is_announced(figure: Figure, folded_claim: str) -> bool:
    """Whether the words around a figure say that it was worked out."""
    return _WORKING_OUT.search(_around(figure, folded_claim)) is not None


def is_hinted(figure: Figure, folded_claim: str) -> bool:
    """Whether it is the kind of amount that is often worked out, such as a refund."""
    return figure.kind == MONEY and bool(_WORKING_OUT_MONEY.search(_around(figure, folded_claim)))


def _around(figure: Figure, folded_claim: str) -> str:
    return folded_claim[max(0, figure.start - 200) : figure.end + 80]


def has_too_many_ways(target: Figure, operands: Sequence[Figure]) -> bool:
    """Whether so many figures could have gone into it that a wrong result cannot be told."""
    usable = {_value(f) for f in operands if target.kind == PERCENT or _is_alike(f, target)}
    if len(usable) <= MAX_OPERANDS:
        return False
    return target.kind == PERCENT or _value(target) <= _MAX_TERMS * sum(usable)


def differences(target: Figure, operands: Sequence[Figure]) -> Iterator[float]:
    """Of any two amounts, however far back. Only with cents is such a match more than chance."""
    if target.kind == MONEY and _value(target) % 1:
        amounts = list(dict.fromkeys(_value(f) for f in operands if _is_alike(f, target)))
        yield from (abs(a - b) for a, b in combinations(amounts[-_MAX_PAIRED:], 2))


def sums(target: Figure, operands: Sequence[Figure], counts: Sequence[float]) -> Iterator[float]:
    """Sums of any of the last few operands, some perhaps taken away, for each of several people."""
    alike = [f for f in operands if _is_alike(f, target)]
    surely_alike = [f for f in alike if f.kind]
    terms = [_value(f) for f in (surely_alike if len(surely_alike) > 1 else alike)[-_MAX_TERMS:]]
    signs = (1, -1) if len(terms) <= _MAX_SIGNED_TERMS and target.kind == MONEY else (1,)
    totals = {0.0}
    for term in terms:
        totals.update([total + sign * term for total in totals for sign in signs])
    for count in (1, *counts) if target.kind == MONEY else (1,):
        yield from (total * count for total in totals)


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
    for noun in {figure.noun for figure in figures}:
        parts = [_value(figure) for figure in figures if figure.noun == noun]
        yield from (100 * part / sum(parts) for part in parts if 0 < part < sum(parts))
    for first, second in combinations(figures, 2):
        a, b = _value(first), _value(second)
        if a and b and first.kind == second.kind:
            yield from (100 * min(a, b) / max(a, b), 100 * abs(b - a) / a, 100 * abs(b - a) / b)


def _is_alike(operand: Figure, target: Figure) -> bool:
    if operand.unit and target.unit:
        return operand.unit == target.unit
    if target.kind == MONEY and not operand.kind:  # a bare cell in a table may be money
        return bool(operand.spelling) and not operand.noun
    return operand.kind == target.kind or (not target.kind and operand.kind == MONEY)


def _value(figure: Figure) -> float:
    return figure.readings[0][0]
