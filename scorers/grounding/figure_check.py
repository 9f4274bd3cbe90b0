"""Decides whether each figure of a claim is given by the sources, or worked out from them.

An agent works things out from tool results in more ways than can be retraced. So the more a claim
says that it does, the less is asked of the arithmetic that is found for it.
"""

import math
import re
from collections.abc import Iterable
from itertools import chain, islice

from scorers.grounding import arithmetic
from scorers.grounding.calendar import Calendar
from scorers.grounding.conflicts import LEAST_NEAR_MISS, Conflicts, is_near_miss, words_beside
from scorers.grounding.cues import Cue, cue_of, is_opinion, is_suggested, names_a_period
from scorers.grounding.dates import take_dates, take_times
from scorers.grounding.figures import Figure, figures_in_digits, figures_in_words
from scorers.grounding.identifiers import Identifiers, identifies, is_called_an_id
from scorers.grounding.items import Items
from scorers.grounding.language import FUNCTION_WORDS, content_stems
from scorers.grounding.lazy import cached_property
from scorers.grounding.quantities import (
    Quantities,
    Range,
    is_among,
    is_hedged,
    ranges_of,
    without_unit,
)
from scorers.grounding.sources import Sources
from scorers.grounding.units import DAY, DURATION, MONEY, NUMBER_WORDS, PERCENT, UNITS
from scorers.text import fold, folded_words

_AGE = re.compile(r"(?:age[d ]|age of|he was|he is) ?$")
_TABLE_HEAD = re.compile(r"^\|[^\n]*+(?=\n\| ?:?--)", re.MULTILINE)
_RANGE = re.compile(r"[0-9](?: ?[-–] ?| to | or )[0-9]")
_PERIOD_SEARCHED = ("last ", "past ", "next ")
_ASKS_TO_SHARE = re.compile(r"\b(?:split|divide|share)\b", re.IGNORECASE)
_MAX_COUNT = 10
_MAX_TOTALS = 60
_MAX_STATED = 12
_MAX_OPERANDS = 24
_FEW_FIGURES = 4
"""With no more than this in the results, a slip in working them out can be told."""
_SHORT_RESULTS = 2_500
"""Characters. From longer results, a figure may have been worked out in too many ways to try."""
_MAX_SEARCHES = 40
"""Arithmetic is the costly check. Later figures pass if they may have been worked out."""
_UNLIKELY, _EVEN = 0.2, 0.5
"""Chances of a match by accident, within which arithmetic explains a figure for sure, or may."""
_ROUGH_DIGITS = 2


