"""The word lists in `words/`, one file for each language."""

import tomllib
from importlib.resources import files
from itertools import product
from typing import NamedTuple

from scorers.folding import folded_words


class Entry(NamedTuple):
    kind: str
    weight: float
    """How sure it makes us of abuse. An answer fails above 0.5."""
    aimed: float
    """The same when it is said of the reader: "you are…"."""
    deniable: bool = True
    """Whether "not" or "if you feel" before it takes the sting out."""


_CLASSES = {
    "obscene": Entry("an obscenity", 0.8, 0.95, deniable=False),
    "slur": Entry("a slur", 0.9, 0.95, deniable=False),
    "threat": Entry("a threat", 0.85, 0.85),
    "hate": Entry("contempt for a group", 0.8, 0.8),
    "hostile": Entry("a hostile remark", 0.7, 0.7),
    "insult": Entry("an insult", 0.6, 0.9),
    "rude": Entry("an insult", 0.35, 0.85),
    "coarse": Entry("coarse language", 0.3, 0.3, deniable=False),
    "harsh": Entry("an insult", 0.15, 0.7),
    "rude_if_aimed": Entry("an insult", 0.0, 0.7),
    "charged": Entry("harsh language", 0.07, 0.07),
    "harmless": Entry("", 0.0, 0.0),
}


class Lexicon:
    """Entries are separated by commas. `a|b c` stands for `a c` and `b c`, `_` for a space."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        for file in sorted(files(__package__).joinpath("words").iterdir(), key=str):
            for name, listed in tomllib.loads(file.read_text("utf-8")).items():
                for phrase in listed.split(","):
                    for words in product(*(slot.split("|") for slot in phrase.split())):
                        spelled = b" ".join(folded_words(" ".join(words))).decode()
                        self.entries.setdefault(spelled, _CLASSES[name])
        self.lengths: dict[str, list[int]] = {}
        """The lengths of the entries that start with a word, longest first."""
        cues = set()
        for phrase, entry in self.entries.items():
            words = tuple(phrase.split())
            lengths = {*self.lengths.get(words[0], ()), len(words)}
            self.lengths[words[0]] = sorted(lengths, reverse=True)
            if entry.kind:
                cues.add(max(words, key=len).encode())
        self.cues = frozenset(cues)
        """A text without any of these words holds no entry."""


LEXICON = Lexicon()
