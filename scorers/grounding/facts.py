"""Finds the numbers, dates, times, ids and addresses of a claim that the sources do not give."""

import re
from functools import lru_cache
from itertools import filterfalse

from scorers.grounding.calendar import Calendar
from scorers.grounding.conflicts import Conflicts
from scorers.grounding.cues import Cue, cue_of, is_suggested
from scorers.grounding.dates import Date, take_dates, take_times
from scorers.grounding.figure_check import FigureCheck
from scorers.grounding.figures import figures_in_digits
from scorers.grounding.identifiers import Identifiers
from scorers.grounding.lazy import cached_property
from scorers.grounding.sources import Sources
from scorers.grounding.units import DURATION, NUMBER_WORDS, SCALES, UNITS
from scorers.text import fold

_DIGIT = re.compile("[0-9]")
_MAY_HAVE_FACT = re.compile(r"[\d@¼-¾]")
_LITERAL = re.compile(
    r"(?![-$€£¥₹(]|[0-9.,:–-]++(?:%|-?[a-z]*+)$).{5,}|[0-9]{5,}|[0-9]{4}-[-0-9]{5}"
)
"""Such as an id, a path, an address or an ISO date, which is not a quantity."""
_AROUND_A_LITERAL = "()[]{}<>\"'*`#.,:;!?"
_MAX_LITERALS = 40
_COUNTING_WORDS = frozenset(NUMBER_WORDS) - {"one"}
_MEASURES = frozenset([*UNITS, *SCALES])
_GOES_ON = re.compile(r"[.,/-]?\w")
_STOPWATCH = re.compile(r"\b[0-9]{1,3}(?::[0-5][0-9]){1,2}\b")
_PACE = (" per ", "/", " min")


def search_facts(claim: str, words: list[str], sources: Sources) -> tuple[bool, list[str]]:
    """Whether a claim has facts that need reading, and the literals that a source spells alike."""
    is_counting = not _COUNTING_WORDS.isdisjoint(words)
    has_facts = is_counting or ("one" in words and not _MEASURES.isdisjoint(words))
    literals = []
    has_digits = not "".join(words).isalpha() and _MAY_HAVE_FACT.search(claim)
    if has_digits or "@" in claim or "www" in words or "://" in claim:
        for chunk in filterfalse(str.isalpha, claim.lower().replace("](", " ").split()):
            if _MAY_HAVE_FACT.search(chunk) or "www." in chunk or "://" in chunk:
                literal = chunk.strip(_AROUND_A_LITERAL)
                if _LITERAL.fullmatch(literal) and sources.mentions(literal):
                    literals.append(literal)
                else:
                    has_facts = True
    return has_facts, literals


class Facts:
    """Reads one answer's claims in order: a fact may be worked out from earlier ones."""

    def __init__(self, sources: Sources, answer: str) -> None:
        self._sources = sources
        self._answer = answer
        self.conflicts = Conflicts(sources, answer)
        self._identifiers = Identifiers(sources, self.conflicts)
        self.calendar = Calendar(sources, self.conflicts)

    def unsupported(self, assertion: str, vocabulary: set[str], literals: list[str]) -> list[str]:
        """A description of each fact that no source gives. The literals are known to be given."""
        folded = fold(assertion)
        for literal in literals[:_MAX_LITERALS]:
            before, found, after = folded.partition(literal)
            if found and not (before[-1:].isalnum() or _GOES_ON.match(after)):
                folded = f"{before}{'|' * len(literal)}{after}"
        faults, folded = self._identifiers.check_addresses(folded)
        if _DIGIT.search(folded):
            whole = folded
            dates, folded = take_dates(folded, vocabulary)
            times, folded = take_times(folded)
            late = [f"the time {at}" for at, each in times if not self._has_time(at, each, whole)]
            faults += [
                f"the date {on}" for on, each in dates if not self._has_date(on, each, folded)
            ]
            if ":" in folded and self._sources.are_results:
                folded = _STOPWATCH.sub("|", folded)
            unknown_ids, folded = self._identifiers.check_ids(folded)
            faults += late + unknown_ids
        if _DIGIT.search(folded) or not vocabulary.isdisjoint(NUMBER_WORDS):
            faults += self._figures.unsupported(assertion, folded, vocabulary)
        return faults

    def _has_date(self, spelling: str, readings: set[Date], folded: str) -> bool:
        calendar, are_results = self.calendar, self._sources.are_results
        if calendar.shows_date(readings) or self._sources.mentions(spelling):
            return True
        is_free = are_results and _is_counted_from(folded)
        if (
            is_free
            or calendar.has_date(readings)
            or (are_results and not self.conflicts.with_date(any(day for *_, day in readings)))
        ):
            calendar.stated_dates += sorted(readings)
            return True
        return False

    def _has_time(self, spelling: str, readings: set[int], folded: str) -> bool:
        calendar, are_results = self.calendar, self._sources.are_results
        if calendar.shows_time(readings) or self._sources.mentions(spelling):
            return True
        at = folded.find(spelling)
        is_free = are_results and (
            folded.startswith(_PACE, at + len(spelling))
            or _is_counted_from(folded[max(0, at - 200) : at + 200])
            or is_suggested(folded, at, self._sources.interaction.input)
        )
        if (
            is_free
            or calendar.has_time(readings, folded)
            or (are_results and not self.conflicts.with_time())
        ):
            calendar.stated_times += readings
            return True
        return False

    @cached_property
    def _figures(self) -> FigureCheck:
        return FigureCheck(
            self._sources, self._answer, self.calendar, self.conflicts, self._identifiers
        )


@lru_cache(1)
def _is_counted_from(folded: str) -> bool:
    """Whether a date or time may follow from its claim's reasoning, or from a span in it."""
    spans = (each for each in figures_in_digits(folded) if each.kind == DURATION)
    return cue_of(folded) == Cue.REASONING or any(spans)
