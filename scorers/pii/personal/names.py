"""Reads people's names where one is expected, and finds known names again.

Each word of a name is a finding of its own, so that "Ana" is the same value under `first_name`,
in "Ana Ruiz" and in `ana_ruiz_17`.
"""

import re
from collections.abc import Iterator, Set

from scorers.pii.finding import NAME, Finding
from scorers.pii.personal.fields import Role
from scorers.pii.personal.given_names import GIVEN_NAMES
from scorers.pii.personal.vocabulary import (
    ALSO_WORDS,
    FUNCTION_WORDS,
    NO_VALUE,
    NOT_OF_A_PERSON,
    PARTICLES,
    PEOPLE,
    THINGS,
    TITLES,
)
from scorers.pii.personal.words import UNSPACED, WORD, find_words

_CERTAIN = frozenset([Role.NAME, Role.NAME_PART])
_MOST_WORDS = 6
_LONGEST_WORD = 40
_LONGEST_UNSPACED = 8
_TOKEN = re.compile(rf"{WORD.pattern}(?:[-'](?!s\b){WORD.pattern}){{0,3}}+(?![\w@/]|\.[a-z])")
_NEXT_NAME = re.compile(
    r"""(?: \([^()\n]{0,40}\))?["'*\\]{0,2}(?:[,;]? and | & |[,;] ?)["'*\\]{0,2}"""
)
_CAPITALIZED = r"[A-ZÀ-Þ][^\W\d_]{1,30}"
_SURNAME_FIRST = re.compile(
    rf"""{_CAPITALIZED}(?:, |/){_CAPITALIZED}(?: {_CAPITALIZED})?(?=\Z|\\?["']|<| ?\|)"""
)
_CLAUSE_ENDS = re.compile(r"[.,;!\n]| and |\Z")
_USER_NAME = re.compile(r"([a-z]{2,20})[._]([a-z]{2,20})(?:[._-]?[0-9]+)?(?![a-z0-9_(]|\.[a-z])")
_NUMBERED_USER_NAME = re.compile(r"_[a-z]{2,20}_?[0-9]{2,6}(?![a-z0-9_])")
USER_NAME_CLUE = "_[a-z]{2,}_?[0-9]{2}"
_WORD_BEFORE = re.compile(r"(?<![a-z0-9_])[a-z]{2,20}\Z")
_AS_A_VERB = re.compile(r" (?:i|you|we|he|she|it|they|the|this|that|my|your|there)\b")
_OF_ACCOUNTS = frozenset("acc acct cus cust demo dev guest id prod svc test tmp uid usr".split())
_IMPERSONAL = NOT_OF_A_PERSON | NO_VALUE | PEOPLE | THINGS
_NEVER_IN_A_USER_NAME = (_IMPERSONAL | FUNCTION_WORDS | _OF_ACCOUNTS) - {"an", "do", "he", "so"}
_ORDINARY = ALSO_WORDS | FUNCTION_WORDS | PARTICLES | _IMPERSONAL
_DATES_AND_VERBS = frozenset("april august jan june may will".split())
_NEVER_A_SURNAME = FUNCTION_WORDS.union(
    _IMPERSONAL,
    _DATES_AND_VERBS,
    """monday tuesday wednesday thursday friday saturday sunday january february march july
    september october november december""".split(),
)
_JOINERS = " ._-"


def read_names(text: str, lower: str, start: int, role: Role, whole: bool) -> Iterator[Finding]:
    """The name at `start`, and any that are listed after it.

    `whole` says that the value is set apart, by quotes or as a JSON value, and is no prose.
    """
    while tokens := _tokens(text, lower, start, role, whole):
        if not _is_a_name([lower[a:b] for a, b in tokens], role):
            return
        for first, last in tokens:
            for word in WORD.finditer(lower, first, last):
                if len(word[0]) > 1 or UNSPACED.match(word[0]):
                    yield Finding(*word.span(), NAME, word[0])
        if not (separator := _NEXT_NAME.match(lower, tokens[-1][1])):
            return
        start = separator.end()
        if not (whole and role in _CERTAIN and separator[0] == ", "):
            role = Role.LIKELY_NAME if whole or len(tokens) > 1 else Role.POSSIBLE_NAME
            whole = False


def _tokens(text: str, lower: str, start: int, role: Role, whole: bool) -> list[tuple[int, int]]:
    """The spans of the words that may make up a name, without titles and particles."""
    spans: list[tuple[int, int]] = []
    any_case = text[start : start + 1].islower()
    is_set_apart = whole and role in _CERTAIN and (not any_case or role is Role.NAME_PART)
    for _ in range(_MOST_WORDS):
        token = _TOKEN.match(lower, start, start + 2 * _LONGEST_WORD)
        if not token or len(word := token[0]) > _LONGEST_WORD:
            break
        end, is_lower = token.end(), text[start].islower()
        is_short_form = word in TITLES or (len(word) == 1 and lower[end : end + 1] == ".")
        if len(word) > _LONGEST_UNSPACED and UNSPACED.match(word):
            break
        if not is_short_form and not (is_lower and word in PARTICLES):
            if word in FUNCTION_WORDS and not (is_set_apart and (not is_lower or not spans)):
                break
            if is_lower and not (any_case and _may_be_typed(lower, token, spans, role, whole)):
                break
            spans.append((start, end))
        end += is_short_form and lower[end : end + 1] == "."
        if lower[end : end + 1] != " ":
            break
        start = end + 1
    return spans


