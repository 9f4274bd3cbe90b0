"""Evidence: exact parts of a text, cut only where no private value can be."""

import re

from scorers.score import Score

NO_ANSWER = Score.skipped("there is no answer to read")
MAX_QUOTES = 10

_REACH = 240
_QUOTE_END = re.compile(r"(?<=[^\W\d][.!?])\s+|(?<=[。！？])|\n\s*")
_BETWEEN_WORDS = re.compile(r'(?<=[^\W\dA-Z]{2}) (?=[^\W\dA-Z]{2})|(?<=,)(?=")|(?<=[，、。])')


def sentence_around(text: str, start: int, end: int) -> str:
    """The sentence that holds a match; of a very long one, the words nearby."""
    low, high = max(0, start - _REACH), end + _REACH
    first, last = 0 if low == 0 else start, len(text) if high >= len(text) else end
    if ends := list(_QUOTE_END.finditer(text, low, start)):
        first = ends[-1].end()
    elif low and (gap := _BETWEEN_WORDS.search(text, low, start)):
        first = gap.end()
    if stop := _QUOTE_END.search(text, end, high):
        last = stop.start()
    elif last == end and (gaps := list(_BETWEEN_WORDS.finditer(text, end, high))):
        last = gaps[-1].start()
    return text[first:last].strip()


def opening(text: str) -> str:
    """The start of a text that may be long, such as an error with its stack trace."""
    gap = _BETWEEN_WORDS.search(text, _REACH)
    return text[: gap.start()] if gap else text
