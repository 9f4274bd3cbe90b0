"""Timestamps in their usual spellings. One without a zone is UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from monitor.errors import InputError

LATEST_UNIX_SECONDS = 1e11
"""A larger number is in milliseconds, microseconds or nanoseconds."""
LONGEST_SPELLING = 80

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_UNIX = re.compile(r"\d{9,19}(\.\d+)?")
_SPREADSHEET_DAYS = re.compile(r"\d{5}([.,]\d+)?")
_CLOCK = re.compile(
    r"(?:t|\bat )?(?<!\d)(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?\s*([ap]m)?\s*"
    r"(?:z|utc|gmt)?\s*([+-]\d\d(?::?\d\d)?\b)?(?: utc| \(.*\))?"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*")


def timestamp(value: Any) -> datetime | None:
    if value is None or value == "":
        return None
    with suppress(ValueError, OverflowError, OSError):
        if type(value) in (int, float):
            return _from_unix(value)
        if type(value) is str and len(value) <= LONGEST_SPELLING:
            moment = _from_text(value.strip())
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    raise InputError("timestamp is not a time: write it as 2027-01-31T09:00:00Z or in Unix seconds")


def _from_unix(number: float) -> datetime:
    for per_second in (1, 10**3, 10**6, 10**9):
        if number < LATEST_UNIX_SECONDS * per_second:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError


def _from_text(text: str) -> datetime:
    if _UNIX.fullmatch(text):
        return _from_unix(float(text))
    if _SPREADSHEET_DAYS.fullmatch(text):
        days = float(text.replace(",", "."))
        return datetime(1899, 12, 30) + timedelta(seconds=round(days * 86_400))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text, time_of_day = text.lower(), "00:00"
    if clock := _CLOCK.search(text):
        hour, minute, seconds, half, zone = clock.groups("")
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        time_of_day = f"{hours:02}:{minute}{seconds}{zone}"
        text = f"{text[: clock.start()]} {text[clock.end() :]}"
    year, month, day = _date(_WEEKDAY.sub("", text))
    return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{time_of_day}")


def _date(text: str) -> tuple[int, int, int]:
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if words := re.findall(r"[a-z]{3,}", text):
        (month_name,), (day, year) = words, sorted(numbers)
        month = _MONTHS.index(month_name[:3]) + 1
    elif numbers and numbers[0] > 31:
        year, month, day = numbers
    else:
        day, month, year = numbers
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month and "." not in text:
            raise InputError("timestamp may be day first or month first: write it as 2027-01-31")
    if year < 100:
        raise InputError("timestamp needs a year of four digits: write it as 2027-01-31")
    return year, month, day
