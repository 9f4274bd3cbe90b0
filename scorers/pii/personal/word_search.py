"""Searches that start from one word, and in a long text read only the stretches with their clue.

The longer a text, the more clues it has somewhere. If each search read all of it, the time would
grow faster than the text.
"""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from scorers.pii.finding import Finding
from scorers.pii.personal.fields import Subject

REACH = 100
"""No such search's clue, or match of its word, is longer."""

Stretches = Sequence[tuple[int, int]]
EVERYWHERE: Stretches = ((0, sys.maxsize - REACH),)


class WordSearch(ABC):
    clue: str

    @abstractmethod
    def __call__(
        self, text: str, lower: str, within: Subject | None, stretches: Stretches = EVERYWHERE
    ) -> Iterator[Finding]:
        """What is found wherever its word starts in these stretches."""


def matches_in(
    pattern: re.Pattern[str], lower: str, stretches: Stretches
) -> Iterator[re.Match[str]]:
    """Those that start in the stretches."""
    for start, end in stretches:
        for match in pattern.finditer(lower, start, end + REACH):
            if match.start() < end:
                yield match
