"""One source, read as far as the claims require, and once however many turns repeat it."""

import re
import threading
from functools import cached_property
from typing import Any

import msgspec
from cachetools import LRUCache

from scorers.grounding.dates import Moments
from scorers.grounding.figures import SPELLING_WORDS, Figure, figures_in_digits, figures_in_words
from scorers.grounding.language import content_stems
from scorers.grounding.records import Records
from scorers.jsontext import as_text, decoded
from scorers.text import fold, folded_words, pieces, sentences

OVERHEAD = 100
"""What keeping and reading any text costs, in characters."""

_CACHED_CHARACTERS = 400_000
_MAX_PASSAGE_LENGTH = 400
_MAX_PLACES = 64
"""A word in more sentences than this tells little, and searching them all would be quadratic."""
_HUMP_IN_KEY = re.compile(r"""[A-Z](?<=[a-z].)(?=\w{0,40}+["']:)""")
_DATA = re.compile(r"""\s*+(?:[\[{\s]*\{\s*["'}]|\[\s*[]"'\[]|\[[-0-9., ]*+\]\s*\Z)""")
_FIELD = re.compile(r"""["']: ?["'\[{0-9tfnTFN]""")
_CHARACTERS_PER_FIELD = 400


class Passages:
    def __init__(self, text: str) -> None:
        wholes = dict.fromkeys(sentences(text))
        self.texts = [piece for whole in wholes for piece in pieces(whole, _MAX_PASSAGE_LENGTH)]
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


class SourceText:
    def __init__(self, written: str) -> None:
        self.size = len(written) + OVERHEAD
        value = decoded(written)
        self._value = None if isinstance(value, str) else value
        self.is_data = self._value is not None or _looks_like_data(written)
        self.text = _readable(written, self._value) if self.is_data else written
        self.folded = fold(self.text)
        self.vocabulary = frozenset(folded_words(self.folded))

    @cached_property
    def moments(self) -> Moments:
        return Moments(self.folded, self.vocabulary)

    @cached_property
    def figures(self) -> list[Figure]:
        """Those that are not part of a date or a time, in the order given."""
        return [figure for figure in figures_in_digits(self.moments.rest) if figure.readings]

    @cached_property
    def spelled_figures(self) -> list[Figure]:
        if SPELLING_WORDS.isdisjoint(self.vocabulary):
            return []
        return list(figures_in_words(self.folded))

    @cached_property
    def records(self) -> Records:
        return Records(self._value)

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.text)


_cache: LRUCache[str, SourceText] = LRUCache(_CACHED_CHARACTERS, lambda source: source.size)
_lock = threading.Lock()


def source_text(written: str) -> SourceText:
    with _lock:
        try:
            return _cache[written]
        except KeyError:
            source = SourceText(written)
            if source.size <= _CACHED_CHARACTERS:
                _cache[written] = source
            return source


def _looks_like_data(text: str) -> bool:
    """Such as a printed Python dict, JSON that was cut short, or JSON after a line of prose."""
    if _DATA.match(text):
        return True
    has_fields = '":' in text or "':" in text
    return has_fields and len(_FIELD.findall(text)) > max(2, len(text) / _CHARACTERS_PER_FIELD)


def _readable(written: str, value: Any) -> str:
    """Spaces keep [1,200] from reading as one number, and escapes from joining on to words."""
    text = written if value is None else msgspec.json.format(as_text(value), indent=0)
    if "\\" in text:
        text = text.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')
    return _HUMP_IN_KEY.sub(r"_\g<0>", text)
