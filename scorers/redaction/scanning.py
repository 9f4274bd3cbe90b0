"""Searches each text once: instructions, history and keys come again with every turn."""

import re
from collections.abc import Collection
from functools import cache

from scorers.pii import detector, personal
from scorers.pii.detector import MASK, Detector, has_number, plain
from scorers.pii.finding import EMAIL, IP_ADDRESS, NAME, SECRET, Finding, without_overlaps
from scorers.pii.personal import find_personal, folded_for_clues
from scorers.pii.personal.birth_dates import YEAR
from scorers.pii.personal.names import find_known_names, names_in_mailbox
from scorers.pii.personal.words import lowered, words_of
from scorers.prefilter import JointPrefilter, as_written, beyond_ascii
from scorers.redaction.walking import Field, FieldText

_GENERATION_BYTES = 6_000_000
_BYTES_PER_SCAN, _BYTES_PER_CHARACTER, _BYTES_PER_FINDING = 600, 12, 300
_FEW_CLUES = 20

_AUTHORIZATION_SCHEME = re.compile(r"(?:bearer|basic|token) +(?=\S)", re.IGNORECASE)
_ESCAPED_LETTER = re.compile(r"\\u(?<!\\\\u)(?!00[0-9]|[dD][89a-fA-F]|202[89])([0-9a-fA-F]{4})")
_DATE_OR_SMALL_NUMBER = re.compile(
    r"(?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9](?:[ T][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?"
    r"|-?[0-9]{1,8}(?:\.[0-9]+)?"
)
NO_WORDS: frozenset[str] = frozenset()


class Scan:
    """What a text gives away by itself, and what it takes to look for other values in it."""

    __slots__ = """_has_number _is_new _named findings is_telling lower names placeholders
        split_words text values""".split()

    def __init__(self, text: str, lower: str, found: list[Finding]) -> None:
        self.text = text
        """With letters in place of JSON's `\\u00e9`."""
        self.lower = lower
        """Folded, with placeholders blanked out."""
        self.findings = found
        self.names: Collection[str] = ()
        self.values: Collection[Finding] = ()
        """The findings, other than names, that may stand elsewhere with nothing to show them."""
        self.placeholders: Collection[tuple[str, str]] = ()
        """The kind and number of each that it already has."""
        self.is_telling = False
        """Whether it has any names or values, or marks of an earlier redaction."""
        self.split_words: frozenset[str] | None = None
        """Its `words`, once they have been asked for."""
        self._named = NO_WORDS, found
        self._is_new = True
        self._has_number: bool | None = None

    @property
    def has_number(self) -> bool:
        """One that is long enough to be private."""
        if self._has_number is None:
            self._has_number = has_number(self.lower)
        return self._has_number

    @property
    def words(self) -> frozenset[str]:
        """Its words and its years."""
        if self.split_words is None:
            lower, words = self.lower, words_of(self.lower)
            has_year = "19" in lower or "20" in lower
            self.split_words = words.union(YEAR.findall(lower)) if has_year else words
        return self.split_words

    def words_among(self, clues: set[str]) -> frozenset[str]:
        """Those among its words, and perhaps some that are only part of one."""
        # Splitting a text into words pays only if it comes again.
        if self._is_new and len(clues) <= _FEW_CLUES:
            self._is_new = False
            inside = frozenset(filter(self.lower.__contains__, clues))
            # Beyond ASCII, `find_words` would take a word's start for a word, before an accent.
            if not inside or self.lower.isascii():
                return inside
        return (self.split_words or self.words) & clues

    def with_names(self, names: frozenset[str]) -> list[Finding]:
        """Its findings, and wherever these names stand."""
        last = self._named
        if names != last[0]:
            found = [*self.findings, *find_known_names(self.text, self.lower, names)]
            last = self._named = names, without_overlaps(found)
        return last[1]


