"""One source, read as far as the claims require, and once however many turns repeat it."""

import re
import threading
from contextlib import suppress

import msgspec
from cachetools import LRUCache

from scorers.grounding.dates import Moments
from scorers.grounding.figures import (
    SPELLING_WORDS,
    Figure,
    figures_in_digits,
    figures_in_words,
    figures_near_durations,
)
from scorers.grounding.language import content_stems
from scorers.grounding.lazy import cached_property
from scorers.grounding.records import Records
from scorers.jsontext import decoded, loads
from scorers.text import fold, folded_words, pieces, sentences

OVERHEAD = 100
"""What keeping and reading any text costs, in characters."""

_CACHED_CHARACTERS = 400_000
_MAX_PASSAGE_LENGTH = 400
_MAX_PLACES = 64
"""A word in more sentences than this tells little, and searching them all would be quadratic."""
_HUMP_IN_KEY = re.compile(r"""[A-Z](?<=[a-z].)(?=\w{0,40}+["']:)""")
_DATA = re.compile(
    r"""\s*+(?:[\[{\s]*\{\s*["'}]|\[\s*[]"'\[]|\[\s*+-?[0-9.]++(?:,\s*+-?[0-9]|\s*+\]\s*\Z))"""
)
_ESCAPE = re.compile(r'\\(?:[nrt"/\\]|u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*+)')
_ESCAPED = {"\\n": "\n", "\\r": " ", "\\t": " ", '\\"': '"', "\\/": "/", "\\\\": "\\"}
_CSV = re.compile(r"(?:[A-Za-z_][\w ]{0,40}+,)++[A-Za-z_][\w ]{0,40}+\r?\n")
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
        self._written = written
        self.is_data = is_data(written)

    @cached_property
    def text(self) -> str:
        text = readable(self._written)
        return _HUMP_IN_KEY.sub(r"_\g<0>", text) if self.is_data else text

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(folded_words(self.folded))

    @cached_property
    def moments(self) -> Moments:
        return Moments(self.folded)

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
    def durations(self) -> list[float]:
        """In seconds: those in digits, and then those in words."""
        figures = figures_near_durations(self.moments.rest) + self.spelled_figures
        return [seconds for figure in figures if (seconds := figure.seconds) is not None]

    @cached_property
    def records(self) -> Records:
        return Records(decoded(self._written))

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


def is_data(text: str) -> bool:
    """JSON, a printed Python dict, JSON that was cut short, or JSON after a line of prose."""
    if _DATA.match(text):
        return True
    text = text[: 10 * _CHARACTERS_PER_FIELD]
    has_fields = ":" in text and ('":' in text or "':" in text)
    return has_fields and len(_FIELD.findall(text)) > max(2, len(text) / _CHARACTERS_PER_FIELD)


def readable(written: str) -> str:
    """Spaces keep [1,200] from reading as one number, and escapes from joining on to words."""
    text, opening = written, written[:_CHARACTERS_PER_FIELD]
    if _DATA.match(text):
        if '": ' not in opening or "\n" in opening:
            with suppress(ValueError, RecursionError):
                text = msgspec.json.format(text, indent=0)
    elif "\n" in opening and _CSV.match(opening) and '"' not in text:
        return text.replace(",", ", ")
    elif "\\" not in text or '":' not in opening:
        return text
    return _ESCAPE.sub(_unescaped, text) if "\\" in text else text


def _unescaped(escape: re.Match[str]) -> str:
    return _ESCAPED.get(escape[0]) or loads(f'"{escape[0]}"')
