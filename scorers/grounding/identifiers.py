"""Ids, links and email addresses, which must be copied exactly but for their punctuation."""

import re
from string import ascii_lowercase

from scorers.grounding.common_words import is_ordinary
from scorers.grounding.conflicts import Conflicts
from scorers.grounding.dates import MONTHS
from scorers.grounding.figures import Figure
from scorers.grounding.language import FUNCTION_WORDS
from scorers.grounding.lazy import cached_property
from scorers.grounding.sources import Sources
from scorers.grounding.units import MONEY_SCALES, SCALES, UNITS

_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:(?:https?://|www\.)[^\s<>\"')\]|]++|[\w.+-]++@[\w-]++\.[\w.-]++)", re.ASCII
)
_SOURCE_ADDRESS = re.compile(
    rf"{_ADDRESS.pattern}|(?<![\w.+-])[\w-]++\.[a-z]{{2}}[^\s<>\"')\]|]*+", re.ASCII
)
"""A source may give a link without its scheme."""
_WITH_DIGIT = re.compile(r"(?<![a-z0-9])(?:[a-z]++[-_])?[a-z]*+[0-9][a-z0-9]*+(?:[-_.]\d++)*")
_MAY_HAVE_ID = re.compile(r"[0-9](?:(?<=[a-z].)|(?<=[a-z][-_].)|[a-z]|[-_]\d)")
_TERM = re.compile(r"[a-z]++(?:[0-9]{1,2}[a-z]*+|[0-9]\.[0-9]|128|256|512)")
_WORD_AND_NUMBER = re.compile(r"([a-z]{4,}+)(?!16|32|64)[0-9]{2}[a-z]*+")
"""How coupons and passwords are made: SAVE20, Summer24. A power of two is a size, as in Base64."""
_SHORT_HASH = re.compile(r"[0-9a-f]{7,12}")
_SPACED_ID = re.compile(r"\b([a-z]{1,4}) ([0-9]++)")
_MEASURE = re.compile(r"(?:[0-9]++([a-z]*+)[-_.]?)+|([a-z]++)-?[0-9.]++")
_NUMBER_ENDINGS = frozenset(["", *"st nd rd th s x er e c f d l p".split()])
_NUMBER_PREFIXES = frozenset(
    ["mid", "top", "under", "over", "pre", "post", "early", "late", "x", "v"]
)
_DIGIT_GROUPS = re.compile(r"[0-9](?:[ ().-]{0,2}[0-9]){6,30}")
_LAST_DIGITS = re.compile(r"(?:end(?:ing|s)|last \w+|termina\w+|[x•.]{3})\D{0,12}$")
_REST_OF_AN_ADDRESS = re.compile(
    r" (?:\w+\.? ){1,3}(?:street|st|road|rd|avenue|ave|boulevard|blvd|lane)\b"
)
_START_OF_AN_ID = re.compile(
    r"(?:\b[0-9]{3}\)?[ -][0-9]{3}-|\bend(?:s|ing) (?:in|with) |#"
    r"|\b(?:(?<!the )(?<!total )number|code|id|pin|reference|confirmation"
    r"|coupon|voucher|password)(?: is|:)? )$",
    re.IGNORECASE,
)
_PUNCTUATION = bytes(b for b in range(256) if chr(b) not in f"{ascii_lowercase}0123456789|")
"""Every byte but letters, digits and the bar that `_each_compact` puts between ids."""
_SHAPE = str.maketrans("0123456789abcdefghijklmnopqrstuvwxyz", "0" * 10 + "a" * 26)
_SHORTEST_LONE_ID = 5
"""Shorter ones may be common terms, such as CO2 and B2B."""


def identifies(figure: Figure, folded: str) -> bool:
    """Such as an order's number, a house number, or the end of a phone or card number."""
    if figure.unit or not figure.spelling.isdigit():
        return False
    if _REST_OF_AN_ADDRESS.match(folded, figure.end):
        return True
    is_a_count = figure.noun.endswith("s") and figure.noun not in FUNCTION_WORDS
    is_long = len(figure.spelling) >= _SHORTEST_LONE_ID and not is_a_count
    return is_long or (len(figure.spelling) > 2 and is_called_an_id(folded, figure.start))


def is_called_an_id(text: str, at: int) -> bool:
    return _START_OF_AN_ID.search(text, max(0, at - 24), at) is not None


