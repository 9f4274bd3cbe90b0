"""Finds private values in a text. The `pii` scorer and the redactor both use it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from scorers.pii import credentials, emails
from scorers.pii.digits import MIN_DIGITS, SEPARATORS
from scorers.pii.finding import REDACTED_KINDS, Finding, without_overlaps
from scorers.pii.numbers import find_numbers
from scorers.prefilter import Prefilter, as_written, beyond_ascii

DIGEST_PREFIX = "anon-"
DIGEST_LENGTH = 20

MASK = "\x00"
_UNMASKED = re.compile(f"[^{MASK}]+")
_NUMBER_CLUE = f"[0-9](?:[{re.escape(SEPARATORS)}]*[0-9]){{{MIN_DIGITS - 1}}}"
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
_LOOKALIKES = {
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u200b\u202f\u2060\u3000", " "),
    **dict.fromkeys("\u00ad\u2010\u2011\u2012\u2013\u2212", "-"),
    **{wide: unicodedata.normalize("NFKC", wide) for wide in "＠＋－．（）"},
    **{
        chr(zero + digit): str(digit)
        for zero in map(ord, "０٠۰०০๐")  # full-width, Arabic, Persian, Devanagari, Bengali, Thai
        for digit in range(10)
    },
}

Search = Callable[[str], Iterable[Finding]]


class Detector:
    def __init__(self, patterns: Mapping[str, str] | None = None, cautious: bool = False) -> None:
        """A `cautious` one also finds what is only probably private: enough to redact a value,
        but not to fail an answer."""
        self._cautious = cautious
        self.patterns = [
            (_kind(name), _compiled(name, pattern)) for name, pattern in (patterns or {}).items()
        ]
        """The user's own, each with the kind that its placeholders are named for."""
        kinds = "|".join([*REDACTED_KINDS, *(kind for kind, _ in self.patterns)])
        self.placeholder = re.compile(rf"<({kinds})_([1-9][0-9]{{0,6}})>")
        self._digest = re.compile(rf"{DIGEST_PREFIX}[0-9a-f]{{{DIGEST_LENGTH}}}")

    def find(self, text: str, field: str = "") -> list[Finding]:
        """In order. `field` is the text's JSON key, which tells what a bare number is."""
        masked = self.masked(text)
        visible = plain(masked)
        return self.run(_searches(self._cautious)(as_written(visible)), masked, visible, field)

    def run(
        self, searches: Sequence[Search | None], masked: str, text: str, field: str
    ) -> list[Finding]:
        """As `find`, for a caller that has the text `masked`, made `plain` and prefiltered."""
        found = list(self._own_findings(masked)) if self.patterns else []
        for search in searches:
            found += search(text) if search else self._numbers(text, field)
        return without_overlaps(found) if found else found

    def masked(self, text: str) -> str:
        """With what an earlier redaction left blanked out, so that it is never found again."""
        if "<" in text:
            text = self.placeholder.sub(_blank, text)
        return self._digest.sub(_blank, text) if DIGEST_PREFIX in text else text

    def _numbers(self, text: str, field: str) -> list[Finding]:
        lead = f"{self.masked(field[-60:])}: " if field else ""
        return [
            Finding(start - len(lead), end - len(lead), kind, value)
            for start, end, kind, value in find_numbers(lead + text, self._cautious)
            if start >= len(lead)
        ]

    def _own_findings(self, text: str) -> Iterator[Finding]:
        for kind, pattern in self.patterns:
            for match in pattern.finditer(text):
                for part in _UNMASKED.finditer(text, *match.span()):
                    yield Finding(*part.span(), kind, part[0])


def searches_with_clues(cautious: bool) -> list[tuple[Search | None, str]]:
    """None stands for the search for numbers, which needs the text's key as well."""
    named = partial(credentials.find_named_credentials, cautious=cautious)
    spelled_out = [(emails.find_spelled_out_emails, emails.SPELLED_OUT_CLUE)] if cautious else []
    return [
        (credentials.find_issued_keys, credentials.ISSUED_KEY_CLUE),
        (credentials.find_private_keys, credentials.PRIVATE_KEY_CLUE),
        (credentials.find_credentials_in_urls, credentials.URL_CLUE),
        (named, credentials.NAME_CLUE),
        *spelled_out,
        (emails.find_emails, emails.EMAIL_CLUE),
        (None, _NUMBER_CLUE),
    ]


@cache
def _searches(cautious: bool) -> Prefilter[Search | None]:
    return Prefilter(searches_with_clues(cautious))


def plain(text: str, others: str | None = None) -> str:
    """The same length, with ASCII for typographic spaces, dashes and digits, and for `\\n`.

    `others` is `beyond_ascii(text)`, where the caller has it.
    """
    if not text.isascii():
        for lookalike in _LOOKALIKES.keys() & (others or beyond_ascii(text)):
            text = text.replace(lookalike, _LOOKALIKES[lookalike])
    return _ESCAPED_SPACE.sub("\n\n", text) if "\\" in text else text


def has_number(text: str) -> bool:
    return None in _searches(True)(as_written(text))


def _blank(match: re.Match[str]) -> str:
    return MASK * len(match[0])


def _kind(name: str) -> str:
    kind = "_".join(re.findall(r"[^\W_]+", name)).upper()
    if not kind:
        raise ValueError(f"the name of the pattern {name!r} needs a letter or digit")
    return kind


def _compiled(name: str, pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"the pattern {name!r} is not a regular expression: {error}") from None
    if compiled.fullmatch(""):
        raise ValueError(f"the pattern {name!r} matches empty text")
    return compiled
