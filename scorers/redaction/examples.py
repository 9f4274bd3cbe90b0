"""Turns placeholders into made-up values of a valid form, which `pii` finds again."""

import importlib
import re
import string
from collections.abc import Callable, Mapping
from typing import Any

from scorers.pii import checksums
from scorers.pii.detector import Detector
from scorers.pii.finding import BANK_ACCOUNT, CARD, EMAIL, NATIONAL_ID, PHONE, SECRET
from scorers.redaction.walking import rewritten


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
    candidates = (f"40000000{number:07}{check}" for check in range(10))
    return next(filter(checksums.luhn, candidates))


def _phone(number: int) -> str:
    """555-0100 to 555-0199 are kept for fiction in every North American area."""
    area, line = divmod(number, 100)
    return f"+1{202 + area}55501{line:02}"


def _iban(number: int) -> str:
    account = f"TEST000000{number:08}"
    return f"GB{98 - checksums.iban_remainder(f'GB00{account}'):02}{account}"


def _social_security_number(number: int) -> str:
    """None that starts with 9 is issued, nor any taxpayer number with 01 in the middle."""
    area, serial = divmod(number - 1, 9999)
    return f"{900 + area}-01-{serial + 1:04}"


_MAKERS: dict[str, Callable[[int], str]] = {
    EMAIL: "person{}@example.com".format,
    PHONE: _phone,
    CARD: _card,
    BANK_ACCOUNT: _iban,
    NATIONAL_ID: _social_security_number,
    SECRET: "sk-madeup{:016}".format,
}


# Python's own parser, which has no public name, so that every pattern is read as `re` reads it.
_parser: Any = importlib.import_module("re._parser")

_ALPHABET = string.digits + string.ascii_uppercase + string.ascii_lowercase + "-_. "
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}
_ROOMY_REPEAT = 4


def example_of(pattern: re.Pattern[str], number: int) -> str | None:
    """A match that differs for each number, or None if none can be made."""
    characters = []
    for choices in reversed(_positions(_parser.parse(pattern.pattern))):
        number, choice = divmod(number, len(choices) or 1)
        characters.append(choices[choice : choice + 1])
    example = "".join(reversed(characters))
    return example if number == 0 and pattern.fullmatch(example) else None


def _positions(parsed: Any) -> list[str]:
    """The characters that may stand at each position of one way to match."""
    positions: list[str] = []
    for operation, argument in parsed:
        match str(operation):
            case "LITERAL":
                positions.append(chr(argument))
            case "ANY" | "NOT_LITERAL":
                positions.append(string.digits)
            case "IN":
                positions.append(_members(argument))
            case "SUBPATTERN":
                positions += _positions(argument[-1])
            case "BRANCH":
                positions += _positions(argument[1][0])
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                fewest, most, repeated = argument
                positions += _positions(repeated) * max(fewest, min(most, _ROOMY_REPEAT))
    return positions


def _members(items: Any) -> str:
    members, negated = "", False
    for operation, argument in items:
        match str(operation):
            case "NEGATE":
                negated = True
            case "LITERAL":
                members += chr(argument)
            case "RANGE":
                members += "".join(map(chr, range(argument[0], argument[1] + 1)[:128]))
            case "CATEGORY":
                name = str(argument)
                category = _CATEGORIES[name.rpartition("_")[2]]
                members += "".join(
                    re.findall(category.upper() if "NOT" in name else category, _ALPHABET)
                )
    return "".join(c for c in _ALPHABET if c not in members) if negated else members
