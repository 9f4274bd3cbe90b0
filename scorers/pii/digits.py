"""Numbers as people write them: groups of digits with separators between."""

import re
from collections import deque
from collections.abc import Container, Iterator

MIN_DIGITS = 6
MAX_DIGITS = 34
SEPARATORS = " -./()"
RUN = re.compile(rf"[0-9](?:[{re.escape(SEPARATORS)}]{{0,3}}+[0-9]){{{MIN_DIGITS - 1},}}+")
STARTS = r"(?<![A-Za-z0-9])(?<![0-9][.,])"
"""For a pattern: not inside a word or a decimal."""

_MOST_GROUPS = 7
_GROUP = re.compile(r"[0-9]+")
_NO_SEPARATORS = str.maketrans("", "", SEPARATORS + "+")


def compact(spelling: str) -> str:
    return spelling.translate(_NO_SEPARATORS).upper()


def numbers_within(text: str, endings: Container[str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and digits of each series of digit groups whose `ending` is among these."""
    for run in RUN.finditer(text):
        recent: deque[re.Match[str]] = deque(maxlen=_MOST_GROUPS)
        last_digits = ""
        for last in _GROUP.finditer(text, *run.span()):
            recent.appendleft(last)
            last_digits = ending(last_digits + last[0])
            if last_digits in endings:
                digits = ""
                for first in recent:
                    digits = first[0] + digits
                    if len(digits) > MAX_DIGITS:
                        break
                    if len(digits) >= MIN_DIGITS:
                        yield first.start(), last.end(), digits


def ending(digits: str) -> str:
    return digits[-MIN_DIGITS:]
