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
_MAX_NUMBERS = 80
"""Among more, some sum or product matches any amount."""
_MAX_CENTS = 2_000_000
_MAX_TIMES = 12
_HIGHEST_RATE = 30
_FEW = 4


def numbers_in(text: str) -> set[float]:
    """Each number in both readings: `1,200` is 1200 in English and 1.2 in German.

    It stops once there are too many to tell anything from.
    """
    found: set[float] = set()
    for written in _NUMBER.finditer(text):
        if len(found) > _MAX_NUMBERS + 1:
            break
        digits = written[0].rstrip(",.")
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
    if cents > _MAX_CENTS:
        return len(known) > _FEW
    # A bill: quantities times prices, added up, with tax or a discount on the whole.
    counts = [int(number) for number in numbers if number in range(2, _MAX_TIMES + 1)]
    parts = known | {part * count for part in known for count in counts[:_FEW]}
    rates = [number / 100 for number in numbers if number <= _HIGHEST_RATE][:_FEW]
    factors = [1, *(1 + rate for rate in rates), *(1 - rate for rate in rates)]
    return _has_a_sum({round(cents / factor) for factor in factors}, parts)


def _has_a_sum(totals: set[int], parts: set[int]) -> bool:
    largest = max(totals)
    reachable, limit = 1, (2 << largest) - 1  # bit n is set if some of them add up to n
    for part in parts:
        if part <= largest:
            reachable = (reachable | reachable << part) & limit
    return any(reachable >> total & 1 for total in totals)
