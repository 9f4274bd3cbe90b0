"""Decides whether the sources give a figure: exactly, rounded, or in another unit."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from scorers.grounding.calendar import Calendar
from scorers.grounding.figures import NUMERAL, Figure, readings_of
from scorers.grounding.language import stem
from scorers.grounding.lazy import cached_property
from scorers.grounding.source_text import SourceText
from scorers.grounding.sources import Sources
from scorers.grounding.units import (
    DAY,
    DURATION,
    IMPLIED_NUMBERS,
    MONEY,
    NUMBER_WORDS,
    PERCENT,
    POUND,
    TEMPERATURE,
    UNITS,
    Unit,
)

_FIELD_ENDING = re.compile(r"([a-z]*)[\"']: \Z")
_COUNTED_AFTER = re.compile(r"(?<![a-z])[a-z]++[\"']?: [\"']?[0-9]")
_COUNTED_BEFORE = re.compile(rf"(?:[0-9]|\b(?:{'|'.join(NUMBER_WORDS)}))[ -]\Z")
_VALUE_ENDS = re.compile(r"(?:\.0)?[,}] ?(?![0-9])")
_HEDGE = re.compile(
    r"(?:(?P<above>over|more than|at least|above|upwards of|mas de|plus de)"
    r"|(?P<below>under|less than|fewer than|nearly|almost|below|casi)"
    r"|about|around|approx\w*\.?|roughly|some|close to|estimated|~|≈|unos|environ|etwa|约|約)"
    r"(?: the)? ?[$€£]?$"
)
_HEDGE_SLACK = 0.05
_MAX_ROUNDING = 0.25
_MAX_SILENT_ROUNDING = 0.1
_CONVERSION_SLACK = 0.025
"""A month is about 30 days, and a gigabyte about 1,024 megabytes."""
_BINARY_SLACK = 1.075
_LARGE = 500
"""A smaller bare number would too often match a converted one by chance."""

Range = tuple[float, float]


def is_hedged(figure: Figure, folded_claim: str) -> bool:
    """Such as "about 40" or "over 1,000"."""
    return _HEDGE.search(folded_claim, max(0, figure.start - 20), figure.start) is not None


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

    def __init__(self, sources: Sources, calendar: Calendar) -> None:
        self._sources = sources
        self._calendar = calendar
        self._indexes: dict[SourceText, _Index] = {}

    @cached_property
    def numerals(self) -> set[str]:
        return set(NUMERAL.findall(self._sources.text))

    @cached_property
    def figures(self) -> list[Figure]:
        """Those that are not part of a date or a time, in the order given."""
        return [figure for part in self._sources.parts for figure in part.figures]

    @cached_property
    def spelled_figures(self) -> list[Figure]:
        return [figure for part in self._sources.parts for figure in part.spelled_figures]

    def count(self, noun: str) -> bool:
        """Whether a source says how many of these there are."""
        root, text = stem(noun), self._sources.folded
        return any(
            _COUNTED_AFTER.match(text, at) or _COUNTED_BEFORE.search(text, max(0, at - 12), at)
            for at in (self._sources.places(root) if root else ())
        )

    def spell(self, figure: Figure, folded_claim: str) -> bool:
        """Whether a source has the same digits. The common case, decided without parsing."""
        if not figure.is_plain:
            return False
        sources, spelling = self._sources, figure.spelling
        if figure.unit is None:
            return sources.mentions(spelling) or sources.holds(f'": {spelling}, "')
        if figure.kind != TEMPERATURE and self._is_a_bare_value(figure):
            return True
        sign = folded_claim[figure.start - 1 : figure.start]
        if sign in UNITS:
            in_cents = (f'": {figure.readings[0][0] * 100:.0f}{end}' for end in ",}")
            return sources.mentions(sign + spelling) or any(map(sources.holds, in_cents))
        unit_at = folded_claim.find(figure.noun, figure.end, figure.end + 32)
        if not figure.noun or unit_at < 0:
            return False
        return sources.mentions(folded_claim[figure.start : unit_at + len(figure.noun)])

    def _is_a_bare_value(self, figure: Figure) -> bool:
        """Whether it is the value of a field whose name gives no other unit."""
        text, digits = self._sources.folded, ": " + _shortest(figure.readings[0][0])
        for at in self._sources.places(digits):
            if _VALUE_ENDS.match(text, at + len(digits)):
                field = _FIELD_ENDING.search(text, max(0, at - 14), at + 2)
                if (
                    field
                    and not field[1].endswith("cents")
                    and UNITS.get(field[1], figure.unit) == figure.unit
                ):
                    return True
        return False

    def may_be_unread(self, figure: Figure, ranges: list[Range]) -> bool:
        """Whether what there was no room to parse has its digits, or some that round to them."""
        if not self._sources.is_partly_read:
            return False
        value, step = figure.readings[0]
        is_rough = step > 1 or ranges[0][1] - ranges[0][0] > 1.1 * step
        decimals = len(f"{step:.12f}".rstrip("0").partition(".")[2])
        traces = {figure.spelling, _shortest(value), f"{value:,.{decimals}f}"}
        traces.add(f"{value - step:.{decimals}f}" + ("" if decimals else "."))
        return is_rough or figure.in_words or self._sources.may_be_unread(*traces)

    def has_numeral(self, spelling: str) -> bool:
        """Of a version, the start is enough, and of a list, each part."""
        return self._sources.holds(spelling) or all(
            map(self._sources.has_word, spelling.split(","))
        )

    def give(self, figure: Figure, ranges: list[Range]) -> bool:
        # How long a meeting is, or how many lines were written, is the agent's to say.
        if figure.kind != MONEY and self._written.gives(figure, ranges):
            return True
        if self._has_no_trace(figure, ranges):
            return False
        # Often only the one source that has its digits needs parsing.
        digits = str(int(figure.readings[0][0]))
        likely = (part for part in self._sources.parts if digits in part.folded)
        if any(self._index_of(part).gives(figure, ranges) for part in likely):
            return True
        if self._in_digits.gives(figure, ranges) or self._in_words.gives(figure, ranges):
            return True
        return figure.unit is None and figure.is_plain and self._parts.gives(figure, ranges)

    def _has_no_trace(self, figure: Figure, ranges: list[Range]) -> bool:
        """Whether it is an exact amount, which needs no converting, and its digits are nowhere."""
        (low, high), whole = ranges[0], int(figure.readings[0][0])
        if figure.kind != MONEY or len(ranges) > 1 or high - low > 1.1 or whole <= 100:
            return False
        # Its last three digits survive any grouping, and are one less before rounding up.
        traces = (str(whole)[-3:], str(whole - 1)[-3:], "hundred", "thousand")
        return whole % 100 > 0 and not any(map(self._sources.holds, traces))

    def _index_of(self, part: SourceText) -> "_Index":
        if part not in self._indexes:
            self._indexes[part] = _Index(part.figures)
        return self._indexes[part]

    @cached_property
    def _in_digits(self) -> "_Index":
        return _Index(self.figures)

    @cached_property
    def _written(self) -> "_Index":
        return _Index([each for each in self._sources.written.figures if each.kind != MONEY])

    @cached_property
    def _in_words(self) -> "_Index":
        vocabulary = self._sources.vocabulary
        implied = [Figure.of(value) for word, value in IMPLIED_NUMBERS if word in vocabulary]
        if "half" in vocabulary and "hour" in vocabulary:
            implied.append(Figure("", [(30, 1.0)], 0, 0, unit=UNITS["minute"]))
        return _Index(self.spelled_figures + implied)

    @cached_property
    def _parts(self) -> "_Index":
        """The numbers within dates, times and lists."""
        values = {float(n) for n in self.numerals if n.isdigit()}
        for numeral in self.numerals:
            if "," in numeral and not readings_of(numeral):
                values.update(v for part in numeral.split(",") for v, _ in readings_of(part))
        values.update(self._calendar.short_years)
        values.update((time // 60 - 1) % 12 + 1 for time in self._calendar.times)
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


def is_among(figures: list[Figure], figure: Figure, ranges: list[Range]) -> bool:
    """Whether one of a few figures gives it, perhaps rounded or in another unit."""
    return _Index(figures).gives(figure, ranges)


def without_unit(figure: Figure, ranges: list[Range]) -> list[Range]:
    """The ranges as a field of a record may hold them, such as in bytes or cents."""
    return [each for span in ranges for each in _stated_in(None, figure, *span)]


def _stated_in(theirs: Unit | None, figure: Figure, low: float, high: float) -> Iterator[Range]:
    """The figure's range as a source would give it in another unit, if it could."""
    ours, middle = figure.unit, (low + high) / 2
    if ours is None or ours == theirs:
        yield low, high
    elif theirs is None:
        yield low, high
        if ours.kind == PERCENT and high < 100:
            yield low / 100, high / 100
        elif ours.kind == "data":  # a bare size is in bytes
            yield low * ours.size, high * ours.size * _BINARY_SLACK
        elif ours.kind in ("length", DURATION) and ours.size < DAY and low * ours.size > _LARGE:
            yield low * ours.size, high * ours.size  # in metres or seconds
        elif ours == UNITS["minute"]:  # too small to be rounded: 2 minutes for 120, and not for 100
            yield middle * ours.size - 0.01, middle * ours.size + 0.01
        elif ours.kind in (MONEY, DURATION) and ours.size < 1:  # 50 cents, or 800 ms for 0.8
            yield low * ours.size, high * ours.size
        elif ours.kind == MONEY and "." in figure.spelling:  # payment systems count in cents
            yield middle * 100 - 0.01, middle * 100 + 0.01
    elif ours.kind == theirs.kind:
        if ours.is_vague or theirs.is_vague:
            yield low, high
        slack = 0 if ours.kind == MONEY else abs(middle) * _CONVERSION_SLACK
        low, high = min(low, middle - slack), max(high, middle + slack)
        shift = ours.offset - theirs.offset
        yield (low * ours.size + shift) / theirs.size, (high * ours.size + shift) / theirs.size
    elif (
        (ours.kind == "data" and theirs in (UNITS["g"], UNITS["m"]))  # as `df` writes 41G
        or (ours == UNITS["minute"] and theirs == UNITS["m"])
        or (POUND in (ours, theirs) and MONEY in (ours.kind, theirs.kind))
    ):
        yield low, high


def _shortest(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
