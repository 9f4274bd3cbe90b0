"""Reads tables, in which a column's title is the key of its cells."""

import re
from collections.abc import Iterator
from itertools import groupby

from scorers.pii.finding import Finding
from scorers.pii.personal.fields import Role, Subject, role_of, subject_by_keys
from scorers.pii.personal.labelled import read_value

_LONGEST_TITLE = 40

_QUOTED = r"""(?:"[^"\n]*+"|'[^'\n]*+')"""
_CALL = r"[\w.]++\([^()\n]{0,80}+\)"
_VALUE = rf"{_QUOTED}|{_CALL}|[\w.+-]++"
_CELL = re.compile(_VALUE)
_ROW = re.compile(rf"[\[(]\s*+(?:(?:{_VALUE}),\s*+){{1,200}}+(?:{_VALUE})\s*+[\])]")


def in_tables(text: str, lower: str, within: Subject | None) -> Iterator[Finding]:
    """In Markdown, and in values separated by commas, semicolons or tabs."""
    title = text[: text.find("\n")]
    bar = "|" if "|" in text else "\t" if "\t" in text else max(",;", key=title.count)
    if bar in ",;" and (bar not in title or f"{bar} " in title):
        return
    position = 0
    for bars, lines in groupby(text.split("\n"), lambda line: line.count(bar)):
        roles: list[Role | None] = []
        for line in lines:
            cells, start = line.split(bar), position
            position += len(line) + 1
            if bars and not roles:
                roles = _roles(cells, within)
                continue
            for cell, role in zip(cells, roles, strict=False):
                if role:
                    first = start + len(cell) - len(cell.lstrip(' "*'))
                    yield from read_value(text, lower, first, start + len(cell), role, whole=True)
                start += len(cell) + 1


def in_rows(text: str, lower: str, within: Subject | None) -> Iterator[Finding]:
    """In a query's result as JSON or Python prints it: a list of titles, then a list per row."""
    roles: list[Role | None] = []
    for row in _ROW.finditer(text):
        cells = list(_CELL.finditer(text, *row.span()))
        is_in_a_list = text[max(0, row.start() - 40) : row.start()].rstrip().endswith(("[", ","))
        if len(cells) != len(roles) or not any(roles) or not is_in_a_list:
            roles = _roles([cell[0].strip("\"'") for cell in cells], within)
            continue
        for cell, role in zip(cells, roles, strict=True):
            if role:
                quote = cell[0][0] in "\"'"
                start, end = cell.start() + quote, cell.end() - quote
                yield from read_value(text, lower, start, end, role, whole=True)


def _roles(titles: list[str], within: Subject | None) -> list[Role | None]:
    subject = subject_by_keys(titles, within)
    return [role_of(title, subject) if len(title) < _LONGEST_TITLE else None for title in titles]
