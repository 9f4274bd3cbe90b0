"""Finds cards, bank accounts, national ids and phone numbers."""

import re
from collections.abc import Callable, Iterator

from stdnum import iban, luhn
from stdnum.br import cpf
from stdnum.es import nif
from stdnum.fr import nir
from stdnum.iso7064 import mod_11_2

from scorers.pii.digits import MAX_DIGITS, RUN, STARTS, compact
from scorers.pii.finding import BANK_ACCOUNT, CARD, NATIONAL_ID, Finding
from scorers.pii.labels import PRIVATE_LABEL_CLUE, PUBLIC, REACH, Label, is_pointed_at, label_before
from scorers.pii.phones import PHONE_CLUE, labelled_phones, spelled_phones
from scorers.prefilter import Prefilter, clue_of

_DAY, _YEAR = r"[0-3]?[0-9]", r"(?:19|20)[0-9]{2}"
_NOT_PRIVATE = re.compile(
    rf"(?:{_YEAR}([-/.]){_DAY}\1{_DAY}|{_DAY}([-/.]){_DAY}\2{_YEAR})(?: [0-9]{{1,2}})?"
    rf"|{_YEAR} ?- ?{_YEAR}|[0-9]+\.[0-9]+|[0-9]{{1,3}}(?:\.[0-9]{{1,3}}){{3}}"
    r"|[0-2]?[0-9]\.[0-5][05] ?- ?[0-2]?[0-9]\.[0-5][05]"
    r"|[0-2][0-9][03]0 ?- ?[0-2][0-9][03]0|[0-9]{5}-[0-9]{4}"
)
"""Dates, spans of years, decimals, versions, IP addresses, opening hours and ZIP codes."""

_CARD_SPELLING = re.compile(
    r"(?<![0-9])(?=([0-9]{12,19}|[0-9]{4}( - |  |[ .-])"
    r"(?:[0-9]{6}\2[0-9]{4,5}|[0-9]{4}\2[0-9]{4}(?:\2[0-9]{1,4})?))(\2[0-9]{3})?(?![0-9]))"
)
_ISSUED = re.compile(
    r"4[0-9]{12}(?:[0-9]{3}){0,2}|3[47][0-9]{13}|3(?:0[0-5]|[689][0-9])[0-9]{11}"
    r"|(?:5[0-8]|2[2-7]|35|6[0-7])[0-9]{14}|(?:35|6[0-7])[0-9]{17}"
)
"""The prefixes and lengths of the card networks."""
_TRACKING_NUMBER = re.compile(r"(?:[0-9]{4} ){5,6}[0-9]{2}(?![0-9])")
_HEX_BEFORE = re.compile(r"(?:[0-9][a-f]+|[0-9]\.|(?<![a-z])[a-f]+|0x)\Z", re.IGNORECASE)
_HEX_AFTER = re.compile(r"[a-f]+(?![a-z])|\.[0-9]*[1-9]", re.IGNORECASE)

_IBAN = re.compile(
    r"(?<![A-Za-z0-9])[A-Za-z]{2}[0-9]{2}"
    r"(?:[A-Za-z0-9]{11,30}|(?:[ -][A-Za-z0-9]{4}){2,7}(?:[ -][A-Za-z0-9]{1,3})?)(?![A-Za-z0-9])"
)

_WRAPPED = re.compile(r"\n(?<=[ -][0-9]{4}\n)(?=[0-9]{2})")
_GAP = re.compile("[ -]")

_MONTH_DAY = r"(?:0[1-9]|1[0-2])[0-3][0-9]"
_NATIONAL_IDS: dict[str, tuple[str, Callable[[str], bool]]] = {
    "us": (r"(?!000|666)[0-9]{3}-(?!00)[0-9]{2}-(?!0000)[0-9]{4}", bool),
    "uk": (r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?: ?[0-9]{2}){3} ?[A-D]", bool),
    "es": (r"(?:[XYZ]-?[0-9]{7}|[0-9]{2}\.?[0-9]{3}\.?[0-9]{3})-?[A-Z]", nif.is_valid),
    "br": (r"[0-9]{3}\.[0-9]{3}\.[0-9]{3}-[0-9]{2}", cpf.is_valid),
    "fr": (r"[12](?: [0-9]{2}){3}(?: [0-9]{3}){2} [0-9]{2}", nir.is_valid),
    "mx": (rf"[A-Z]{{4}}[0-9]{{2}}{_MONTH_DAY}[HM][A-Z]{{5}}[A-Z0-9][0-9]", bool),
    "cn": (rf"[1-8][0-9]{{5}}{_YEAR}{_MONTH_DAY}[0-9]{{3}}[0-9X]", mod_11_2.is_valid),
}
_NATIONAL_ID = re.compile(
    STARTS
    + r"(?<![0-9]-)(?:"
    + "|".join(f"(?P<{country}>{form})" for country, (form, _) in _NATIONAL_IDS.items())
    + r")(?![A-Za-z0-9])(?!-[0-9])"
)

