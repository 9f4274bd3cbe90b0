"""Reads tables, in which a column's title is the key of its cells."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby

from scorers.pii.finding import Finding
from scorers.pii.personal.fields import Role, Subject, role_of, subject_by_keys
from scorers.pii.personal.labelled import read_value

_LONGEST_TITLE = 40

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
    lines = text.split("\n")
    lengths, end = [0, *accumulate(map(len, lines))], 0
    for bars, alike in groupby([line.count(bar) for line in lines]):
        first, end = end, end + len(list(alike))
        is_table = bars and end - first > 1
        roles = _roles(lines[first].split(bar), within) if is_table else []
        for number in range(first + 1, end) if any(roles) else ():
            start = lengths[number] + number
            for cell, role in zip(lines[number].split(bar), roles, strict=True):
                if role:
                    value = start + len(cell) - len(cell.lstrip(' "*'))
                    yield from read_value(text, lower, value, start + len(cell), role, whole=True)
                start += len(cell) + 1


def in_rows(text: str, lower: str, within: Subject | None) -> Iterator[Finding]:
    """In a query's result as JSON or Python prints it: a list of titles, then a list per row."""
    roles: list[Role | None] = []
    for row in _ROW.finditer(text) if "]," in text or ")," in text else ():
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
