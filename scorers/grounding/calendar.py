"""Decides whether the sources give a date, a weekday or a time of day, or lead to it."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from itertools import product

from scorers.grounding.dates import MONTHS, WEEKDAY_NAMES, WEEKDAY_RANGE, WEEKDAYS, Date
from scorers.grounding.sources import Sources
from scorers.grounding.units import DAY, DURATION

_MINUTES_IN_A_DAY = 1440
_MAX_COUNTED = 12
"""With more ways than this of adding a span to a day, a match would be chance."""
_MAX_SPANS = 12
_YEARS = frozenset(map(str, range(1500, 2100)))
_NEARBY_DAYS = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1}
_RELATIVE_WEEK = re.compile(
    rf"\b(?:(?:next|last|this|past|coming) (?:\w+ )?(?:week|days)|{'|'.join(WEEKDAY_NAMES)})"
)
_NOT_ON = re.compile(r"closed|except|n't\b|\bno[t ]")
_SHORT_YEAR = re.compile(r" '([0-9]{2})\b(?!')")
_YEAR_AND_MONTH = re.compile(r"20[0-9]{2}-([01][0-9])(?![-0-9])")
_FORTNIGHT = 14
_NEXT_DAY = re.compile(r"\+1(?<=:[0-9]{2}..)\b")
_BARE_HOURS = re.compile(
    r"(?:\b(?:at|by|till?|until) |\b(\d\d?)(?: ?[-–] ?| to | until ))(?:(\d\d?)\b|\|)"
    r"|\b(\d\d?) ?(?:h\b|uhr|o'c|[点時])"
)
_ZONE = re.compile(r"\b(?:[ecmp][sd]?t|ces?t|bst|ist|jst|aest|local time|your time)\b")
_UNIVERSAL_TIME = re.compile(r"[0-9](?:z\b|\+00:00| utc| gmt)")


class Calendar:
    """The agent's own arguments count here: it may say which day it searched, or booked."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def has_date(self, readings: set[Date]) -> bool:
        for year, month, day in readings:
            iso = f"{year or ''}-{month:02}-{day:02}"
            if day and next(self._sources.places(iso), None) is not None:
                return True
        if any(day and self._sources.mentions(f"{month}/{day}") for _, month, day in readings):
            return True
        if any(map(self._states, readings)) or not self._counted_dates.isdisjoint(readings):
            return True
        return self._sources.is_partly_read and any(map(self._may_be_unread, readings))

    def has_time(self, readings: set[int], folded_claim: str) -> bool:
        text = self._sources.folded
        clocks = [f"{time // 60:02}:{time % 60:02}" for time in readings]
        for clock in clocks:
            for at in self._sources.places(clock):
                if text[at - 1] in '"t ' and "m" not in text[at + 5 : at + 9]:
                    return True
        if not self.times.isdisjoint(readings):
            return True
        # Opening hours are often bare numbers: "9 to 5".
        hours = {time // 60 for time in readings if time % 60 == 0}
        if hours and not self._bare_hours.isdisjoint(hours | {hour % 12 for hour in hours}):
            return True
        if any(
            (t - span) % _MINUTES_IN_A_DAY in self.times for t in readings for span in self._minutes
        ):
            return True
        if _ZONE.search(folded_claim) and self._has_universal_time:
            return not {t % 30 for t in readings}.isdisjoint(t % 30 for t in self.times)
        hours_of_12 = {(time // 60 - 1) % 12 + 1 for time in readings}
        loose = [
            f"{hour}{mark}" for hour in hours_of_12 for mark in (":", "am", "pm", " am", " pm")
        ]
        return self._sources.may_be_unread(*(clock.removeprefix("0") for clock in clocks), *loose)

    def has_month(self, month: int) -> bool:
        if f"{month:02}" in _YEAR_AND_MONTH.findall(self._sources.folded):
            return True
        return (0, month, 0) in self._partial or self._sources.may_be_unread(f"-{month:02}-")

    def has_weekday(self, day: int, folded_claim: str) -> bool:
        part_of_week = {"weekday", "weekdays"} if day < 5 else {"weekend", "weekends"}
        if day in self._weekdays or not self._sources.vocabulary.isdisjoint(part_of_week):
            return True
        # A day that opening hours leave out is one on which it is closed.
        is_inferred = _NOT_ON.search(folded_claim) is not None
        return is_inferred or self._sources.is_partly_read or "daily" in self._sources.vocabulary

    @cached_property
    def times(self) -> set[int]:
        parts = (*self._sources.parts, self._sources.arguments)
        return set().union(*(part.moments.times for part in parts))

    @cached_property
    def days(self) -> list[date]:
        """The day of the interaction, then the whole dates."""
        now = self._sources.interaction.timestamp
        return ([now.date()] if now else []) + self._whole(self._dates)

    def _states(self, wanted: Date) -> bool:
        year, month, day = wanted
        if wanted in self._partial:
            return True
        # A source may leave the year out, or give it elsewhere.
        return (0, month, day) in self._dates and (not self.years or year in self.years)

    def _may_be_unread(self, wanted: Date) -> bool:
        _, month, day = wanted
        if any(MONTHS[name] == month for name in MONTHS.keys() & self._sources.vocabulary):
            return True
        iso = f"-{month:02}-{day:02}" if day else f"-{month:02}-"
        return self._sources.may_be_unread(iso, f"{month}/", f"{month:02}.20")

    def _whole(self, dates: dict[Date, None]) -> list[date]:
        now = self._sources.interaction.timestamp
        year = next((y for y, _, _ in self._dates if y), now.year if now else 0)
        days = []
        for stated_year, month, day in dates:
            with suppress(ValueError):
                days.append(date(stated_year or year, month, day))
        return [day for day in days if 1000 < day.year < 3000]

    @cached_property
    def _dates(self) -> dict[Date, None]:
        parts = (*self._sources.parts, self._sources.arguments)
        return dict.fromkeys(each for part in parts for each in part.moments.dates)

    @cached_property
    def _durations(self) -> list[float]:
        """In seconds. A field named `duration` is taken to be in minutes."""
        parts = (*self._sources.parts, self._sources.arguments)
        seconds = [
            figure.readings[0][0] * (figure.unit.size if figure.unit else 60)
            for part in parts
            for figure in part.figures + part.spelled_figures
            if figure.kind == DURATION or (figure.noun == "duration" and not figure.unit)
        ]
        return list(dict.fromkeys(reversed(seconds)))

    @cached_property
    def _minutes(self) -> list[int]:
        """What may be added to a time, as a meeting's length is to its start."""
        spans = [int(each // 60) for each in self._durations if 60 <= each < DAY / 2]
        return spans[:_MAX_SPANS] + [30] * ("half" in self._sources.vocabulary)

    @cached_property
    def _counted_dates(self) -> set[Date]:
        """Such as the day of an order plus its days of delivery, tomorrow, or next Friday."""
        sources = self._sources
        nearby = {span for word, span in _NEARBY_DAYS.items() if word in sources.vocabulary} | {0}
        stated = {int(each // DAY) for each in self._durations if each % DAY == 0 and each < 1e9}
        days = {day for day in self.days if 1000 < day.year < 3000}
        spans = stated | nearby if len(days) * len(stated | nearby) <= _MAX_COUNTED else {0}
        if _NEXT_DAY.search(sources.folded):
            spans.add(1)
        reached = {day + timedelta(span) for span in spans for day in days}
        # The prompt says what day it is, and the user counts from there.
        if _RELATIVE_WEEK.search((sources.interaction.input or "")[:2000].lower()):
            nearby.update(range(-_FORTNIGHT, _FORTNIGHT + 1))
        spans = nearby.union(*({span, -span} for span in sorted(stated)[:_MAX_SPANS]))
        reached.update(today + timedelta(span) for span in spans for today in self._todays)
        return {(year, day.month, day.day) for day in reached for year in (day.year, 0)}

    @property
    def _todays(self) -> list[date]:
        now = self._sources.interaction.timestamp
        stated = dict.fromkeys(each for part in self._sources.prompt for each in part.moments.dates)
        return self._whole(stated)[:1] + ([now.date()] if now and 1000 < now.year < 3000 else [])

    @cached_property
    def _weekdays(self) -> set[int]:
        named = {WEEKDAYS[name] for name in WEEKDAYS.keys() & self._sources.vocabulary}
        for first, last in WEEKDAY_RANGE.findall(self._sources.folded) if named else ():
            start = WEEKDAYS[first]
            named.update((start + n) % 7 for n in range((WEEKDAYS[last] - start) % 7))
        return named | {day.weekday() for day in self._whole(self._dates)}

    @cached_property
    def _partial(self) -> set[Date]:
        return {each for y, m, d in self._dates for each in product((y, 0), [m], (d, 0))}

    @cached_property
    def years(self) -> set[int]:
        words = self._sources.vocabulary
        stated = {*map(int, _YEARS.intersection(words)), *self.short_years}
        now = self._sources.interaction.timestamp
        return stated | {now.year, now.year + 1} if now else stated

    @cached_property
    def short_years(self) -> set[int]:
        """Such as 1998 for '98."""
        found = map(int, _SHORT_YEAR.findall(self._sources.folded))
        return {year + (1900 if year > 40 else 2000) for year in found}

    @cached_property
    def _bare_hours(self) -> set[int]:
        texts = (part.moments.rest for part in self._sources.parts)
        return {int(h) for text in texts for hours in _BARE_HOURS.findall(text) for h in hours if h}

    @cached_property
    def _has_universal_time(self) -> bool:
        return _UNIVERSAL_TIME.search(self._sources.folded) is not None
