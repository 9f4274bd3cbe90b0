"""Runs only those searches for names, streets and dates of birth that a text has clues for."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from scorers.pii.finding import STREET, Finding
from scorers.pii.ip_addresses import IP_ADDRESS_CLUE, find_ip_addresses
from scorers.pii.personal import introductions, streets
from scorers.pii.personal.birth_dates import read_birth_date
from scorers.pii.personal.fields import BIRTH_WORDS, Role, Subject
from scorers.pii.personal.introductions import PHRASES, AfterPhrase, find_addressee
from scorers.pii.personal.labelled import LABEL_WORDS, LABELLED_STREET, AfterLabel, read_value
from scorers.pii.personal.names import USER_NAME_CLUE, find_user_names
from scorers.pii.personal.tables import ROW_CLUE, in_rows, in_tables
from scorers.pii.personal.word_search import EVERYWHERE, REACH, Stretches, WordSearch, matches_in
from scorers.pii.personal.words import lowered
from scorers.prefilter import NOT_A_LETTER, Prefilter, any_of, as_written, beyond_ascii, clue_of

_BIRTH_ENDINGS = ("dob", "birth", "birthdate")
"""These also count at the end of a longer word. The others need a capital there: `userBirthday`."""
_SPELLED_BIRTH = r"\b(?:d\.o\.b\.?|b-day)"
_STREET_ENDING = re.compile(rf"{any_of(streets.ENDINGS)}(?=\.?,? [0-9])")
_WORD_START = re.compile(r"\b[^\W\d_]+\Z")
_LONG_TEXT, _STRETCH = 100_000, 4000

Search = Callable[[str, str, Subject | None], Iterator[Finding]]


def find_personal(
    searches: Sequence[Search], text: str, lower: str, role: Role | None, within: Subject | None
) -> list[Finding]:
    """In no order, and they may overlap. `role` and `within` come from the text's JSON key."""
    found: list[Finding] = []
    for search in searches if len(text) < _LONG_TEXT else _narrowed(searches, text, lower):
        found += search(text, lower, within)
    if role:
        found += read_value(text, lower, len(text) - len(text.lstrip()), len(text), role, True)
    if not found:
        return found
    found = _with_streets_settled(found)
    starts = [one.start for one in found if one.kind == STREET]
    return found + [name for start in starts for name in find_addressee(text, lower, start)]


def folded_for_clues(lower: str, others: str) -> bytes | None:
    """None if they can read the text `as_written`. `others` are its characters `beyond_ascii`.

    Clues are written without accents. Folding loses the capitals, so any letter may be one.
    """
    if lowered(others) == others.replace("’", "'"):
        return None
    return lower.encode(errors="replace").upper()


def searches_with_clues() -> list[tuple[Search, str]]:
    after_words: list[WordSearch] = [
        *map(AfterPhrase, PHRASES),
        *map(AfterLabel, sorted(LABEL_WORDS)),
    ]
    clues: list[tuple[Search, str]] = [(search, search.clue) for search in after_words]
    clues += [(_after_birth(word), word + NOT_A_LETTER) for word in sorted(BIRTH_WORDS)]
    street_types = map(_AroundStreetType, sorted(streets.TYPES_AFTER | streets.TYPES_BEFORE))
    clues += [(search, search.clue) for search in street_types]
    clues += [
        (_after_birth(_SPELLED_BIRTH), clue_of(_SPELLED_BIRTH)),
        (_JoinedStreets(), _JoinedStreets.clue),
        (_streets_after_verbs, streets.VERB_CLUE),
        (_post_boxes, clue_of(streets.POST_BOX.pattern)),
        (introductions.find_signatures, introductions.SIGNATURE_CLUE),
        (introductions.find_speakers, introductions.SPEAKER_CLUE),
        (lambda _, lower, __: find_user_names(lower), USER_NAME_CLUE),
        (introductions.find_senders, introductions.SENDER_CLUE),
        (in_tables, r"\n"),
        (in_rows, ROW_CLUE),
        (lambda text, _, __: find_ip_addresses(text), IP_ADDRESS_CLUE),
    ]
    return clues


def _narrowed(searches: Sequence[Search], text: str, lower: str) -> Sequence[Search]:
    """With those that start from a word kept to the stretches that have their clue."""
    stretches: dict[WordSearch, list[tuple[int, int]]] = {
        search: [] for search in searches if isinstance(search, WordSearch)
    }
    if not stretches:
        return searches
    prefilter = Prefilter((search, search.clue) for search in stretches)
    for start in range(0, len(text), _STRETCH):
        around = slice(max(0, start - REACH), start + _STRETCH + REACH)
        folded = folded_for_clues(lower[around], beyond_ascii(text[around]))
        for search in prefilter(folded or as_written(text[around])):
            stretches[search].append((start, start + _STRETCH))
    return [
        partial(search, stretches=stretches[search]) if isinstance(search, WordSearch) else search
        for search in searches
    ]


def _with_streets_settled(found: list[Finding]) -> list[Finding]:
    """A street's form says where it ends better than its label does, so the form wins."""
    by_form = {at for one in found if one.kind == STREET for at in range(one.start, one.end)}
    return [
        one._replace(kind=STREET) if one.kind == LABELLED_STREET else one
        for one in found
        if one.kind != LABELLED_STREET or by_form.isdisjoint(range(one.start, one.end))
    ]


def _after_birth(word: str) -> Search:
    pattern, direct = rf"{word}(?![a-z])", word in ("birthday", "geburtstag")
    counts_anywhere = word in (*_BIRTH_ENDINGS, _SPELLED_BIRTH)

    def search(text: str, lower: str, _: Subject | None) -> Iterator[Finding]:
        matches = list(re.finditer(pattern, lower))
        # Beyond ASCII, letters and capitals do not show where a word starts.
        if counts_anywhere or not text.isascii() or any(_starts_word(text, m) for m in matches):
            for match in matches:
                yield from read_birth_date(lower, match.end(), direct=direct)

    return search


def _starts_word(text: str, match: re.Match[str]) -> bool:
    at = match.start()
    return text[at].isupper() or not text[at - 1 : at].isalpha()


class _AroundStreetType(WordSearch):
    def __init__(self, word: str) -> None:
        self._pattern = rf"{word}(?<![a-z]{word})(?![a-z])"
        self.clue = streets.type_clue(word)

    def __call__(
        self, text: str, lower: str, _: Subject | None, stretches: Stretches = EVERYWHERE
    ) -> Iterator[Finding]:
        for match in matches_in(re.compile(self._pattern), lower, stretches):
            yield from streets.streets_at(text, lower, *match.span())


class _JoinedStreets(WordSearch):
    clue = rf"{any_of(streets.ENDINGS)}\.?,? [0-9]"

    def __call__(
        self, text: str, lower: str, _: Subject | None, stretches: Stretches = EVERYWHERE
    ) -> Iterator[Finding]:
        for ending in matches_in(_STREET_ENDING, lower, stretches):
            if word := _WORD_START.search(lower, max(0, ending.start() - 40), ending.start() + 1):
                yield from streets.streets_at(text, lower, word.start(), ending.end())


def _streets_after_verbs(text: str, lower: str, _: Subject | None) -> Iterator[Finding]:
    return (one._replace(kind=LABELLED_STREET) for one in streets.after_verbs(text, lower))


def _post_boxes(_: str, lower: str, __: Subject | None) -> Iterator[Finding]:
    return (streets.street(lower, *box.span()) for box in streets.POST_BOX.finditer(lower))
