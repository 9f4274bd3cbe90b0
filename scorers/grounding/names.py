"""Finds the names in a claim that the sources do not give. A name is known by its capital."""

import re
from functools import cached_property

from scorers.grounding.common_words import is_common, looks_common
from scorers.grounding.dates import MONTHS, WEEKDAYS
from scorers.grounding.language import FUNCTION_WORDS, word_set
from scorers.grounding.quantities import Quantities
from scorers.grounding.sources import Sources
from scorers.text import fold

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я"
_CAPITALISED = re.compile(rf"[{_CAPITAL}](?<![\w/@].)[^\W\d_]++(?![\w@]|-[0-9])")
_OPENING = re.compile(r"(?:^|[\n:!?|\"“(\[¡¿–—]|\s[-']|(?<![A-Z][a-z])(?<!Mrs)\.)\s?$")
_FOLLOWING = re.compile(r" (?:[A-Z][a-z]++|[a-z]++ \w++)")
_FIELD_BEFORE = re.compile(r"([A-Za-z]++)\"?: \"?$")
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|where|which|what)\b", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:(?:[^\s:.,]++ ){0,2}|(?:(?:[^\sa-z:][^\s:]*+|of|and|for|the|to|in) ){1,8})[^\s:.,]++"
    r"(?::(?!\d)| [-–] )"
)
_VERB_FOLLOWS = re.compile(
    r"'s\b| (?:is|was|will|has|had|can|said|from|[a-z]{3,}(?:ed|s) (?:the|a|an|your|to|that|on))\b"
)
_PLAIN_VERB = re.compile(r" (?:is|are|was|were|has|have|will|[a-z]{3,}(?:ed|s)) ")
_NAME_ENDINGS = {
    "",
    *word_set("s a e y o n i u an ian ans ns ians ianity ese ish ern ed ing ain ом ой а е у ы и"),
}
_PLACE_BEFORE = re.compile(r"(?:^|\b(?:in|to|for|from) )(?:[A-Z]\w+ )?([A-Z]\w+), $")
_LIST_GOES_ON = re.compile(r",? (?:and|or)\b|, [A-Z]")
_REGION_CODE = re.compile(r'(?:country|state|province)(?:_code)?": "([a-z]{2})"')
_ENGLISH_INITIALS = {"de": "g", "es": "s", "ch": "s", "gb": "ukb", "us": "us", "hr": "c"}
_SHORTEST_ROOT = 4


