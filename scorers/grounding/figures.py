"""Reads the numbers in a text, however they are spelled."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

import re2
from msgspec import Struct

from scorers.grounding.units import (
    CURRENCY_CODES,
    DURATION,
    MONEY,
    MONEY_FIELDS,
    MONEY_SCALES,
    NUMBER_WORDS,
    SCALES,
    TEMPERATURE,
    UNITS,
    Unit,
)
from scorers.prefilter import NOT_A_LETTER, any_of

NUMERAL = re.compile(r"[0-9][0-9]*+(?:[.,][0-9]++)*")
# A numeral, perhaps grouped with spaces or apostrophes, then a look at the two words after it.
_FIGURE = re.compile(
    r"([0-9](?:[0-9]{0,2}+(?:[ '][0-9]{3}(?![0-9])){1,4}|[0-9]*+)(?:[.,][0-9]++)*"
    r"(?:e[+-][0-9]{1,2}\b)?)"
    r"(?=(?:(?: ?[-–] ?| to | or )[0-9][0-9.,]{0,15}+)?"
    r"[ -]?(° ?[cf]\b|[%°$€£¥千万億亿円元]|[^\W\d_]{1,20}+)?(?: ([€$]|[^\W\d_]{1,20}+))?)"
)
_NUMBER_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_AFTER_A = ("hundred", "thousand", "million", "day", "week", "month", "year", "hour", "minute")
SPELLING_WORDS = frozenset([*NUMBER_WORDS, *_AFTER_A])
"""A text with none of these has no figure in words."""
_SPELLED = re.compile(
    rf"\b(?:an?(?= (?:{'|'.join(_AFTER_A)})\b)|{_NUMBER_WORD})"
    rf"\b(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and )(?:{_NUMBER_WORD}|hundred|thousand)\b)"
    r"{0,8}(?=[ -]?([^\W\d_]{1,20}+)?(?: ([^\W\d_]{1,20}+))?)"
)
_AND_A_HALF = re.compile(r"(?: [a-z]++)?[ -]and[ -]a[ -]half\b")
_LEAD = re.compile(
    r"(?=[^0-9 ])(?P<minus>(?<![^ (\"\[:=\n])-)?"
    rf"(?:(?P<currency>(?<![0-9])[$€£¥₹]|(?<![0-9] )\b(?:{'|'.join(CURRENCY_CODES)})) ?"
    r"(?P<inner_minus>-)?)?$"
)
_LEAD_ENDINGS = (*"-$€£¥₹", *CURRENCY_CODES)
_FIELD = re.compile(r"(?<![a-z_])(?!(?<=[0-9])[a-z])([a-z_]++)[\"']?: [\"']?-?$")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:([.,])[0-9]{2,3})?(?:\1[0-9]{2,3})*")
_SCALES_OF_HEAT = {"c": "°c", "celsius": "°c", "f": "°f", "fahrenheit": "°f"}
_CLOCK_TIME = re.compile(r"[0-9](?:h [0-9]{1,2}m|m [0-9]{1,2}s)\b")
_BASIS_POINTS = ("basis", "bps", "bp")
_MAX_DIGITS = 24
_UNIT_MODIFIERS = frozenset(["business", "working", "calendar", "more", "extra", "us"])
_DURATION_WORDS = ["duration", *(word for word, unit in UNITS.items() if unit.kind == DURATION)]
_DURATION_CLUE = rf"(?:{NOT_A_LETTER}{any_of(_DURATION_WORDS)}|[0-9][ -]?[ms]){NOT_A_LETTER}"
_REACH = 100
"""A figure is no further than this from the word that gives its unit."""


class Figure(Struct, gc=False):
    spelling: str
    readings: list[tuple[float, float]]
    """Each value that the spelling can mean, with the size of its last digit."""
    start: int
    end: int
    negative: bool = False
    unit: Unit | None = None
    noun: str = ""
    """What it counts: the word after it, or the name of its field."""
    in_words: bool = False
    is_field: bool = False

    @classmethod
    def of(cls, value: float) -> "Figure":
        """A number that is implied, rather than written anywhere."""
        return cls("", [(value, 1.0)], 0, 0)

    @property
    def is_plain(self) -> bool:
        """Whether the digits alone say what it is: no sign, and no "million" after them."""
        return not self.negative and bool(self.readings) and self.readings[0][1] <= 1

    @property
    def kind(self) -> str:
        """What it measures, if that is stated or likely."""
        if self.unit:
            return self.unit.kind
        return MONEY if self.noun in MONEY_FIELDS else ""

    @property
    def seconds(self) -> float | None:
        """Of a duration. A field named `duration` is taken to be in minutes."""
        if self.readings and (self.kind == DURATION or (self.noun == "duration" and not self.unit)):
            return self.readings[0][0] * (self.unit.size if self.unit else 60)
        return None


def figures_in_digits(folded: str) -> list[Figure]:
    return _figures(_FIGURE.finditer(folded), folded)


def figures_near_durations(folded: str) -> list[Figure]:
    """Those that may be durations, without the cost of reading every number and id."""
    return _figures(_matches_near_durations(folded), folded)


def _matches_near_durations(folded: str) -> Iterator[re.Match[str]]:
    match = _FIGURE.search(folded)
    # One byte for each character, so that a clue's place is the same in both.
    text = f" {folded} ".encode("ascii", "replace") if match else b""
    for clue in _duration_clue().finditer(text):
        if match and match.end() < clue.start() - _REACH:
            # Not from within a row of numbers, which might then be grouped in another way.
            skipped = folded[match.start() : clue.start() - _REACH].rstrip("0123456789 '.,")
            match = _FIGURE.search(folded, match.start() + len(skipped))
        while match and match.start() < clue.end() + _REACH:
            yield match
            match = _FIGURE.search(folded, match.end())


@cache
def _duration_clue() -> Any:
    return re2.compile(_DURATION_CLUE.encode())


def _figures(matches: Iterable[re.Match[str]], folded: str) -> list[Figure]:
    figures: list[Figure] = []
    for match in matches:
        spelling, word, next_word = match.groups("")
        start, end = match.span()
        before = folded[max(0, start - 32) : start]
        if before.endswith(".") and not before[-2:-1].strip(" ($"):
            spelling = "0." + spelling
        figure = Figure(spelling, readings_of(spelling), start, end)
        may_have_lead = before.rstrip(" \n").endswith(_LEAD_ENDINGS)
        if may_have_lead and (lead := _LEAD.search(before, max(0, len(before) - 8))):
            figure.negative = bool(lead["minus"] or lead["inner_minus"])
            figure.unit = UNITS.get(lead["currency"] or "")
        if word in ("m", "s") and _CLOCK_TIME.search(folded, max(0, start - 6), end + 6):
            word = "min" if word == "m" else "sec"
        elif word == "s" and ("." in spelling or folded[end] == " "):
            word = "sec"
        elif word in MONEY_SCALES and not figure.unit and folded[end] == word:  # 2.4M rows
            scale = MONEY_SCALES[word]
            figure.readings += [(value * scale, step * scale) for value, step in figure.readings]
        if word or next_word:
            _measure(figure, word, next_word)
        if figure.unit is None:
            if "a" <= before.removesuffix("-").removesuffix("_")[-1:] <= "z":
                figure.noun = "id"
            elif before.endswith("/") and figures and figures[-1].end == start - 1:
                _divide(figures[-1], figure)
            elif word == "s" and spelling.endswith("0"):  # the 1940s, or 30 seconds
                figure.readings[:0] = [(value + 4.5, 10.0) for value, _ in figure.readings]
            elif not word and ": " in before[-4:]:
                _name(figure, before)
        elif figure.unit.kind == TEMPERATURE:
            figure.negative |= before.endswith("minus ") or "below" in folded[end : end + 16]
        elif figure.unit.kind == DURATION and figures:
            _add_up(figures[-1], figure, folded)
        figures.append(figure)
    return figures


def figures_in_words(folded: str) -> Iterator[Figure]:
    for match in _SPELLED.finditer(folded):
        total = part = 0
        for word in re.split("[ -]", match[0]):
            if word == "thousand":
                total, part = total + part * 1000, 0
            elif word == "hundred":
                part *= 100
            elif word != "and":
                part += NUMBER_WORDS.get(word, 1)
        figure = Figure(match[0], [(total + part, 1.0)], *match.span(), in_words=True)
        _measure(figure, *match.groups(""))
        if _AND_A_HALF.match(folded, match.end()):
            figure.readings.append((total + part + 0.5, 0.1))
        yield figure


def readings_of(spelling: str) -> list[tuple[float, float]]:
    """1,200.50 and 1.200,50 have one reading, 1.200 has two, and the version 3.11.7 has none."""
    if len(spelling) > _MAX_DIGITS:
        return []
    if spelling.isdigit():
        return [(float(spelling), 1.0)]
    digits, _, exponent = spelling.replace(" ", "").replace("'", "").partition("e")
    scale = 10.0 ** int(exponent or 0)
    readings = []
    if digits.isdigit() or (_GROUPED.fullmatch(digits) and digits[-3:].isdigit()):
        readings.append((float(_ungrouped(digits)) * scale, scale))
    point = max(digits.rfind("."), digits.rfind(","))
    whole, fraction = digits[:point], digits[point + 1 :]
    if point > 0 and digits[point] not in whole and (whole.isdigit() or _GROUPED.fullmatch(whole)):
        decimal = (float(f"{_ungrouped(whole)}.{fraction}") * scale, scale / 10 ** len(fraction))
        readings.insert(0 if digits[point] == "." else 1, decimal)
    return readings


def _ungrouped(digits: str) -> str:
    return digits.replace(",", "").replace(".", "")


def _measure(figure: Figure, word: str, next_word: str) -> None:
    if word in _BASIS_POINTS:
        figure.readings += [(value / 100, step / 100) for value, step in figure.readings]
        word = "%"
    scale = SCALES.get(word) or (MONEY_SCALES.get(word) if figure.unit else None)
    if scale:
        figure.readings = [(value * scale, step * scale) for value, step in figure.readings]
    if scale or word in _UNIT_MODIFIERS:
        word = next_word
    elif word == "in" and next_word == "of":
        word = "inch"
    elif word == "degrees":
        word = _SCALES_OF_HEAT.get(next_word, word)
    figure.noun = word
    if figure.unit is None:
        figure.unit = UNITS.get("%" if word + next_word == "percent" else word.replace(" ", ""))


def _name(figure: Figure, before: str) -> None:
    """Give it the noun and the unit of the field whose value it is, if any."""
    last_word = before.rfind(" ", 0, -len(' "-')) + 1
    if field := _FIELD.search(before, last_word):
        figure.is_field = True
        figure.noun, figure.unit = _noun_and_unit(field[1])


@lru_cache(1024)
def _noun_and_unit(field: str) -> tuple[str, Unit | None]:
    words = field.split("_")
    # The unit of `usd_per_month` comes before the "per".
    noun = words[words.index("per") - 1 if "per" in words[1:] else -1]
    unit = "°" if field.startswith("temperature") or field == "temp" else noun
    return noun, UNITS.get(_SCALES_OF_HEAT.get(noun, unit))


def _divide(top: Figure, bottom: Figure) -> None:
    """Each half of 3/4 also stands for 0.75."""
    if len(top.spelling) == len(bottom.spelling) == 1 and top.spelling < bottom.spelling:
        for half in (top, bottom):
            half.readings.append((int(top.spelling) / int(bottom.spelling), 0.01))


def _add_up(first: Figure, second: Figure, folded: str) -> None:
    """Each half of "2 hours 30 minutes" also stands for the whole."""
    if not (first.unit and second.unit and first.readings and second.readings):
        return
    between = folded[first.end : min(second.start, first.end + 20)].replace(",", "").split()
    joins = ([first.noun], [first.noun[:1]], [first.noun, "and"])
    if first.kind == DURATION and between in joins:
        whole = first.readings[0][0] * first.unit.size + second.readings[0][0] * second.unit.size
        for half, unit in ((first, first.unit), (second, second.unit)):
            half.readings.append((whole / unit.size, second.unit.size / unit.size))
        first.readings.append(second.readings[-1])  # as a field with no unit would give it
