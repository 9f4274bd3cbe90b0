"""The values of a record's fields, in the forms in which people and programs write them.

An error names the field and never quotes its value, since errors are logged.
"""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from monitor.errors import InputError
from scorers import ToolCall
from scorers.jsontext import as_text, decoded

LONGEST_LABEL = 512
LARGEST_COUNT = 2**31

_ABSENT = frozenset(("", "-", "none", "null", "nan", "na", "n/a"))
_NO = _ABSENT | {"false", "no", "0"}
_THOUSANDS = re.compile(r"\s*[1-9]\d{0,2}([,.'\s]\d{3})+\s*")
_YES = frozenset(("true", "yes", "1"))
_DOCUMENT_TEXT_KEYS = ("content", "text", "page_content")


def label(value: Any, field: str) -> str | None:
    """An id or a name, which may be written as a number."""
    if type(value) is float and field != "version" and value.is_integer():
        value = int(value)
    if type(value) in (int, float):
        value = str(value)
    if value is not None and (type(value) is not str or len(value) > LONGEST_LABEL):
        raise InputError(f"{field} must be a number or a text of up to {LONGEST_LABEL} characters")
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


def objects(value: Any, field: str) -> list[dict[str, Any]]:
    value = decoded(value)
    items = [value] if type(value) is dict else [] if value in (None, "") else value
    if type(items) is not list or any(type(item) is not dict for item in items):
        raise InputError(f"{field} must be a list of JSON objects")
    return items


def documents(value: Any) -> list[str]:
    if value is None:
        return []
    return [
        _document(item) for item in (value if type(value) is list else [value]) if item is not None
    ]


def _document(item: Any) -> str:
    if type(item) is dict:
        for key in _DOCUMENT_TEXT_KEYS:
            if type(item.get(key)) is str:
                return str(item[key])
    return as_text(item)


def tool_calls(value: Any, field: str) -> list[ToolCall]:
    calls = decoded(value)
    if type(calls) is list:
        calls = [{"name": call} if type(call) is str else call for call in calls]
    return [tool_call(call, field) for call in objects(calls, field)]


def tool_call(call: dict[str, Any], field: str) -> ToolCall:
    """In the monitor's own form, OpenAI's or Anthropic's."""
    function = call["function"] if type(call.get("function")) is dict else call
    name = function.get("name")
    if not name or type(name) is not str:
        raise InputError(f"each of {field} needs a name")
    args = function.get("args", function.get("arguments", function.get("input")))
    return ToolCall(
        name,
        {} if args in (None, "") else decoded(args),
        decoded(call.get("result", call.get("output"))),
        error_message(call.get("error")),
    )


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
