"""Finds, in a later text, the values that an earlier redaction replaced.

A comment or a correction comes when the conversation is already redacted. Its values are gone, but
their placeholders hold their digests, so each candidate in the new text can be tested.
"""

import re
from collections.abc import Iterator

from scorers.pii.digits import RUN, compact
from scorers.pii.finding import BANK_ACCOUNT, BIRTH_DATE, NAME, NATIONAL_ID, PHONE, SECRET, STREET
from scorers.pii.personal.birth_dates import dates_in
from scorers.pii.personal.streets import street_value
from scorers.redaction.known_values import KnownValues
from scorers.redaction.placeholders import Placeholders
from scorers.redaction.scanning import Scan

_PIECE = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"""[^\s"'`]{3,200}[^\s"'`.,;:)]""")
_MOST_STREET_WORDS = 6


def recognize(scan: Scan, placeholders: Placeholders, known: KnownValues) -> None:
    """Add to `known` the values in this text that have one of the earlier placeholders."""
    if NAME in placeholders.earlier:
        known.add_names([word for word in scan.words if placeholders.was_given(NAME, word)])
    for kind, value, spelling in _candidates(scan, STREET in placeholders.earlier):
        if placeholders.was_given(kind, value):
            known.add(kind, value, spelling)


def _candidates(scan: Scan, with_streets: bool) -> Iterator[tuple[str, str, str]]:
    for _, _, readings in dates_in(scan.lower, scan.words):
        yield from ((BIRTH_DATE, date, date) for date in readings)
    for run in RUN.finditer(scan.lower):
        yield from ((kind, compact(run[0]), run[0]) for kind in (PHONE, BANK_ACCOUNT, NATIONAL_ID))
    yield from ((SECRET, token, token) for token in _TOKEN.findall(scan.text))
    pieces = list(_PIECE.finditer(scan.lower)) if with_streets else []
    for place, first in enumerate(pieces):
        for last in pieces[place + 1 : place + _MOST_STREET_WORDS]:
            if first[0][0].isdigit() or last[0][0].isdigit():
                spelling = scan.lower[first.start() : last.end()]
                yield STREET, street_value(spelling), spelling