class Scanner(dict[FieldText, Scan]):
    """Gives the scan of any text, and remembers recent ones in about 12 MB at most.

    Any number of threads may share one.
    """

    def __init__(self, detector: Detector, kept: frozenset[str]) -> None:
        self._detector, self._kept = detector, kept
        # Two generations of plain dicts: an LRU cache's upkeep would cost more than the rest.
        self._older: dict[FieldText, Scan] = {}
        self._bytes = 0

    def __missing__(self, key: FieldText) -> Scan:
        scan = self._older.get(key) or self._scan(*key)
        size = _BYTES_PER_SCAN + _BYTES_PER_CHARACTER * len(scan.text)
        size += _BYTES_PER_FINDING * len(scan.findings)
        if size < _GENERATION_BYTES // 4:
            if self._bytes + size > _GENERATION_BYTES:
                self._older, self._bytes = self.copy(), 0
                super().clear()
            self[key] = scan
            self._bytes += size
        return scan

    def clear(self) -> None:
        super().clear()
        self._older, self._bytes = {}, 0

    def _scan(self, text: str, field: Field) -> Scan:
        says_nothing = not (field.role or field.label or field.is_credential)
        if says_nothing and not self._detector.patterns and _DATE_OR_SMALL_NUMBER.fullmatch(text):
            return Scan(text, text, [])
        text = _unescaped(text)
        masked = self._detector.masked(text)
        others = beyond_ascii(masked)
        visible = plain(masked, others)
        lower = lowered(visible, others)
        found = self._whole_credential(text) if field.is_credential else []
        if not found:
            for_private, for_personal = _searches()(as_written(visible))
            if others and (folded := folded_for_clues(lower, others)):
                _, for_personal = _searches()(folded)
            if for_private or self._detector.patterns:
                found = self._detector.run(for_private, masked, visible, field.label)
            if for_personal or field.role:
                more = find_personal(for_personal, visible, lower, field.role, field.subject)
                is_version = "version" in field.label.lower()
                found += (one for one in more if not (is_version and one.kind == IP_ADDRESS))
        scan = self._with_findings(text, lower, found) if found else Scan(text, lower, found)
        if masked != text:
            scan.placeholders = self._detector.placeholder.findall(text)
            scan.is_telling = True
        return scan

    def _with_findings(self, text: str, lower: str, found: list[Finding]) -> Scan:
        names = {one.value for one in found if one.kind == NAME}
        for one in found:
            if one.kind == EMAIL:
                names.update(names_in_mailbox(lowered(one.value)))
        found = without_overlaps(found)
        if self._kept:
            names = set() if NAME in self._kept else names
            lower = blanked(lower, [one for one in found if one.kind in self._kept - {NAME}])
            found = [one for one in found if one.kind not in self._kept]
        scan = Scan(text, blanked(lower, [one for one in found if one.kind != NAME]), found)
        scan.names = names
        scan.values = [one for one in found if one.kind not in (EMAIL, IP_ADDRESS, NAME)]
        scan.is_telling = bool(names or scan.values)
        return scan

    def _whole_credential(self, text: str) -> list[Finding]:
        scheme = _AUTHORIZATION_SCHEME.match(text)
        start = scheme.end() if scheme else 0
        if not self._detector.masked(text)[start:].strip(f"{MASK}* "):
            return []
        return [Finding(start, len(text), SECRET, text[start:])]


@cache
def _searches() -> JointPrefilter[detector.Search | None, personal.Search]:
    cautious = detector.searches_with_clues(cautious=True)
    return JointPrefilter(cautious, personal.searches_with_clues())


def unsearched(json: str) -> Scan:
    """In which only known values are to be found. Its texts may hold JSON in turn."""
    text = _unescaped(json.replace("\\\\", "\\").replace('\\"', '"'))
    return Scan(text, lowered(plain(text)), [])


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    parts = _ESCAPED_LETTER.split(text)
    parts[1::2] = bytes.fromhex("".join(parts[1::2])).decode("utf-16-be")
    return "".join(parts)


def blanked(text: str, found: list[Finding]) -> str:
    """With the findings, which are in order, masked."""
    parts: list[str] = []
    position = 0
    for start, end, _, _ in found:
        parts += text[position:start], MASK * (end - start)
        position = end
    return "".join(parts) + text[position:]