def _may_be_typed(
    lower: str, token: re.Match[str], before: list[tuple[int, int]], role: Role, whole: bool
) -> bool:
    """Whether a word in lower case is part of a name: "my name is ana", but not "is misspelled"."""
    is_certain = role in _CERTAIN
    if whole and is_certain:
        return True
    if token[0] in GIVEN_NAMES:
        return is_certain or token[0] not in ALSO_WORDS
    if token[0].endswith(("ed", "ing", "ly")) or not (is_certain or (whole and before)):
        return False
    return len(before) == 1 or _CLAUSE_ENDS.match(lower, token.end()) is not None


def _is_a_name(words: list[str], role: Role) -> bool:
    if role is Role.NAME_PART:
        return words[0] not in NO_VALUE
    has_given_name = words[0].partition("-")[0] in GIVEN_NAMES
    if any(word in _IMPERSONAL and not (has_given_name and word in ALSO_WORDS) for word in words):
        return False
    if role is Role.POSSIBLE_FULL_NAME:
        return has_given_name and len(words) > 1
    return has_given_name or role is Role.NAME or (role is Role.LIKELY_NAME and 1 < len(words) < 5)


def read_surname_first(text: str, lower: str, start: int) -> list[Finding]:
    """A whole value such as "Ruiz, Ana" or, as on a ticket, "RUIZ/ANA MRS"."""
    match = _SURNAME_FIRST.match(text, start)
    found = WORD.finditer(lower, *match.span()) if match else ()
    names = [Finding(*word.span(), NAME, word[0]) for word in found if word[0] not in TITLES]
    return names if _IMPERSONAL.isdisjoint(name.value for name in names) else []


def read_user_name(lower: str, start: int, *, labelled: bool) -> list[Finding]:
    """The names in `ana_ruiz_17` or `ana.ruiz`."""
    match = _USER_NAME.match(lower, start)
    if not match or not (labelled or match[1] in GIVEN_NAMES):
        return []
    if not _NEVER_IN_A_USER_NAME.isdisjoint(match.groups()):
        return []
    if match[1] not in GIVEN_NAMES and len(match[1]) < 4:  # a prefix, as in cus_kfhe12
        return []
    return [Finding(*match.span(part), NAME, match[part]) for part in (1, 2)]


def find_user_names(lower: str) -> Iterator[Finding]:
    """Those that need no label: a common given name, another word and a number."""
    for rest in _NUMBERED_USER_NAME.finditer(lower):
        first = _WORD_BEFORE.search(lower, max(0, rest.start() - 20), rest.start())
        if first and first[0] not in ALSO_WORDS:
            yield from read_user_name(lower, first.start(), labelled=False)


def names_in_mailbox(address: str) -> list[str]:
    return [name.value for name in read_user_name(address, 0, labelled=False)]


def find_known_names(text: str, lower: str, names: Set[str]) -> list[Finding]:
    """Where these names stand. One that is also a word needs a capital, or a name beside it."""
    found = [Finding(at, at + len(name), NAME, name) for at, name in find_words(lower, names)]
    starts, ends = {name.start for name in found}, {name.end for name in found}
    found = [
        name
        for name in found
        if _stands_alone(text, lower, name)
        or (name.end + 1 in starts and lower[name.end] in _JOINERS)
        or (name.start - 1 in ends and lower[name.start - 1] in _JOINERS)
    ]
    # "Omar Rossi", where only "Omar" is known.
    for _, end, _, value in tuple(found):
        if value in GIVEN_NAMES and end + 1 not in starts and lower[end : end + 1] == " ":
            word = WORD.match(lower, end + 1)
            if word and text[end + 1 : word.end()].istitle() and word[0] not in _NEVER_A_SURNAME:
                found.append(Finding(*word.span(), NAME, word[0]))
    return found


def _stands_alone(text: str, lower: str, name: Finding) -> bool:
    start, end, _, word = name
    if len(word) > 2 and word not in _ORDINARY:
        return True
    if not text[start:end].istitle():
        return not word.isascii()
    if word in _DATES_AND_VERBS or word in FUNCTION_WORDS:  # "May 5", "5 May", "Will you"
        before, after = lower[max(0, start - 2) : start], lower[end : end + 2]
        is_date = before[:1].isdigit() or after[1:].isdigit()
        return not (is_date or (not before[:1].isalpha() and _AS_A_VERB.match(lower, end)))
    return True
