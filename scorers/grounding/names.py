"""Finds the names in a claim that the sources do not give. A name is known by its capital."""

import re
from functools import lru_cache
from itertools import islice, pairwise

from scorers.grounding.common_words import is_common, is_ordinary, looks_common
from scorers.grounding.cues import before_advice, is_terse
from scorers.grounding.dates import MONTHS, WEEKDAYS
from scorers.grounding.facts import Facts
from scorers.grounding.identifiers import is_called_an_id
from scorers.grounding.language import FUNCTION_WORDS, content_stems, word_set
from scorers.grounding.lazy import cached_property
from scorers.grounding.regions import REGION_CODES
from scorers.grounding.sources import MAX_READ, Sources
from scorers.pii.personal.given_names import GIVEN_NAMES
from scorers.text import fold, folded_words

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я"
_REST_OF_WORD = r"[^\W\d_]{1,60}+(?![\w@]|-[0-9])"
_CAPITALISED = re.compile(rf"[{_CAPITAL}](?<![\w/@].){_REST_OF_WORD}")
_IN_CAPITALS = re.compile(rf"[{_CAPITAL}](?![a-z])(?<![\w/@].){_REST_OF_WORD}")
_DOTTED_CODE = re.compile(r"[A-Z]\.(?:[A-Z]\.){1,3}")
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
_THREE_CAPITALS = re.compile(r""": ["'][A-Z]{3}\b""")
_AS_A_PLACE = re.compile(
    r"(?:\b(?:in|to|from|via|at|through|between|and)|[→>(:]) ?(?:[A-Z]\w+\.? )*$"
)
_PLACE_FOLLOWS = re.compile(r"(?: [A-Z]\w+)* (?:to |→|->|\(|[Aa]irport|flight)")
_CODE = re.compile(r"\b[A-Z]{3,12}\b")
_CODE_VALUE = re.compile(r"[\"']([A-Z]{3,12})[\"']")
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
_IS_AN_AUTHOR = re.compile(r"\b(?:by|is|was|from) (?:[A-Z]\w+ )?\w+$")
_SPELLED_OUT = re.compile(r"[A-Z][a-z]+(?: of [A-Z][a-z]+,?| [A-Z][a-z]+)+")
_CONTINENTS = word_set("africa asia europe oceania")
_CALENDAR_WORDS = frozenset([*WEEKDAYS, *MONTHS])
_NAMING = re.compile(r"\b(?:by|named|called|is|Dr\.?|Mrs?\.?|Ms\.?) (?:[A-Z]\w+ )?$")
_PREVIOUS_NAME = re.compile(r"([A-Z]\w++)[ -]$")
_NEXT_NAME = re.compile(r"[ -]([A-Z]\w++)")
_WORDS_BEFORE = 3
_SHORTEST_ROOT = 4
_MAX_RIVALS = 400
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
    def __init__(self, sources: Sources, facts: Facts, answer: str) -> None:
        self._sources = sources
        self._calendar = facts.calendar
        self._conflicts = facts.conflicts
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
        faults = []
        for match in found:
            word, is_plain = _as_name(match[0])
            if word not in unknown_words or (is_plain and (not is_prose or _is_opening(match))):
                continue
            if self._is_unknown_name(word, match):
                faults.append(f"the {'date' if word in _CALENDAR_WORDS else 'name'} {match[0]}")
        return faults

    def _is_unknown_name(self, word: str, match: re.Match[str]) -> bool:
        name, text = match[0], match.string
        self._examined += 1
        if self._examined > _MAX_EXAMINED or (word == "may" and match.start() == 0):
            return False
        if word not in MONTHS and self._sources.knows(word):
            return False
        if word in _CALENDAR_WORDS:
            return not self._has_day(word, match) and self._displaces_a_day(word)
        if not name[0].isupper() or self._is_an_airports_city(match):
            return False
        is_an_id = name.isupper() and len(name) > 4 and is_called_an_id(text, match.start())
        # Each test below can clear the name, so those that read the least come first.
        code = name.rstrip("s") if name.rstrip("s").isupper() else ""
        if word in self._answer and word in self._lower_case_words:
            return False
        if not code and _is_opening(match) and not self._opens_with_a_name(word, match):
            return False
        if code and not (is_an_id or self._is_unknown_code(code)):
            return False
        if self._sources.are_results and not (is_an_id or self._displaces_a_name(match)):
            return False
        if word in self._sources.written.vocabulary:
            return False
        return bool(code) or not self._is_given_otherwise(word, match)

    def _is_given_otherwise(self, word: str, match: re.Match[str]) -> bool:
        if self._is_inflected(word) or self._is_spelled_apart(word):
            return True
        return self._expands_a_code(match) or self._locates(match)

    def _displaces_a_name(self, match: re.Match[str]) -> bool:
        """Whether it stands for a name of the results, and is not the agent's own knowledge."""
        if fold(match[0]) in _CONTINENTS:
            return False
        if not (self._is_read_out(match) or self._has_rival_beside(_neighbours(match))):
            return False
        codes = {code for code in self._codes if _abbreviates(code, match)}
        return not codes or codes <= self._region_fields

    def _is_read_out(self, match: re.Match[str]) -> bool:
        """Whether the claim gives it as a value of the results, whatever words stand beside it."""
        claim, start = match.string, match.start()
        if any(map(self._sources.has_word, _rest_of_name(match))):
            return False
        if self._conflicts.needs_no_rival or self._conflicts.restates_an_article(claim):
            return True
        if not _NAMING.search(claim, max(0, start - 40), start):
            return False
        return _is_a_person(match[0]) or (is_terse(claim) and bool(self._rivals))

    def _has_rival_beside(self, neighbours: list[str]) -> bool:
        """Whether one of these stems is a rival, or the neighbour of one."""
        stems = [*filter(self._sources.holds, neighbours)]
        for word, match in self._rivals if stems else ():
            around = fold(match.string[max(0, match.start() - 60) : match.end() + 20])
            is_near = any(map(around.__contains__, stems))
            if is_near and not {word, *_neighbours(match)}.isdisjoint(stems):
                return True
        return False

    def _has_day(self, word: str, match: re.Match[str]) -> bool:
        if word in WEEKDAYS:
            return self._calendar.has_weekday(WEEKDAYS[word], match.string.lower())
        beside = match.string[max(0, match.start() - 8) : match.end() + 6]
        is_date = any(map(str.isdigit, beside))  # and so checked already
        return is_date or self._calendar.has_month(MONTHS[word])

    def _displaces_a_day(self, word: str) -> bool:
        """Whether the answer leaves out a weekday of the results or, for a month, a month."""
        if not self._sources.are_results or self._conflicts.needs_no_rival:
            return True
        if word in WEEKDAYS:
            return not self._calendar.weekdays <= {*map(WEEKDAYS.get, self._answer_words)}
        unsaid = {*MONTHS.values()} - {*map(MONTHS.get, self._answer_words)}
        return any(map(self._calendar.has_month, unsaid))

    def _opens_with_a_name(self, word: str, match: re.Match[str]) -> bool:
        """Any word has a capital here, so it must stand where the sources have another name."""
        if word.endswith(("ally", "ely", "tly")):
            return False
        return self._is_placed_as_a_name(word, match) and not self._sources.has_stem_of(word)

    def _is_placed_as_a_name(self, word: str, match: re.Match[str]) -> bool:
        text, end = match.string, match.end()
        following = _FOLLOWING.match(text, end)
        if following and self._follows_an_unused_name(following[0]):
            return True
        if looks_common(word):
            return False
        if field := _FIELD_BEFORE.search(text, max(0, match.start() - 30), match.start()):
            return field[1].lower() in self._fields_of_unused_names
        if len(self._answer) <= len(word) + 2:
            asked = self._sources.interaction.input or ""
            return _ASKS_FOR_A_NAME.search(asked) is not None and not text.endswith("!")
        return not word.endswith("s") and bool(_VERB_FOLLOWS.match(text, end) and self._has_rival)

    def _follows_an_unused_name(self, words: str) -> bool:
        return words in self._sources.text and words in self._after_unused_names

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
        runs = _SPELLED_OUT.findall(match.string, max(0, match.start() - 60), match.end() + 60)
        return any(match[0] in r and not _is_a_person(r) and self._is_shortened(r) for r in runs)

    def _is_shortened(self, name: str) -> bool:
        """Whether a source has a name's initials, or the first syllables of its last two words."""
        parts = [part for part in name.split() if part not in ("The", "of")]
        if "".join(part[0] for part in parts) in self._code_beginnings:
            return True
        blends = {fold(a[:n] + b[:2]) for a, b in pairwise(parts[-2:]) for n in (2, 3)}
        return any(self._sources.has_word(each) and not is_ordinary(each) for each in blends)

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

    @cached_property
    def _answer_words(self) -> set[str]:
        return set(folded_words(self._answer))

    @cached_property
    def _rivals(self) -> list[tuple[str, re.Match[str]]]:
        """The results' names that the answer leaves out, each after its folded word."""
        found = []
        for match in islice(_CAPITALISED.finditer(self._sources.retrieved_text), _MAX_RIVALS):
            word, is_plain = _as_name(match[0])
            if word and not (is_plain or word in self._answer_words):
                found.append((word, match))
        return found

    @cached_property
    def _lower_case_words(self) -> set[str]:
        return set(re.findall(r"(?<![\w./@])[a-z]++", self._answer))

    @cached_property
    def _codes(self) -> set[str]:
        found = _DOTTED_CODE.findall(text := self._sources.text) + _IN_CAPITALS.findall(text)
        return {code.replace(".", "") for code in set(found) if code.isupper()}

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


