"""Checks each claim of an answer against the sources, by its facts and by its wording."""

import math
import re

from msgspec import Struct

from scorers.grounding.claims import CHATTER, COURTESY, assertion_of, claims_of, without_clauses
from scorers.grounding.facts import Facts
from scorers.grounding.language import (
    ENGLISH,
    FUNCTION_WORDS,
    GERMAN,
    folded_words,
    is_prose,
    language_of,
)
from scorers.grounding.names import Names
from scorers.grounding.polarity import Polarity
from scorers.grounding.sources import Sources

NEW_SUBJECT = "a statement whose words are in no source"

_NO_NEWS = re.compile(
    r"\b(?:passage|source|document|context|answer)|^(?:if|in short|in summary|overall)\b|:\W*$",
    re.I,
)
_INVENTED_WORDS = 5
_INVENTED_SHARE = 0.8
_SHARE_OF_ONE_LANGUAGE = 0.4
_DOUBT_OF_A_DENIAL = 0.5
_DOUBTFUL_NOVELTY = 0.4


class Claim(Struct):
    text: str
    """As it stands in the answer."""
    faults: list[str]
    statement: str = ""
    """What it says of the world; empty where the wording cannot or need not be checked."""
    is_statement: bool = True
    """False for questions and pleasantries."""
    word_count: int = 0
    unknown_count: int = 0
    is_denial: bool = False
    strays: bool = False
    """Whether much of it is foreign to the documents that it should rest on."""

    @property
    def novelty(self) -> float:
        """The share of its words that are in no source, discounted if there are few."""
        return self.unknown_count / (self.word_count + 3)


class Review:
    def __init__(self, answer: str, sources: Sources) -> None:
        self._sources = sources
        self._facts = Facts(sources, answer)
        self._names = Names(sources, self._facts.quantities, answer)
        self._polarity = Polarity(sources)
        self._answer = answer
        self._language: str | None = None
        self._word_count = self._unknown_count = 0
        self.is_translated = False
        self.claims = [self._check(text) for text in claims_of(answer)]

    @property
    def is_english(self) -> bool:
        return self._language in (ENGLISH, None) and not self.is_translated

    @property
    def doubt(self) -> float:
        """From 0 up: new words in the whole answer and in its weakest claim, and denials."""
        overall = self._unknown_count / math.sqrt(self._word_count + 1) / 2
        weakest = max((claim.novelty for claim in self.claims), default=0.0)
        return overall + weakest + _DOUBT_OF_A_DENIAL * any(c.is_denial for c in self.claims)

    def _check(self, text: str) -> Claim:
        if self._sources.quotes(text):
            self._word_count += text.count(" ") // 2
            return Claim(text, [])
        assertion = assertion_of(text)
        words = folded_words(assertion)
        claim = Claim(text, self._facts.unsupported(assertion, set(words)))
        content, unknown = self._content(words)
        if self._language is None and (unknown or not assertion.isascii()):
            self._settle_language()
        if self.is_translated:
            return claim
        statement = without_clauses(CHATTER, assertion)
        if statement != assertion:
            assertion = without_clauses(COURTESY, assertion)
            content, unknown = self._content(words := folded_words(assertion))
        self._word_count += len(content)
        self._unknown_count += self._count_new(unknown)
        if self._language != GERMAN:  # where every noun has a capital
            claim.faults += self._names.unsupported(assertion, set(unknown))
        if statement != assertion:
            content, unknown = self._content(words := folded_words(statement))
        claim.is_statement = bool(content)
        if content:
            claim.statement = statement
            claim.word_count, claim.unknown_count = len(content), self._count_new(unknown)
            self._check_wording(claim, words, set(unknown))
        return claim

    def _check_wording(self, claim: Claim, words: list[str], unknown: set[str]) -> None:
        if not self.is_english:
            return
        conflict = self._polarity.conflict(words, unknown)
        claim.is_denial = conflict is not None
        if conflict == "reversal":
            claim.faults.append("the opposite of what a source says")
        # An answer puts data into words of its own, but should take a document's subject from it.
        if claim.novelty >= _DOUBTFUL_NOVELTY and self._sources.documents:
            claim.strays = not _NO_NEWS.search(claim.text)
        least = max(_INVENTED_WORDS, _INVENTED_SHARE * claim.word_count)
        if claim.strays and claim.unknown_count >= least:
            claim.faults.append(NEW_SUBJECT)

    def _content(self, words: list[str]) -> tuple[list[str], list[str]]:
        """The words that carry meaning, and those of them that are in no source."""
        content = [word for word in words if word not in FUNCTION_WORDS]
        return content, self._sources.lacks([word for word in content if not word[0].isdigit()])

    def _count_new(self, unknown: list[str]) -> int:
        return len(unknown) - sum(map(self._sources.has_stem_of, unknown))

    def _settle_language(self) -> None:
        used, given = set(folded_words(self._answer)), self._sources.retrieved_vocabulary
        self._language = language = language_of(used)
        if is_prose(used, language) or language != ENGLISH:
            self.is_translated = language != language_of(given)
        elif len(used & given) < _SHARE_OF_ONE_LANGUAGE * len(used):
            # Terse English, or a language that is not known here: the user's words tell which.
            asked = set(folded_words(self._sources.interaction.input or ""))
            self.is_translated = len(used) > 4 and not is_prose(used | asked, ENGLISH)