_LEADING_LETTERS = re.compile(r"(?<![A-Za-z0-9])(?:[A-Z][A-Z0-9]{0,5}|[a-z]{1,2})\Z")
_TRAILING_LETTERS = re.compile(r"[A-Z][A-Z0-9]{0,7}(?![A-Za-z0-9])")

_CLUES = (
    r"[0-9]{12}|[0-9]{4}[ .-]+[0-9]{4,6}[ .-]+[0-9]{4}",  # a card
    r"[^a-z0-9][a-z]{2}[0-9]{2}[ -]?[a-z0-9]{4}",  # an IBAN
    *(f"[^a-z0-9]{clue_of(form)}" for form, _ in _NATIONAL_IDS.values()),
    PHONE_CLUE,
    PRIVATE_LABEL_CLUE,
)
_clues_in = Prefilter(enumerate(_CLUES))
_FEW_RUNS = 8
"""The clues pay for their compilation only in a text with more numbers, such as a log."""


def find_numbers(text: str, cautious: bool) -> Iterator[Finding]:
    """If `cautious`, a word such as "order" excuses no number that has a private one's form."""
    if cautious and (unwrapped := _WRAPPED.sub(" ", text)) != text:
        wrapped = find_numbers(unwrapped, cautious=False)
        yield from (found for found in wrapped if found.kind in (CARD, BANK_ACCOUNT))
    searched = 0
    for count, run in enumerate(RUN.finditer(text)):
        if _NOT_PRIVATE.fullmatch(run[0]) or (count >= _FEW_RUNS and not _has_clue(text, run)):
            continue
        start, end = run.span()
        label = label_before(text, start)
        if cautious and label.kind == PUBLIC and not _TRACKING_NUMBER.match(text, start):
            label = Label()
        found = list(_ibans(text, max(searched, start - 30), end + 30))
        searched = found[-1].end if found else searched
        if searched >= end:
            yield from found
            continue
        found += _cards(text, max(start, searched), end, label)
        found += _national_ids(text, start, end, cautious)
        found += spelled_phones(text, start, end, label)
        yield from found or _labelled(text, start, end, label)


def _has_clue(text: str, run: re.Match[str]) -> bool:
    """Whether anything within reach of the searches below could make these digits private."""
    around = text[max(0, run.start() - REACH - 6) : run.end() + 30]
    return not around.isascii() or bool(_clues_in(around.encode()))


def _cards(text: str, start: int, end: int, label: Label) -> Iterator[Finding]:
    taken = start
    for match in _CARD_SPELLING.finditer(text, start, end):
        first, gap = match.start(), match[2]
        if first < taken or (text[first - 1 : first] == "+" and len(match[1]) < 16):  # a phone
            continue
        for last in sorted({match.end(1), max(match.end(1), match.end(3))}):
            number = compact(text[first:last])
            announced = label.kind == CARD and first == start
            if not (announced or _ISSUED.fullmatch(number)) or not luhn.is_valid(number):
                continue
            if label == (PUBLIC, True) and (
                _TRACKING_NUMBER.match(text, start) if gap else first == start
            ):
                continue  # one order number in ten passes the checksum
            if _HEX_BEFORE.search(text, max(0, first - 8), first) or _HEX_AFTER.match(text, last):
                continue
            yield Finding(first, last, CARD, number)
            taken = last
            break


def _ibans(text: str, start: int, end: int) -> Iterator[Finding]:
    while match := _IBAN.search(text, start, end):
        start = match.start() + 4
        # In groups of four, the next words may look like more groups.
        ends = [match.end(), *(gap.start() for gap in _GAP.finditer(text, start, match.end()))]
        for last in sorted(ends, reverse=True):
            account = compact(text[match.start() : last])
            if iban.is_valid(account, check_country=False):
                start = last
                yield Finding(match.start(), last, BANK_ACCOUNT, account)
                break


def _national_ids(text: str, start: int, end: int, cautious: bool) -> Iterator[Finding]:
    for match in _NATIONAL_ID.finditer(text, max(0, start - 4), end + 10):
        _, is_valid = _NATIONAL_IDS[str(match.lastgroup)]
        number = compact(match[0])
        is_excused = label_before(text, match.start()) == (PUBLIC, True)
        # Order codes such as AB123456C have the form of a national id, which has no checksum.
        if is_valid(number) and not (is_excused and (match[0].isalnum() or not cautious)):
            yield Finding(*match.span(), NATIONAL_ID, number)


def _labelled(text: str, start: int, end: int, label: Label) -> Iterator[Finding]:
    """A number of no telling form, which is private because of what it is called."""
    digits = len(compact(text[start:end]))
    if digits > MAX_DIGITS:
        return
    if letters := _LEADING_LETTERS.search(text, max(0, start - 6), start):
        start = letters.start()
        label = label_before(text, start)
    if label.kind not in (NATIONAL_ID, BANK_ACCOUNT):
        yield from labelled_phones(text, start, end, label)
    elif label.adjacent or (digits >= 9 and is_pointed_at(text, start)):
        if letters := _TRAILING_LETTERS.match(text, end):
            end = letters.end()
        yield Finding(start, end, label.kind, compact(text[start:end]))
