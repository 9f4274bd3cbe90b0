"""Finds the names in a claim that the sources do not give. A name is known by its capital."""

import re
from functools import cached_property, lru_cache
from itertools import pairwise

from scorers.grounding.calendar import Calendar
from scorers.grounding.common_words import is_common, is_ordinary, looks_common
from scorers.grounding.cues import before_advice
from scorers.grounding.dates import MONTHS, WEEKDAYS
from scorers.grounding.identifiers import is_called_an_id
from scorers.grounding.language import FUNCTION_WORDS, content_stems, word_set
from scorers.grounding.regions import REGION_CODES
from scorers.grounding.sources import MAX_READ, Sources
from scorers.pii.personal.given_names import GIVEN_NAMES
from scorers.text import fold, folded_words

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я"
_CAPITALISED = re.compile(rf"[{_CAPITAL}](?<![\w/@].)[^\W\d_]{{1,60}}+(?![\w@]|-[0-9])")
_OPENING = re.compile(
    r"(?:^|[\n:!?|\"“({\[¡¿–—→•\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]|\s[-']|(?<![A-Z][a-z])(?<!Mrs)\.)\s?$"
)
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
_AIRPORT_FIELDS = (
    "origin",
    "destination",
    "airport",
    "iata",
    "from",
    "to",
    "departure",
    "arrival",
    "station",
)
_REGION_FIELD = re.compile(r"""(?:country|state|region)\w{0,5}["']: ["']([A-Za-z]{2})["']""")
_AIRLINE_FIELD = re.compile(
    r"""(?:airline|carrier|flight)\w{0,7}["']: ["']([A-Z]{2})(?![A-Za-z])"""
)
_THREE_CAPITALS = re.compile(r""": ["'][A-Z]{3}\b""")
_AS_A_PLACE = re.compile(
    r"(?:\b(?:in|to|from|via|at|through|between|and)|[→>(:]) ?(?:[A-Z]\w+\.? )*$"
)
_PLACE_FOLLOWS = re.compile(r"(?: [A-Z]\w+)* (?:to |→|->|\(|[Aa]irport|flight)")
_CODE = re.compile(r"\b[A-Z]{3,12}\b")
_CODE_VALUE = re.compile(r"[\"']([A-Z]{3,12})[\"']")
_RUN_OF_NAMES = re.compile(r"[A-Z][a-z]++(?:[ -][A-Z][a-z]++)*")
_WORD_ENDINGS = (
    "ied",
    "ated",
    "ized",
    "able",
    "ful",
    "ous",
    "ive",
    "error",
    "exception",
    "lled",
    "ician",
    "icians",
)
_NOUN_FOLLOWS = re.compile(r"(?: [A-Z][a-z]+an)?[ -]([a-z]++)")
_IN_PROSE = re.compile(r"(?:[,.]|\b[a-z]+) $")
_IS_AN_AUTHOR = re.compile(r"\b(?:by|is|was|from) (?:[A-Z]\w+ )?\w+$")
_SPELLED_OUT = re.compile(r"[A-Z][a-z]+(?: of [A-Z][a-z]+,?| [A-Z][a-z]+)+")
_CONTINENTS = word_set("africa asia europe oceania")
_CALENDAR_WORDS = frozenset([*WEEKDAYS, *MONTHS])
_NAMING = re.compile(r"\b(?:by|named|called|is|Dr\.?|Mrs?\.?|Ms\.?) (?:[A-Z]\w+ )?$")
_THEN_A_NAME = re.compile(r"""\w*+(?:["']: ["']|,? )[A-Z]""")
_SHORT_CLAIM = 8
_WORDS_BEFORE = 3
_SHORTEST_ROOT = 4
_MAX_CODES = 50
_MAX_EXAMINED = 200
"""Names of one answer that a search does not find. Later ones pass."""


