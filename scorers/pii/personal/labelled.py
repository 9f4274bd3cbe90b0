"""Reads the values that follow a label in a text: in prose, JSON, YAML, or XML."""

import re
from collections.abc import Iterator

from scorers.pii.finding import Finding
from scorers.pii.personal import fields
from scorers.pii.personal.birth_dates import read_birth_date, read_birth_time
from scorers.pii.personal.fields import Role, Subject, role_of, subject_by_keys, subject_of
from scorers.pii.personal.names import read_names, read_surname_first, read_user_name
from scorers.pii.personal.streets import read_street
from scorers.pii.personal.vocabulary import PEOPLE
from scorers.pii.personal.word_search import EVERYWHERE, Stretches, WordSearch

LABELLED_STREET = "labelled street"
"""The kind of a street that is known by its label alone."""

_PARTS_OF_A_NAME = frozenset(["first", "middle", "last", "given", "family"])
_ONLY_AS_KEYS = _PARTS_OF_A_NAME | {"by", "to"}
"""Too common in prose to be looked at without a colon."""
_KEY_END = re.compile(r"""[\\"'*]{0,2}:""")
_OWN_NAME_KEYS = frozenset(["name", "displayname", "display_name"])
_VAGUE_KEYS = _PARTS_OF_A_NAME | _OWN_NAME_KEYS | {"line1", "line2"}
"""Their meaning depends on the record that has them."""
LABEL_WORDS = PEOPLE.union(
    fields.NAME_WORDS,
    fields.NAME_PART_WORDS,
    fields.ADDRESS_WORDS,
    fields.STREET_WORDS,
    _ONLY_AS_KEYS,
    ["userid", "login", "line"],
)

_LABEL_END = (
    r"""(?:[ _]?(?:id|[0-9]|\(s\))|[ _]?line[ _]?[0-9]| on (?:the )?card)?(?:\\?["']|\*\*)?"""
)
_LINK_CLUE = r" {0,3}(?:[:=]|：)| (?:is|es|est|ist|e|-|–|\|) |'s |>"
_CAPITAL_CLUE = r"|,? (?-i:[A-Z\x80-\xff])"
_LINK = re.compile(
    rf"{_LABEL_END}"
    r"""(?P<link> {0,3}[:=：](?:\*\*)?| (?:is|es|est|ist|e|[-–|])(?= )|'s(?= )|>|,? (?=[^\W\d_]))"""
    r"""(?P<below> {0,2}\n[ *0-9.-]{1,8})?[ *`\[]{0,6}(?P<quote>\\?["'])?"""
)
_LABEL_BACKWARDS = re.compile(r"[^\W\d_]*(?:[ _.-][^\W\d_]+){0,2}")
_KEY = re.compile(r"""\b(\w{1,40}+)[\\"'*]{0,2}[:=]""")
_PARENT_BACKWARDS = re.compile(r"""\s{0,20}\[? ?:["']?\\?(\w{1,40})""")
_PARENT_LINE_BACKWARDS = re.compile(r"(?:[ *-]{1,12}\n:|\()(\w{1,40})")
_ADDRESS_ENDS = re.compile(r"""["\n<|&]|\\"|'[,})\]]|\. |\Z""")
_SURE_NAMES = frozenset([Role.NAME_PART, Role.NAME, Role.LIKELY_NAME])
_NAMES = _SURE_NAMES | {Role.POSSIBLE_NAME}
_ADDRESSES = frozenset([Role.STREET, Role.ADDRESS])
_LINES_REACH = 120
_OBJECT_REACH = 400
_LONGEST_ADDRESS = 200


