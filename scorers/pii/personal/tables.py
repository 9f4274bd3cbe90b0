"""Reads tables, in which a column's title is the key of its cells."""

import re
from collections.abc import Iterator

from scorers.pii.finding import Finding
from scorers.pii.personal.fields import Role, Subject, role_of, subject_by_keys
from scorers.pii.personal.labelled import read_value

_LONGEST_TITLE = 40
_ALL_BUT_LINES_OF = {bar: bytes(set(range(256)) - {ord(bar), ord("\n")}) for bar in "|\t,;"}
_REPEATED_LINE = re.compile(rb"(\n[^\n]++)(?:\1(?=\n))++")

_QUOTED = r"""(?:"[^"\n]*+"|'[^'\n]*+')"""
_CALL = r"[\w.]++\([^()\n]{0,80}+\)"
_VALUE = rf"{_QUOTED}|{_CALL}|[\w.+-]++"
_CELL = re.compile(_VALUE)
_ROW = re.compile(rf"[\[(]\s*+(?:(?:{_VALUE}),\s*+){{1,200}}+(?:{_VALUE})\s*+[\])]")


ROW_CLUE = r"""[\[,]\s*[\[(]\s*(?:["']|[\w.+-]+[,(])"""


def in_tables(text: str, lower: str, within: Subject | None) -> Iterator[Finding]:
    """In Markdown, and in values separated by commas, semicolons or tabs."""
    title = text[: text.find("\n")]
    bar = "|" if "|" in text else "\t" if "\t" in text else max(",;", key=title.count)
    if bar in ",;" and (bar not in title or f"{bar} " in title):
        return
    for first, rows in _tables(text, bar):
        end = text.index("\n", first)
        roles = _roles(text[first:end].split(bar), within)
        for _ in range(rows) if roles else ():
            start, end = end + 1, _line_end(text, end + 1)
            for cell, role in zip(text[start:end].split(bar), roles, strict=True):
                if role:
                    value = start + len(cell) - len(cell.lstrip(' "*'))
                    yield from read_value(text, lower, value, start + len(cell), role, whole=True)
                start += len(cell) + 1


def _tables(text: str, bar: str) -> Iterator[tuple[int, int]]:
    """Where each series of lines with as many bars starts, and how many follow its first line."""
    start, passed = text.rfind("\n", 0, text.find(bar)) + 1, 0
    with_bars = text[start : text.rfind(bar) + 1]
    outline = with_bars.encode(errors="ignore").translate(None, _ALL_BUT_LINES_OF[bar])
    for table in _REPEATED_LINE.finditer(b"\n%b\n" % outline):
        for _ in range(outline.count(b"\n", passed, table.start())):
            start = text.index("\n", start) + 1
        passed = table.start()
        yield start, table[0].count(b"\n") - 1


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return end if end >= 0 else len(text)


def in_rows(text: str, lower: str, within: Subject | None) -> Iterator[Finding]:
    """In a query's result as JSON or Python prints it: a list of titles, then a list per row."""
    titles: re.Match[str] | None = None
    roles: list[Role | None] | None = None  # read only once a row follows the titles
    for row in _ROW.finditer(text) if "]," in text or ")," in text else ():
        is_in_a_list = text[max(0, row.start() - 40) : row.start()].rstrip().endswith(("[", ","))
        if titles and is_in_a_list and roles is None:
            roles = _roles([one.strip("\"'") for one in _CELL.findall(titles[0])], within)
        cells = list(_CELL.finditer(text, *row.span())) if roles and is_in_a_list else []
        if not roles or len(cells) != len(roles):
            titles, roles = row, None
            continue
        for cell, role in zip(cells, roles, strict=True):
            if role:
                quote = cell[0][0] in "\"'"
                start, end = cell.start() + quote, cell.end() - quote
                yield from read_value(text, lower, start, end, role, whole=True)


def _roles(titles: list[str], within: Subject | None) -> list[Role | None]:
    """One for each title, or none at all if no column is private."""
    # The other titles can change a title's role, but give it one only by showing it is no thing's.
    widest = None if within is Subject.THING else within
    if not any(len(title) < _LONGEST_TITLE and role_of(title, widest) for title in titles):
        return []
    subject = subject_by_keys(titles, within)
    roles = [role_of(title, subject) if len(title) < _LONGEST_TITLE else None for title in titles]
    return roles if any(roles) else []
