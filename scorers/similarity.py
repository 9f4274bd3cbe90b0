"""How close the answer's wording is to the expected answer."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from rapidfuzz.distance import Indel, Levenshtein

from scorers import porter
from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.score import Score
from scorers.text import chunks, without_punctuation, words

Algorithm = Literal[
    "exact",
    "contains",
    "levenshtein",
    "jaccard",
    "rouge1",
    "rouge2",
    "rouge_l",
    "rouge1_recall",
    "rouge2_recall",
]

_ROUGE_F1 = ("rouge1", "rouge2", "rouge_l")
_ON_CHARACTERS = ("exact", "contains", "levenshtein")
_MAX_ALIGNMENT_CELLS = 4 * 10**10
"""Alignment costs length times distance; this much takes a second or two."""


class _TooFarApart(Exception):
    pass


@dataclass(frozen=True)
class Similarity(BuiltinScorer):
    description = "The answer's wording is close to the expected answer."
    needs = ("expected_output",)
    default_threshold = 0.8

    algorithm: Algorithm = "rouge1"
    """`rouge1` is google-adk's `response_match_score`."""
    ignore_case: bool = True
    """Compare in lower case."""
    normalize: bool = True
    """Unify Unicode variants (NFKC) and runs of whitespace."""
    ignore_punctuation: bool | None = None
    """On by default for `rouge1`, `rouge2` and `rouge_l` only."""
    stem: bool | None = None
    """Compare English words by their stems. On by default for the same three."""

    def __post_init__(self) -> None:
        if self.algorithm not in get_args(Algorithm):
            raise ValueError(f"algorithm must be one of {', '.join(get_args(Algorithm))}")
        if self.stem and self.algorithm in _ON_CHARACTERS:
            raise ValueError(f"{self.algorithm} compares characters, so it cannot stem words")

    def __call__(self, interaction: Interaction) -> Score:
        if interaction.expected_output is None:
            return Score.skipped("no expected output")
        expected = self._prepare(interaction.expected_output)
        actual = self._prepare(interaction.output or "")
        try:
            if self.algorithm in _ON_CHARACTERS:
                score = self._compare_characters(expected, actual)
            else:
                score = self._compare_tokens(self._tokens(expected), self._tokens(actual))
        except _TooFarApart:
            return Score.error(
                f"the texts are too long and too different for {self.algorithm}; use rouge1"
            )
        return Score(score, f"{self.algorithm} similarity to the expected answer is {score:.2f}")

    def _prepare(self, text: str) -> str:
        if self.normalize:
            text = unicodedata.normalize("NFKC", text)
        if self.ignore_case:
            text = text.lower()
        if self.ignore_punctuation and self.algorithm not in _ROUGE_F1:
            text = without_punctuation(text)
        return " ".join(text.split()) if self.normalize else text

    def _tokens(self, text: str) -> list[str]:
        is_f1 = self.algorithm in _ROUGE_F1
        tokens = words(text) if is_f1 and self.ignore_punctuation is not False else chunks(text)
        if not (is_f1 if self.stem is None else self.stem):
            return tokens
        stems = {t: porter.stem(t) for t in set(tokens) if len(t) > 3 and t.isascii()}
        return [stems.get(token, token) for token in tokens]

    def _compare_characters(self, expected: str, actual: str) -> float:
        if self.algorithm == "exact" or not expected:
            return float(expected == actual)
        if self.algorithm == "contains":
            return float(expected in actual)
        return 1 - _distance(Levenshtein, expected, actual) / max(len(expected), len(actual))

    def _compare_tokens(self, expected: list[str], actual: list[str]) -> float:
        size = 2 if self.algorithm.startswith("rouge2") else 1
        if len(expected) < size:
            # google-adk gives 0 whenever the expected answer has no words.
            return float(expected == actual and self.algorithm != "rouge1")
        if self.algorithm == "rouge_l":
            total = len(expected) + len(actual)
            return (total - _distance(Indel, expected, actual)) / total
        wanted, given = _ngrams(expected, size), _ngrams(actual, size)
        if self.algorithm in _ROUGE_F1:
            return 2 * (wanted & given).total() / (wanted.total() + given.total())
        whole = wanted.keys() | given.keys() if self.algorithm == "jaccard" else wanted.keys()
        return len(wanted.keys() & given.keys()) / len(whole)


def _ngrams(tokens: list[str], size: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[start:] for start in range(size)), strict=False))


def _distance(metric: Any, expected: Sequence[str], actual: Sequence[str]) -> int:
    if len(expected) * len(actual) <= _MAX_ALIGNMENT_CELLS:
        return int(metric.distance(expected, actual))
    limit = _MAX_ALIGNMENT_CELLS // max(len(expected), len(actual))
    distance: int = metric.distance(expected, actual, score_cutoff=limit)
    if distance > limit:
        raise _TooFarApart
    return distance
