"""Recognises a phone number with or without its country code and trunk prefix."""

import re

_SHORTEST = 7
_AFTER_DIGITS = re.compile(r"[0-9][ .)-]{1,2}\Z")


class Phonebook:
    def __init__(self) -> None:
        self._numbers: set[str] = set()
        self._endings: dict[str, str] = {}

    def add(self, digits: str) -> str:
        """Returns the number's entry, which is the same for all its spellings."""
        number = digits.lstrip("0") or digits
        entry = self._longer(number) or self._shorter(number)
        if entry is None:
            entry = number
            self._numbers.add(number)
            self._endings.update(dict.fromkeys(_endings(number), number))
        return entry

    def find_at(self, text: str, start: int, digits: str) -> str | None:
        """The entry of the digits at `start`, if they spell a known number."""
        number = digits.lstrip("0")
        # The last seven digits of a number in another area are not the same number.
        partial = len(number) < 9 and _AFTER_DIGITS.search(text, max(0, start - 3), start)
        return self._shorter(number) or (None if partial else self._longer(number))

    def _longer(self, number: str) -> str | None:
        return self._endings.get(number)

    def _shorter(self, number: str) -> str | None:
        return next((ending for ending in _endings(number) if ending in self._numbers), None)


def _endings(number: str) -> list[str]:
    return [number[cut:] for cut in range(max(1, len(number) - _SHORTEST + 1))]
