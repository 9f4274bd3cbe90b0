"""Finds the numbers, dates, times, ids and addresses of a claim that the sources do not give."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, islice

from msgspec.structs import replace

from scorers.grounding import arithmetic
from scorers.grounding.conflicts import Conflicts
from scorers.grounding.dates import take_dates, take_times
from scorers.grounding.figures import Figure, figures_in_digits, figures_in_words
from scorers.grounding.identifiers import Identifiers
from scorers.grounding.items import Items
from scorers.grounding.language import FUNCTION_WORDS
from scorers.grounding.quantities import Quantities, Range, ranges_of, without_unit
from scorers.grounding.sources import Sources
from scorers.grounding.units import DAY, DURATION, MONEY, NUMBER_WORDS, PERCENT, UNITS, Unit
from scorers.text import fold

_DIGIT = re.compile("[0-9]")
_BEFORE_AN_AGE = ("age ", "aged ", "age of ", "he was ", "he is ")
_MAX_COUNT = 10
_MAX_TIMES = 60
_MAX_TOTALS = 60
_FEW_FIGURES = 4
"""With no more than this in the results, a slip in working them out can be told."""
_MAX_WORKINGS = 60
"""Arithmetic is the costly check. Later figures pass if they may have been worked out."""


class Facts:
    """Reads one answer's claims in order: a figure may be worked out from earlier ones."""

    def __init__(self, sources: Sources, answer: str) -> None:
        self._sources = sources
        self._answer = answer
        self.quantities = Quantities(sources)
        self.conflicts = Conflicts(sources, self.quantities, answer)
        self._identifiers = Identifiers(sources)
        self._items = Items(sources, answer)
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
            calendar = self.quantities.calendar
            is_strict = not self._sources.are_results
            wrong = [text for text, each in dates if not calendar.has_date(each)]
            if wrong and (is_strict or self.conflicts.with_date(folded)):
                faults += [f"the date {text}" for text in wrong]
            wrong = [text for text, each in times if not calendar.has_time(each, folded)]
            at = folded.find("|" * len(wrong[0])) if wrong else 0
            if wrong and (is_strict or self.conflicts.with_time(folded, at)):
                faults += [f"the time {text}" for text in wrong]
            unknown_ids, folded = self._identifiers.check_ids(folded)
            faults += unknown_ids
            figures += figures_in_digits(folded)
        if not NUMBER_WORDS.keys().isdisjoint(vocabulary):
            figures += [each for each in figures_in_words(folded) if self._is_exact(each, folded)]
        unknown, earlier = [], len(self._stated)
        for figure in figures:
            if not self._is_given(figure, folded, vocabulary):
                unknown.append(figure)
            elif figure.readings:
                self._stated.append(figure)
                if self._items.is_anothers(figure, assertion, folded, vocabulary):
                    faults.append(f"{_described(figure, folded)}, which is another item's")
        beside = self._stated[earlier:]
        for figure in unknown:
            if self._is_worked_out(figure, folded, earlier):
                self._stated.append(figure)
            elif not self._sources.are_results or self._conflicts(figure, folded, beside):
                faults.append(_described(figure, folded))
        return faults

    def _conflicts(self, figure: Figure, folded: str, beside: list[Figure]) -> bool:
        results = list(islice(self._items.totals(), _MAX_TOTALS))
        has_few_ways = figure.readings and len(self._retrieved_operands) <= _FEW_FIGURES
        if has_few_ways and arithmetic.is_announced(figure, folded):
            results += arithmetic.results(figure, self._given_operands)
        return self.conflicts.with_figure(figure, folded, beside, results)

    def _is_exact(self, figure: Figure, folded: str) -> bool:
        """Number words are often loose ("one way", "two reasons"); those that measure are not."""
        value = figure.readings[0][0]
        if figure.spelling in ("a", "an") or (value == 1 and not figure.unit):
            return False
        if folded.endswith(("the ", "these ", "those "), 0, figure.start):
            return False
        if figure.unit or value > _MAX_COUNT:
            return True
        return bool(figure.noun) and figure.noun not in FUNCTION_WORDS and (
            self.quantities.count(figure.noun)
        )  # fmt: skip

    def _is_given(self, figure: Figure, folded: str, vocabulary: set[str]) -> bool:
        quantities = self.quantities
        if quantities.spell(figure, folded):
            return True
        if not figure.unit and self._identifiers.has_digits(folded, figure.start, figure.end):
            return True
        is_countable = figure.unit is None or figure.noun == "nights"
        if is_countable and self._items.is_count(figure, vocabulary, quantities.count(figure.noun)):
            return True
        ranges = ranges_of(figure, folded)
        if quantities.give(figure, ranges) or quantities.may_be_unread(figure, ranges):
            return True
        return " " in figure.spelling and quantities.numerals.issuperset(figure.spelling.split())

    def _is_worked_out(self, figure: Figure, folded: str, earlier: int) -> bool:
        if not figure.readings:
            return False
        is_announced = arithmetic.is_announced(figure, folded)
        is_announced |= folded.startswith("|") and self._has_worked_out_column
        is_likely = is_announced or arithmetic.is_hinted(figure, folded) or figure.negative
        self._workings += 1
        if self._workings > _MAX_WORKINGS:
            return is_likely
        if figure.readings[0][0] == 0 and (is_likely or not figure.unit):  # none, or no change
            return True
        ranges = ranges_of(figure, folded)
        stated = self._stated[-2 * arithmetic.MAX_OPERANDS :]
        if figure.kind == DURATION and figure.unit and _within(ranges, self._spans(figure.unit)):
            return True
        is_age = figure.unit is None and (
            figure.noun == "when" or folded.endswith(_BEFORE_AN_AGE, 0, figure.start)
        )
        if (is_age or figure.unit == UNITS["year"]) and _within(ranges, self._years_between()):
            return True
        # A basket's total is not the price of a thing in it.
        is_a_count = not figure.unit and not self.quantities.count(figure.noun)
        may_be_total = (
            is_likely or is_a_count or (figure.unit and not self._items.is_named_in(folded))
        )
        if may_be_total and _within(without_unit(figure, ranges), self._items.totals()):
            return True
        if figure.kind == MONEY and _within(ranges, arithmetic.per_period(figure, stated, folded)):
            return True
        if figure.kind == PERCENT and _within(ranges, self._shares(folded, earlier)):
            return True
        if not is_likely and figure.kind != PERCENT:
            alike = [each for each in stated if each.unit and each.unit == figure.unit]
            beside = self._stated[earlier:][-arithmetic.MAX_OPERANDS :]
            if folded.startswith("|"):  # a row's price, times a count from above the table
                beside += [each for each in stated if each.kind == DURATION][-2:]
            elif not figure.unit:
                beside = []
            return any(
                _within(ranges, arithmetic.results(figure, each)) for each in (alike, beside)
            )
        if not is_likely:
            return _within(ranges, arithmetic.results(figure, stated))
        if self._sources.is_partly_read:
            return True
        if is_announced and arithmetic.has_too_many_ways(figure, self._retrieved_operands):
            return True
        if _within(ranges, arithmetic.differences(figure, self._retrieved_operands)):
            return True
        if _within(ranges, arithmetic.of_columns(self._retrieved_operands)):
            return True
        given = self._given_operands
        if any(
            _within(ranges, arithmetic.results(figure, each)) for each in (stated, given + stated)
        ):
            return True
        terms = (
            (stated, given, given + stated) if is_announced or self._sources.results else (stated,)
        )
        return any(_within(ranges, arithmetic.sums(figure, each, self._counts)) for each in terms)

    def _shares(self, folded: str, earlier: int) -> Iterator[float]:
        """Of a column's total, or of a count in the claim, as in "two of three (67%)"."""
        yield from arithmetic.shares(self._retrieved_operands)
        parts = [each.readings[0][0] for each in self._stated[earlier:][-2:]]
        totals = list(islice(self._items.totals(), 2 * arithmetic.MAX_OPERANDS)) if parts else []
        yield from (100 * part / total for part in parts for total in totals if total > part >= 0)
        counts = [each.readings[0][0] for each in figures_in_words(folded)][:_MAX_COUNT]
        yield from (100 * part / whole for part, whole in combinations(counts, 2) if whole)

    @cached_property
    def _has_worked_out_column(self) -> bool:
        return arithmetic.is_announced_in_a_table(self._answer)

    @cached_property
    def _counts(self) -> list[int]:
        """The lengths of short lists, such as of passengers."""
        return sorted(n for n in self._items.lengths if 1 < n <= _MAX_COUNT)[:3]

    @cached_property
    def _retrieved_operands(self) -> list[Figure]:
        figures = (
            each
            for part in self._sources.retrieved
            if part.is_data or part in self._sources.results
            for each in part.figures
        )
        return [each for each in figures if _may_be_operand(each)]

    @cached_property
    def _given_operands(self) -> list[Figure]:
        """The latest figures, with the lengths of lists as counts."""
        spelled = [f for f in self.quantities.spelled_figures if not f.unit][-3:]
        figures = self.quantities.figures[-4 * arithmetic.MAX_OPERANDS :]
        latest = list(filter(_may_be_operand, figures))
        if all(each.kind != MONEY for each in latest):  # then any field may hold it
            latest = [replace(each, noun="") for each in latest]
        return [*latest, *spelled, *map(Figure.of, self._counts)]

    def _years_between(self) -> Iterator[float]:
        """An age is one less until the birthday."""
        years = sorted(self.quantities.calendar.years)
        for first, last in combinations(years if len(years) <= _MAX_COUNT else (), 2):
            yield from (last - first, last - first - 1)

    def _spans(self, unit: Unit) -> Iterator[float]:
        """The time between two dates, or two times of day."""
        calendar = self.quantities.calendar
        if unit.size >= DAY:
            for first, last in combinations(calendar.days[:1] + calendar.days[1:][-8:], 2):
                span = abs((last - first).days) * DAY / unit.size
                yield from (span, span // 1)
            return
        for start, end in combinations(sorted(calendar.times)[:_MAX_TIMES], 2):
            for minutes in (end - start, DAY // 60 - end + start):  # the second is overnight
                yield minutes * 60 / unit.size
                yield minutes // 60 if unit.size > 60 else minutes % 60


def _may_be_operand(figure: Figure) -> bool:
    return figure.noun not in ("id", "number", "zip")


def _within(ranges: list[Range], values: Iterator[float]) -> bool:
    return any(low <= value <= high for value in values for low, high in ranges)


def _described(figure: Figure, folded: str) -> str:
    """Quotes short amounts only: part of a card or phone number would slip past redaction."""
    is_short = len(figure.spelling) <= (12 if figure.unit else 3)
    beside = folded[max(0, figure.start - 3) : figure.start] + folded[figure.end : figure.end + 3]
    if not is_short or _DIGIT.search(beside):
        return "a number"
    return f"the {'amount' if figure.kind == MONEY else 'number'} {figure.spelling}"
