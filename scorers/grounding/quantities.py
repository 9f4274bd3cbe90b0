"""Decides whether the sources give a figure: exactly, rounded, or in another unit."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from scorers.grounding.dates import Calendar
from scorers.grounding.figures import (
    NUMERAL,
    Figure,
    figures_in_digits,
    figures_in_words,
    readings_of,
)
from scorers.grounding.language import stem
from scorers.grounding.sources import Sources
from scorers.grounding.units import (
    DURATION,
    IMPLIED_NUMBERS,
    MONEY,
    PERCENT,
    TEMPERATURE,
    Unit,
)
from scorers.jsontext import decoded

_HEDGE = re.compile(
    r"(?:(?P<above>over|more than|at least|above|upwards of|mas de|plus de)"
    r"|(?P<below>under|less than|fewer than|nearly|almost|below|casi)"
    r"|about|around|approx\w*\.?|roughly|some|close to|estimated|~|≈|unos|environ|etwa|约|約)"
    r" ?[$€£]?$"
)
_HEDGE_SLACK = 0.05
_MAX_ROUNDING = 0.25
_CONVERSION_SLACK = 0.02
"""A month is about 30 days, and a gigabyte about 1,024 megabytes."""
_UNSTATED = ""

Range = tuple[float, float]


def ranges_of(figure: Figure, folded_claim: str) -> list[Range]:
    """The true values that the figure would be a fair way of stating."""
    hedge = _HEDGE.search(folded_claim, max(0, figure.start - 20), figure.start)
    ranges = []
    for value, step in figure.readings:
        below = above = step / 2
        if hedge and value:
            while value % (step * 10) == 0:
                step *= 10
            below = above = max(below, _HEDGE_SLACK * value, min(step / 2, _MAX_ROUNDING * value))
            if hedge["above"] or hedge["below"]:
                reach = max(min(step, value / 2), above)
                below, above = (0, reach) if hedge["above"] else (reach, 0)
        elif step == 1 and value == 0:
            above = 0
        ranges.append((value - below * 1.000001, value + above * 1.000001))
    return ranges


class Quantities:
    """The figures in the sources."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self._sources)

    @cached_property
    def numerals(self) -> set[str]:
        return set(NUMERAL.findall(self._sources.folded))

    @cached_property
    def figures(self) -> list[Figure]:
        """Those that are not part of a date or a time, in the order given."""
        return [figure for figure in figures_in_digits(self.calendar.rest) if figure.readings]

    @cached_property
    def spelled_figures(self) -> list[Figure]:
        return list(figures_in_words(self._sources.folded))

    @cached_property
    def counted_nouns(self) -> set[str]:
        return {stem(figure.noun) for figure in self.figures + self.spelled_figures}

    @cached_property
    def list_lengths(self) -> set[int]:
        calls = self._sources.interaction.tool_calls
        lengths = {len(self._sources.documents), *Counter(call.name for call in calls).values()}
        return lengths | {n for call in calls for n in _lengths(decoded(call.result))}

    def give(self, figure: Figure, ranges: list[Range]) -> bool:
        if not figure.readings:  # a version or a list
            parts = figure.spelling.split(",")
            return figure.spelling in self.numerals or self.numerals.issuperset(parts)
        return _given(figure, ranges, self._in_digits) or _given(figure, ranges, self._in_words)

    @cached_property
    def _in_digits(self) -> dict[str, list[float]]:
        return _index(self.figures)

    @cached_property
    def _in_words(self) -> dict[str, list[float]]:
        """Numbers in words, and the parts of dates, times and lists."""
        index = _index(self.spelled_figures)
        values = [value for word, value in IMPLIED_NUMBERS if word in self._sources.vocabulary]
        index[_UNSTATED] = sorted([*index.get(_UNSTATED, ()), *values])
        parts = [p for n in self.numerals for p in ([n] if readings_of(n) else n.split(","))]
        index["any"] += [value for part in parts for value, _ in readings_of(part)]
        index["any"] += [*values, *((time // 60 - 1) % 12 + 1 for time in self.calendar.times)]
        index["any"].sort()
        return index


def _index(figures: list[Figure]) -> dict[str, list[float]]:
    """Sorted values: by their unit's kind in its base unit, and as written under `any`."""
    index: dict[str, list[float]] = {"any": [], _UNSTATED: [], "negative": []}
    for figure in figures:
        unit = figure.unit
        for value, _ in figure.readings:
            index["any"].append(value)
            if figure.negative:
                index["negative"].append(value)
            signed = -value if figure.negative else value
            if unit is None:
                index[_UNSTATED].append(value)
                index.setdefault("signed", []).append(signed)
            elif unit.kind == TEMPERATURE:
                index.setdefault(TEMPERATURE, []).append(signed * unit.size + unit.offset)
                if not unit.offset:  # perhaps degrees of an unnamed scale
                    index.setdefault("signed", []).append(signed)
            else:
                index.setdefault(unit.kind, []).append(value * unit.size)
    for values in index.values():
        values.sort()
    return index


def _given(figure: Figure, ranges: list[Range], index: dict[str, list[float]]) -> bool:
    def holds(name: str, low: float, high: float) -> bool:
        values = index.get(name, [])
        at = bisect_left(values, low)
        return at < len(values) and values[at] <= high

    unit = figure.unit
    for low, high in ranges:
        if unit is None:
            if holds("negative" if figure.negative else "any", low, high):
                return True
        elif unit.kind == TEMPERATURE:
            low, high = (-high, -low) if figure.negative else (low, high)
            if any(holds(*each) for each in _temperatures(unit, low, high)):
                return True
        elif any(holds(*each) for each in _equivalents(figure, unit, low, high)):
            return True
    return False


def _temperatures(unit: Unit, low: float, high: float) -> Iterator[tuple[str, float, float]]:
    yield "signed", low, high
    yield TEMPERATURE, low, high
    yield TEMPERATURE, low * unit.size + unit.offset, high * unit.size + unit.offset


def _equivalents(
    figure: Figure, unit: Unit, low: float, high: float
) -> Iterator[tuple[str, float, float]]:
    yield _UNSTATED, low, high
    middle = (low + high) / 2
    slack = middle * _CONVERSION_SLACK if unit.kind == DURATION and unit.size > 1e6 else 0
    yield unit.kind, (low - slack) * unit.size, (high + slack) * unit.size
    if unit.kind == PERCENT and high < 100:
        yield _UNSTATED, low / 100, high / 100
    elif unit.kind == MONEY and "." in figure.spelling:  # payment systems count in cents
        yield _UNSTATED, middle * 100 - 0.01, middle * 100 + 0.01
    elif unit.kind == "data":
        binary = 1.024 ** (len(str(int(unit.size))) // 3)
        yield unit.kind, low * unit.size, high * unit.size * binary
    elif figure.noun.startswith("pound"):
        yield MONEY, low, high
    if unit.kind == MONEY:
        yield "mass", middle * 453.59, middle * 453.6  # pounds again


def _lengths(value: Any) -> Iterator[int]:
    if isinstance(value, dict | list):
        yield len(value)
        for item in value.values() if isinstance(value, dict) else value:
            yield from _lengths(item)
