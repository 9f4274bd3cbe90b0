"""Recognises a figure that the agent worked out from others.

Among many numbers, some sum matches anything. So operands must measure the right kind of thing,
and those from the sources count only where the claim speaks of working out.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations
from statistics import fmean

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
    r"|[a-z]+er than(?! [0-9])|faster|slower|spen[dt]|gap\b|all [0-9]"
    r"|short of|(?:up|down|off|[a-z]+ed by) [$€£]?[0-9]|(?:below|above) the"
    r"|gesamt|insgesamt|reste|quedan)|合计|合計|总|共"
)
_TABLE_HEAD = re.compile(r"^\|[^\n]*+(?=\n\| ?:?--)", re.MULTILINE)
_WORKED_OUT_COLUMN = re.compile(r"share|change|delta|δ|diff|avg|margin|%|\b(?:vs|yoy|mom|qoq)\b")
_PERIODS = (
    (re.compile(r"year|annual|/yr"), (4, 12, 52, 365)),
    (re.compile(r"month|/mo\b"), (1 / 12, 30)),
    (re.compile(r"week"), (1 / 52, 5, 7)),
    (re.compile(r"(?:a |per |/)day|daily"), (1 / 365, 1 / 30, 1 / 7, 24)),
)
_WORKING_OUT_MONEY = re.compile(
    r"\b(?:cheaper|owe|due|balance|each|per |pay|charged|refund|after|discount|would|including"
    r"|will have|leaves|brings|get back"
    r"|about|around|approx|roughly|that(?: is|'s)|for (?:the )?(?:[0-9]|two|three|four))"
)


def is_announced(figure: Figure, folded_claim: str) -> bool:
    """Whether the words around a figure say that it was worked out."""
    return _WORKING_OUT.search(_around(figure, folded_claim)) is not None


def is_announced_in_a_table(answer: str) -> bool:
    """Whether a table has a column of worked-out figures, such as "Difference" or "Share"."""
    heads = " ".join(_TABLE_HEAD.findall(answer)).lower()
    return bool(_WORKING_OUT.search(heads) or _WORKED_OUT_COLUMN.search(heads))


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


def per_period(target: Figure, operands: Sequence[Figure], folded_claim: str) -> Iterator[float]:
    """A rate for another period, such as $240 a year for $20 a month."""
    beside = folded_claim[max(0, target.start - 30) : target.end + 16]
    factors = [factor for period, each in _PERIODS if period.search(beside) for factor in each]
    amounts = [_value(f) for f in operands if _is_alike(f, target)][-MAX_OPERANDS:]
    return (amount * factor for amount in amounts for factor in factors)


def of_columns(operands: Sequence[Figure]) -> Iterator[float]:
    """The sum and the mean of the figures that count the same thing."""
    return (each for column in _columns(operands) for each in (sum(column), fmean(column)))


def shares(operands: Sequence[Figure]) -> Iterator[float]:
    """Each figure as a percentage of all that count the same thing."""
    for column in _columns(operands):
        if total := sum(column):
            yield from (100 * part / total for part in column if 0 < part < total)


def _columns(operands: Sequence[Figure]) -> list[list[float]]:
    by_noun: dict[str, list[float]] = {}
    for figure in operands:
        by_noun.setdefault(figure.noun, []).append(_value(figure))
    return [column for column in by_noun.values() if len(column) > 1]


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
            rates = (factor / 100, 1 - factor / 100, 1 + factor / 100)
            yield from (amount * rate for amount in amounts for rate in rates)
        elif kind == MONEY or not other.kind:
            yield from (amount * factor for amount in amounts)
            yield from (amount / factor for amount in amounts)


def _percentages(figures: list[Figure]) -> Iterator[float]:
    yield from shares(figures)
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
