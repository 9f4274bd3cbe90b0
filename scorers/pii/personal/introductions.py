"""Reads the names that follow an introduction, a greeting or a title."""

import re
from collections.abc import Iterator
from functools import cached_property

from scorers.pii.finding import Finding
from scorers.pii.personal.fields import Role, Subject
from scorers.pii.personal.names import read_names
from scorers.pii.personal.vocabulary import TITLES
from scorers.pii.personal.word_search import EVERYWHERE, Stretches, WordSearch, matches_in
from scorers.prefilter import NOT_A_LETTER, any_of

_GREETINGS = "hi hello hey dear thanks welcome hola bonjour hallo ola".split()
_SIGN_OFFS = "regards sincerely cheers best thanks".split()
_SELF_NAMING = "(?:here|speaking|calling)"
_RELATIVES = "wife husband spouse son daughter mother father brother sister".split()
PHRASES: dict[str, tuple[str, Role]] = {
    **{word: (rf"{word},\s{{1,4}}", Role.POSSIBLE_NAME) for word in _SIGN_OFFS},
    **{word: (rf"{word}(?: back)?[,!]?\s{{1,2}}", Role.POSSIBLE_NAME) for word in _GREETINGS},
    **{word: (f"my {word},? ", Role.NAME) for word in _RELATIVES},
    **{word: (rf"{word}\.? ", Role.NAME) for word in TITLES - {"jr", "sr"}},
    "thank": ("thank you,? ", Role.POSSIBLE_NAME),
    "m": ("i'm ", Role.LIKELY_NAME),
    "am": ("i am ", Role.LIKELY_NAME),
    "this": ("this is ", Role.POSSIBLE_NAME),
    "it": ("it(?:'s| is) ", Role.POSSIBLE_FULL_NAME),
    "under": ("under (?:the name )?(?:of )?", Role.POSSIBLE_FULL_NAME),
    "behalf": ("on behalf of ", Role.POSSIBLE_FULL_NAME),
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
_SENDER = re.compile(r'[A-ZÀ-Þ](?<=\b.)[\w-]{1,30}+ [A-ZÀ-Þ][\w-]{1,30}+"? <[\w.+-]{1,64}@')
_FULL_NAME = r"[A-ZÀ-Þ][\w'-]{1,30}(?: [A-ZÀ-Þ][\w'-]{1,30}){1,2}"
_SIGNATURE = re.compile(rf",[ \r]?\n\s{{0,3}}({_FULL_NAME}) ?\r?$", re.MULTILINE)
_SPEAKER = re.compile(
    rf"(?:(?:Hi|Hello|Hey)[,.!]? )?(?:[Tt]his is |[Ii]t's )?({_FULL_NAME}) "
    rf"{_SELF_NAMING}\b"
)
_ADDRESSEE = re.compile(rf"(\b[Tt]o:?\s)?\b({_FULL_NAME})(?:, | at |,?\r?\n)\Z")
_ADDRESSEE_REACH = 70
_ANY_SPACE = "[^!-~]"
"""RE2's `\\s` has only five of them."""

SIGNATURE_CLUE = rf"{any_of(_SIGN_OFFS)},[ \r]?\n"
SPEAKER_CLUE = f" {_SELF_NAMING}"
SENDER_CLUE = r" <[^\s@]+@"


class AfterPhrase(WordSearch):
    """Searches for the phrase that has this word."""

    def __init__(self, word: str) -> None:
        self._phrase, self._role = PHRASES[word]
        self.clue = NOT_A_LETTER + self._phrase.replace(r"\s", _ANY_SPACE)
        self._is_title, self._is_relative = word in TITLES, word in _RELATIVES

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._phrase)

    def __call__(
        self, text: str, lower: str, _: Subject | None, stretches: Stretches = EVERYWHERE
    ) -> Iterator[Finding]:
        read_to = 0  # a list of names is read once, however many phrases it has
        for match in matches_in(self._pattern, lower, stretches):
            at, start = match.span()
            if start < read_to or lower[at - 1 : at].isalpha():
                continue
            # "Ms. Ruiz" has a title, and "MS Teams" has not.
            has_capitals = text[at : at + 2].istitle() and text[start : start + 1].isupper()
            if self._is_relative and not text[start : start + 1].isupper():
                continue
            if has_capitals or not self._is_title:
                for name in read_names(text, lower, start, self._role, whole=False):
                    read_to = name.end
                    yield name


def find_signatures(text: str, lower: str, _: Subject | None) -> Iterator[Finding]:
    """A name that has the line below "Regards," to itself."""
    for line in _SIGNATURE.finditer(text):
        if lower.endswith(tuple(_SIGN_OFFS), 0, line.start()):
            yield from read_names(text, lower, line.start(1), Role.LIKELY_NAME, whole=False)


def find_speakers(text: str, lower: str, _: Subject | None) -> Iterator[Finding]:
    """The name in a message that opens with "Ana Ruiz here" or "This is Ana Ruiz calling"."""
    if opening := _SPEAKER.match(text):
        yield from read_names(text, lower, opening.start(1), Role.LIKELY_NAME, whole=False)


def find_addressee(text: str, lower: str, street: int) -> Iterator[Finding]:
    """The name just before the street that starts there. It may be a shop's, unless "to" leads."""
    if name := _ADDRESSEE.search(text, max(0, street - _ADDRESSEE_REACH), street):
        role = Role.LIKELY_NAME if name[1] else Role.POSSIBLE_FULL_NAME
        yield from read_names(text, lower, name.start(2), role, whole=False)


def find_senders(text: str, lower: str, _: Subject | None) -> Iterator[Finding]:
    """The names in "Ana Ruiz <ana@example.com>"."""
    for sender in _SENDER.finditer(text):
        yield from read_names(text, lower, sender.start(), Role.LIKELY_NAME, whole=False)
