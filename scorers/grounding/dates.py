"""Dates and times of day, compared by meaning rather than by spelling."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache

from scorers.text import latin_words, occurrences

Date = tuple[int, int, int]
"""Year, month and day; 0 for a part that is not stated."""

_MONTH_NAMES = (
    "january jan enero janvier januar janeiro gennaio januari",
    "february feb febrero fevrier februar fevereiro febbraio februari",
    "march mar marzo mars marz marco maart",
    "april apr abril avril aprile",
    "may mayo mai maio maggio mei",
    "june jun junio juin juni junho giugno",
    "july jul julio juillet juli julho luglio",
    "august aug agosto aout augustus",
    "september sept sep septiembre septembre setembro settembre",
    "october oct octubre octobre oktober outubro ottobre",
    "november nov noviembre novembre novembro",
    "december dec diciembre decembre dezember dezembro dicembre",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH_WORDS = frozenset(MONTHS)
WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday".split()
WEEKDAYS = {
    spelling: day
    for day, name in enumerate(WEEKDAY_NAMES)
    for spelling in (name, name + "s", name[:3])
}
WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}

_WEEKDAY = "|".join(WEEKDAYS)
WEEKDAY_RANGE = re.compile(rf"\b({_WEEKDAY})(?: ?[-–] ?| to | through | thru )({_WEEKDAY})\b")
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\b"
_AFTER_DAY = (
    r"(?:st|nd|rd|th|er)?"
    r"(?:(?: ?[-–] ?| to | and | al )(?P<last>[0-3]?[0-9])(?:st|nd|rd|th)?(?! ?[ap]\.?m\b))?"
)
_YEAR = r"(?P<year>[12][0-9]{3})\b"
_END = r"(?![0-9]|[:.,][0-9])"
_NUMERIC_HINT = re.compile(r"[-/.](?<=[0-9].)[0-9]{1,2}[-/.][0-9]")
_MONTH_SIGN = re.compile("[月월]")
_YEAR_FIRST, _YEAR_LAST, _WITH_SIGNS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>[12](?<![\w.].)[0-9]{3})([-/.])(?P<month>[01]?[0-9])\2(?P<day>[0-3]?[0-9])"
        r"(?![0-9])t?",
        r"(?<![\w.-])(?P<either>[0-3]?[0-9])([-/]|\.(?=[0-9]+\.[0-9]{4}))(?P<other>[0-3]?[0-9])\2"
        rf"(?P<year>[12][0-9]{{3}}|[0-9]{{2}}){_END}",
        r"(?:(?P<year>[12][0-9]{3})[年년] ?)?(?P<month>[01]?[0-9])[月월] ?"
        r"(?:(?P<day>[0-3]?[0-9])[日号일])?",
    )
]
_DAY_FIRST = re.compile(
    rf"(?P<day>[0-9](?<!\w.)(?<![0-9][:.,].)(?:(?<=[0-3])[0-9])?){_AFTER_DAY}"
    rf"\.?(?: of | de |[ -])?{_MONTH}(?! [0-3]?[0-9]\b(?!:))(?:\.?(?:,? | de |-){_YEAR})?"
)
_MONTH_FIRST = [
    re.compile(pattern)
    for pattern in (
        rf"\b{_MONTH}\.? (?:the )?(?P<day>[0-3]?[0-9]){_AFTER_DAY}\b{_END}(?:,? {_YEAR})?",
        rf"\b{_MONTH}\.?,? (?:of |de )?{_YEAR}",
    )
]
_TIME = re.compile(
    r"(?P<hour>[0-9](?<![0-9:.][0-9])[0-9]?)"
    r"(?:(?::|h|時|\.(?=[0-9]{2} ?(?:[ap]\.?m\b|uhr)))(?P<minute>[0-5][0-9])(?![0-9])"
    r"(?::[0-9]{2}(?:\.[0-9]+)?)?(?:z\b|\+[0-9](?:[0-9]:[0-9]{2})?)?|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\b)?"
)
_MAY_HAVE_TIME = re.compile(r"[0-9](?:[:h時]| ?[ap]\.?m|\.[0-9]{2} ?uhr)")
# It begins with a digit, not with \b, so that the search can skip from one digit to the next.
_UNIX_TIME = re.compile(r"([12](?<!\w.)(?:(?<=1)[3-9]|(?<=2)[01])[0-9]{8})(?:[0-9]{3})?\b")
_NAMED_TIMES = {"noon": 720, "midday": 720, "midnight": 0}
_NAMES = frozenset(map(str.encode, [*MONTHS, *_NAMED_TIMES]))
_UNPADDED_MINUTE = re.compile(r":(?<=[0-9]:)(?=[0-9](?![0-9]))")


def take_dates(folded: str, vocabulary: Iterable[str]) -> tuple[list[tuple[str, set[Date]]], str]:
    """Each date's spelling and readings, and the text with the dates blanked out."""
    found: list[tuple[str, set[Date]]] = []

    def take(match: re.Match[str]) -> str:
        spelling, readings = match[0], _cached_readings(*match.groupdict("").items())
        if not all(readings):
            return spelling
        for each in readings:
            found.append((spelling.removesuffix("t"), each))
        return "|" * len(spelling)

    for pattern in (_YEAR_FIRST, _YEAR_LAST):
        if not _NUMERIC_HINT.search(folded):
            break
        folded = pattern.sub(take, folded)
    if not folded.isascii() and _MONTH_SIGN.search(folded):
        folded = _WITH_SIGNS.sub(take, folded)
    if months := _MONTH_WORDS.intersection(vocabulary):
        folded = _DAY_FIRST.sub(take, folded)
        for pattern in _MONTH_FIRST:
            folded = _sub_at(months, pattern, take, folded)
    return found, folded