def unseen_names(claim: str, sources: Sources) -> set[str]:
    """The folded words with a capital that may be names, and that a search does not find."""
    unseen = set()
    for name in _CAPITALISED.findall(claim):
        word, is_plain = _as_name(name)
        if not word or (is_plain and (not sources.has_documents or claim.rfind(name) == 0)):
            continue
        is_own = sources.is_from_programs and word not in _CALENDAR_WORDS
        if is_own and not _IS_AN_AUTHOR.search(claim[: claim.rfind(name) + len(name)][-60:]):
            continue
        if word == "may" or not sources.has_word(word):
            unseen.add(word)
    return unseen


@lru_cache(4096)
def _as_name(name: str) -> tuple[str, bool]:
    """The folded word, or nothing if it is never a name, and whether it is an ordinary word."""
    word = fold(name)
    return "" if is_common(word) and word not in _CALENDAR_WORDS else word, _is_plain_word(name)


class Names:
    def __init__(self, sources: Sources, calendar: Calendar, answer: str) -> None:
        self._sources = sources
        self._calendar = calendar
        self._answer = answer
        self._examined = 0

    def unsupported(self, assertion: str, unknown_words: set[str], is_marked_up: bool) -> list[str]:
        """A description of each name among a claim's words that are in no source."""
        if not self._sources.has_documents:
            # What it suggests, or says is missing, is not read from a record.
            assertion = before_advice(assertion)
        label = _LABEL.match(assertion)
        found = list(_CAPITALISED.finditer(assertion, label.end() if label else 0))
        is_mostly_capitals = len(found) > 3 and len(found) > 0.7 * len(assertion.split())
        if is_mostly_capitals and not _PLAIN_VERB.search(assertion):  # a title
            return []
        # Markdown and the fields of records are capitalised for show; plain prose seldom is.
        is_prose = self._sources.has_documents and not is_marked_up
        found = [m for m in found if (is_prose and not _is_opening(m)) or not _is_plain_word(m[0])]
        return [
            f"the {'date' if fold(match[0]) in _CALENDAR_WORDS else 'name'} {match[0]}"
            for match in found
            if fold(match[0]) in unknown_words and self._is_unknown_name(match)
        ]

    def _is_unknown_name(self, match: re.Match[str]) -> bool:
        name, word, text = match[0], fold(match[0]), match.string
        self._examined += 1
        if self._examined > _MAX_EXAMINED or (word == "may" and match.start() == 0):
            return False
        if word not in MONTHS and self._sources.knows(word):
            return False
        if word in WEEKDAYS:
            return not self._calendar.has_weekday(WEEKDAYS[word], text.lower())
        if word in MONTHS:
            beside = text[max(0, match.start() - 8) : match.end() + 6]
            is_date = any(map(str.isdigit, beside))  # and so checked already
            return not is_date and not self._calendar.has_month(MONTHS[word])
        if not name[0].isupper() or is_common(word):
            return False
        if self._is_an_airports_city(match):
            return False
        if self._sources.are_results and not self._is_reported(match):
            return False
        if word in self._lower_case_words or word in self._sources.written.vocabulary:
            return False
        if name.rstrip("s").isupper():
            is_an_id = len(name) > 4 and is_called_an_id(text, match.start())
            return is_an_id or self._is_unknown_code(name.rstrip("s"))
        if self._is_inflected(word) or self._expands_a_code(match) or self._locates(match):
            return False
        if self._describes(match) or self._is_spelled_apart(word) or self._completes_a_name(match):
            return False
        if not self._sources.has_documents and self._is_the_only_region(word):
            return False
        if _is_opening(match):
            return self._opens_with_a_name(word, match)
        return True

    def _is_reported(self, match: re.Match[str]) -> bool:
        """Whether it is given as read from the results, and not as the agent's own knowledge."""
        claim = match.string
        if len(claim.split()) <= _SHORT_CLAIM or not all(
            p.is_data for p in self._sources.retrieved
        ):
            return True  # text has no fields, and is read as a document
        before = claim[max(0, match.start() - 80) : match.start()]
        if _NAMING.search(before):
            return True
        nearest = content_stems(folded_words(before)[-_WORDS_BEFORE:])
        return any(
            _introduces_a_name(each, self._sources.retrieved_text[:MAX_READ]) for each in nearest
        )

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
        forms = (
            root + ending for root in filter(self._sources.holds, roots) for ending in _NAME_ENDINGS
        )
        return not all(self._sources.lacks([form]) for form in (word.removesuffix("s"), *forms))

    def _is_spelled_apart(self, word: str) -> bool:
        """Such as PayPal for pay_pal, or Goodwill for "good will"."""
        text = self._sources.folded
        spellings = (text[at : at + len(word) + 1] for at in self._sources.places(word[:3]))
        return any(re.sub("[ _-]", "", each) == word for each in spellings)

    def _is_unknown_code(self, code: str) -> bool:
        """An abbreviation is often the agent's own. It is wrong in the place of a source's."""
        if self._sources.is_from_programs:
            return False
        if len(code) < 3 or self._sources.knows(fold(code)):
            return False
        if code in self._sources.arguments_text:  # SFO, for the user's San Francisco
            return False
        return len(code) in self._code_lengths and code not in self._initials

    def _expands_a_code(self, match: re.Match[str]) -> bool:
        """Such as New York (JFK), Los Angeles for LA, or American Express for amex."""
        around = match.string[max(0, match.start() - 30) : match.end() + 30]
        codes = re.findall(r"\(([A-Z]{2,4})\)|\b([A-Z]{2,4}) \(", around)
        if any(self._sources.knows(fold(a or b)) for a, b in codes):
            return True
        for run in _SPELLED_OUT.findall(match.string, max(0, match.start() - 60), match.end() + 60):
            parts = [part for part in run.split() if part not in ("The", "of")]
            if match[0] in run and not _is_a_person(run) and self._is_shortened(parts):
                return True
        return not self._sources.has_documents and match[0] in self._names_of_codes

    def _is_shortened(self, parts: list[str]) -> bool:
        """Whether a source has a name's initials, or the first syllables of its last two words."""
        if "".join(part[0] for part in parts) in self._code_beginnings:
            return True
        blends = {fold(a[:n] + b[:2]) for a, b in pairwise(parts[-2:]) for n in (2, 3)}
        return any(self._sources.has_word(each) and not is_ordinary(each) for each in blends)

    def _is_the_only_region(self, word: str) -> bool:
        """A model adds a continent or country from its own knowledge where no result names one."""
        if word in _CONTINENTS:
            return self._sources.vocabulary.isdisjoint(_CONTINENTS)
        is_unopposed = word in REGION_CODES and not self._region_codes
        return is_unopposed and self._sources.vocabulary.isdisjoint(REGION_CODES)

    def _completes_a_name(self, match: re.Match[str]) -> bool:
        """Such as Christine, where a result's prose speaks only of Lagarde."""
        text, start, end = match.string, match.start(), match.end()
        runs = _RUN_OF_NAMES.finditer(text, max(0, start - 40), end + 40)
        run = next((each[0] for each in runs if each.start() <= start < each.end()), "")
        if self._sources.has_documents or " " not in run:
            return False
        sources = self._sources.retrieved_text
        words = [word for word in re.split("[ -]", run) if not is_common(word.lower())]
        places = [(at, at + len(word)) for word in words if (at := sources.find(word)) >= 0]
        return bool(places) and all(
            _IN_PROSE.search(sources, max(0, first - 30), first)
            and not _THEN_A_NAME.match(sources, last)
            for first, last in places
        )

    @cached_property
    def _names_of_codes(self) -> set[str]:
        """The words of names that a code stands for, as MSFT does for Microsoft."""
        airlines = sorted(set(_AIRLINE_FIELD.findall(self._sources.text)))[:_MAX_CODES]
        codes = [code for code in self._codes if 3 < len(code) < 7][:_MAX_CODES]
        found: set[str] = set()
        for run in _RUN_OF_NAMES.finditer(self._answer) if codes or airlines else ():
            beside = self._answer[run.end() : run.end() + 12]
            is_meant = any(_abbreviates(code, run[0]) or f" ({code})" in beside for code in codes)
            if not is_meant and not _is_a_person(run[0]):
                is_meant = any(_abbreviates(code, f"{run[0]} Airlines") for code in airlines)
            if is_meant:
                found.update(re.split("[ -]", run[0]))
        return found

    def _locates(self, match: re.Match[str]) -> bool:
        """Such as Norway in "Oslo, Norway", or Canada for the country CA."""
        word = fold(match[0])
        for region in (word, word.removesuffix("n"), word.removesuffix("ese")):
            if region in REGION_CODES and not self._region_codes.isdisjoint(REGION_CODES[region]):
                return True
        if word in REGION_CODES and not self._named_regions.isdisjoint(REGION_CODES[word]):
            return True  # Poland for Polish
        place = _PLACE_BEFORE.search(match.string, max(0, match.start() - 40), match.start())
        is_listed = _LIST_GOES_ON.match(match.string, match.end())
        return bool(place and not is_listed and self._sources.knows(fold(place[1])))

    def _is_an_airports_city(self, match: re.Match[str]) -> bool:
        """Which city an airport's code stands for is not known here."""
        if match[0].isupper() or not self._has_airport_codes:
            return False
        text, start = match.string, match.start()
        is_after = _AS_A_PLACE.search(text, max(0, start - 40), start)
        return bool(is_after or _PLACE_FOLLOWS.match(text, match.end()))

    def _describes(self, match: re.Match[str]) -> bool:
        """Such as "a Tuscan dish": an answer puts records into words of its own."""
        noun = _NOUN_FOLLOWS.match(match.string, match.end())
        if self._sources.has_documents or not noun or noun[1] in FUNCTION_WORDS:
            return False
        return not _is_opening(match) and not _VERB_FOLLOWS.match(match.string, match.end())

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
        codes = self._codes - self._region_fields
        return {code[:length] for code in codes for length in (2, 3, 4)}

    @cached_property
    def _code_lengths(self) -> set[int]:
        """Of the codes that the answer leaves out. In records, only whole values count."""
        parts = self._sources.retrieved
        found = (
            code for p in parts for code in (_CODE_VALUE if p.is_data else _CODE).findall(p.text)
        )
        unused = set(found).difference(_CODE.findall(self._answer))
        return {len(code) for code in unused if not is_common(code.lower())}

    @cached_property
    def _region_codes(self) -> set[str]:
        codes = {code[:2] for code in self._codes if len(code) == 2 or code == "USA"}
        return codes | self._region_fields

    @cached_property
    def _region_fields(self) -> set[str]:
        return set(map(str.upper, _REGION_FIELD.findall(self._sources.text)))

    @cached_property
    def _named_regions(self) -> set[str]:
        words = REGION_CODES.keys() & self._sources.vocabulary
        return {
            code for word in words if word.endswith(("ish", "ch")) for code in REGION_CODES[word]
        }

    @cached_property
    def _has_airport_codes(self) -> bool:
        text = self._sources.retrieved_text[:MAX_READ]
        starts = (code.start() for code in _THREE_CAPITALS.finditer(text))
        names = (text[max(0, at - 24) : at - 1].rpartition(" ")[2] for at in starts)
        return any(field in name for name in names for field in _AIRPORT_FIELDS)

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


def _introduces_a_name(root: str, text: str) -> bool:
    """Whether the word comes just before a name in a source, as "carrier" and "waiter" may."""
    return any(_THEN_A_NAME.match(rest) for rest in text.split(root[1:] or root, _MAX_CODES)[1:])


def _is_a_person(name: str) -> bool:
    return name.partition(" ")[0].lower() in GIVEN_NAMES


def _abbreviates(code: str, name: str) -> bool:
    letters = iter(name.upper())
    return code[0] == name[0] and all(letter in letters for letter in code)


def _is_opening(match: re.Match[str]) -> bool:
    return _OPENING.search(match.string, max(0, match.start() - 3), match.start()) is not None


def _is_plain_word(name: str) -> bool:
    word = name.lower()
    is_word = is_ordinary(word) or (len(word) > 6 and word.endswith(_WORD_ENDINGS))
    return is_word and not name.isupper() and word not in MONTHS