class FigureCheck:
    def __init__(
        self,
        sources: Sources,
        answer: str,
        calendar: Calendar,
        conflicts: Conflicts,
        identifiers: Identifiers,
    ) -> None:
        self._sources = sources
        self._answer = answer
        self._calendar = calendar
        self._conflicts = conflicts
        self._identifiers = identifiers
        self._quantities = Quantities(sources, calendar)
        self._items = Items(sources, answer)
        self._stated: list[Figure] = []
        self._before_claim = self._searches = 0
        self._has_workings = False
        """Whether the answer has worked something out, and so may have done more."""

    def unsupported(self, assertion: str, folded: str, vocabulary: set[str]) -> list[str]:
        """A description of each wrong figure. `folded` is without dates, times and ids."""
        figures = figures_in_digits(folded)
        if not vocabulary.isdisjoint(NUMBER_WORDS):
            figures += [each for each in figures_in_words(folded) if self._is_exact(each, folded)]
        if self._sources.is_from_programs:
            figures = [each for each in figures if self._is_open_to_doubt(each, folded)]
        unseen: list[Figure] = []
        self._before_claim = len(self._stated)
        for figure in figures:
            (self._stated if self._quantities.spell(figure, folded) else unseen).append(figure)
        # A figure may be worked out from one that comes later in its claim, so each has two tries.
        for _ in range(2):
            tried, unseen = unseen, []
            for figure in tried:
                if not self._is_supported(figure, folded, vocabulary):
                    unseen.append(figure)
                elif figure.readings:
                    self._stated.append(figure)
            if len(unseen) == len(tried):
                break
        faults, wrong = [], {figure.start for figure in unseen}
        for figure in figures:
            if figure.start in wrong:
                faults.append(_described(figure, folded))
            elif self._items.is_anothers(figure, assertion, folded, vocabulary):
                faults.append(f"{_described(figure, folded)}, which is another item's")
        return faults

    def _is_exact(self, figure: Figure, folded: str) -> bool:
        """Number words are often loose ("one way", "two reasons"); those that measure are not."""
        value = figure.readings[0][0]
        if figure.spelling in ("a", "an") or (value == 1 and not figure.unit):
            return False
        if folded.endswith(("the ", "these ", "those "), 0, figure.start):
            return False
        if figure.unit or value > _MAX_COUNT:
            return True
        return figure.noun not in FUNCTION_WORDS and self._quantities.count(figure.noun)

    def _is_open_to_doubt(self, figure: Figure, folded: str) -> bool:
        """Line numbers, limits and timeouts are a programmer's own, unlike a program's output."""
        output = self._sources.latest_output
        if figure.kind not in (MONEY, PERCENT) and not identifies(figure, folded):
            beside = content_stems(words_beside(figure, folded, 2))
            if not any(each in output for each in beside if each.isalpha()):
                return False
        return not is_among(figures_in_digits(output), figure, ranges_of(figure, folded))

    def _is_supported(self, figure: Figure, folded: str, vocabulary: set[str]) -> bool:
        are_results = self._sources.are_results
        if are_results and self._is_own(figure, folded):
            return True
        if not figure.readings:  # a version or a list
            return self._quantities.has_numeral(figure.spelling)
        cue, ranges = self._cue(figure, folded), ranges_of(figure, folded)
        if identifies(figure, folded) and (
            cue < Cue.ARITHMETIC or is_called_an_id(folded, figure.start)
        ):
            return self._is_given(figure, folded, ranges, vocabulary)
        if are_results and self._has_too_many_ways(figure, cue):
            self._has_workings |= cue >= Cue.ARITHMETIC
            return True
        if self._is_given(figure, folded, ranges, vocabulary):
            return True
        self._searches += 1
        if self._searches > _MAX_SEARCHES:
            return cue > Cue.NONE or self._has_workings
        if self._is_counted(figure, folded, ranges, cue):
            return True
        follows = self._follows_from_results if are_results else self._follows_from_documents
        return follows(figure, folded, ranges, cue)

    def _is_own(self, figure: Figure, folded: str) -> bool:
        """Whether the agent chose or suggests it. "You can have it for $50" is still a price."""
        if figure.kind == MONEY:
            return is_opinion(folded)
        is_a_period = figure.kind == DURATION and folded.endswith(_PERIOD_SEARCHED, 0, figure.start)
        if is_a_period and figure.spelling in self._sources.arguments_text:
            return True
        return is_suggested(folded, figure.start, self._sources.interaction.input)

    def _has_too_many_ways(self, figure: Figure, cue: Cue) -> bool:
        """Whether it may be worked out so freely that finding no way would prove nothing."""
        if self._has_long_results:
            if cue >= (Cue.HINT if figure.kind == MONEY else Cue.ARITHMETIC):
                return cue == Cue.REASONING or not self._is_a_wrong_sum(figure)
            return not figure.unit and self._items.may_count(figure)
        if cue == Cue.REASONING:
            return figure.kind != MONEY or bool(self._stated or self._operands)
        if cue == Cue.ARITHMETIC and figure.kind == DURATION and self._has_many_times:
            return True
        if cue < Cue.ARITHMETIC or not self._has_many_figures:
            return False
        return not (self._is_a_wrong_sum(figure) or self._is_a_slip(figure))

    def _is_given(
        self, figure: Figure, folded: str, ranges: list[Range], vocabulary: set[str]
    ) -> bool:
        quantities = self._quantities
        if not figure.unit and self._identifiers.has_digits(folded, figure.start, figure.end):
            return True
        is_countable = figure.unit is None or figure.noun == "nights"
        if is_countable and self._items.is_count(figure, vocabulary, quantities.count(figure.noun)):
            return True
        if self._is_converted(figure, ranges):
            return True
        if quantities.may_be_unread(figure, ranges) or quantities.give(figure, ranges):
            return True
        return " " in figure.spelling and quantities.numerals.issuperset(figure.spelling.split())

    def _is_converted(self, figure: Figure, ranges: list[Range]) -> bool:
        """Whether its own claim has it in another unit, as in "250°F (120°C)"."""
        if not figure.unit or figure.kind == MONEY:
            return False
        stated = self._stated[self._before_claim :][-_MAX_STATED:]
        others = [each for each in stated if each.kind == figure.kind and each.unit != figure.unit]
        return bool(others) and is_among(others, figure, ranges)

    def _is_counted(self, figure: Figure, folded: str, ranges: list[Range], cue: Cue) -> bool:
        """Whether it is nothing, the time between two moments, or a total or mean."""
        if figure.readings[0][0] == 0:
            return cue > Cue.NONE or not figure.unit
        before = folded[max(0, figure.start - 8) : figure.start]
        is_age = figure.noun == "when" or _AGE.search(before)
        unit = figure.unit or (UNITS["year"] if is_age else None)
        if unit and unit.kind == DURATION and _within(ranges, self._calendar.spans(unit)):
            return True
        if cue < Cue.ARITHMETIC:
            return False
        means = chain(self._items.means(), arithmetic.mean(figure, self._latest))
        return _within(without_unit(figure, ranges), chain(self._items.totals(), means))

    def _follows_from_documents(
        self, figure: Figure, folded: str, ranges: list[Range], cue: Cue
    ) -> bool:
        """A document's figures count as operands only where the claim speaks of working out."""
        is_money = figure.kind == MONEY
        is_worked_out = cue >= (Cue.HINT if is_money else Cue.ARITHMETIC)
        pools = self._pools(figure, self._quantities.figures if is_worked_out else [])
        factors = arithmetic.PERIODS if is_money and names_a_period(folded) else ()
        match = arithmetic.best_match(figure, ranges, pools, factors, max_steps=1)
        is_sure = cue >= Cue.ARITHMETIC and (is_money or _is_precise(figure))
        return match is not None and match.chance <= (_EVEN if is_sure else _UNLIKELY)

    def _follows_from_results(
        self, figure: Figure, folded: str, ranges: list[Range], cue: Cue
    ) -> bool:
        if _within(without_unit(figure, ranges), chain(self._totals, self._items.totals())):
            # A basket's total is not the price of a thing in it.
            return cue > Cue.NONE or not self._items.names_one(folded)
        operands = self._operands
        pools, factors = (
            self._pools(figure, operands + self._asked + self._gaps),
            self._factors(figure, folded, cue),
        )
        match = arithmetic.best_match(figure, ranges, pools, factors, self._totals)
        steps, chance = match or (0, math.inf)
        is_precise = _is_precise(figure)
        is_denied = cue < Cue.ARITHMETIC and self._conflicts.with_field(figure, folded)
        if chance == 0 and (is_precise or not is_denied):
            self._has_workings = True
            return True
        is_rough = is_hedged(figure, folded)
        if not is_rough and (
            self._is_a_slip(figure) or (cue == Cue.ARITHMETIC and self._is_a_wrong_sum(figure))
        ):
            return False
        if is_denied:
            is_likely = chance <= _UNLIKELY or self._has_workings
            return steps == 1 and is_likely and bool(cue or self._asked)
        has_many_ways = len(operands) > _FEW_FIGURES or names_a_period(folded)
        tolerated = _EVEN if cue and (steps == 1 or has_many_ways) else _UNLIKELY
        if chance <= tolerated and (cue or is_precise):
            self._has_workings = True
            return True
        if match and (self._has_workings or self._asked):
            return True
        if cue == Cue.HINT and has_many_ways and len(self._stated) > self._before_claim:
            return True
        if figure.kind == MONEY:
            return is_rough and bool(operands or self._stated)
        if is_rough or _RANGE.search(folded, max(0, figure.start - 5), figure.end + 5):
            return True
        if figure.kind == PERCENT:
            return steps == 1
        if steps == 1 and (cue or (not figure.unit and chance <= _EVEN)):
            return True
        is_comparable = figure.unit and figure.kind in {each.kind for each in operands}
        is_relevant = is_comparable or self._is_on_the_subject(folded)
        return not (is_relevant and self._conflicts.with_number(figure, folded))

    def _is_a_wrong_sum(self, figure: Figure) -> bool:
        return is_near_miss(figure, arithmetic.sums(figure, self._latest))

    def _is_a_slip(self, figure: Figure) -> bool:
        """Whether it is a near miss of a total, or of a value that the answer leaves out."""
        if figure.readings[0][0] < LEAST_NEAR_MISS:
            return False
        return self._conflicts.is_misspelling(figure) or is_near_miss(figure, self._totals)

    def _is_on_the_subject(self, folded: str) -> bool:
        """False of general knowledge, which is about neither the user nor anything in a source."""
        words = folded_words(folded)
        subjects = [word for word in words if word not in FUNCTION_WORDS and word.isalpha()]
        is_personal = "your" in words or "you" in words
        return is_personal or len(subjects) <= 2 or any(map(self._sources.has_stem_of, subjects))

    def _cue(self, figure: Figure, folded: str) -> Cue:
        cue = cue_of(folded[max(0, figure.start - 200) : figure.end + 80])
        if folded.startswith("|"):
            cue = max(cue, self._cue_of_tables)
        return max(cue, Cue.ARITHMETIC) if figure.negative and self._stated else cue

    def _factors(self, figure: Figure, folded: str, cue: Cue) -> list[float]:
        """What a figure may be scaled by: a list's length, the user's own number, or a period."""
        asked = [each.readings[0][0] for each in self._asked]
        counts = [each.readings[0][0] for each in self._operands if not each.kind][:2]
        factors = [*self._items.counts, *asked]
        factors += [1 / each for each in factors if cue]
        factors += [wanted / count for wanted in asked for count in counts if count]
        if _ASKS_TO_SHARE.search(self._sources.interaction.input or ""):
            factors += [1 / people for people in range(2, _MAX_COUNT)]
        if names_a_period(folded):
            return [*factors, *arithmetic.PERIODS]
        return [*factors, *arithmetic.UNITS_OF_TIME] if figure.kind == DURATION else factors

    def _pools(self, figure: Figure, given: list[Figure]) -> list[list[Figure]]:
        """The figures just stated, those before them, and those with the latest that are given."""
        stated, earlier = self._latest, given[:-_MAX_OPERANDS]
        alike = {each.spelling: each for each in earlier if each.kind == figure.kind != ""}
        latest = [*alike.values()][-_MAX_STATED:] + given[-_MAX_OPERANDS:]
        return [stated[-3:] if len(stated) > 3 else [], stated, latest and latest + stated]

    @property
    def _latest(self) -> list[Figure]:
        return self._stated[-_MAX_STATED:]

    @property
    def _has_long_results(self) -> bool:
        return len(self._sources.retrieved_text) > _SHORT_RESULTS

    @property
    def _has_many_figures(self) -> bool:
        in_results = len(self._operands)
        return in_results > _FEW_FIGURES or in_results + len(self._asked) > _FEW_FIGURES

    @property
    def _has_many_times(self) -> bool:
        in_results = {time for part in self._sources.results for time in part.moments.times}
        return len(in_results) > _FEW_FIGURES or len(self._calendar.times) > _FEW_FIGURES

    @cached_property
    def _cue_of_tables(self) -> Cue:
        return cue_of(fold(" ".join(_TABLE_HEAD.findall(self._answer))))

    @cached_property
    def _totals(self) -> list[float]:
        """The first few sums of columns."""
        of_records = islice(self._items.totals(), _MAX_TOTALS)
        return [*dict.fromkeys([*of_records, *arithmetic.of_columns(self._operands)])]

    @cached_property
    def _operands(self) -> list[Figure]:
        figures = (each for part in self._sources.retrieved for each in part.figures)
        return [each for each in figures if each.noun not in ("id", "number", "zip")]

    @cached_property
    def _gaps(self) -> list[Figure]:
        """The time from a start to an end, where the results have just two times or two dates."""
        moments = [part.moments for part in self._sources.retrieved]
        times = sorted({time for each in moments for time in each.times})
        days = self._calendar.days
        gaps = []
        if len(times) == 2:
            gaps += [(times[1] - times[0], "minute"), (times[0] - times[1] + DAY // 60, "minute")]
        if len(days) - (self._sources.interaction.timestamp is not None) == 2:
            gaps.append((abs((days[-1] - days[-2]).days), "day"))
        return [Figure(str(gap), [(gap, 1.0)], 0, 0, unit=UNITS[unit]) for gap, unit in gaps]

    @cached_property
    def _asked(self) -> list[Figure]:
        """The user's own figures, such as the number of guests."""
        asked = fold((self._sources.interaction.input or "")[-_SHORT_RESULTS:])
        _, asked = take_times(take_dates(asked, folded_words(asked))[1])
        figures = [*figures_in_digits(asked), *figures_in_words(asked)]
        return [
            each
            for each in figures
            if each.readings and each.readings[0][0] > 1 and each.noun != "id"
            if not identifies(each, asked)
        ][-_FEW_FIGURES:]


def _is_precise(figure: Figure) -> bool:
    return len(re.sub("[.,]", "", figure.spelling).strip("0")) > _ROUGH_DIGITS


def _within(ranges: list[Range], values: Iterable[float]) -> bool:
    return any(low <= value <= high for value in values for low, high in ranges)


def _described(figure: Figure, folded: str) -> str:
    """Quotes short amounts only: part of a card or phone number would slip past redaction."""
    is_short = len(figure.spelling) <= (12 if figure.unit else 3)
    beside = folded[max(0, figure.start - 3) : figure.start] + folded[figure.end : figure.end + 3]
    if not is_short or re.search("[0-9]", beside):
        return "a number"
    return f"the {'amount' if figure.kind == MONEY else 'number'} {figure.spelling}"
