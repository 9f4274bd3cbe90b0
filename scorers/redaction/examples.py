"""Turns placeholders into made-up values of a valid form, which `pii` finds again."""

import random
import re
from collections.abc import Callable, Mapping
from typing import Any

from stdnum import iban, luhn

from scorers.pii.detector import Detector
from scorers.pii.finding import BANK_ACCOUNT, CARD, EMAIL, NATIONAL_ID, PHONE, SECRET
from scorers.redaction.walking import rewritten

_LONGEST_REPEAT = 8
_TRIES = 500
_SERIES = 50


def made_up(value: Any, patterns: Mapping[str, str] | None = None) -> Any:
    """A JSON value or an Interaction, with a made-up value for each placeholder.

    The placeholder of a user's own pattern stays as it is unless `patterns` has that pattern and
    a text that matches it can be made.
    """
    detector = Detector(patterns)
    own = dict(detector.patterns)

    def stand_in(placeholder: re.Match[str]) -> str:
        kind, number = placeholder[1], int(placeholder[2])
        if kind in _MAKERS:
            return _MAKERS[kind](number)
        return example_of(own[kind], number) or placeholder[0]

    def fill(leaf: Any, _: str) -> Any:
        return detector.placeholder.sub(stand_in, leaf) if isinstance(leaf, str) else leaf

    return rewritten(value, fill)


def _card(number: int) -> str:
    digits = f"40000000{number:07}"
    return digits + luhn.calc_check_digit(digits)


def _phone(number: int) -> str:
    """555-0100 to 555-0199 are kept for fiction in every North American area."""
    area, line = divmod(number, 100)
    return f"+1{202 + area % 798}55501{line:02}"


def _iban(number: int) -> str:
    account = f"TEST000000{number:08}"
    return f"GB{iban.calc_check_digits(f'GB00{account}')}{account}"


def _social_security_number(number: int) -> str:
    """None that starts with 9 is issued, nor any taxpayer number with 01 in the middle."""
    area, serial = divmod(number - 1, 9999)
    return f"{900 + area % 100}-01-{serial + 1:04}"


_MAKERS: dict[str, Callable[[int], str]] = {
    EMAIL: "person{}@example.com".format,
    PHONE: _phone,
    CARD: _card,
    BANK_ACCOUNT: _iban,
    NATIONAL_ID: _social_security_number,
    SECRET: "sk-madeup{:016}".format,
}


def example_of(pattern: re.Pattern[str], number: int) -> str | None:
    """A match that is the same each time and differs for each number, or None if none is found."""
    from rstr.xeger import Xeger

    # Small numbers count through one series of matches, so that even a narrow pattern repeats none.
    seed, place = divmod(number - 1, _SERIES)
    generator, found = Xeger(random.Random(seed), star_plus_limit=_LONGEST_REPEAT), set()
    for _ in range(_TRIES):
        try:
            example = generator.xeger(pattern)
        except (LookupError, ValueError):  # a construct that the generator does not know
            return None
        if example.isprintable() and example == example.strip() and pattern.fullmatch(example):
            found.add(example)
            if len(found) > place:
                return example
    return None
