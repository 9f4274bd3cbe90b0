"""CSV as people save it: any usual separator, a title above the header, and empty rows."""

import csv
import io
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from monitor.config.sections import RecordsConfig
from monitor.errors import InputError
from monitor.formats.compression import MAX_BODY_BYTES
from monitor.formats.fields import FieldMap
from monitor.formats.literals import collection

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
COLLECTIONS = ("context", "tool_calls", "expected_tool_calls", "messages", "history", "metadata")
TOTALS = ("total", "totals", "subtotal", "grand total", "sum", "average", "mean")


class Header(NamedTuple):
    columns: list[str]
    fields: list[str | None]
    separator: str
    is_spaced: bool
    """Typed with a space after each separator."""


def table_records(
    stream: io.BufferedReader, config: RecordsConfig, *, needs_answer: bool = True
) -> Iterator[tuple[str, Any]]:
    """Each row as a record, or the InputError that is in its place."""
    csv.field_size_limit(MAX_BODY_BYTES)
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
    numbered = enumerate(iter(lambda: text.readline(MAX_BODY_BYTES), ""), 1)
    if (first := next((entry for entry in numbered if entry[1].strip()), None)) is None:
        return
    fields = FieldMap(config)
    for _, line in chain([first], islice(numbered, HEADER_WITHIN_LINES)):
        if header := _header(line, fields, needs_answer):
            yield from _Rows(numbered, header).records()
            return
    wanted = "input and output columns" if needs_answer else "an input column"
    raise InputError(
        f"it is not JSON or OTLP, and as CSV it has no header with {wanted}: "
        "if they go by other names, set records.fields in the config"
    )


def _header(line: str, fields: FieldMap, needs_answer: bool) -> Header | None:
    for separator in SEPARATORS:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        columns = [cell.strip() for cell in cells]
        if fields.is_header(columns, needs_answer=needs_answer):
            named = fields.fields_of(columns)
            while not columns[-1]:
                columns.pop()
            repeated = Counter(c.casefold() for c, f in zip(columns, named, strict=False) if f)
            if (most := repeated.most_common(1)[0])[1] > 1:
                raise InputError(f"two columns are named {most[0]}")
            return Header(columns, named, separator, f"{separator} " in line)
    return None


class _Rows:
    def __init__(self, lines: Iterator[tuple[int, str]], header: Header) -> None:
        self._lines, self._header = lines, header
        self._row_lines: list[tuple[int, str]] = []
        self._again: deque[tuple[int, str]] = deque()
        self._doubtful_until = 0
        """The last line that an unclosed quotation mark ran over."""

    def records(self) -> Iterator[tuple[str, Any]]:
        header = self._header
        names = [column for column in header.columns if column]
        rows = csv.reader(
            iter(self._next_line, None),
            delimiter=header.separator,
            skipinitialspace=header.is_spaced,
            strict=True,
        )
        while True:
            self._row_lines = []
            try:
                cells = next(rows, None)
            except csv.Error:
                yield self._broken_row()
                # Its iterator may have ended, with lines still to be read again.
                rows = csv.reader(iter(self._next_line, None), rows.dialect)
                continue
            if cells is None:
                return
            filled = [cell.strip() for cell in cells if cell.strip()]
            if filled and filled != names and not self._is_total(cells, filled[0]):
                number = self._row_lines[0][0]
                yield f"line {number}", self._record(cells, number <= self._doubtful_until)

    def _is_total(self, cells: list[str], label: str) -> bool:
        """A spreadsheet's summary row would otherwise be scored as an empty answer."""
        return label.rstrip(":").lower() in TOTALS and not any(
            cell.strip()
            for field, cell in zip(self._header.fields, cells, strict=False)
            if field in ("input", "output", "messages")
        )

    def _next_line(self) -> str | None:
        entry = self._again.popleft() if self._again else next(self._lines, None)
        if entry is None:
            return None
        self._row_lines.append(entry)
        return entry[1]

    def _broken_row(self) -> tuple[str, InputError]:
        """The lines that it swallowed get one more chance, and only one, to stay linear."""
        first, last = self._row_lines[0][0], self._row_lines[-1][0]
        where = f"line {first}"
        if first >= self._doubtful_until:
            self._again.extend(self._row_lines[1:])
            self._doubtful_until = last
        elif last > first:
            where = f"lines {first} to {last}"
        return where, InputError("a quotation mark is not closed, or not doubled inside a cell")

    def _record(self, cells: list[str], is_doubtful: bool) -> dict[str, Any] | InputError:
        columns = self._header.columns
        is_short = is_doubtful and len(cells) < len(columns)
        if is_short or any(cell.strip() for cell in cells[len(columns) :]):
            counts = f"{len(cells)} cells under {len(columns)} columns"
            return InputError(f"{counts}: quote cells that hold the separator")
        try:
            "".join(cells).encode()
        except UnicodeError:
            return InputError("the text is not UTF-8: save the file as CSV UTF-8")
        record: dict[str, Any] = {}
        for column, field, cell in zip(columns, self._header.fields, cells, strict=False):
            if not column:
                continue
            if not cell.strip() and field not in ("input", "output", "response"):
                record[column] = None
            elif field in COLLECTIONS and type(value := collection(cell)) is not str:
                record[column] = cell if field == "context" and type(value) is dict else value
            else:
                record[column] = cell
        return record
