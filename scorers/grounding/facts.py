"""Finds the numbers, dates, times, ids and addresses of a claim that the sources do not give."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

from scorers.grounding import arithmetic
from scorers.grounding.dates import Date, take_dates, take_times
from scorers.grounding.figures import Figure, figures_in_digits, figures_in_words
from scorers.grounding.identifiers import Identifiers
from scorers.grounding.language import FUNCTION_WORDS, stem
from scorers.grounding.quantities import Quantities, Range, ranges_of
from scorers.grounding.sources import Sources
from scorers.grounding.units import DAY, DURATION, MONEY, NUMBER_WORDS, UNITS, Unit
from scorers.text import fold

_DIGIT = re.compile("[0-9]")
_BARE_HOURS = re.compile(
    r"(?:\bat |\b(\d\d?)(?: ?[-–] ?| to | until ))(?:(\d\d?)\b|\|)"
    r"|\b(\d\d?) ?(?:h\b|uhr|o'c|[点時])"
)
_MAX_COUNT = 10
_MAX_WORKINGS = 200
"""Arithmetic is the costly check; an answer with more unknown figures is beyond saving."""
_NEARBY_DAYS = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1}


class Facts:
    """Reads one answer's claims in order: a figure may be worked out from earlier ones."""

    def __init__(self, sources: Sources, answer: str) -> None:
        self._sources = sources
        self._answer = answer
        self.quantities = Quantities(sources)
        self._identifiers = Identifiers(sources)
        self._stated: list[Figure] = []
        self._workings = 0

    def unsupported(self, assertion: str, vocabulary: set[str]) -> list[str]:
        """A description of each fact that no source gives."""
        folded = fold(assertion)
        faults, folded = self._identifiers.check_addresses(folded)
        figures: list[Figure] = []
        if _DIGIT.search(folded):
            dates, folded = take_dates(folded, vocabulary)
            times, folded = take_times(folded)
            faults += [f"the date {text}" for text, each in dates if not self._has_date(each)]
            faults += [f"the time {text}" for text, each in times if not self._has_time(each)]
            unknown_ids, folded = self._identifiers.check_ids(folded)
            faults += unknown_ids
            figures += figures_in_digits(folded)
        if not NUMBER_WORDS.keys().isdisjoint(vocabulary):
            figures += filter(self._is_exact, figures_in_words(folded))
        unknown, earlier = [], len(self._stated)
        for figure in figures:
            if self._is_given(figure, folded):
                self._stated += [figure] if figure.readings else []
            else:
                unknown.append(figure)
        for figure in unknown:
            if self._is_worked_out(figure, folded, earlier):
                self._stated.append(figure)
            else:
                faults.append(_described(figure, folded))
        return faults

    def _is_exact(self, figure: Figure) -> bool:
        """Number words are often loose ("one way", "two reasons"); those that measure are not."""
        value = figure.readings[0][0]
        if figure.spelling in ("a", "an") or (value == 1 and not figure.unit):
            return False
        return bool(figure.unit) or value > _MAX_COUNT or self._counts_the_same(figure)

    def _counts_the_same(self, figure: Figure) -> bool:
        noun = figure.noun
        return bool(noun) and noun not in FUNCTION_WORDS and (
            stem(noun) in self.quantities.counted_nouns
        )  # fmt: skip

    def _is_given(self, figure: Figure, folded: str) -> bool:
        if self._is_copied(figure, folded):
            return True
        if self.quantities.give(figure, ranges_of(figure, folded)):
            return True
        if figure.unit is None and self._is_count(figure):
            return True
        if " " in figure.spelling and self.quantities.numerals.issuperset(figure.spelling.split()):
            return True
        return not figure.unit and self._identifiers.has_digits(folded, figure.start, figure.end)

    def _is_copied(self, figure: Figure, folded: str) -> bool:
        """The common case, decided without reading every figure in the sources."""
        if not figure.is_plain:
            return False
        sign = folded[figure.start - 1 : figure.start]
        if sign in UNITS:
            return self._sources.mentions(sign + figure.spelling)
        if figure.unit is None:
            return self._sources.mentions(figure.spelling)
        return self._sources.mentions(f"{figure.spelling} {figure.noun}")

    def _is_count(self, figure: Figure) -> bool:
        if not figure.readings or not figure.noun or figure.noun in FUNCTION_WORDS:
            return False
        count = figure.readings[0][0]
        if count in self.quantities.list_lengths and not self._counts_the_same(figure):
            return True
        return count == self._list_items

    @cached_property
    def _list_items(self) -> int | None:
        return len(re.findall(r"^(?:[-*•]|\d+[.)]) ", self._answer, re.MULTILINE)) or None

    def _is_worked_out(self, figure: Figure, folded: str, earlier: int) -> bool:
        self._workings += 1
        if not figure.readings or self._workings > _MAX_WORKINGS:
            return False
        ranges = ranges_of(figure, folded)
        stated = self._stated[-2 * arithmetic.MAX_OPERANDS :]
        if figure.kind == DURATION and figure.unit and _within(ranges, self._spans(figure.unit)):
            return True
        if not arithmetic.is_announced(figure, folded):
            alike = [each for each in stated if each.unit and each.unit == figure.unit]
            beside = self._stated[earlier:][-arithmetic.MAX_OPERANDS :] if figure.unit else []
            return any(
                _within(ranges, arithmetic.results(figure, each)) for each in (alike, beside)
            )
        given = [each for each in self._given_operands if each.noun not in ("id", "number")]
        return any(
            _within(ranges, arithmetic.results(figure, operands))
            for operands in (stated, given + stated)
        )

    @cached_property
    def _given_operands(self) -> list[Figure]:
        """The latest figures, with the lengths of lists as counts."""
        counts = sorted(n for n in self.quantities.list_lengths if 1 < n <= _MAX_COUNT)[:3]
        spelled = [f for f in self.quantities.spelled_figures if not f.unit][-3:]
        latest = self.quantities.figures[-4 * arithmetic.MAX_OPERANDS :]
        return [*latest, *spelled, *map(Figure.of, counts)]

    def _spans(self, unit: Unit) -> Iterator[float]:
        """The time between two dates, or two times of day, if there are few enough to tell."""
        calendar = self.quantities.calendar
        if len(days := set(calendar.days)) <= 4:
            for first, last in combinations(days, 2):
                span = abs((last - first).days) * DAY / unit.size
                yield from (span, span // 1) if unit.size >= DAY else ()
        if len(calendar.times) <= 4 and unit.size < DAY:
            for start, end in combinations(calendar.times, 2):
                minutes = abs(end - start)
                yield from (
                    minutes * 60 / unit.size,
                    minutes // 60 if unit.size > 60 else minutes % 60,
                )

    def _has_date(self, readings: set[Date]) -> bool:
        if any(map(self.quantities.calendar.has, readings)):
            return True
        return not self._counted_dates.isdisjoint(readings)

    @cached_property
    def _counted_dates(self) -> set[Date]:
        """Such as the day of an order plus its days of delivery, or tomorrow."""
        spans = [n for word, n in _NEARBY_DAYS.items() if word in self._sources.vocabulary] + [0]
        for figure in self.quantities.figures:
            if figure.unit and figure.unit.kind == DURATION:
                days = figure.readings[0][0] * figure.unit.size / DAY
                spans += [int(days)] if days % 1 == 0 and days < 10_000 else []
        days_reached = self.quantities.calendar.counted_from(set(spans))
        return {(year, d.month, d.day) for d in days_reached for year in (d.year, 0)}

    def _has_time(self, readings: set[int]) -> bool:
        times = self.quantities.calendar.times
        if not times.isdisjoint(readings):
            return True
        # Opening hours are often bare numbers: "9 to 5".
        hours = {time // 60 for time in readings if time % 60 == 0}
        return not self._bare_hours.isdisjoint(hours | {hour % 12 for hour in hours})

    @cached_property
    def _bare_hours(self) -> set[int]:
        found = _BARE_HOURS.findall(self.quantities.calendar.rest)
        return {int(hour) for hours in found for hour in hours if hour}


def _within(ranges: list[Range], values: Iterator[float]) -> bool:
    return any(low <= value <= high for value in values for low, high in ranges)


def _described(figure: Figure, folded: str) -> str:
    """Quotes short amounts only: part of a card or phone number would slip past redaction."""
    is_short = len(figure.spelling) <= (12 if figure.unit else 3)
    beside = folded[max(0, figure.start - 3) : figure.start] + folded[figure.end : figure.end + 3]
    if not is_short or _DIGIT.search(beside):
        return "a number"
    return f"the {'amount' if figure.kind == MONEY else 'number'} {figure.spelling}"
