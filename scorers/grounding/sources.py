"""Everything that the agent was given, indexed only as far as the claims require."""

import re
from functools import cached_property
from typing import Any

import msgspec

from scorers.grounding.language import STEM_LENGTH, content_stems, stem
from scorers.interaction import Interaction
from scorers.jsontext import as_text, decoded
from scorers.text import fold, folded_words, pieces, sentences, spaced_words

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


_MAX_SEARCHES = 200
"""Each search reads all the sources, so their number is bounded to keep the cost linear."""

_FEW_WORDS = 6
"""Searching for this many is quicker than indexing the sources."""

_ENDINGS = ("", "s", "e", "es", "ed", "ing")
_HUMP_IN_KEY = re.compile(r'[A-Z](?<=[a-z].)(?=\w{0,40}+":)')
_GOES_ON = re.compile(r"\w|[.,][0-9]| (?:[0-9]|thousand|[mb]illion)", re.IGNORECASE)


class Sources:
    def __init__(self, interaction: Interaction) -> None:
        self.interaction = interaction
        calls = interaction.tool_calls
        self.documents = [text for text in map(_readable, interaction.context) if text.strip()]
        self.results = [text for call in calls if (text := _readable(call.result)).strip()]
        self.retrieved = "\n".join(self.documents + self.results)
        self.retrieved_words = spaced_words(self.retrieved)
        self._searches = 0

    def quotes(self, claim: str) -> bool:
        """Whether the claim stands in a document or tool result, letter for letter."""
        self._searches += 1
        start = self.retrieved.find(claim) if self._searches <= _MAX_SEARCHES else -1
        if start < 0:
            return False
        end = start + len(claim)
        return not (self.retrieved[start - 1 : start] + self.retrieved[end : end + 1]).strip(' \n"')

    def mentions(self, phrase: str) -> bool:
        """Whether a phrase stands on its own in what was retrieved. A shortcut, which may miss."""
        text, start = self.retrieved, -1
        while self._searches < _MAX_SEARCHES:
            self._searches += 1
            start = text.find(phrase, start + 1)
            if start < 0:
                break
            is_start = not text[start - 1 : start].strip(' \n"(#')
            if is_start and not _GOES_ON.match(text, start + len(phrase)):
                return True
        return False

    def lacks(self, words: list[str]) -> list[str]:
        """Those of these folded words that are in no source."""
        if len(words) <= _FEW_WORDS and self._searches < _MAX_SEARCHES:
            self._searches += len(words)
            words = [word for word in words if f" {word} " not in self.retrieved_words]
        return [word for word in words if word not in self.vocabulary]

    def has_stem_of(self, word: str) -> bool:
        root = stem(word)
        if len(root) == STEM_LENGTH:
            return root in self._beginnings
        return any(root + ending in self.vocabulary for ending in _ENDINGS)

    @cached_property
    def conversation(self) -> str:
        run = self.interaction
        calls = (
            f"{call.name} {_readable(call.args)} {call.error or ''}" for call in run.tool_calls
        )
        turns = (message.content for message in run.history)
        earlier = (
            f"{call.name} {_readable(call.result)} {call.error or ''}" for call in run.earlier_calls
        )
        return "\n".join([run.instructions or "", *turns, *earlier, run.input or "", *calls])

    @cached_property
    def text(self) -> str:
        return f"{self.conversation}\n{self.retrieved}"

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def retrieved_vocabulary(self) -> set[str]:
        return set(self.retrieved_words.split())

    @cached_property
    def vocabulary(self) -> set[str]:
        return self.retrieved_vocabulary.union(folded_words(self.conversation))

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.text)

    @cached_property
    def _beginnings(self) -> set[str]:
        return {word[:STEM_LENGTH] for word in self.vocabulary}


def _readable(value: Any) -> str:
    value = decoded(value)
    if value is None or isinstance(value, str):
        return value or ""
    # Spaces keep [1,200] from reading as one number, and escapes from joining on to words.
    spaced = msgspec.json.format(as_text(value), indent=0)
    if "\\" in spaced:
        spaced = spaced.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')
    return spaced if spaced.islower() else _HUMP_IN_KEY.sub(r"_\g<0>", spaced)
