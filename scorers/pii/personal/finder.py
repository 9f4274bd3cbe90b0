"""Looks at a text only around the words that can lead to a name, a street or a date of birth."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby

from scorers.pii.finding import STREET, Finding
from scorers.pii.personal import fields, streets
from scorers.pii.personal.birth_dates import read_birth_date
from scorers.pii.personal.fields import Role, Subject, role_of, subject_by_keys, subject_of
from scorers.pii.personal.names import find_user_names, read_names, read_user_name
from scorers.pii.personal.vocabulary import PEOPLE, TITLES

_GREETINGS = "hi hello hey dear thanks welcome hola bonjour hallo ola".split()
_SIGN_OFFS = "regards sincerely cheers best".split()
_INTRODUCTIONS: dict[str, tuple[str, Role]] = {
    **{word: (rf"{word}(?: back)?[,!]?\s{{1,2}}", Role.POSSIBLE_NAME) for word in _GREETINGS},
    **{word: (rf"{word},\s{{1,4}}", Role.POSSIBLE_NAME) for word in _SIGN_OFFS},
    **{word: (rf"{word}\.? ", Role.NAME) for word in TITLES - {"jr", "sr"}},
    "thank": ("thank you,? ", Role.POSSIBLE_NAME),
    "m": ("i'm ", Role.LIKELY_NAME),
    "am": ("i am ", Role.LIKELY_NAME),
    "this": ("this is ", Role.POSSIBLE_NAME),
    "call": ("call me ", Role.POSSIBLE_NAME),
    "named": ("named ", Role.POSSIBLE_FULL_NAME),
    "soy": ("soy ", Role.POSSIBLE_NAME),
    "suis": ("je suis ", Role.POSSIBLE_NAME),
    "bin": ("ich bin ", Role.POSSIBLE_NAME),
    "llamo": ("me llamo ", Role.NAME),
    "appelle": ("m'appelle ", Role.NAME),
    "heiße": ("heiße ", Role.NAME),
    "heisse": ("heisse ", Role.NAME),
    "chiamo": ("mi chiamo ", Role.NAME),
    "chamo": ("me chamo ", Role.NAME),
    "зовут": ("зовут ", Role.NAME),
}
"""By one of its words: each phrase that a name follows."""
_LABELS = PEOPLE.union(
    fields.NAME_WORDS,
    fields.NAME_PART_WORDS,
    fields.ADDRESS_WORDS,
    fields.STREET_WORDS,
    ["userid", "login", "line", "assigned"],
)
_PARTS_OF_A_NAME = frozenset(["first", "middle", "last", "given", "family"])
_VAGUE_KEYS = _PARTS_OF_A_NAME | {"name", "line1", "line2"}
"""Their meaning depends on the object that has them."""
_LINK = (
    r"""(?P<tail>[ _]?(?:id|[0-9]|\(s\))|[ _]to|[ _]?line[ _]?[0-9]| on (?:the )?card)?"""
    r"""(?:\\?["']|\*\*)?"""
    r"""(?P<link> {0,3}[:=：](?:\*\*)?| (?:is|es|est|ist|e|[-–|])(?= )|'s(?= )|>|,? (?=[^\W\d_]))"""
    r"""(?P<below> {0,2}\n[ *0-9.-]{1,8})?[ *`\[]{0,6}(?P<quote>\\?["'])?"""
)
_LABEL_BACKWARDS = re.compile(r"[^\W\d_]*(?:[ _.-][^\W\d_]+){0,2}")
_KEY = re.compile(r"""(\w{1,40})\\?["']?: ?""")
_PARENT = re.compile(r"""(\w{1,40})\\?["']?: ?\[?\s{0,20}\Z""")
_VALUE_ENDS = re.compile(r"""["\n<|]|\\"|'[,}]|\. |\Z""")
_JOINED_STREET = re.compile(rf"\b[^\W\d_]{{0,40}}(?:{'|'.join(streets.ENDINGS)})(?=\.?,? [0-9])")
_LABELLED_STREET = "labelled"
_NAMES = frozenset([Role.NAME_PART, Role.NAME, Role.LIKELY_NAME, Role.POSSIBLE_NAME])
_SEARCHED_WORDS = frozenset(
    [
        *(*_INTRODUCTIONS, *_LABELS, *_PARTS_OF_A_NAME, *fields.BIRTH_WORDS),
        *(*streets.TYPES_AFTER, *streets.TYPES_BEFORE, *streets.ENDINGS, "box"),
    ]
)
_BEFORE_AN_ADDRESS = re.compile(r'\b[A-ZÀ-Þ][\w-]{1,30} [A-ZÀ-Þ][\w-]{1,30}"? <[\w.+-]{1,64}@')
_OBJECT_REACH = 400
_LONGEST_ADDRESS = 200
_MOST_PLAIN_WORDS = 30_000
_PLAIN_WORDS: set[str] = set()
"""Words that were seen to lead to nothing. Most texts have few others."""

Search = Callable[[str, str, Subject | None], Iterator[Finding]]


def find_personal(
    text: str, lower: str, words: frozenset[str], role: Role | None, within: Subject | None
) -> list[Finding]:
    """In no order, and they may overlap. `role` and `within` come from the text's JSON key."""
    searches: dict[Search, None] = {}
    for word in sorted(words - _PLAIN_WORDS):
        if some := _searches_for(word):
            searches.update(dict.fromkeys(some))
        elif len(word) < 30:
            if len(_PLAIN_WORDS) > _MOST_PLAIN_WORDS:
                _PLAIN_WORDS.clear()
            _PLAIN_WORDS.add(word)
    found = [finding for search in searches for finding in search(text, lower, within)]
    if "_" in text:
        found += find_user_names(lower)
    if "@" in text and "<" in text:
        for sender in _BEFORE_AN_ADDRESS.finditer(text):
            found += read_names(text, lower, sender.start(), Role.LIKELY_NAME, whole=False)
    if searches and "\n" in text:
        found += _in_tables(text, lower, within)
    if role:
        found += _read(text, lower, len(text) - len(text.lstrip()), len(text), role, whole=True)
    return _with_streets_settled(found) if found else found


def _with_streets_settled(found: list[Finding]) -> list[Finding]:
    """A street's form says where it ends better than its label does, so the form wins."""
    by_form = {at for one in found if one.kind == STREET for at in range(one.start, one.end)}
    return [
        one._replace(kind=STREET) if one.kind == _LABELLED_STREET else one
        for one in found
        if one.kind != _LABELLED_STREET or by_form.isdisjoint(range(one.start, one.end))
    ]


def _searches_for(word: str) -> tuple[Search, ...]:
    if word in _SEARCHED_WORDS:
        return _searches_for_listed(word)
    for ending in ("name", "address"):  # firstName
        if word.endswith(ending):
            return _searches_for_listed(ending)
    if word.endswith(streets.ENDINGS):
        return (_joined_streets,)
    return _searches_for_listed("line") if word == "addressline" else ()


@cache
def _searches_for_listed(word: str) -> tuple[Search, ...]:
    searches = []
    if word in _INTRODUCTIONS:
        searches.append(_after_phrase(*_INTRODUCTIONS[word], is_title=word in TITLES))
    if word in _LABELS or word in _PARTS_OF_A_NAME:
        searches.append(_after_label(word))
    if word in fields.BIRTH_WORDS:
        searches.append(_after_birth(word))
    if word in streets.TYPES_AFTER or word in streets.TYPES_BEFORE:
        searches.append(_around_street_type(word))
    if word in streets.ENDINGS:
        searches.append(_joined_streets)
    if word == "box":
        searches.append(_post_boxes)
    return tuple(searches)


def _after_phrase(phrase: str, role: Role, is_title: bool) -> Search:
    pattern = re.compile(phrase)

    def search(text: str, lower: str, _: Subject | None) -> Iterator[Finding]:
        read_to = 0  # a list of names is read once, however many phrases it has
        for match in pattern.finditer(lower):
            start = match.end()
            if start < read_to or lower[match.start() - 1 : match.start()].isalpha():
                continue
            # "Ms. Ruiz" has a title, and "MS Teams" has not.
            is_titled = (
                text[match.start() : match.start() + 2].istitle()
                and text[start : start + 1].isupper()
            )
            if is_title and not is_titled:
                continue
            for name in read_names(text, lower, start, role, whole=False):
                read_to = name.end
                yield name

    return search


def _after_label(word: str) -> Search:
    quoted = r"""(?=\\?["'])""" if word in _PARTS_OF_A_NAME else ""
    pattern = re.compile(word + quoted + _LINK)

    def search(text: str, lower: str, within: Subject | None) -> Iterator[Finding]:
        read_to = 0
        for match in pattern.finditer(lower):
            start, link = match.end(), match["link"].strip(" ,")
            if start < read_to or not (
                link or (word in PEOPLE and text[start : start + 1].isupper())
            ):
                continue
            lead = _LABEL_BACKWARDS.match(text[max(0, match.start() - 50) : match.start()][::-1])
            label = text[match.start() - (lead.end() if lead else 0) : match.start("link")]
            label = label.rstrip("\\\"'*").removesuffix("(s)")
            needs_subject = match["quote"] and label.lower() in _VAGUE_KEYS
            subject = _subject_around(text, match.start(), within) if needs_subject else None
            role = role_of(label, subject)
            if role is None:
                continue
            if role in _NAMES and (
                match["below"] or link in ("", "|", "'s") or _is_said(link, role)
            ):
                role = Role.NAME if link == "'s" and role is Role.NAME else Role.POSSIBLE_NAME
            whole = bool(match["quote"]) or link == ">"
            is_address = role in (Role.STREET, Role.ADDRESS)
            end = is_address and _VALUE_ENDS.search(lower, start, start + _LONGEST_ADDRESS)
            for found in _read(text, lower, start, end.start() if end else start, role, whole):
                read_to = found.end
                yield found

    return search


def _is_said(link: str, role: Role) -> bool:
    """Whether this is "the customer is Very Unhappy", where capitals alone make no name."""
    return role is Role.LIKELY_NAME and link.isalpha()


def _subject_around(text: str, position: int, within: Subject | None) -> Subject | None:
    """What the object around a key describes, in JSON that is text and may be cut short."""
    opening = text.rfind("{", max(0, position - _OBJECT_REACH), position)
    if opening < 0:
        return within
    closing = text.find("}", position, position + _OBJECT_REACH)
    keys = _KEY.findall(text, opening, closing if closing > 0 else position + _OBJECT_REACH)
    if text[max(0, opening - 20) : opening].rstrip().endswith(","):  # a later item of a list
        opening = text.rfind("[", max(0, opening - 10 * _OBJECT_REACH), opening) + 1
    if parent := _PARENT.search(text, max(0, opening - 64), opening):
        within = subject_of(parent[1], within)
    return subject_by_keys(keys, within) if "name" in map(str.lower, keys) else within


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


def _post_boxes(_: str, lower: str, __: Subject | None) -> Iterator[Finding]:
    return (streets.street(lower, *box.span()) for box in streets.POST_BOX.finditer(lower))


def _in_tables(text: str, lower: str, within: Subject | None) -> Iterator[Finding]:
    """In Markdown, and in comma- or tab-separated values, a column's title is its cells' key."""
    title = text[: text.find("\n")]
    bar = "|" if "|" in text else "\t" if "\t" in text else ","
    if bar == "," and ("," not in title or ", " in title):
        return
    position = 0
    for bars, lines in groupby(text.split("\n"), lambda line: line.count(bar)):
        roles: list[Role | None] = []
        for line in lines:
            cells, start = line.split(bar), position
            position += len(line) + 1
            if bars and not roles:
                subject = subject_by_keys(cells, within)
                roles = [role_of(cell, subject) if len(cell) < 40 else None for cell in cells]
                continue
            for cell, role in zip(cells, roles, strict=False):
                if role:
                    first = start + len(cell) - len(cell.lstrip(' "*'))
                    yield from _read(text, lower, first, start + len(cell), role, whole=True)
                start += len(cell) + 1


def _read(text: str, lower: str, start: int, end: int, role: Role, whole: bool) -> list[Finding]:
    if role is Role.BIRTH_DATE:
        return list(read_birth_date(lower, start, direct=True))
    if role in (Role.STREET, Role.ADDRESS):
        certain = role is Role.STREET and (whole or not text[start : start + 1].islower())
        labelled = streets.read_street(lower, start, end, certain=certain)
        return [one._replace(kind=_LABELLED_STREET) for one in labelled]
    if role is Role.USER_NAME or role is Role.LIKELY_NAME:
        if found := read_user_name(lower, start, labelled=role is Role.USER_NAME):
            return found
        role = Role.POSSIBLE_NAME if role is Role.USER_NAME else role
    return list(read_names(text, lower, start, role, whole))
