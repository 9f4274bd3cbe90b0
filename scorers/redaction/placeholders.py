"""Which placeholder stands for which value."""

from hashlib import blake2b

from scorers.pii.finding import PHONE

_LOWEST, _COUNT = 100_000, 900_000
_PHONE_DIGITS = 8
"""The end of a phone number, which is the same with and without its country code."""


class Placeholders:
    """Numbers the values of each kind: from 1 without a key, and by a digest with one.

    The digest covers the conversation as well as the value. So every replica gives a value the
    same number in each turn, and the numbers of two conversations have nothing in common.
    """

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._conversation = ""
        self.given: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()
        self._last_numbers: dict[str, int] = {}
        self.earlier: dict[str, set[int]] = {}
        """By kind, the digests that an earlier redaction left."""

    def enter(self, agent: str, conversation: str) -> None:
        """Say whose values these are. The first call decides."""
        self._conversation = self._conversation or repr((agent, conversation))

    def adopt(self, given: dict[tuple[str, str], str]) -> None:
        """Go on from the placeholders that an earlier turn of the conversation was given."""
        self.given.update(given)
        self._taken.update(given.values())

    def reserve(self, kind: str, number: int) -> None:
        """Note a placeholder that an earlier redaction left."""
        if number < _LOWEST:
            self._last_numbers[kind] = max(number, self._last_numbers.get(kind, 0))
        elif self._key:
            self.earlier.setdefault(kind, set()).add(number)

    def was_given(self, kind: str, value: str) -> bool:
        """Whether an earlier redaction of this conversation replaced the value."""
        return kind in self.earlier and self._digest(kind, value) in self.earlier[kind]

    def of(self, identity: tuple[str, str]) -> str:
        if identity not in self.given:
            kind, value = identity
            if self._key:
                number = self._digest(kind, value)
            else:
                number = self._last_numbers[kind] = self._last_numbers.get(kind, 0) + 1
            while (placeholder := f"<{kind}_{number}>") in self._taken:
                number += 1
            self.given[identity] = placeholder
            self._taken.add(placeholder)
        return self.given[identity]

    def _digest(self, kind: str, value: str) -> int:
        if kind == PHONE:
            value = value[-_PHONE_DIGITS:]
        message = f"{self._conversation}{kind} {value}".encode(errors="replace")
        digest = blake2b(message, key=self._key[: blake2b.MAX_KEY_SIZE], digest_size=8).digest()
        return _LOWEST + int.from_bytes(digest) % _COUNT
