"""Decides whether the sources give a date, a weekday or a time of day, or lead to it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import combinations, product

from scorers.grounding.conflicts import Conflicts
from scorers.grounding.dates import MONTHS, WEEKDAY_NAMES, WEEKDAY_RANGE, WEEKDAYS, Date
from scorers.grounding.lazy import cached_property
from scorers.grounding.sources import MAX_READ, Sources
from scorers.grounding.units import DAY, Unit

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
_ZONE = re.compile(
    r"\b(?:[ecmp][sd]?t|ces?t|bst|ist|jst|aest|(?:local|your|their) time|eastern|central|pacific)\b"
)
_ZONED_TIME = re.compile(
    r":[0-9]{2}(?:[0-9.]*z\b|:[0-9.]++[-+][0-9]{2}:[0-9]{2}| ?(?:utc|gmt))|time_?zone|\btz\b"
)
_SECONDS = re.compile(r":[0-9]{2}:(?!00)[0-9]{2}")
_LONG_PERIOD = re.compile("month|year|annual|quarter", re.IGNORECASE)
_MAX_TIMES = 40
_MAX_SHIFT = 180
_FEW_SPANS = 3


class Calendar:
    """The agent's own arguments count here: it may say which day it searched, or booked."""

    def __init__(self, sources: Sources, conflicts: Conflicts) -> None:
        self._sources = sources
        self._conflicts = conflicts
        self.stated_dates: list[Date] = []
        self.stated_times: list[int] = []
        """What the answer has worked out so far, and may count on from."""

    def shows_date(self, readings: set[Date]) -> bool:
        """Whether a source has it in ISO form. The common case, decided without parsing."""
        spellings = [f"{year or ''}-{month:02}-{day:02}" for year, month, day in readings if day]
        return any(
            self._sources.holds(iso) or iso in self._sources.arguments_text for iso in spellings
        )

    def shows_time(self, readings: set[int]) -> bool:
        """Whether a source has it on the 24-hour clock. The common case, like `shows_date`."""
        for clock in (f"{time // 60:02}:{time % 60:02}" for time in readings):
            text = self._sources.folded
            for at in self._sources.places(clock):
                if text[at - 1] in '"t ' and "m" not in text[at + 5 : at + 9]:
                    return True
            if f" {clock}:" in self._sources.arguments_text:
                return True
        return False

    def has_date(self, readings: set[Date]) -> bool:
        if any(day and self._sources.mentions(f"{month}/{day}") for _, month, day in readings):
            return True
        if any(map(self._is_in_fields, readings)):
            return True
        if any(map(self._states, readings)) or any(map(self._is_counted, readings)):
            return True
        return self._sources.is_partly_read and any(map(self._may_be_unread, readings))

    def has_time(self, readings: set[int], folded_claim: str) -> bool:
        if not self.times.isdisjoint(readings):
            return True
        # Opening hours are often bare numbers: "9 to 5", or "0900".
        hours = {time // 60 for time in readings if time % 60 == 0}
        if hours and not self._bare_hours.isdisjoint(hours | {hour % 12 for hour in hours}):
            return True
        if any(self._sources.has_word(f"{time // 60:02}{time % 60:02}") for time in readings):
            return True
        # Another zone changes the hours, and seldom the minutes.
        cycle = _MINUTES_IN_A_DAY
        if _ZONE.search(folded_claim) and (self._has_zones or self._sources.are_results):
            cycle = 30
        elif self._has_zones and self._sources.are_results and "utc" not in folded_claim:
            confuses_am_and_pm = any((time + cycle // 2) % cycle in self.times for time in readings)
            cycle = cycle if confuses_am_and_pm else 60
        starts = {time % cycle for time in (*self.times, *self.stated_times)}
        spans = [0, *(sign * span for span in self._minutes for sign in (1, -1))]
        if any((time + span) % cycle in starts for time in readings for span in spans):
            return True
        clocks = [f"{time // 60:02}:{time % 60:02}" for time in readings]
        hours_of_12 = {(time // 60 - 1) % 12 + 1 for time in readings}
        loose = [
            f"{hour}{mark}" for hour in hours_of_12 for mark in (":", "am", "pm", " am", " pm")
        ]
        return self._sources.may_be_unread(*(clock.removeprefix("0") for clock in clocks), *loose)

    def has_month(self, month: int) -> bool:
        names = (name for name, each in MONTHS.items() if each == month and name != "may")
        if any(map(self._sources.has_word, names)) or (month == 5 and self._sources.holds('"may"')):
            return True
        if f"{month:02}" in _YEAR_AND_MONTH.findall(self._sources.folded):
            return True
        return (0, month, 0) in self._partial or self._sources.may_be_unread(f"-{month:02}-")

    def has_weekday(self, day: int, folded_claim: str) -> bool:
        part_of_week = {"weekday", "weekdays"} if day < 5 else {"weekend", "weekends"}
        if day in self.weekdays or not self._sources.vocabulary.isdisjoint(part_of_week):
            return True
        if any(each.weekday() == day for each in self._whole(self.stated_dates)):
            return True
        # A day that opening hours leave out is one on which it is closed.
        is_inferred = _NOT_ON.search(folded_claim) is not None
        return is_inferred or self._sources.is_partly_read or "daily" in self._sources.vocabulary

    def spans(self, unit: Unit) -> Iterator[float]:
        """The time between two years, two dates or two times of day, whole or to the nearest."""
        if unit.size >= 365 * DAY and len(self.years) <= _MAX_COUNTED:
            for early, late in combinations(sorted(self.years), 2):
                yield from (late - early, late - early - 1)  # an age is less until the birthday
        if unit.size >= DAY:
            days = self.days[:1] + self.days[1:][-8:] + self._whole(self.stated_dates[-4:])
            for first, last in combinations(days, 2):
                span = abs((last - first).days) * DAY / unit.size
                yield from (span, span // 1)
                if self._sources.are_results and unit.size < 365 * DAY:
                    yield span % 12 // 1 if unit.size > 7 * DAY else span + 1  # both ends count
            return
        # Times are read to the minute, so their seconds may add any number, or take a minute off.
        has_seconds = len(self.times) > 1 and _SECONDS.search(self._sources.folded)
        if has_seconds and unit.size < 60:
            yield from range(60)
        for start, end in combinations(sorted({*self.times, *self.stated_times})[:_MAX_TIMES], 2):
            overnight = _MINUTES_IN_A_DAY - end + start
            for minutes in (end - start, overnight, *([end - start - 1] if has_seconds else ())):
                for shift in range(-_MAX_SHIFT, _MAX_SHIFT + 1, 60) if self._has_zones else (0,):
                    yield (minutes + shift) * 60 / unit.size
                    yield (minutes + shift) // 60 if unit.size > 60 else minutes % 60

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

    def _is_in_fields(self, wanted: Date) -> bool:
        """Such as a card's `exp_month` and `exp_year`."""
        parts = [(name, n) for name, n in zip(("year", "month", "day"), wanted, strict=True) if n]
        text = self._sources.folded
        return self._sources.holds('month": ') and all(
            re.search(rf'{name}": "?(?:0?{n}|{n % 100})\b', text) for name, n in parts
        )

    def _may_be_unread(self, wanted: Date) -> bool:
        _, month, day = wanted
        if any(MONTHS[name] == month for name in MONTHS.keys() & self._sources.vocabulary):
            return True
        iso = f"-{month:02}-{day:02}" if day else f"-{month:02}-"
        return self._sources.may_be_unread(iso, f"{month}/", f"{month:02}.20")

    def _whole(self, dates: Iterable[Date]) -> list[date]:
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
        """In seconds, the latest first."""
        parts = (*self._sources.parts, self._sources.arguments)
        seconds = [each for part in parts for each in part.durations]
        if self._sources.are_results:
            seconds += [each.seconds for each in self._conflicts.stated if each.seconds is not None]
        return [each for each in dict.fromkeys(reversed(seconds)) if each < 1e10]

    @cached_property
    def _minutes(self) -> list[int]:
        """What may lie between two times, as a meeting's length does."""
        spans = [round(each / 60) for each in self._durations if 60 <= each <= DAY / 2][:_MAX_SPANS]
        if len(spans) <= _FEW_SPANS:
            spans += [first + second for first, second in combinations(spans, 2)]
        return spans + [30] * self._sources.has_word("half")

    def _is_counted(self, wanted: Date) -> bool:
        """Such as the day of an order plus its days of delivery, tomorrow, or next Friday."""
        sources = self._sources
        nearby = {span for word, span in _NEARBY_DAYS.items() if sources.has_word(word)} | {0}
        stated = [round(each / DAY) for each in self._durations if each >= DAY][:_MAX_SPANS]
        days = {*self.days, *self._whole(self.stated_dates[-4:])}
        spans = {*stated, *nearby}
        if not sources.are_results and len(days) * len(spans) > _MAX_COUNTED:
            spans = {0}
        elif sources.are_results:
            spans.update(each for span in stated for each in self._other_readings(span))
            spans.update((1, -1) if self._has_zones and self.stated_times else ())
        if _NEXT_DAY.search(sources.folded):
            spans.add(1)
        # The prompt says what day it is, and the user counts from there.
        if _RELATIVE_WEEK.search((sources.interaction.input or "")[:2000].lower()):
            nearby.update(range(-_FORTNIGHT, _FORTNIGHT + 1))
        nearby.update(sign * span for span in stated for sign in (1, -1))
        starts = [(day, spans) for day in days] + [(today, nearby) for today in self._todays]
        year, month, day_of_month = wanted
        for start, counted in starts:
            for end_year in [year] if year else range(start.year - 1, start.year + 2):
                with suppress(ValueError):
                    if (date(end_year, month, day_of_month) - start).days in counted:
                        return True
        return sources.are_results and self._recurs(wanted, days)

    def _other_readings(self, days: int) -> Iterator[int]:
        """A span may count back, count its first day, repeat, or leave out weekends."""
        yield -days
        if days > 2:
            yield days - 1
        if self._sources.has_word("every"):
            yield from range(days, days * _MAX_COUNTED, days)
        if self._sources.has_word("business") or self._sources.has_word("working"):
            yield from range(days * 7 // 5, days * 7 // 5 + 3)

    def _recurs(self, wanted: Date, days: set[date]) -> bool:
        """Whether it is a known day some months or years on, or a month some way off."""
        if not _LONG_PERIOD.search(self._sources.retrieved_text[:MAX_READ]) and not any(
            each >= 28 * DAY for each in self._durations
        ):
            return False
        return any(wanted[2] in (0, day.day) for day in days)

    @property
    def _todays(self) -> list[date]:
        now = self._sources.interaction.timestamp
        stated = dict.fromkeys(each for part in self._sources.prompt for each in part.moments.dates)
        return self._whole(stated)[:1] + ([now.date()] if now and 1000 < now.year < 3000 else [])

    @cached_property
    def weekdays(self) -> set[int]:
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
    def _has_zones(self) -> bool:
        return any(_ZONED_TIME.search(part.folded) for part in self._sources.parts)
