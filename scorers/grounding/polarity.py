"""Notices an English claim that denies, or reverses, a source's closest sentence or its status."""

import re
from heapq import nlargest
from typing import Literal

from scorers.grounding.language import FUNCTION_WORDS, content_stems, stem, word_set
from scorers.grounding.lazy import cached_property
from scorers.grounding.source_text import Passages, source_text
from scorers.grounding.sources import MAX_READ, Sources
from scorers.text import fold

Conflict = Literal["denial", "reversal"]
"""A denial has no counterpart in the sources; a reversal copies a sentence but for its sense."""

_NEGATIONS = word_set("not no never t cannot non")
_NEGATIVE_SENSE = _NEGATIONS | word_set(
    """without neither nor none nothing unable unavailable ineligible false null 0 lack lacks
    failed error prohibited forbidden banned excluded excludes except denied refused free"""
)
# "Not after 30 days" and "within 30 days" agree, so sentences that differ in these are left be.
_QUALIFIERS = word_set(
    "if unless only after before within until than under over above below all some but other"
)
_OPPOSITE_GROUPS = (
    ("increase increased increases rose risen grew", "decrease decreased decreases reduced fell"),
    ("higher highest", "lower lowest"),
    ("maximum", "minimum"),
    ("approved accepted granted", "rejected denied declined refused"),
    ("succeeded successful successfully success", "failed unsuccessful"),
    ("confirmed shipped active", "cancelled canceled"),
    ("open", "closed"),
    ("enabled", "disabled"),
    ("allowed permitted", "prohibited forbidden banned"),
    ("included includes", "excluded excludes"),
    ("required mandatory", "optional"),
    ("available", "unavailable"),
    ("valid", "invalid expired"),
    ("eligible", "ineligible"),
    ("paid", "unpaid"),
    ("won", "lost"),
)
_OPPOSITES = {
    word: word_set(other)
    for pair in _OPPOSITE_GROUPS
    for side, other in (pair, pair[::-1])
    for word in side.split()
}
_OPPOSED = frozenset(_OPPOSITES)
_NEGATED = re.compile(r"n(?:(?<![a-z].)(?:o[tn]?|ever)|not|'t)[ -](?:be |been |an? )?([a-z]++)")
_HEDGES = word_set("if be being can could will would may might should once when after until on")
_STRETCH = 600
_STRETCHES = 3
_STRETCH_OF_TEXT = re.compile(rf".{{1,{_STRETCH}}}(?:\Z|[.!?] |\n)|.{{1,{_STRETCH}}}", re.DOTALL)
_SHORT_CLAIM = 10
_NEAR_COPY = 0.8
_RELATED = 0.6


class Polarity:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def may_conflict(self, words: list[str]) -> bool:
        """A quick test for a claim about tool results, of which only a reversal counts."""
        is_comparable = len(words) <= _SHORT_CLAIM or self._prose
        if is_comparable and not _OPPOSED.isdisjoint(words) and self._opposites(words):
            return True
        if not self._prose:
            return False
        if _NEGATIONS.isdisjoint(words):
            return self._may_drop_a_negation(words)
        return self._is_near_copy(words)

    def conflict(self, words: list[str], unknown_count: int = 0) -> Conflict | None:
        denies = not _NEGATIONS.isdisjoint(words)
        opposites = self._opposites(words)
        if opposites and not denies and self._is_only_status(opposites, words):
            return "reversal"
        opposites = {word for word in opposites if word in self._prose}
        if not self._prose or not (
            denies or opposites or (unknown_count <= 1 and self._may_drop_a_negation(words))
        ):
            return None
        stems = set(content_stems(words))
        passages = self._passages_about(stems)
        shared = passages.gains(dict.fromkeys(stems, 1.0))
        most = max(shared.values(), default=0)
        closest = [passages.words[place] for place, count in shared.items() if count == most]
        if opposites and most >= max(1, _RELATED * (len(stems) - 1)):
            plain = [each for each in closest if _NEGATIONS.isdisjoint(each)]
            if not denies and any(not opposites.isdisjoint(each) for each in plain):
                return "reversal"
        if most >= max(2, _NEAR_COPY * len(stems)) and all(_reverses(words, c) for c in closest):
            return "reversal"
        related = (passages.words[at] for at, n in shared.items() if n >= max(2, _RELATED * most))
        if denies and all(_NEGATIVE_SENSE.isdisjoint(each) for each in related):
            return "denial"
        return None

    def _is_only_status(self, opposites: set[str], words: list[str]) -> bool:
        """Whether a short claim is about a record whose status is the opposite of what it says."""
        if not _HEDGES.isdisjoint(words) or len(words) > _SHORT_CLAIM:
            return False
        latest = self._sources.retrieved[-1]
        is_status = any(f'": "{word}"' in latest.folded for word in opposites)
        return is_status and not latest.vocabulary.isdisjoint(set(words) - FUNCTION_WORDS)

    def _opposites(self, words: list[str]) -> set[str]:
        """The sources' words that are opposed to words of the claim which they lack."""
        has_word = self._sources.has_word
        return {
            opposite
            for word in _OPPOSED.intersection(words)
            if not has_word(word)
            for opposite in _OPPOSITES[word]
            if has_word(opposite)
        }

    def _may_drop_a_negation(self, words: list[str]) -> bool:
        if self._sources.has_documents and len(words) <= _SHORT_CLAIM:  # the quicker test first
            return self._is_near_copy(words) and not self._negated.isdisjoint(words)
        return not self._negated.isdisjoint(words) and self._is_near_copy(words)

    def _is_near_copy(self, words: list[str]) -> bool:
        stems, text = set(content_stems(words)), self._prose
        return sum(map(text.__contains__, stems)) >= max(2, _NEAR_COPY * len(stems))

    def _passages_about(self, stems: set[str]) -> Passages:
        """Of long sources, only the stretches that share most words with the claim."""
        prose = self._sources.prose
        if sum(map(len, prose)) <= _STRETCHES * _STRETCH:
            return source_text("\n".join(prose)).passages
        shared = {text: sum(map(folded.__contains__, stems)) for text, folded in self._stretches}
        return Passages("\n".join(nlargest(_STRETCHES, shared, key=shared.__getitem__)))

    @cached_property
    def _stretches(self) -> list[tuple[str, str]]:
        found = [each for text in self._sources.prose for each in _STRETCH_OF_TEXT.findall(text)]
        return [(text, fold(text)) for text in found[-MAX_READ // _STRETCH :]]

    @cached_property
    def _prose(self) -> str:
        return fold("\n".join(self._sources.prose)[-MAX_READ:])

    @cached_property
    def _negated(self) -> set[str]:
        return set(_NEGATED.findall(self._prose)) - FUNCTION_WORDS


def _reverses(claim: list[str], passage: list[str]) -> bool:
    """Whether one of the two negates a word that the other plainly affirms."""
    negative, positive = (passage, claim) if _NEGATIONS.isdisjoint(claim) else (claim, passage)
    places = [at for at, word in enumerate(negative) if word in _NEGATIONS]
    if len(places) != 1 or not _NEGATIVE_SENSE.isdisjoint(positive):
        return False
    if _QUALIFIERS.intersection(claim) != _QUALIFIERS.intersection(passage):
        return False
    negated = content_stems(negative[places[0] + 1 :])[:1]
    return bool(negated) and negated[0] in map(stem, positive)
