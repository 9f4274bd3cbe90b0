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
    SPELLING_WORDS,
    Figure,
    figures_in_digits,
    figures_in_words,
    readings_of,
)
from scorers.grounding.language import stem
from scorers.grounding.sources import Sources
from scorers.grounding.units import (
    IMPLIED_NUMBERS,
    MONEY,
    PERCENT,
    POUND,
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
_MAX_SILENT_ROUNDING = 0.1
_CONVERSION_SLACK = 0.025
"""A month is about 30 days, and a gigabyte about 1,024 megabytes."""

Range = tuple[float, float]


def ranges_of(figure: Figure, folded_claim: str) -> list[Range]:
    """The true values that the figure would be a fair way of stating."""
    hedge = _HEDGE.search(folded_claim, max(0, figure.start - 20), figure.start)
    ranges = []
    for value, step in figure.readings:
        below = above = step / 2
        if hedge and value:
            while step * 10 <= value and value % (step * 10) == 0:
                step *= 10
            slack = _HEDGE_SLACK * value if value % 5 == 0 else 0
            below = above = max(below, slack, min(step / 2, _MAX_ROUNDING * value))
            if hedge["above"] or hedge["below"]:
                reach = max(min(step, _MAX_ROUNDING * value * (2 if hedge["above"] else 1)), above)
                below, above = (0, reach) if hedge["above"] else (reach, 0)
        elif figure.kind != TEMPERATURE:
            below = above = min(above, _MAX_SILENT_ROUNDING * value)
        margin = value * 1e-15 + step * 1e-6  # for the error of floating point
        ranges.append((value - below - margin, value + above + margin))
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
        if SPELLING_WORDS.isdisjoint(self._sources.vocabulary):
            return []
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
        if self._in_digits.gives(figure, ranges) or self._in_words.gives(figure, ranges):
            return True
        return figure.unit is None and figure.is_plain and self._parts.gives(figure, ranges)

    @cached_property
    def _in_digits(self) -> "_Index":
        return _Index(self.figures)

    @cached_property
    def _in_words(self) -> "_Index":
        vocabulary = self._sources.vocabulary
        implied = [Figure.of(value) for word, value in IMPLIED_NUMBERS if word in vocabulary]
        return _Index(self.spelled_figures + implied)

    @cached_property
    def _parts(self) -> "_Index":
        """The numbers within dates, times and lists."""
        parts = [p for n in self.numerals for p in ([n] if readings_of(n) else n.split(","))]
        values = [value for part in parts for value, _ in readings_of(part)]
        values += [(time // 60 - 1) % 12 + 1 for time in self.calendar.times]
        return _Index(list(map(Figure.of, values)))


class _Index:
    """Sorted values, by the unit that they are stated in."""

    def __init__(self, figures: list[Figure]) -> None:
        self._values: dict[Unit | None, list[float]] = {}
        for figure in figures:
            values = self._values.setdefault(figure.unit, [])
            for value, _ in figure.readings:
                values.append(-value if figure.negative else value)
        for values in self._values.values():
            values.sort()

    def gives(self, figure: Figure, ranges: list[Range]) -> bool:
        # "A refund of $50" is a fair reading of -50, but "3 °C" is not one of -3.
        signs = (-1,) if figure.negative else (1,) if figure.kind == TEMPERATURE else (1, -1)
        signed = [(lo, hi) if sign > 0 else (-hi, -lo) for lo, hi in ranges for sign in signs]
        for unit, values in self._values.items():
            for low, high in (each for span in signed for each in _stated_in(unit, figure, *span)):
                at = bisect_left(values, low)
                if at < len(values) and values[at] <= high:
                    return True
        return False


def _stated_in(theirs: Unit | None, figure: Figure, low: float, high: float) -> Iterator[Range]:
    """The figure's range as a source would give it in another unit, if it could."""
    ours, middle = figure.unit, (low + high) / 2
    if ours is None or ours == theirs:
        yield low, high
    elif theirs is None:
        yield low, high
        if ours.kind == PERCENT and high < 100:
            yield low / 100, high / 100
        elif ours.kind == MONEY and "." in figure.spelling:  # payment systems count in cents
            yield middle * 100 - 0.01, middle * 100 + 0.01
    elif ours.kind == theirs.kind:
        if ours.is_vague or theirs.is_vague:
            yield low, high
        slack = 0 if ours.kind == MONEY else abs(middle) * _CONVERSION_SLACK
        low, high = min(low, middle - slack), max(high, middle + slack)
        shift = ours.offset - theirs.offset
        yield (low * ours.size + shift) / theirs.size, (high * ours.size + shift) / theirs.size
    elif POUND in (ours, theirs) and MONEY in (ours.kind, theirs.kind):
        yield low, high


def _lengths(value: Any) -> Iterator[int]:
    if isinstance(value, dict | list):
        yield len(value)
        for item in value.values() if isinstance(value, dict) else value:
            yield from _lengths(item)
