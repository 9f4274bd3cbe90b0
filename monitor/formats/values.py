"""The values of a record's fields, in the forms in which people and programs write them.

An error names the field and never quotes its value, since errors are logged.
"""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from monitor.errors import InputError
from scorers.jsontext import as_text

LONGEST_IDENTIFIER = 512
LARGEST_COUNT = 2**31

_ABSENT = frozenset(("", "-", "none", "null", "nan", "na", "n/a"))
_NO = _ABSENT | {"false", "no", "0"}
_THOUSANDS = re.compile(r"\s*[1-9]\d{0,2}([,.'\s]\d{3})+\s*")
_YES = frozenset(("true", "yes", "1"))


def identifier(value: Any, field: str) -> str | None:
    """An id or a name, which may be written as a number."""
    if type(value) is float and field != "version" and value.is_integer():
        value = int(value)
    if type(value) in (int, float):
        value = str(value)
    if value is not None and (type(value) is not str or len(value) > LONGEST_IDENTIFIER):
        raise InputError(
            f"{field} must be a number or a text of up to {LONGEST_IDENTIFIER} characters"
        )
    return (value.strip() or None) if value else None


def text(value: Any) -> str | None:
    """A structured answer is scored as its JSON."""
    return value if value is None or type(value) is str else as_text(value)


def amount(value: Any, field: str) -> float | None:
    if value is None or (type(value) is str and value.strip().lower() in _ABSENT):
        return None
    if type(value) is str and "," in value and _THOUSANDS.fullmatch(value):
        raise InputError(f"{field} has a comma that may mark thousands or decimals: use a point")
    try:
        number = float(value.replace(",", ".") if type(value) is str else value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number < LARGEST_COUNT or type(value) is bool:
        raise InputError(f"{field} must be a number from 0 to {LARGEST_COUNT - 1}")
    return number


def count(value: Any, field: str) -> int | None:
    if type(value) is str and _THOUSANDS.fullmatch(value):
        value = re.sub(r"\D", "", value)
    number = amount(value, field)
    return None if number is None else round(number)


def error_message(value: Any) -> str | None:
    """From a message, a boolean or an error object."""
    if not value:
        return None
    message = as_text(value.get("message") or value if type(value) is dict else value)
    word = message.strip().lower()
    if word in _NO:
        return None
    return "failed" if word in _YES else message


LATEST_UNIX_SECONDS = 1e11
"""A larger number is in milliseconds, microseconds or nanoseconds."""
LONGEST_SPELLING = 80

_UNIX = re.compile(r"\d{9,19}(\.\d+)?")
# JavaScript writes GMT+0100 (CET), whose sign dateutil would turn round.
_OFFSET_FROM_GMT = re.compile(r"(?i)(?:GMT|UTC)(?=[+-])| \(.*\)$|(?<=[+-]\d{4}) UTC$")
_SPREADSHEET_DAYS = re.compile(r"\d{5}([.,]\d+)?")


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
    return _from_written_date(_OFFSET_FROM_GMT.sub("", text))


def _from_written_date(text: str) -> datetime:
    from dateutil.parser import parse

    # dateutil fills in what is missing and guesses what is ambiguous, so it is asked both ways.
    first, second = (
        parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default, day_first in ((datetime(2001, 1, 1), True), (datetime(2002, 2, 2), False))
    )
    if str(first.year) not in text:
        raise InputError("timestamp needs a year of four digits: write it as 2027-01-31")
    if first == second or re.match(r"\d{4}\D\d\d?\D\d", text):
        return second
    if (first.day, first.month) != (second.month, second.day):
        raise ValueError
    if re.match(r"\d\d?\.\d\d?\.", text):  # with full stops, the day always comes first
        return first
    raise InputError("timestamp may be day first or month first: write it as 2027-01-31")


def _zone(name: str | None, offset: int | None) -> int | None:
    """Refuse an abbreviation such as EST, which means different zones in different countries."""
    if name and offset is None:
        raise ValueError
    return offset
