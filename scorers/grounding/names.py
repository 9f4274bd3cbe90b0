"""Finds the names in a claim that the sources do not give. A name is known by its capital."""

import re
from functools import cached_property

from scorers.grounding.dates import MONTHS, WEEKDAYS
from scorers.grounding.language import FUNCTION_WORDS, fold, stem, word_set
from scorers.grounding.quantities import Quantities
from scorers.grounding.sources import Sources
from scorers.grounding.units import NUMBER_WORDS, UNITS

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я"
_CAPITALISED = re.compile(rf"[{_CAPITAL}](?<![\w/@].)[^\W\d_]++(?![\w@])")
_OPENING = re.compile(r"(?:^|[:.!?|\"“(\[¡¿–—]|\s-|\s')\s?$")
_LABEL = re.compile(r"[^:.,]{1,60}(?::(?!\d)| [-–] )")
_VERB_FOLLOWS = re.compile(
    r"'s\b| (?:is|was|will|has|had|can|said|from|[a-z]{3,}(?:ed|s) (?:the|a|an|your|to|that|on))\b"
)
_COMMON_ENDINGS = (
    "s", "ing", "ed", "ly", "tion", "sion", "ment", "ness", "ity", "ance", "ence", "age", "ure",
    "ery", "ship", "ism", "ive", "ous", "ful", "able", "ical", "ogy", "thing", "one", "body", "th",
)  # fmt: skip
_NOT_NAMES = word_set(
    """mr mrs ms dr prof sir madam rep sen gov gen lt sgt st jr sr inc ltd co id ok okay am pm utc
    gmt est edt cst cdt mst pst pdt cet cest bst eta faq pdf url api ai sms pin vat atm tv ceo dob
    asap usa uk eu us fyi gps usb wi fi wifi internet english note important na tbd qr app html json
    csv dna hr diy"""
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
_SHORTEST_ROOT = 4


class Names:
    def __init__(self, sources: Sources, quantities: Quantities, answer: str) -> None:
        self._sources = sources
        self._quantities = quantities
        self._answer = answer

    def unsupported(self, assertion: str, unknown_words: set[str]) -> list[str]:
        """A description of each name among a claim's words that are in no source."""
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
        if word in self._lower_case_words or self._is_inflected(word):
            return False
        if name.rstrip("s").isupper():
            return self._is_unknown_code(name.rstrip("s"))
        if self._expands_a_code(match):
            return False
        if _OPENING.search(text, max(0, match.start() - 3), match.start()):
            return self._opens_with_a_name(word, match)
        return True

    def _opens_with_a_name(self, word: str, match: re.Match[str]) -> bool:
        """Any word has a capital here, so it must act like a name and have a rival."""
        if word.endswith(_COMMON_ENDINGS) or word in _COMMON_SUBJECTS:
            return False
        if stem(word) in self._sources.stems:
            return False
        return bool(_VERB_FOLLOWS.match(match.string, match.end())) and self._has_unused_name

    def _is_inflected(self, word: str) -> bool:
        """Such as Syrian for Syria, or Refunds for refund."""
        vocabulary = self._sources.vocabulary
        if not vocabulary.isdisjoint((word + "s", word.removesuffix("s"))):
            return True
        return any(root in self._roots for root in _roots(word))

    def _is_unknown_code(self, code: str) -> bool:
        """An abbreviation is often the agent's own. It is wrong where a source has its like."""
        return len(code) > 2 and len(code) in self._code_lengths and code not in self._initials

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
    def _has_unused_name(self) -> bool:
        used = set(_CAPITALISED.findall(self._answer))
        return any(
            word not in FUNCTION_WORDS and word not in _COMMON_SUBJECTS and word not in _NOT_NAMES
            for word in map(fold, set(self._capitalised) - used)
            if not word.endswith(_COMMON_ENDINGS[1:])
        )


def _roots(word: str) -> list[str]:
    endings = (
        "",
        "a",
        "e",
        "y",
        "o",
        "n",
        "i",
        "an",
        "ian",
        "ans",
        "ns",
        "ians",
        "ese",
        "ish",
        "ern",
        "ed",
        "ing",
    )
    roots = (word.removesuffix(ending) for ending in endings)
    return [root for root in roots if len(root) >= _SHORTEST_ROOT]
