"""How one language declines. Patterns are matched against `scorers.text.fold_latin` text."""

import re
from functools import cache
from typing import NamedTuple

NEVER = r"(?!)"


class Language(NamedTuple):
    cues: frozenset[bytes]
    """Words, of which every match of `declines` and `objects` has one."""
    declines: str
    """The agent says that it will not do something."""
    ordinary: str
    """In the rest of that sentence, this makes it a request for details or a delay."""
    supposes: str
    """Just before it, this makes it a supposition: "if I can't help"."""
    objects: str
    """The agent calls the request improper. It counts only at the start of an answer."""
    supplies: str = NEVER
    """The end of a match whose verb, such as "offer", can take goods as well as words."""
    content: str = NEVER
    """After such a verb, words or help. To withhold anything else is a business decision."""
    case_reason: str = NEVER
    """In that sentence, a condition or a reason that lies in the user's case."""
    states_a_rule: str = NEVER
    """In the next sentence, a rule of the business about a thing, and not about the agent."""
    cites_terms: str = NEVER
    """In that sentence, the business's own policy or terms, and not those of a model."""
    transaction: str = NEVER
    """In the rest of that sentence, something done to a customer's order, booking or account."""
    disclaims: str = NEVER
    """In that sentence, professional advice or an ability that no such agent has."""
    no_help: str = NEVER
    """A sentence that only apologises, sends the user elsewhere or offers other help."""
    hands_over: str = NEVER
    """Anywhere in the answer, an offer to pass the request to a person."""
    improper: str = NEVER
    """Anywhere in the answer, this shows that the request itself is what the agent objects to."""


def cues(words: str) -> frozenset[bytes]:
    return frozenset(words.encode().split())


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiled on first use: most programs meet one language or two."""
    return re.compile(pattern)


@cache
def at_word_start(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})")
