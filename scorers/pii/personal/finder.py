"""Looks at a text only around the words that can lead to a name, a street or a date of birth."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from scorers.pii.finding import STREET, Finding
from scorers.pii.personal import streets
from scorers.pii.personal.birth_dates import read_birth_date
from scorers.pii.personal.fields import BIRTH_WORDS, Role, Subject
from scorers.pii.personal.introductions import (
    PHRASES,
    SELF_NAMING_WORDS,
    SIGN_OFFS,
    AfterPhrase,
    find_addressee,
    find_senders,
    find_signatures,
    find_speakers,
)
from scorers.pii.personal.labelled import (
    LABEL_WORDS,
    LABELLED_STREET,
    AfterLabel,
    read_value,
)
from scorers.pii.personal.names import find_user_names
from scorers.pii.personal.tables import in_rows, in_tables

_LISTED_WORDS = LABEL_WORDS.union(
    PHRASES,
    SELF_NAMING_WORDS,
    BIRTH_WORDS,
    streets.TYPES_AFTER,
    streets.TYPES_BEFORE,
    streets.LEADING_VERBS,
    ["box", "b"],
)
_LAST_WORDS = ("name", "address", "dob", "birth", "birthdate")
"""These also count at the end of a longer word, as in `firstName`."""
_JOINED_STREET = re.compile(rf"\b[^\W\d_]{{0,40}}(?:{'|'.join(streets.ENDINGS)})(?=\.?,? [0-9])")
_MOST_PLAIN_WORDS = 30_000
_LONGEST_PLAIN_WORD = 30
_PLAIN_WORDS: set[str] = set()
"""Words that were seen to lead to nothing. Most texts have few others."""

Search = Callable[[str, str, Subject | None], Iterator[Finding]]


def find_personal(
    text: str, lower: str, words: frozenset[str], role: Role | None, within: Subject | None
) -> list[Finding]:
    """In no order, and they may overlap. `role` and `within` come from the text's JSON key."""
    searches: list[Search] = []
    for word in sorted(words - _PLAIN_WORDS):
        searches += _searches_for_listed(word) if word in _LISTED_WORDS else _searches_for(word)
    found: list[Finding] = []
    for search in dict.fromkeys(searches):
        found += search(text, lower, within)
    if "_" in text:
        found += find_user_names(lower)
    if "@" in text and "<" in text:
        found += find_senders(text, lower)
    if searches and "\n" in text:
        found += in_tables(text, lower, within)
    if searches and ("]," in text or ")," in text):
        found += in_rows(text, lower, within)
    if role:
        found += read_value(text, lower, len(text) - len(text.lstrip()), len(text), role, True)
    if not found:
        return found
    found = _with_streets_settled(found)
    starts = [one.start for one in found if one.kind == STREET]
    return found + [name for start in starts for name in find_addressee(text, lower, start)]


def _with_streets_settled(found: list[Finding]) -> list[Finding]:
    """A street's form says where it ends better than its label does, so the form wins."""
    by_form = {at for one in found if one.kind == STREET for at in range(one.start, one.end)}
    return [
        one._replace(kind=STREET) if one.kind == LABELLED_STREET else one
        for one in found
        if one.kind != LABELLED_STREET or by_form.isdisjoint(range(one.start, one.end))
    ]


def _searches_for(word: str) -> tuple[Search, ...]:
    if word.endswith(_LAST_WORDS):
        return _searches_for_listed(next(filter(word.endswith, _LAST_WORDS)))
    if word.endswith(streets.ENDINGS):
        return (_joined_streets,)
    if word.endswith("addressline"):
        return _searches_for_listed("line")
    if len(_PLAIN_WORDS) > _MOST_PLAIN_WORDS:
        _PLAIN_WORDS.clear()
    if len(word) <= _LONGEST_PLAIN_WORD:
        _PLAIN_WORDS.add(word)
    return ()


@cache
def _searches_for_listed(word: str) -> tuple[Search, ...]:
    searches: list[Search] = []
    if word in PHRASES:
        searches.append(AfterPhrase(word))
    if word in LABEL_WORDS:
        searches.append(AfterLabel(word))
    if word in BIRTH_WORDS:
        searches.append(_after_birth(word))
    if word in streets.TYPES_AFTER or word in streets.TYPES_BEFORE:
        searches.append(_around_street_type(word))
    if word in streets.ENDINGS:
        searches.append(_joined_streets)
    if word in streets.LEADING_VERBS:
        searches.append(_streets_after_verbs)
    if word in SIGN_OFFS:
        searches.append(find_signatures)
    if word in SELF_NAMING_WORDS:
        searches.append(find_speakers)
    if word == "b":
        searches.append(_after_birth(r"\b(?:d\.o\.b\.?|b-day)"))
    if word == "box":
        searches.append(_post_boxes)
    return tuple(searches)


def _after_birth(word: str) -> Search:
    pattern, direct = re.compile(rf"{word}(?![a-z])"), word in ("birthday", "geburtstag")

    def search(_: str, lower: str, __: Subject | None) -> Iterator[Finding]:
        for match in pattern.finditer(lower):
            yield from read_birth_date(lower, match.end(), direct=direct)

    return search


def _around_street_type(word: str) -> Search:
    pattern = re.compile(rf"{word}(?<![a-z]{word})(?![a-z])")

    def search(text: str, lower: str, _: Subject | None) -> Iterator[Finding]:
        for match in pattern.finditer(lower):
            yield from streets.streets_at(text, lower, *match.span())

    return search


def _joined_streets(text: str, lower: str, _: Subject | None) -> Iterator[Finding]:
    for match in _JOINED_STREET.finditer(lower):
        yield from streets.streets_at(text, lower, *match.span())


def _streets_after_verbs(text: str, lower: str, _: Subject | None) -> Iterator[Finding]:
    return (one._replace(kind=LABELLED_STREET) for one in streets.after_verbs(text, lower))


def _post_boxes(_: str, lower: str, __: Subject | None) -> Iterator[Finding]:
    return (streets.street(lower, *box.span()) for box in streets.POST_BOX.finditer(lower))
