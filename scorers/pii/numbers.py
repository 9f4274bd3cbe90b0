"""Finds cards, bank accounts, national ids and phone numbers."""

import re
from collections import deque
from collections.abc import Callable, Container, Iterator

from scorers.pii import checksums
from scorers.pii.finding import BANK_ACCOUNT, CARD, NATIONAL_ID, PHONE, Finding
from scorers.pii.labels import PUBLIC, Label, label_before

MIN_DIGITS = 6
SEPARATORS = " -./()"
_MOST_DIGITS = 34
_MOST_GROUPS = 7
_RUN = re.compile(rf"[0-9](?:[{re.escape(SEPARATORS)}]{{0,3}}+[0-9]){{{MIN_DIGITS - 1},}}+")
"""Digits with the separators that people write between them."""
_GROUP = re.compile(r"[0-9]+")

_NO_SEPARATORS = str.maketrans("", "", SEPARATORS + "+")
_STARTS = r"(?<![A-Za-z0-9])(?<![0-9][.,])"
_ENDS = r"(?![A-Za-z0-9])(?![.,][0-9])"

_DAY, _YEAR = r"[0-3]?[0-9]", r"(?:19|20)[0-9]{2}"
_NOT_PRIVATE = re.compile(
    rf"(?:{_YEAR}([-/.]){_DAY}\1{_DAY}|{_DAY}([-/.]){_DAY}\2{_YEAR})(?: [0-9]{{1,2}})?"
    rf"|{_YEAR} ?- ?{_YEAR}|[0-9]+\.[0-9]+|[0-9]{{1,3}}(?:\.[0-9]{{1,3}}){{3}}"
    r"|[0-2]?[0-9]\.[0-5][05] ?- ?[0-2]?[0-9]\.[0-5][05]"
)
"""Dates, spans of years, decimals, versions, IP addresses and opening hours."""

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
_IBAN_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IS TR",
    27: "BI DJ FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HU LB NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
_IBAN_LENGTH = {code: n for n, codes in _IBAN_COUNTRIES.items() for code in codes.split()}

_MONTH_DAY = r"(?:0[1-9]|1[0-2])[0-3][0-9]"
_NATIONAL_IDS: dict[str, tuple[str, Callable[[str], bool]]] = {
    "us": (r"(?!000|666)[0-9]{3}-(?!00)[0-9]{2}-(?!0000)[0-9]{4}", bool),
    "uk": (r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?: ?[0-9]{2}){3} ?[A-D]", bool),
    "es": (r"(?:[XYZ]-?[0-9]{7}|[0-9]{2}\.?[0-9]{3}\.?[0-9]{3})-?[A-Z]", checksums.spanish_id),
    "br": (r"[0-9]{3}\.[0-9]{3}\.[0-9]{3}-[0-9]{2}", checksums.brazilian_id),
    "fr": (r"[12](?: [0-9]{2}){3}(?: [0-9]{3}){2} [0-9]{2}", checksums.french_id),
    "mx": (rf"[A-Z]{{4}}[0-9]{{2}}{_MONTH_DAY}[HM][A-Z]{{5}}[A-Z0-9][0-9]", bool),
    "cn": (rf"[1-8][0-9]{{5}}{_YEAR}{_MONTH_DAY}[0-9]{{3}}[0-9X]", checksums.chinese_id),
}
_NATIONAL_ID = re.compile(
    _STARTS
    + r"(?<![0-9]-)(?:"
    + "|".join(f"(?P<{country}>{form})" for country, (form, _) in _NATIONAL_IDS.items())
    + r")(?![A-Za-z0-9])(?!-[0-9])"
)

_PHONE = re.compile(
    _STARTS + r"(?<![0-9A-Za-z][-/])(?<![$€£#])(?:"
    r"(?P<international>\(?\+[1-9](?:[ .()-]{0,2}[0-9]){7,14})"
    r"|(?:(?:00)?1[ .-]?)?(?:\([2-9][0-9]{2}\)[ -]?[0-9]{3}[ .-]?"
    r"|[2-9][0-9]{2}(?P<gap>[ .-])[0-9]{3}(?P=gap))[0-9]{4}"
    r"|\([0-9]{2,5}\) ?[0-9]{3,5}[ -][0-9]{3,4}"
    r"|0[1-9](?P<pair>[ .])[0-9]{2}(?:(?P=pair)[0-9]{2}){3}"
    r"|(?<![0-9] )0[1-9][0-9]{1,3} (?:[0-9]{3,4} [0-9]{3,4}|[0-9]{6,8})(?! [0-9]{3})"
    r")(?:x[0-9]{1,5})?" + _ENDS + r"(?!-[0-9A-Za-z]*[0-9])"
)
"""Spellings that are phone numbers without a label that says so."""
_CURRENCY_AFTER = re.compile(
    r" ?(?:[€$£%](?![0-9])|(?:eur|usd|gbp|dollar|dólar|peso))", re.IGNORECASE
)
_QUANTITY_AFTER = re.compile(
    rf"{_CURRENCY_AFTER.pattern}| (?:times|tokens|bytes|users|people|records|rows|ms)\b",
    re.IGNORECASE,
)
_PHONE_LABEL_AFTER = re.compile(r"[ (-]{1,3}(?:mobile|cell|office|home|work|fax)\b", re.IGNORECASE)
_COLUMNS = re.compile(r"  |[0-9] [0-9]+\.[0-9]+\Z|\.[0-9]+ [0-9]+\.")
_POINTS_AT = re.compile(r"(?:\b(?:at|on|to|is|or|via|a|al|es|au|unter)|:)\W{0,3}\Z")
_LEADING_LETTERS = re.compile(r"(?<![A-Za-z0-9])(?:[A-Z][A-Z0-9]{0,5}|[a-z]{1,2})\Z")
_TRAILING_LETTERS = re.compile(r"[A-Z][A-Z0-9]{0,7}(?![A-Za-z0-9])")
_WHOLE_NUMBER = re.compile(_STARTS + r"(?<![A-Za-z0-9]-)(?<![$€£#])\(?\+?[0-9]")
_NUMBER_ENDS = re.compile(rf"(?:x[0-9]{{1,5}})?{_ENDS}")


