"""Ratings as JSON Lines, and as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec

from monitor.ratings.scales import with_distinct_scales
from monitor.store import Store, ratings
from monitor.store.ratings import Rating

MAX_CELL = 32_000
"""Excel breaks a row at a cell of more than 32,767 UTF-16 units."""

_LABELS = ("task_id", "batch_id", "uniform", "interaction_id", "agent", "version", "rater")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_FORMULA_WITHIN = re.compile(r'(?<=[;\t\r\n])(?=(?:[^\S\t\r\n]|")*+[=+\-@＝＋－＠])')
"""Where the separator is a semicolon or a tab, our quotes are ignored and a cell starts here."""
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def as_json_lines(store: Store, given: Sequence[Rating]) -> Iterator[bytes]:
    return map(msgspec.json.Encoder().encode_lines, ratings.read_in_pieces(store, given))


def as_csv(store: Store, given: Sequence[Rating]) -> Iterator[bytes]:
    """With a byte order mark, without which Excel does not read it as UTF-8."""
    given = with_distinct_scales(given)
    scales = dict.fromkeys(name for rating in given for name in rating.scores)
    columns = [*_LABELS, *(f"score_{name}" for name in scales)]
    columns += ["feedback", "completed_at", "seconds_spent", "case_id", "input", "output"]
    columns += [f"{part}_{name}" for name in scales for part in ("label", "out_of")]
    yield _as_lines([dict(zip(columns, columns, strict=True))], columns).encode("utf-8-sig")
    for piece in ratings.read_in_pieces(store, given):
        yield _as_lines(map(_row, piece), columns).encode()


def _as_lines(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> str:
    out = io.StringIO()
    csv.DictWriter(out, columns, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return out.getvalue()


def _row(rating: Rating) -> dict[str, object]:
    assert rating.interaction is not None
    row = {
        name: getattr(rating, name) for name in (*_LABELS, "feedback", "seconds_spent", "case_id")
    }
    for name, point in rating.scores.items():
        labels = rating.scales[name].labels
        row[f"score_{name}"] = point
        row[f"label_{name}"] = labels[point - 1]
        row[f"out_of_{name}"] = len(labels)
    row |= {"input": rating.interaction.input, "output": rating.interaction.output}
    row["completed_at"] = rating.completed_at.isoformat(timespec="seconds")
    return {name: _inert(value) if isinstance(value, str) else value for name, value in row.items()}


def _inert(text: str) -> str:
    text = _FORMULA_WITHIN.sub("'", _CONTROL.sub("\ufffd", text[: MAX_CELL + 1]))
    units = text.encode("utf-16-le")
    text = units[: 2 * MAX_CELL].decode("utf-16-le", "ignore") + "…" * (len(units) > 2 * MAX_CELL)
    return f"'{text}" if _FORMULA.match(text) else text
