"""The private values found so far, and where else they stand."""

import re
from collections.abc import Collection, Iterable, Iterator

from scorers.pii.credentials import is_stand_in
from scorers.pii.detector import MASK
from scorers.pii.digits import MIN_DIGITS, ending, numbers_within
from scorers.pii.finding import BIRTH_DATE, NAME, PHONE, STREET, Finding, without_overlaps
from scorers.pii.personal.birth_dates import dates_in
from scorers.pii.personal.words import UNSPACED, WORD, find_words, lowered
from scorers.pii.phones import Phonebook
from scorers.redaction.scanning import NO_WORDS, Scan
from scorers.text import occurrences

# Shorter values, such as a card's security code, turn up everywhere by chance.
_SHORTEST = 4
_LONGEST = 8192
_WHOLE_WORD_BELOW = 8
_MOST_SEARCHES = 100
"""For more spellings than this, one pass over a text beats a search for each."""
_HEADS = re.compile(
    rf"(?:(?<![A-Za-z0-9])(?=\S)|(?=[^\sA-Za-z0-9]))(?=(.{{{_SHORTEST}}}))", re.DOTALL
)
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_WORD_CHARACTER = re.compile(r"[A-Za-z0-9]")

Identity = tuple[str, str]
"""A kind and a value, the same for every spelling."""
Value = tuple[str, str, str]
"""An identity, and one spelling."""


class KnownValues:
    def __init__(self) -> None:
        self._names: set[str] = set()
        self._unspaced_names: set[str] = set()
        self._birth_dates: set[str] = set()
        self._streets: dict[str, str] = {}
        """Each street's value by its spellings."""
        self._street_extents: dict[str, set[tuple[int, int]]] = {}
        """By a spelling's first word, where the spelling starts and ends from that word's start."""
        self._other_clues: set[str] = set()
        self.clues: set[str] = set()
        """A text with none of these words and years has no known name, street or date of birth."""
        self.may_be_anywhere = False
        """Whether a text without any of the `clues` may hold a known value."""
        self._added: dict[Value, None] = {}
        self._phones = Phonebook()
        self._numbers: dict[str, Identity] = {}
        self._endings: set[str] = set()
        self._spellings: dict[str, Identity] = {}
        self._lengths: dict[str, set[int]] = {}
        """Of the spellings, by their first characters: one pass over a text then finds them all."""
        self.aliases: dict[Identity, Identity] = {}
        """For a value that was first found in another form or as another kind, that identity."""

    def add_names(self, names: Collection[str]) -> None:
        self._names.update(names)
        self.clues.update(names)
        for name in names:
            if not name.isascii() and UNSPACED.match(name):
                self._unspaced_names.add(name)
                self.may_be_anywhere = True

    def add(self, kind: str, value: str, spelling: str) -> None:
        if kind == NAME and value.isalpha() and value == lowered(value):
            self.add_names([value])
            return
        if (kind, value, spelling) in self._added:
            return
        self._added[kind, value, spelling] = None
        if kind == BIRTH_DATE and _ISO_DATE.fullmatch(value):
            self._birth_dates.add(value)
            self._add_clue(value[:4])
        elif kind == STREET and not UNSPACED.match(spelling):
            self._add_street(value, lowered(spelling))
        elif (identity := self._add_verbatim(kind, value, spelling)) != (kind, value):
            self.aliases[kind, value] = identity

    def _add_street(self, value: str, spelling: str) -> None:
        # "Elm Street" without its number still says where somebody lives.
        number, _, name = spelling.partition(" ")
        for form in (spelling, name if number[:1].isdigit() and " " in name else ""):
            if " " in form and (word := WORD.search(form)):
                self._streets.setdefault(form, value)
                extent = -word.start(), len(form) - word.start()
                self._street_extents.setdefault(word[0], set()).add(extent)
                self._add_clue(word[0])

    def _add_verbatim(self, kind: str, value: str, spelling: str) -> Identity:
        identity = kind, self._phones.add(value) if kind == PHONE else value
        if value.isdigit() and len(value) >= MIN_DIGITS:
            identity = self._numbers.setdefault(value, identity)
            self._endings.add(ending(value))
        elif not is_stand_in(spelling):
            identity = self._spellings.get(spelling, identity)
            for text in {spelling, value}:
                if _SHORTEST <= len(text) <= _LONGEST:
                    self._spellings.setdefault(text, identity)
                    self._lengths.setdefault(text[:_SHORTEST], set()).add(len(text))
        self.may_be_anywhere |= bool(self._numbers or self._spellings)
        return identity

    def _add_clue(self, word: str) -> None:
        self._other_clues.add(word)
        self.clues.add(word)

    def add_all(self, values: list[Value]) -> None:
        for value in values:
            self.add(*value)

    def __len__(self) -> int:
        return len(self._names) + len(self._added)

    def __contains__(self, value: Value) -> bool:
        return value in self._added or (value[0] == NAME and value[1] in self._names)

    def values(self) -> list[Value]:
        return [*((NAME, name, name) for name in sorted(self._names)), *self._added]

    def findings(self, scan: Scan) -> list[Finding]:
        """In order: what the text gives away by itself, and where the known values stand in it."""
        clues = scan.words_among(self.clues) if self.clues else NO_WORDS
        if not (clues or self.may_be_anywhere):
            return scan.findings
        names = clues & self._names
        if self._unspaced_names and not scan.lower.isascii():
            names = names.union(name for name in self._unspaced_names if name in scan.lower)
        found = scan.with_names(names) if names else scan.findings
        more: list[Finding] = []
        if not self._other_clues.isdisjoint(clues):
            more += self._find_by_clues(scan, clues & self._other_clues)
        if self._numbers and scan.has_number:
            more += self._find_numbers(scan.lower)
        if self._spellings:
            spelled = self._find_spellings(scan.text)
            more += (one for one in spelled if scan.lower[one.start] != MASK)
        return without_overlaps([*found, *more]) if more else found

    def _find_by_clues(self, scan: Scan, clues: frozenset[str]) -> Iterator[Finding]:
        lower = scan.lower
        for at, word in find_words(lower, {clue for clue in clues if clue in self._street_extents}):
            for start, end in (
                (at + left, at + right) for left, right in self._street_extents[word]
            ):
                is_inside_word = (
                    lower[start - 1 : start].isalnum() or lower[end : end + 1].isalnum()
                )
                if not is_inside_word and (value := self._streets.get(lower[start:end])):
                    yield Finding(start, end, STREET, value)
        years = [clue for clue in clues if clue.isdigit()]
        for start, end, readings in dates_in(lower, years) if years else ():
            if known := [date for date in readings if date in self._birth_dates]:
                yield Finding(start, end, BIRTH_DATE, known[0])

    def _find_numbers(self, text: str) -> Iterator[Finding]:
        for start, end, digits in numbers_within(text, self._endings):
            if identity := self._numbers.get(digits):
                yield Finding(start, end, *identity)
            elif entry := self._phones.find_at(text, start, digits):
                yield Finding(start, end, PHONE, entry)

    def _heads_in(self, text: str) -> Iterable[re.Match[str]]:
        """In order, at least those with which a spelling starts."""
        if len(self._lengths) > min(_MOST_SEARCHES, len(text)):
            return _HEADS.finditer(text)
        heads = filter(text.__contains__, self._lengths)
        starts = [at for head in heads for at in occurrences(head, text, overlapping=True)]
        return [found for start in sorted(starts) if (found := _HEADS.match(text, start))]

    def _find_spellings(self, text: str) -> Iterator[Finding]:
        taken = 0
        for head in self._heads_in(text):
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