def compact(spelling: str) -> str:
    return spelling.translate(_NO_SEPARATORS).upper()


def numbers_within(text: str, endings: Container[str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and digits of each series of digit groups whose `ending` is among these."""
    for run in _RUN.finditer(text):
        recent: deque[re.Match[str]] = deque(maxlen=_MOST_GROUPS)
        last_digits = ""
        for last in _GROUP.finditer(text, *run.span()):
            recent.appendleft(last)
            last_digits = ending(last_digits + last[0])
            if last_digits in endings:
                digits = ""
                for first in recent:
                    digits = first[0] + digits
                    if len(digits) > _MOST_DIGITS:
                        break
                    if len(digits) >= MIN_DIGITS:
                        yield first.start(), last.end(), digits


def ending(digits: str) -> str:
    return digits[-MIN_DIGITS:]


def find_numbers(text: str) -> Iterator[Finding]:
    searched = 0
    for run in _RUN.finditer(text):
        if _NOT_PRIVATE.fullmatch(run[0]):
            continue
        start, end = run.span()
        label = label_before(text, start)
        found = list(_ibans(text, max(searched, start - 30), end + 30))
        searched = found[-1].end if found else searched
        if searched >= end:
            yield from found
            continue
        public = label == (PUBLIC, True)
        found += _cards(text, max(start, searched), end, label)
        if not public:
            found += _national_ids(text, start, end)
        found += _phones(text, start, end, public)
        yield from found or _labelled(text, start, end, label)


def _cards(text: str, start: int, end: int, label: Label) -> Iterator[Finding]:
    taken = start
    for match in _CARD_SPELLING.finditer(text, start, end):
        first, gap = match.start(), match[2]
        if first < taken or text[first - 1 : first] == "+":
            continue
        for last in sorted({match.end(1), max(match.end(1), match.end(3))}):
            number = compact(text[first:last])
            announced = label.kind == CARD and first == start
            if not (announced or _ISSUED.fullmatch(number)) or not checksums.luhn(number):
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
        length = _IBAN_LENGTH.get(match[0][:2].upper())
        if length is None:
            continue
        # In groups of four, the next word may look like one more group.
        spelling = match[0][: length + (length - 1) // 4] if match[0][4] in " -" else match[0]
        account = compact(spelling)
        if len(account) == length and checksums.iban_remainder(account) == 1:
            start = match.start() + len(spelling)
            yield Finding(match.start(), start, BANK_ACCOUNT, account)


def _national_ids(text: str, start: int, end: int) -> Iterator[Finding]:
    for match in _NATIONAL_ID.finditer(text, max(0, start - 4), end + 10):
        _, is_valid = _NATIONAL_IDS[str(match.lastgroup)]
        if is_valid(number := compact(match[0])):
            yield Finding(*match.span(), NATIONAL_ID, number)


def _phones(text: str, start: int, end: int, public: bool) -> Iterator[Finding]:
    for match in _PHONE.finditer(text, max(0, start - 2), end + 10):
        if public and not match["international"]:
            continue
        if match.start() < end and not _CURRENCY_AFTER.match(text, match.end()):
            yield _phone(text, *match.span())


def _phone(text: str, start: int, end: int) -> Finding:
    number = text[start:end].replace("(0)", "").partition("x")[0]
    return Finding(start, end, PHONE, compact(number))


def _labelled(text: str, start: int, end: int, label: Label) -> Iterator[Finding]:
    """A number of no telling form, which is private because of what it is called."""
    digits = len(compact(text[start:end]))
    if digits > _MOST_DIGITS or _QUANTITY_AFTER.match(text, end):
        return
    if letters := _LEADING_LETTERS.search(text, max(0, start - 6), start):
        start = letters.start()
        label = label_before(text, start)
    if label.kind in (NATIONAL_ID, BANK_ACCOUNT):
        if letters := _TRAILING_LETTERS.match(text, end):
            end = letters.end()
        if label.adjacent or (digits >= 9 and _is_pointed_at(text, start)):
            yield Finding(start, end, label.kind, compact(text[start:end]))
    elif 7 <= digits <= 15 and _is_called_phone(text, start, end, label):
        start -= text[start - 1 : start] == "(" and ")" in text[start:end]
        start -= text[start - 1 : start] == "+"
        if _WHOLE_NUMBER.match(text, start) and (after := _NUMBER_ENDS.match(text, end)):
            yield _phone(text, start, after.end())


def _is_called_phone(text: str, start: int, end: int, label: Label) -> bool:
    if _COLUMNS.search(text, start, end):
        return False
    if label.kind != PHONE:
        return _PHONE_LABEL_AFTER.match(text, end) is not None
    # "Text us on 5550132" is a phone number, and "the text has 5550132 words" is not.
    grouped = not text[start:end].isdigit()
    return label.adjacent or grouped or _is_pointed_at(text, start)


def _is_pointed_at(text: str, start: int) -> bool:
    return _POINTS_AT.search(text, max(0, start - 10), start) is not None