def _sub_at(
    words: Iterable[str], pattern: re.Pattern[str], take: Callable[[re.Match[str]], str], text: str
) -> str:
    """`pattern.sub`, tried only where one of these words begins instead of at every letter."""
    starts = [at for word in words for at in occurrences(word, text, overlapping=True)]
    parts, end = [], 0
    for start in sorted(starts):
        if start >= end and (match := pattern.match(text, start)):
            parts += [text[end:start], take(match)]
            end = match.end()
    return "".join([*parts, text[end:]])


def take_times(folded: str) -> tuple[list[tuple[str, set[int]]], str]:
    """Each time's spelling and its readings in minutes, and the text without the times."""
    found: list[tuple[str, set[int]]] = []

    def take(match: re.Match[str]) -> str:
        hour, minute = int(match["hour"]), int(match["minute"] or 0)
        if hour > 24:
            return match[0]
        if match["half"] and hour <= 12:
            hours = {hour % 12 + (12 if match["half"] == "p" else 0)}
        elif hour <= 12 and len(match[0]) <= 5 and not match[0].startswith("0"):
            hours = {hour % 12, hour % 12 + 12}
        else:
            hours = {hour % 24}
        found.append((match[0], {each * 60 + minute for each in hours}))
        return "|" * len(match[0])

    return found, _TIME.sub(take, folded) if _MAY_HAVE_TIME.search(folded) else folded


@lru_cache(4096)
def _cached_readings(*parts: tuple[str, str]) -> list[set[Date]]:
    return list(_readings(dict(parts)))


def _readings(parts: dict[str, str]) -> Iterator[set[Date]]:
    """The readings of a date, or of both ends of a range."""
    year = int(parts["year"] or 0)
    year += 2000 if len(parts["year"]) == 2 else 0
    if "either" in parts:
        a, b = int(parts["either"]), int(parts["other"])
        yield {(year, m, d) for m, d in ((a, b), (b, a)) if 1 <= m <= 12 and 1 <= d <= 31}
        return
    month = MONTHS.get(parts["month"]) or int(parts["month"])
    for day in [parts.get("day") or "0", *filter(None, [parts.get("last")])]:
        yield {(year, month, int(day))} if 1 <= month <= 12 and int(day) <= 31 else set()


class Moments:
    """The dates and times in one source."""

    def __init__(self, folded: str) -> None:
        vocabulary = [*map(bytes.decode, _NAMES.intersection(latin_words(folded)))]
        dates, rest = take_dates(folded, vocabulary)
        times, self.rest = take_times(_UNPADDED_MINUTE.sub(":0", rest))  # data may say 9:0
        self.dates = list(dict.fromkeys(d for _, readings in dates for d in sorted(readings)))
        self.times = {time for _, readings in times for time in readings}
        self.times |= {time for name, time in _NAMED_TIMES.items() if name in vocabulary}
        for seconds in _UNIX_TIME.findall(self.rest):
            moment = datetime.fromtimestamp(int(seconds), UTC)
            self.dates.append((moment.year, moment.month, moment.day))
            self.times.add(moment.hour * 60 + moment.minute)
