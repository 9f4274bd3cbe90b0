"""Finds the names in a claim that the sources do not give. A name is known by its capital."""

import re
from functools import cached_property

from scorers.grounding.dates import MONTHS, WEEKDAYS
from scorers.grounding.language import FUNCTION_WORDS, fold, stem, word_set
from scorers.grounding.quantities import Quantities
from scorers.grounding.sources import Sources
from scorers.grounding.units import NUMBER_WORDS, UNITS

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я"
_CAPITALISED = re.compile(rf"[{_CAPITAL}](?<![\w/@].)[^\W\d_]++(?![\w@]|-[0-9])")
_OPENING = re.compile(r"(?:^|[\n:!?|\"“(\[¡¿–—]|\s[-']|(?<![A-Z][a-z])(?<!Mrs)\.)\s?$")
_FOLLOWING = re.compile(r" (?:[A-Z][a-z]++|[a-z]++ \w++)")
_FIELD_BEFORE = re.compile(r"([A-Za-z]++)\"?: \"?$")
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|where|which|what)\b", re.IGNORECASE)
_LABEL = re.compile(r"[^:.,]{1,60}(?::(?!\d)| [-–] )")
_VERB_FOLLOWS = re.compile(
    r"'s\b| (?:is|was|will|has|had|can|said|from|[a-z]{3,}(?:ed|s) (?:the|a|an|your|to|that|on))\b"
)
_COMMON_ENDINGS = (
    "ss", "ing", "ed", "ly", "tion", "sion", "ment", "ness", "ity", "ance", "ence", "age", "ure",
    "ery", "ship", "ism", "ive", "ous", "ful", "able", "ical", "ogy", "thing", "one", "body", "th",
)  # fmt: skip
_NOT_NAMES = word_set(
    """mr mrs ms dr prof sir madam rep sen gov gen lt sgt st jr sr inc ltd co id ok okay am pm utc
    gmt est edt cst cdt mst pst pdt cet cest bst eta faq pdf url api ai sms pin vat atm tv ceo dob
    asap usa uk eu us fyi gps usb wi fi wifi internet english note important na tbd qr app html json
    csv dna hr diy
    president minister senator governor mayor judge doctor professor officer captain agent customer
    passenger member user manager director author"""
)
_COMMON_SUBJECTS = word_set(
    """access account advice air alcohol attention bad breakfast business care cash change check
    checkout climate coffee content cost cover credit currency customer damage data date deadline
    demand diet dinner discount download education email energy entry equipment evidence exchange
    exercise expiry food fruit fuel good health heat help here income interest inventory job law
    life light login lunch mail meat medicine milk money music nobody none oil order pain paper
    part people pickup police policy power price priority privacy profit proof rain receipt refund
    rent repair research response rest return revenue review room salt security service setup sleep
    snow software space speed staff stock storage sugar sun sunshine supply support tax tea therapy
    time today tomorrow tonight total traffic transfer transport travel trust upgrade use value
    warranty water weather weight wind work yesterday"""
)
_NAME_ENDINGS = word_set(
    "a e y o n i u an ian ans ns ians ianity ese ish ern ed ing ain ом ой а е у ы и"
)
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
        if len(found) > 3 and len(found) > 0.7 * len(assertion.split()):  # a title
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
        if not name[0].isupper() or any(word in t for t in (_NOT_NAMES, UNITS, NUMBER_WORDS)):
            return False
        if word in self._lower_case_words:
            return False
        if name.rstrip("s").isupper():
            return self._is_unknown_code(name.rstrip("s"))
        if self._is_inflected(word) or self._expands_a_code(match):
            return False
        if _is_opening(match):
            return self._opens_with_a_name(word, match)
        return True

    def _opens_with_a_name(self, word: str, match: re.Match[str]) -> bool:
        """Any word has a capital here, so it must stand where the sources have another name."""
        if word in _COMMON_SUBJECTS or stem(word) in self._sources.stems:
            return False
        text, end = match.string, match.end()
        following = _FOLLOWING.match(text, end)
        if following and following[0] in self._after_unused_names:
            return not word.endswith(("ally", "ely", "tly"))
        if word.endswith(_COMMON_ENDINGS):
            return False
        if field := _FIELD_BEFORE.search(text, max(0, match.start() - 30), match.start()):
            return field[1].lower() in self._fields_of_unused_names
        if len(self._answer) <= len(word) + 2:
            asked = self._sources.interaction.input or ""
            return _ASKS_FOR_A_NAME.search(asked) is not None and not text.endswith("!")
        return not word.endswith("s") and bool(_VERB_FOLLOWS.match(text, end) and self._has_rival)

    def _is_inflected(self, word: str) -> bool:
        """Such as Syrian for Syria, or Refunds for refund."""
        vocabulary = self._sources.vocabulary
        if not vocabulary.isdisjoint((word + "s", word.removesuffix("s"))):
            return True
        return any(root in self._roots for root in _roots(word))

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
            if match[0] in run and any(c.startswith(initials) for c in self._codes):
                return True
        return False

    def _has_weekday(self, day: int) -> bool:
        known, vocabulary = self._quantities.calendar.weekdays, self._sources.vocabulary
        part_of_week = {"weekday", "weekdays"} if day < 5 else {"weekend", "weekends"}
        return day in known or not vocabulary.isdisjoint(part_of_week)

    @cached_property
    def _lower_case_words(self) -> set[str]:
        return set(re.findall(r"(?<![\w./@])[a-z]++", self._answer))

    @cached_property
    def _roots(self) -> set[str]:
        return {root for word in self._sources.vocabulary for root in _roots(word)}

    @cached_property
    def _capitalised(self) -> list[str]:
        return _CAPITALISED.findall(self._sources.text)

    @cached_property
    def _codes(self) -> set[str]:
        plain = _NOT_NAMES - {"us", "usa", "uk", "eu"}
        codes = {w for w in self._capitalised if w.isupper() and w.lower() not in plain}
        return codes | {
            c.replace(".", "") for c in re.findall(r"(?:[A-Z]\.){2,4}", self._sources.text)
        }

    @cached_property
    def _code_lengths(self) -> set[int]:
        return {len(code) for code in self._codes if code.lower() not in UNITS}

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
            if match[0] not in used and _may_be_a_name(fold(match[0]))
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


def _may_be_a_name(word: str) -> bool:
    is_common = word in FUNCTION_WORDS or word in _COMMON_SUBJECTS or word in _NOT_NAMES
    return not is_common and not word.removesuffix("s").endswith(_COMMON_ENDINGS) and (
        word.removesuffix("s") not in _COMMON_SUBJECTS
    )  # fmt: skip


def _roots(word: str) -> list[str]:
    roots = map(word.removesuffix, _NAME_ENDINGS)
    return [word, *(root for root in roots if len(root) >= _SHORTEST_ROOT)]
