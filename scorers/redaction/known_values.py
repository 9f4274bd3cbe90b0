"""The private values found so far, and where else they stand."""

import re
from collections.abc import Iterator

from scorers.pii.credentials import is_stand_in
from scorers.pii.detector import plain
from scorers.pii.digits import MIN_DIGITS, ending, numbers_within
from scorers.pii.finding import EMAIL, PHONE, Finding
from scorers.pii.phones import Phonebook

# Shorter values, such as a card's security code, turn up everywhere by chance.
_SHORTEST = 4
_LONGEST = 8192
_WHOLE_WORD_BELOW = 8
_HEADS = re.compile(
    rf"(?:(?<![A-Za-z0-9])(?=\S)|(?=[^\sA-Za-z0-9]))(?=(.{{{_SHORTEST}}}))", re.DOTALL
)
_WORD_CHARACTER = re.compile(r"[A-Za-z0-9]")

Identity = tuple[str, str]
"""A kind and a value, the same for every spelling."""


class KnownValues:
    def __init__(self) -> None:
        self._phones = Phonebook()
        self._numbers: dict[str, Identity] = {}
        self._endings: set[str] = set()
        self._spellings: dict[str, Identity] = {}
        self._lengths: dict[str, set[int]] = {}
        """Of the spellings, by their first characters: one pass over a text then finds them all."""

    def add(self, finding: Finding, spelling: str) -> Finding:
        """Returns the finding under the identity that its value was first given."""
        identity = finding.kind, finding.value
        if finding.kind == PHONE:
            identity = PHONE, self._phones.add(finding.value)
        if finding.value.isdigit() and len(finding.value) >= MIN_DIGITS:
            identity = self._numbers.setdefault(finding.value, identity)
            self._endings.add(ending(finding.value))
        elif finding.kind != EMAIL and not is_stand_in(spelling):  # an address is always found
            identity = self._spellings.get(spelling, identity)
            for text in {spelling, finding.value}:
                if _SHORTEST <= len(text) <= _LONGEST:
                    self._spellings.setdefault(text, identity)
                    self._lengths.setdefault(text[:_SHORTEST], set()).add(len(text))
        return Finding(finding.start, finding.end, *identity)

    def __bool__(self) -> bool:
        return bool(self._numbers or self._spellings)

    def find(self, text: str) -> Iterator[Finding]:
        if self._numbers:
            text_of_numbers = plain(text)
            for start, end, digits in numbers_within(text_of_numbers, self._endings):
                if identity := self._numbers.get(digits):
                    yield Finding(start, end, *identity)
                elif entry := self._phones.find_at(text_of_numbers, start, digits):
                    yield Finding(start, end, PHONE, entry)
        if self._spellings and (len(self._lengths) > 20 or any(h in text for h in self._lengths)):
            yield from self._find_spellings(text)

    def _find_spellings(self, text: str) -> Iterator[Finding]:
        taken = 0
        for head in _HEADS.finditer(text):
            start = head.start()
            if start < taken or head[1] not in self._lengths:
                continue
            for length in sorted(self._lengths[head[1]], reverse=True):
                identity = self._spellings.get(text[start : start + length])
                inside_word = _WORD_CHARACTER.match(text, start + length)
                if identity and not (inside_word and length < _WHOLE_WORD_BELOW):
                    taken = min(len(text), start + length)
                    yield Finding(start, taken, *identity)
                    break
