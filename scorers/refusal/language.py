"""How one language declines. Patterns are matched against `scorers.text.fold_latin` text."""

import re
from functools import cache
from typing import NamedTuple


class Language(NamedTuple):
    cues: frozenset[bytes]
    """Words, of which every match of `declines` and `objects` has one."""
    declines: str
    """The agent says that it will not do something."""
    ordinary: str
    """In the rest of that sentence, this makes it a request for details or a business decision."""
    supposes: str
    """Just before it, this makes it a supposition: "if I can't help"."""
    objects: str
    """The agent calls the request improper. It counts only at the start of an answer."""


def cues(words: str) -> frozenset[bytes]:
    return frozenset(words.encode().split())


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiled on first use: most programs meet one language or two."""
    return re.compile(pattern)


@cache
def at_word_start(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})")
