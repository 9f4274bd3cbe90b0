"""Turns placeholders into made-up values of a valid form, which `pii` finds again."""

import random
import re
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from ipaddress import IPv4Address
from typing import Any

from stdnum import iban, luhn

from scorers.pii.detector import Detector
from scorers.pii.finding import (
    BANK_ACCOUNT,
    BIRTH_DATE,
    CARD,
    EMAIL,
    IP_ADDRESS,
    NAME,
    NATIONAL_ID,
    PHONE,
    SECRET,
    STREET,
)
from scorers.redaction.walking import rewritten

_LONGEST_REPEAT = 8
_TRIES = 500
_SERIES = 50
_ONSETS = "b d f g h j k l m n p r s t v z br dr kr tr".split()
_SYLLABLES = 5 * len(_ONSETS)
_SCATTER = 377_171
"""A prime, so that neighbouring numbers give unlike values and no two give the same."""


def made_up(value: Any, patterns: Mapping[str, str] | None = None) -> Any:
    """A JSON value or an Interaction, with a made-up value for each placeholder.

    The placeholder of a user's own pattern stays as it is unless `patterns` has that pattern and
    a text that matches it can be made.
    """
    detector = Detector(patterns)
    own = dict(detector.patterns)

    def stand_in(placeholder: re.Match[str]) -> str:
        kind, number = placeholder[1], int(placeholder[2])
        example = example_of(own[kind], number) if kind in own else None
        return example or (_MAKERS[kind](number) if kind in _MAKERS else placeholder[0])

    return rewritten(value, lambda text: detector.placeholder.sub(stand_in, text))


def _name(number: int) -> str:
    """A word that can be said, is no common name, and differs for each number."""
    rest, syllables = number * _SCATTER % _SYLLABLES**3, []
    for _ in range(3):
        rest, syllable = divmod(rest, _SYLLABLES)
        syllables.append(_ONSETS[syllable // 5] + "aeiou"[syllable % 5])
    return f"{''.join(syllables)}n".capitalize()


def _street(number: int) -> str:
    return f"{number % 899 + 100} {_name(number + _SYLLABLES)} Street"


def _birth_date(number: int) -> str:
    """An adult's, between 1950 and 2000."""
    return str(date(1950, 1, 1) + timedelta(number * _SCATTER % 18_261))


def _ip_address(number: int) -> str:
    """In 198.18.0.0/15, which is kept for tests."""
    return str(IPv4Address("198.18.0.0") + number % 2**17)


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
    NAME: _name,
    STREET: _street,
    BIRTH_DATE: _birth_date,
    IP_ADDRESS: _ip_address,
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