class Identifiers:
    def __init__(self, sources: Sources, conflicts: Conflicts) -> None:
        self._sources = sources
        self._conflicts = conflicts

    def check_addresses(self, folded: str) -> tuple[list[str], str]:
        """The faults among links and email addresses, and the text without any of them."""
        if "@" not in folded and "://" not in folded and "www." not in folded:
            return [], folded
        unknown = [a for a in map(_bare, _ADDRESS.findall(folded)) if not self._has_address(a)]
        faults = ["an email address" if "@" in address else "a link" for address in unknown]
        return faults, _ADDRESS.sub("|", folded)

    def check_ids(self, folded: str) -> tuple[list[str], str]:
        """The faults among the words that mix letters and digits, and the text without them."""
        faults = []

        def take(match: re.Match[str]) -> str:
            if match[0].isdigit() or _is_measure(match[0]):
                return match[0]
            if not self._has_id(match[0], self._may_be_a_term(match)):
                faults.append("an id")
            return "|"

        return faults, _WITH_DIGIT.sub(take, folded) if _MAY_HAVE_ID.search(folded) else folded

    def has_digits(self, folded: str, start: int, end: int) -> bool:
        """Whether these digits belong to a regrouped long number, or are said to end one."""
        if _LAST_DIGITS.search(folded, max(0, start - 30), start):
            digits = folded[start:end]
            return self._sources.holds(f'{digits}"') or digits in self._endings
        return any(
            run.start() <= start and end <= run.end() and _compact(run[0]) in self._long_numbers
            for run in _DIGIT_GROUPS.finditer(folded, max(0, start - 40), end + 40)
        )

    def _has_address(self, address: str) -> bool:
        # Where results give an id and no link, the agent may know how the site forms its links.
        host, *path = address.split("/")
        ids = [part for part in path if len(part) >= _SHORTEST_LONE_ID and not part.isalpha()]
        if ids and f'"{ids[-1]}"' in self._sources.folded and "://" not in self._sources.folded:
            return True
        if host.partition(":")[0] in ("localhost", "127.0.0.1"):  # a server that it started
            return True
        if self._sources.mentions(address):
            return True
        if address in self._sources.folded and address in self._addresses:
            return True
        return address in self._sources.written.folded or self._sources.may_be_unread(address)

    def _may_be_a_term(self, match: re.Match[str]) -> bool:
        """Such as Argon2id or TLS1.3, which an agent may add to what its tools said."""
        if not self._sources.are_results or self._conflicts.needs_no_rival:
            return False
        if (code := _WORD_AND_NUMBER.fullmatch(match[0])) and is_ordinary(code[1]):
            return False
        return bool(_TERM.fullmatch(match[0])) and not is_called_an_id(match.string, match.start())

    def _has_id(self, spelling: str, may_be_a_term: bool) -> bool:
        compact = _compact(spelling)
        sources = self._sources
        if sources.has_word(spelling) or spelling in sources.written.folded:
            return True
        if (
            compact in sources.vocabulary
            or compact in self._written_ids
            or compact in self._spaced_ids
        ):
            return True
        if sources.may_be_unread(spelling, max(re.findall("[0-9]+", spelling), key=len)):
            return True
        if _SHORT_HASH.fullmatch(spelling) and sources.holds(spelling):
            return True
        shape = compact.translate(_SHAPE)
        if shape in self._shapes:
            return False
        if may_be_a_term or len(compact) < _SHORTEST_LONE_ID:
            return True
        # The agent may dress a bare number up: ORD-1182 for 1182.
        return compact.lstrip(ascii_lowercase) in sources.vocabulary

    @cached_property
    def _addresses(self) -> set[str]:
        whole = set(map(_bare, _SOURCE_ADDRESS.findall(self._sources.folded)))
        return whole | {re.split("[/@]", a)[-1 if "@" in a else 0] for a in whole}

    @cached_property
    def _written_ids(self) -> set[str]:
        return set(_each_compact(_WITH_DIGIT.findall(self._sources.folded)))

    @cached_property
    def _spaced_ids(self) -> set[str]:
        return set(map("".join, _SPACED_ID.findall(self._sources.folded)))

    @cached_property
    def _shapes(self) -> set[str]:
        return set(" ".join(self._written_ids).translate(_SHAPE).split())

    @cached_property
    def _long_numbers(self) -> set[str]:
        """With and without a country code."""
        numbers = set(_each_compact(_DIGIT_GROUPS.findall(self._sources.folded)))
        return {number[cut:] for number in numbers for cut in range(4)}

    @cached_property
    def _endings(self) -> set[str]:
        return {each[-size:] for each in self._written_ids for size in range(2, 8)}


def _is_measure(word: str) -> bool:
    """Such as 8kg, 3rd, 5-7 and usd40: a number with something attached, rather than an id."""
    match = _MEASURE.fullmatch(word)
    if match is None or (_SHORT_HASH.fullmatch(word) and not word[:-1].isdigit()):
        return False
    if match[2]:
        return match[2] in _NUMBER_PREFIXES or (len(match[2]) == 3 and match[2] in UNITS)
    return all(
        ending in _NUMBER_ENDINGS or any(ending in t for t in (UNITS, SCALES, MONEY_SCALES, MONTHS))
        for ending in re.findall("[a-z]+", word)
    )


def _bare(address: str) -> str:
    return address.split("://", 1)[-1].removeprefix("www.").rstrip("./,;:!?")


def _compact(spelling: str) -> str:
    return spelling.encode().translate(None, _PUNCTUATION).decode()


def _each_compact(spellings: list[str]) -> list[str]:
    """In one pass, since a large result has hundreds of thousands."""
    return _compact("|".join(spellings)).split("|") if spellings else []
