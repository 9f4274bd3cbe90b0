"""Makes texts that match a user's regular expression."""

import importlib
import re
import string
from typing import Any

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
