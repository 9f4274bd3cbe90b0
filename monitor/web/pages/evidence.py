"""Finds the scorers' evidence in the answer."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from scorers import Score

MOST_QUOTES = 50
MOST_REPEATS = 20


class Piece(NamedTuple):
    text: str
    dimensions: list[str]
    failed: bool = False


def marked(answer: str, scores: Mapping[str, Score]) -> list[Piece]:
    """The whole answer in pieces, each with the dimensions that quote it. Overlaps are joined."""
    spans = sorted(
        (start, start + len(quote), name)
        for name, score in scores.items()
        for quote in filter(str.strip, score.evidence[:MOST_QUOTES])
        for start in _places(answer, quote)
    )
    joined: list[tuple[int, int, dict[str, None]]] = []
    for start, end, name in spans:
        if joined and start < joined[-1][1]:
            first, last, names = joined[-1]
            joined[-1] = first, max(last, end), names | {name: None}
        else:
            joined.append((start, end, {name: None}))
    pieces, done = [], 0
    for start, end, names in joined:
        failed = any(scores[name].passed is False for name in names)
        pieces += [Piece(answer[done:start], []), Piece(answer[start:end], list(names), failed)]
        done = end
    return [*pieces, Piece(answer[done:], [])]


def _places(answer: str, quote: str) -> list[int]:
    """Where it stands apart, so that "5" is not marked in "2025"; failing that, the first place."""
    found = list(islice(_occurrences(answer, quote), MOST_REPEATS))
    apart = [at for at in found if _is_edge(answer, at) and _is_edge(answer, at + len(quote))]
    return apart or found[:1]


def _occurrences(answer: str, quote: str) -> Iterator[int]:
    at = answer.find(quote)
    while at >= 0:
        yield at
        at = answer.find(quote, at + len(quote))


def _is_edge(text: str, at: int) -> bool:
    return not (0 < at < len(text) and text[at - 1].isalnum() and text[at].isalnum())
