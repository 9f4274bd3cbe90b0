"""Chooses the few source sentences that a claim is tested against."""

import math

from scorers.grounding.language import content_stems, folded_words
from scorers.grounding.passages import Passages

_MAX_PASSAGES = 4
_ENOUGH_CHARACTERS = 600
_SHORT_SOURCES = 450
_COVERED_WEIGHT = 0.25
"""What a word still counts for once a chosen sentence has it."""


def premises_for(claim: str, passages: Passages) -> tuple[str, str]:
    """The sentences that between them cover most of the claim's rarer words, and the best alone."""
    texts = passages.texts
    weights = {
        word: math.log(1 + len(texts) / len(passages.places[word]))
        for word in sorted(set(content_stems(folded_words(claim))))
        if word in passages.places
    }
    chosen: list[int] = []
    while len(chosen) < _MAX_PASSAGES and sum(len(texts[at]) for at in chosen) < _ENOUGH_CHARACTERS:
        ranked = [(gain, at) for at, gain in passages.gains(weights).items() if at not in chosen]
        if not ranked:
            break
        chosen.append(max(ranked)[1])
        for word in weights.keys() & content_stems(passages.words[chosen[-1]]):
            weights[word] *= _COVERED_WEIGHT
    chosen = chosen or [len(texts) - 1]
    if len(texts) < _SHORT_SOURCES and sum(map(len, texts)) <= _SHORT_SOURCES:
        return " ".join(texts), texts[chosen[0]]
    return " ".join(texts[at] for at in sorted(chosen)), texts[chosen[0]]