class Names:
    def __init__(self, sources: Sources, quantities: Quantities, answer: str) -> None:
        self._sources = sources
        self._quantities = quantities
        self._answer = answer

    def unsupported(self, assertion: str, unknown_words: set[str]) -> list[str]:
        """A description of each name among a claim's words that are in no source."""
        if " May" in assertion:
            unknown_words = unknown_words | {"may"}
        elif not unknown_words:
            return []
        label = _LABEL.match(assertion)
        found = list(_CAPITALISED.finditer(assertion, label.end() if label else 0))
        is_mostly_capitals = len(found) > 3 and len(found) > 0.7 * len(assertion.split())
        if is_mostly_capitals and not _PLAIN_VERB.search(assertion):  # a title
            return []
        return [
            f"the {'date' if fold(match[0]) in WEEKDAYS | MONTHS else 'name'} {match[0]}"
            for match in found
            if fold(match[0]) in unknown_words and self._is_unknown_name(match)
        ]

    def _is_unknown_name(self, match: re.Match[str]) -> bool:
        name, word, text = match[0], fold(match[0]), match.string
        if word in WEEKDAYS:
            return not self._has_weekday(WEEKDAYS[word])
        if word in MONTHS:
            beside = text[max(0, match.start() - 8) : match.end() + 6]
            is_date = any(map(str.isdigit, beside))  # and so checked already
            return not is_date and not self._quantities.calendar.has_month(MONTHS[word])
        if not name[0].isupper() or is_common(word):
            return False
        if word in self._lower_case_words:
            return False
        if name.rstrip("s").isupper():
            return self._is_unknown_code(name.rstrip("s"))
        if self._is_inflected(word) or self._expands_a_code(match) or self._locates(match):
            return False
        if _is_opening(match):
            return self._opens_with_a_name(word, match)
        return True

    def _opens_with_a_name(self, word: str, match: re.Match[str]) -> bool:
        """Any word has a capital here, so it must stand where the sources have another name."""
        if self._sources.has_stem_of(word):
            return False
        text, end = match.string, match.end()
        following = _FOLLOWING.match(text, end)
        if following and following[0] in self._after_unused_names:
            return not word.endswith(("ally", "ely", "tly"))
        if looks_common(word):
            return False
        if field := _FIELD_BEFORE.search(text, max(0, match.start() - 30), match.start()):
            return field[1].lower() in self._fields_of_unused_names
        if len(self._answer) <= len(word) + 2:
            asked = self._sources.interaction.input or ""
            return _ASKS_FOR_A_NAME.search(asked) is not None and not text.endswith("!")
        return not word.endswith("s") and bool(_VERB_FOLLOWS.match(text, end) and self._has_rival)

    def _is_inflected(self, word: str) -> bool:
        """Such as Syrian for Syria, or Refunds for refund."""
        roots = {
            root for root in map(word.removesuffix, _NAME_ENDINGS) if len(root) >= _SHORTEST_ROOT
        }
        forms = (root + ending for root in roots for ending in _NAME_ENDINGS)
        return not self._sources.vocabulary.isdisjoint([word.removesuffix("s"), *forms])

    def _is_unknown_code(self, code: str) -> bool:
        """An abbreviation is often the agent's own. It is wrong where a source has its like."""
        if len(code) < 3 or fold(code) in self._sources.vocabulary:
            return False
        return len(code) in self._code_lengths and code not in self._initials

    def _expands_a_code(self, match: re.Match[str]) -> bool:
        """Such as New York (JFK), or United States for US."""
        around = match.string[max(0, match.start() - 30) : match.end() + 30]
        codes = re.findall(r"\(([A-Z]{2,4})\)|\b([A-Z]{2,4}) \(", around)
        if any(fold(a or b) in self._sources.vocabulary for a, b in codes):
            return True
        for run in re.findall(r"[A-Z][a-z]+(?: [A-Z][a-z]+)+", around):
            initials = "".join(part[0] for part in run.split() if part != "The")
            if match[0] in run and initials in self._code_beginnings:
                return True
        return False

    def _locates(self, match: re.Match[str]) -> bool:
        """Such as Norway in "Oslo, Norway", or Canada for the country CA."""
        if match[0][0].lower() in self._region_initials:
            return True
        place = _PLACE_BEFORE.search(match.string, max(0, match.start() - 40), match.start())
        is_listed = _LIST_GOES_ON.match(match.string, match.end())
        return bool(place and not is_listed and fold(place[1]) in self._sources.vocabulary)

    def _has_weekday(self, day: int) -> bool:
        known, vocabulary = self._quantities.calendar.weekdays, self._sources.vocabulary
        part_of_week = {"weekday", "weekdays"} if day < 5 else {"weekend", "weekends"}
        return day in known or not vocabulary.isdisjoint(part_of_week)

    @cached_property
    def _lower_case_words(self) -> set[str]:
        return set(re.findall(r"(?<![\w./@])[a-z]++", self._answer))

    @cached_property
    def _capitalised(self) -> list[str]:
        return _CAPITALISED.findall(self._sources.text)

    @cached_property
    def _codes(self) -> set[str]:
        dotted = re.findall(r"(?:[A-Z]\.){2,4}", self._sources.text)
        return {code.replace(".", "") for code in dotted}.union(
            filter(str.isupper, self._capitalised)
        )

    @cached_property
    def _code_beginnings(self) -> set[str]:
        return {code[:length] for code in self._codes for length in (2, 3, 4)}

    @cached_property
    def _code_lengths(self) -> set[int]:
        return {len(code) for code in self._codes if not is_common(code.lower())}

    @cached_property
    def _region_initials(self) -> set[str]:
        codes = _REGION_CODE.findall(self._sources.folded)
        return {letter for code in codes for letter in _ENGLISH_INITIALS.get(code, code[0])}

    @cached_property
    def _initials(self) -> set[str]:
        words = re.findall(r"[A-Za-z]+", self._sources.text + " " + self._answer)
        letters = "".join(w[0].upper() for w in words if w.lower() not in FUNCTION_WORDS)
        return {letters[at : at + size] for size in (3, 4, 5) for at in range(len(letters))}

    @cached_property
    def _unused_names(self) -> list[re.Match[str]]:
        """The likely names in the sources that the answer leaves out."""
        used = set(_CAPITALISED.findall(self._answer))
        return [
            match
            for match in _CAPITALISED.finditer(self._sources.text)
            if match[0] not in used and not looks_common(fold(match[0]))
        ]

    @cached_property
    def _after_unused_names(self) -> set[str]:
        found = (_FOLLOWING.match(name.string, name.end()) for name in self._unused_names)
        return {following[0] for following in found if following}

    @cached_property
    def _fields_of_unused_names(self) -> set[str]:
        text = self._sources.text
        found = (
            _FIELD_BEFORE.search(text, max(0, n.start() - 30), n.start())
            for n in self._unused_names
        )
        return {field[1].lower() for field in found if field}

    @cached_property
    def _has_rival(self) -> bool:
        within = any(not _is_opening(name) for name in self._unused_names)
        return within or bool(self._fields_of_unused_names)


def _is_opening(match: re.Match[str]) -> bool:
    return _OPENING.search(match.string, max(0, match.start() - 3), match.start()) is not None
