"""Whether an amount of money follows from the numbers that the agent was given."""

import re
from collections.abc import Iterable

_NUMBER = re.compile(r"(?<![\w.])\d[\d,.]{0,17}")
_IN_WORDS = re.compile(
    r"\b(?:ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand"
    r"|[mb]illion|grand|dozen|third|quarter|split|\d+(?:\.\d+)? ?[km]"
    r"|(?:one|two|three|four|five|six|seven|eight|nine) (?:dollar|euro|pound|buck)s?)\b",
    re.IGNORECASE,
)
_MAX_NUMBERS = 300
"""Among more, some sum or product matches any amount."""
_MAX_CENTS = 10_000_000
_MAX_TIMES = 12


def numbers_in(text: str) -> set[float]:
    """Each number in both readings: `1,200` is 1200 in English and 1.2 in German."""
    found = set()
    for written in set(_NUMBER.findall(text)):
        digits = written.rstrip(",.")
        readings = (digits.replace(",", ""), digits.replace(".", "").replace(",", "."))
        for reading in (*readings, *digits.split(",")) if "," in digits else (digits,):
            if reading and reading.count(".") < 2 and reading != ".":
                found.add(float(reading))
    return found


def is_spelled_out(text: str) -> bool:
    """Whether it may give an amount in words, which are not read."""
    return bool(_IN_WORDS.search(text))


def follows_from(amount: float, texts: Iterable[str]) -> bool:
    """As it stands, in cents, or as a sum, difference, multiple or share of their numbers."""
    numbers: set[float] = set()
    for text in texts:
        numbers |= numbers_in(text)
        if amount in numbers or len(numbers) > _MAX_NUMBERS:
            return True
    numbers.discard(0)
    readings = (amount, amount / 100) if amount % 1 == 0 else (amount,)
    return any(_is_worked_out(reading, numbers) for reading in readings)


def _is_worked_out(amount: float, numbers: set[float]) -> bool:
    cents, known = round(amount * 100), {round(number * 100) for number in numbers}
    if cents in known or cents * 100 in known or cents * 2 in known:
        return True
    if any(cents + other in known for other in known):
        return True
    if any(cents % n == 0 and cents // n in known for n in range(2, _MAX_TIMES + 1)):
        return True
    for other in numbers:
        factors = [other, 1 / other]
        if other < 100:
            factors += [other / 100, 1 + other / 100, 1 - other / 100]
        if any(round(cents / factor) in known for factor in factors):
            return True
    return cents > _MAX_CENTS or _is_a_sum(cents, known)


def _is_a_sum(cents: int, known: set[int]) -> bool:
    reachable, limit = 1, (2 << cents) - 1  # bit n is set if some of them add up to n
    for part in known:
        if part < cents:
            reachable = (reachable | reachable << part) & limit
    return bool(reachable >> cents)
