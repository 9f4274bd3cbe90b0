"""The sources as sentences, searchable by the words of a claim."""

from scorers.grounding.language import content_stems, folded_words
from scorers.text import pieces, sentences

_MAX_LENGTH = 400
_MAX_PLACES = 64
"""A word in more sentences than this tells little, and searching them all would be quadratic."""


class Passages:
    def __init__(self, text: str) -> None:
        self.texts = [
            p for whole in dict.fromkeys(sentences(text)) for p in pieces(whole, _MAX_LENGTH)
        ]
        self.words = [folded_words(passage) for passage in self.texts]
        self.places: dict[str, list[int]] = {}
        for place, words in enumerate(self.words):
            for word in set(content_stems(words)):
                self.places.setdefault(word, []).append(place)

    def gains(self, weights: dict[str, float]) -> dict[int, float]:
        """For each passage that has any of these stems, the sum of their weights."""
        gains: dict[int, float] = {}
        for word, weight in weights.items():
            for place in self.places.get(word, [])[-_MAX_PLACES:]:
                gains[place] = gains.get(place, 0) + weight
        return gains