class AfterLabel(WordSearch):
    """Searches for the labels that end in one word."""

    def __init__(self, word: str) -> None:
        self._word = word
        self._needs_link = word not in PEOPLE and word != "name"  # "user Ana", "first name Ana"
        # The word may end a longer one, as in `billingStreet`.
        if word in _ONLY_AS_KEYS:
            self.clue = word + _KEY_END.pattern
        else:
            capital = "" if self._needs_link else _CAPITAL_CLUE
            self.clue = f"{word}{_LABEL_END}(?:{_LINK_CLUE}{capital})"

    def __call__(
        self, text: str, lower: str, within: Subject | None, stretches: Stretches = EVERYWHERE
    ) -> Iterator[Finding]:
        read_to = 0  # a list of names is read once, however many labels it has
        for at, match in self._labels(lower, stretches):
            start, link = match.end(), match["link"].strip(" ,")
            is_linked = link or (not self._needs_link and text[start : start + 1].isupper())
            if start < read_to or not is_linked:
                continue
            if not (role := _role(text, at, match, link, within)):
                continue
            is_address = role in _ADDRESSES
            end = is_address and _ADDRESS_ENDS.search(lower, start, start + _LONGEST_ADDRESS)
            whole = bool(match["quote"]) or link == ">"
            for found in read_value(text, lower, start, end.start() if end else start, role, whole):
                read_to = found.end
                yield found

    def _labels(self, lower: str, stretches: Stretches) -> Iterator[tuple[int, re.Match[str]]]:
        """Where the word starts, and what links it to a value."""
        word, end = self._word, 0
        for first, last in stretches:
            end, limit = max(end, first), last + len(word) - 1
            while (at := lower.find(word, end, limit)) >= 0:
                end = at + len(word)
                is_label = word not in _ONLY_AS_KEYS or _KEY_END.match(lower, end)
                if is_label and (match := _LINK.match(lower, end)):
                    yield at, match
                    end = match.end()


def _role(
    text: str, at: int, match: re.Match[str], link: str, within: Subject | None
) -> Role | None:
    lead = _LABEL_BACKWARDS.match(text[max(0, at - 50) : at][::-1])
    label = text[at - (lead.end() if lead else 0) : match.start("link")]
    label = label.rstrip("\\\"'*").removesuffix("(s)")
    is_vague = link.startswith((":", "=")) and label.lower() in _VAGUE_KEYS
    role = role_of(label, _subject_around(text, at, within) if is_vague else None)
    if role not in _NAMES:
        return role
    # Capitals prove little in a table's next title, or in "the customer is Very Unhappy".
    in_prose = link in ("", "'s") or link.isalpha()
    is_doubtful = match["below"] or link == "|" or (in_prose and role is Role.LIKELY_NAME)
    return Role.POSSIBLE_NAME if is_doubtful or (not link and role is Role.NAME) else role


def _subject_around(text: str, at: int, within: Subject | None) -> Subject | None:
    """What the record around a key describes. It is not parsed, since it may be cut short."""
    opening = text.rfind("{", max(0, at - _OBJECT_REACH), at)
    if opening < 0:
        keys = _KEY.findall(text, at, at + _LINES_REACH)
        parent = _PARENT_LINE_BACKWARDS.match(text[max(0, at - 64) : at][::-1])
    else:
        closing = text.find("}", at, at + _OBJECT_REACH)
        keys = _KEY.findall(text, opening, closing if closing > 0 else at + _OBJECT_REACH)
        if text[max(0, opening - 20) : opening].rstrip().endswith(","):  # a later item of a list
            opening = text.rfind("[", max(0, opening - 10 * _OBJECT_REACH), opening) + 1
        parent = _PARENT_BACKWARDS.match(text[max(0, opening - 64) : opening][::-1])
    if parent:
        within = subject_of(parent[1][::-1], within)
    has_name = not _OWN_NAME_KEYS.isdisjoint(map(str.lower, keys))
    return subject_by_keys(keys, within) if has_name else within


def read_value(
    text: str, lower: str, start: int, end: int, role: Role, whole: bool
) -> list[Finding]:
    """`whole` says that the value is set apart, by quotes or as a JSON value, and is no prose."""
    if role is Role.BIRTH_DATE:
        return list(read_birth_date(lower, start, direct=True)) or read_birth_time(lower, start)
    if role in _ADDRESSES:
        certain = role is Role.STREET and (whole or not text[start : start + 1].islower())
        streets = read_street(lower, start, end, certain=certain)
        return [street._replace(kind=LABELLED_STREET) for street in streets]
    if whole and role in _SURE_NAMES and (found := read_surname_first(text, lower, start)):
        return found
    if role is Role.USER_NAME or role is Role.LIKELY_NAME:
        if found := read_user_name(lower, start, labelled=role is Role.USER_NAME):
            return found
        role = Role.POSSIBLE_NAME if role is Role.USER_NAME else role
    return list(read_names(text, lower, start, role, whole))
