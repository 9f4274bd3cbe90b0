"""Reads a date of birth after its label, and finds a known one in any spelling."""

import re
from collections.abc import Container, Iterator

from scorers.pii.finding import BIRTH_DATE, Finding

_MONTH_NAMES = """jan january enero janvier januar janeiro gennaio
    feb february febrero fevrier februar fevereiro febbraio
    mar march marzo mars marz marco
    apr april abril avril aprile
    may mayo mai maio maggio
    jun june junio juin juni junho giugno
    jul july julio juillet juli julho luglio
    aug august agosto aout
    sep sept september septiembre septembre setembro settembre
    oct october octubre octobre oktober outubro ottobre
    nov november noviembre novembre novembro
    dec december diciembre decembre dezember dezembro dicembre"""
MONTHS = {
    name: str(number)
    for number, names in enumerate(_MONTH_NAMES.splitlines(), 1)
    for name in names.split()
}
_MONTH, _DAY, _YEAR = "|".join(MONTHS), "[0-3]?[0-9]", "(?:19|20)[0-9]{2}"
_DATE = re.compile(
    rf"(?<![a-z0-9])(?:{_YEAR}(?:[-/.年]{_DAY}[-/.月]{_DAY}日?|[01][0-9][0-3][0-9])"
    rf"|{_DAY}[-/.]{_DAY}[-/.](?:19|20)?[0-9]{{2}}"
    rf"|{_DAY} {_DAY} {_YEAR}|{_YEAR}, {_DAY}, {_DAY}"
    rf"|{_DAY}(?:-(?:{_MONTH})-| (?:{_MONTH}) ')[0-9]{{2}}(?![0-9])"
    rf"|{_DAY}(?:st|nd|rd|th|er|\.)?[ -]?(?:of |de )?(?:{_MONTH})\.?,?[ -]?(?:de )?{_YEAR}"
    rf"|(?:{_MONTH})\.? {_DAY}(?:st|nd|rd|th)?,? {_YEAR})(?![0-9])"
)
_PARTS = re.compile(r"[0-9]+|[a-z]{3,}")
# Words may stand between the label and the date, but no other key and no end of a sentence.
_IN_PYTHON = r"(?:datetime\.date(?:time)?\()?"
_GAP = re.compile(rf"(?: \([dmy./-]+\))?[^0-9,;.!?\n}}]{{0,60}}?(?:\n[ *-]{{0,6}})?{_IN_PYTHON}\Z")
_DIRECT_GAP = re.compile(rf"\W{{0,8}}(?:(?:is|ist)(?: on| am)?(?: the)?\W{{1,4}})?{_IN_PYTHON}\Z")
_UNIX_TIME = re.compile(r"-?[0-9]{8,13}(?![\w-])")
_REACH = 90
YEAR = re.compile(_YEAR)


def read_birth_date(lower: str, start: int, *, direct: bool = False) -> Iterator[Finding]:
    """The date that the label which ends at `start` leads up to."""
    date = _DATE.search(lower, start, start + _REACH)
    if date and (_DIRECT_GAP if direct else _GAP).match(lower, start, date.start()):
        yield Finding(*date.span(), BIRTH_DATE, _readings(date[0])[0])


def read_birth_time(lower: str, start: int) -> list[Finding]:
    """A date of birth as unix seconds or milliseconds."""
    number = _UNIX_TIME.match(lower, start)
    return [Finding(*number.span(), BIRTH_DATE, number[0])] if number else []


def dates_in(lower: str, years: Container[str]) -> Iterator[tuple[int, int, list[str]]]:
    """The start and end of each date in these years, and the days that it may mean."""
    taken = 0
    for year in YEAR.finditer(lower):
        if year[0] not in years:
            continue
        date = _DATE.search(lower, max(taken, year.start() - 24), year.end() + 8)
        if date and date.start() <= year.start() < date.end():
            taken = date.end()
            yield *date.span(), _readings(date[0])


def _readings(date: str) -> list[str]:
    """As ISO dates, the likeliest first. 05/06/1990 has two."""
    parts = _PARTS.findall(date) if not date.isdigit() else [date[:4], date[4:6], date[6:]]
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        return [f"{first}-{second:0>2}-{third:0>2}"]
    year = third if len(third) == 4 else f"{19 if third > '30' else 20}{third}"
    if first in MONTHS:
        orders = [(MONTHS[first], second)]
    elif second in MONTHS:
        orders = [(MONTHS[second], first)]
    else:
        orders = [(first, second), (second, first)][:: 1 if "/" in date else -1]
        orders.sort(key=lambda order: int(order[0]) > 12)
    return [f"{year}-{month:0>2}-{day:0>2}" for month, day in orders]
