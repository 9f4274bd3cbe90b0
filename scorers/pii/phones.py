"""Finds phone numbers: by their spelling, or by the words before them."""

import re
from collections.abc import Iterator

from scorers.pii.digits import STARTS, compact
from scorers.pii.finding import PHONE, Finding
from scorers.pii.labels import PUBLIC, Label, is_pointed_at
from scorers.prefilter import clue_of

_ENDS = r"(?:x[0-9]{1,5})?(?![A-Za-z0-9])(?![.,][0-9])"
_ALWAYS_OPEN = r" 24(?:/7| ?h)"
_SPELLING = re.compile(
    STARTS + r"(?<![0-9A-Za-z][-/])(?<![$€£#])(?:"
    r"(?P<international>\(?\+(?:1(?:[ .()-]{0,2}[0-9]){10}"
    rf"|[2-9](?:[ .()-]{{0,2}}[0-9]){{6}}(?:(?!{_ALWAYS_OPEN})[ .-]?[0-9]){{1,8}}))"
    r"|(?:(?:00)?1[ .-]?)?(?:\([2-9][0-9]{2}\)[ -]?[0-9]{3}[ .-]?"
    r"|[2-9][0-9]{2}(?P<gap>[ .-])[0-9]{3}(?P=gap))[0-9]{4}"
    r"|\([0-9]{2,5}\) ?[0-9]{3,5}[ -][0-9]{3,4}"
    r"|0[1-9](?P<pair>[ .])[0-9]{2}(?:(?P=pair)[0-9]{2}){3}"
    r"|(?<![0-9] )0[1-9][0-9]{1,3} (?:[0-9]{3,4} [0-9]{3,4}|[0-9]{6,8})(?! [0-9]{3})"
    r")" + _ENDS + r"(?!-[0-9A-Za-z]*[0-9])"
)
"""Spellings that are phone numbers without a label that says so."""
_ONE_NUMBER = re.compile(
    rf"[0-9](?:[ ./()-]{{0,3}}[0-9]){{6}}(?>(?:(?!{_ALWAYS_OPEN})[ .-]?[0-9])*)"
)
_CURRENCY = r" ?(?:[€$£%](?![0-9])|eur|usd|gbp|dollar|dólar|peso)"
_CURRENCY_AFTER = re.compile(_CURRENCY, re.IGNORECASE)
_QUANTITY_AFTER = re.compile(
    rf"{_CURRENCY}| (?:times|tokens|bytes|users|people|records|rows|ms)\b", re.IGNORECASE
)
_LABEL_AFTER = re.compile(r"[ (-]{1,3}(?:mobile|cell|office|home|work|fax)\b", re.IGNORECASE)
_COLUMNS = re.compile(r"  |[0-9] [0-9]+\.[0-9]+\Z|\.[0-9]+ [0-9]+\.")
_NUMBER_STARTS = re.compile(STARTS + r"(?<![A-Za-z0-9]-)(?<![$€£#])")
_NUMBER_ENDS = re.compile(_ENDS)
_MOST_DIGITS = 15

PHONE_CLUE = (
    r"\+[0-9]|[0-9]\)|[0-9]{3}[ .-][0-9]{3}[ .-][0-9]{4}"
    r"|[^0-9]0[1-9](?:[ .][0-9]{2}[ .]|[0-9]{1,3} [0-9]{3})"
    rf"|{clue_of(_LABEL_AFTER.pattern)}"
)
"""Of one that has no label before it."""


def spelled_phones(text: str, start: int, end: int, label: Label) -> Iterator[Finding]:
    """In the run of digits from `start` to `end`."""
    for match in _SPELLING.finditer(text, max(0, start - 2), end + 10):
        if label == (PUBLIC, True) and not match["international"]:
            continue
        if match.start() < end and not _CURRENCY_AFTER.match(text, match.end()):
            yield _phone(text, *match.span())


def labelled_phones(text: str, start: int, end: int, label: Label) -> Iterator[Finding]:
    if label.kind == PHONE:
        # "Text us on 5550132" is a phone number, and "the call used 5550132 cycles" is not.
        if not (label.adjacent or is_pointed_at(text, start)) and text[start:end].isdigit():
            return
    elif not _LABEL_AFTER.match(text, end):
        return
    for number in _ONE_NUMBER.finditer(text, start, min(len(text), end + 2)):
        first, last = number.span()
        if len(compact(number[0])) > _MOST_DIGITS or _COLUMNS.search(number[0]):
            return
        first -= text[first - 1 : first] == "(" and ")" in number[0]
        first -= text[first - 1 : first] == "+"
        ends = None if _QUANTITY_AFTER.match(text, last) else _NUMBER_ENDS.match(text, last)
        if ends and _NUMBER_STARTS.match(text, first):
            yield _phone(text, first, ends.end())


def _phone(text: str, start: int, end: int) -> Finding:
    number = text[start:end].replace("(0)", "").partition("x")[0]
    return Finding(start, end, PHONE, compact(number))


_SHORTEST = 7
_AFTER_DIGITS = re.compile(r"[0-9][ .)-]{1,2}\Z")


class Phonebook:
    def __init__(self) -> None:
        self._numbers: set[str] = set()
        self._endings: dict[str, str] = {}

    def add(self, digits: str) -> str:
        """Returns the number's entry, which is the same for all its spellings."""
        number = digits.lstrip("0") or digits
        entry = self._longer(number) or self._shorter(number)
        if entry is None:
            entry = number
            self._numbers.add(number)
            self._endings.update(dict.fromkeys(_endings(number), number))
        return entry

    def find_at(self, text: str, start: int, digits: str) -> str | None:
        """The entry of the digits at `start`, if they spell a known number."""
        number = digits.lstrip("0")
        # The last seven digits of a number in another area are not the same number.
        partial = len(number) < 9 and _AFTER_DIGITS.search(text, max(0, start - 3), start)
        return self._shorter(number) or (None if partial else self._longer(number))

    def _longer(self, number: str) -> str | None:
        return self._endings.get(number)

    def _shorter(self, number: str) -> str | None:
        return next((ending for ending in _endings(number) if ending in self._numbers), None)


def _endings(number: str) -> list[str]:
    return [number[cut:] for cut in range(max(1, len(number) - _SHORTEST + 1))]
