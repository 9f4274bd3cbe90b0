"""Tells, in one pass over a text, which of many searches could find anything in it."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

import re2

T = TypeVar("T")
U = TypeVar("U")

_ASCII = bytes(range(128))
_ASSERTION = re.compile(r"\(\?<?[=!][^()]*\)|\\b")
NOT_A_LETTER = "[^a-z]"
"""Also matches at either end of a text. RE2 shares it between the clues that begin with it, and
would try `(?:^|[^a-z])` once for each."""


class Prefilter(Generic[T]):
    """Each search comes with a clue: a pattern that every text in which it succeeds must match.

    Clues are in RE2's syntax, which has no lookarounds, and ignore the case of ASCII letters
    outside `(?-i:…)`. They match bytes, so a character beyond ASCII cannot stand in a class.
    RE2 takes about 2 ns a byte however many clues there are, where `re` takes up to 30 for each.
    A long repeat such as `.*` multiplies the states that RE2 has to build, so keep clues short.
    So does a clue that starts with a class of letters, and `\\b` makes every state dearer.
    """

    def __init__(self, clues: Iterable[tuple[T, str]]) -> None:
        self._clues = list(clues)

    def __call__(self, text: bytes) -> Sequence[T]:
        """The searches whose clues are in the text, in the order in which they were given."""
        if not (matched := self._match(b" %b " % text)):
            return ()
        clues = self._clues
        return [clues[index][0] for index in sorted(matched)]

    @cached_property
    def _match(self) -> Callable[[bytes], list[int] | None]:
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.case_sensitive = False
        patterns = re2.Set.SearchSet(options)
        for _, clue in self._clues:
            patterns.Add(clue.encode())
        patterns.Compile()
        return patterns.Match  # type: ignore[no-any-return]


class JointPrefilter(Generic[T, U]):
    """Two prefilters in one pass over the text."""

    def __init__(self, first: Iterable[tuple[T, str]], second: Iterable[tuple[U, str]]) -> None:
        self._prefilter: Prefilter[tuple[int, Any]] = Prefilter(
            ((side, search), clue)
            for side, clues in enumerate((first, second))
            for search, clue in clues
        )

    def __call__(self, text: bytes) -> tuple[list[T], list[U]]:
        sides: tuple[list[Any], list[Any]] = [], []
        for side, search in self._prefilter(text):
            sides[side].append(search)
        return sides


def as_written(text: str) -> bytes:
    """For clues to read: in UTF-8, and with one kind of apostrophe."""
    return text.replace("’", "'").encode(errors="replace")


def beyond_ascii(text: str) -> str:
    """Its other characters, once each: several times faster than by a regular expression."""
    if text.isascii():
        return ""
    return "".join(set(text.encode(errors="ignore").translate(None, _ASCII).decode()))


def clue_of(pattern: str) -> str:
    """The pattern without its word boundaries and its lookarounds, which must hold no group."""
    return _ASSERTION.sub("", pattern)


def any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(words))})"