def _neighbours(match: re.Match[str]) -> list[str]:
    """The stems that tell a name's role: its field or the words before it, and the rest of it."""
    before = match.string[max(0, match.start() - 60) : match.start()].rpartition("\n")[2]
    return content_stems([*folded_words(before)[-_WORDS_BEFORE:], *_rest_of_name(match)])


def _rest_of_name(match: re.Match[str]) -> list[str]:
    text, start = match.string, match.start()
    beside = (
        _PREVIOUS_NAME.search(text, max(0, start - 30), start),
        _NEXT_NAME.match(text, match.end()),
    )
    return [fold(each[1]) for each in beside if each and not is_common(fold(each[1]))]


def _is_a_person(name: str) -> bool:
    return name.partition(" ")[0].lower() in GIVEN_NAMES


def _abbreviates(code: str, match: re.Match[str]) -> bool:
    """Such as MSFT for Microsoft, or LH for Lufthansa."""
    if code[0] != match[0][0] or _is_a_person(match[0]):
        return False
    letters = iter("".join([match[0], *_rest_of_name(match)]).upper())
    return all(letter in letters for letter in code)


def _is_opening(match: re.Match[str]) -> bool:
    return _OPENING.search(match.string, max(0, match.start() - 3), match.start()) is not None


def _is_plain_word(name: str) -> bool:
    word = name.lower()
    is_word = is_ordinary(word) or (len(word) > 6 and word.endswith(_WORD_ENDINGS))
    return is_word and not name.isupper() and word not in MONTHS
