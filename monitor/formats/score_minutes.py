"""Reads the file of `alerts backtest`: a row of JSON for each series and minute."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Annotated, Any

import msgspec

from monitor.errors import InputError
from monitor.formats.json_values import json_values
from monitor.formats.values import LATEST_UNIX_SECONDS, timestamp
from monitor.series import Minute, Sums
from scorers.text import fold_name

Name = Annotated[str, msgspec.Meta(min_length=1)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1 + 1e-9)]


class _Row(msgspec.Struct, gc=False):
    time: Annotated[float, msgspec.Meta(ge=0, lt=LATEST_UNIX_SECONDS)]
    agent: Name
    dimension: Name
    count: Annotated[int, msgspec.Meta(ge=0, le=10**12)]
    mean: Share
    stdev: Share | None


def read_minutes(content: bytes, origin: str) -> list[tuple[str, str, list[Minute]]]:
    """Each agent and dimension, with its minutes in order. Rows of one minute add up."""
    rows: Iterable[_Row]
    try:
        rows = msgspec.json.Decoder(_Row).decode_lines(content)
    except (ValueError, RecursionError):
        rows = _untidy_rows(content, origin)  # ten times slower, and names the line at fault
    series: defaultdict[tuple[str, str], dict[int, Sums]] = defaultdict(dict)
    for row in rows:
        if not row.count:
            continue
        start, count, mean = int(row.time) // 60 * 60, row.count, min(row.mean, 1)
        # Passes and failures spread the most, which also bounds a sample's standard deviation.
        square = mean if row.stdev is None else min(mean, mean * mean + row.stdev * row.stdev)
        minutes = series[row.agent, row.dimension]
        sums = Sums(count, count * mean, count * square)
        minutes[start] = minutes[start] + sums if start in minutes else sums
    if not series:
        raise InputError(f"{origin} holds no scores")
    return [(*labels, sorted(minutes.items())) for labels, minutes in series.items()]


def _untidy_rows(content: bytes, origin: str) -> Iterator[_Row]:
    for where, value in json_values(BytesIO(content)):
        try:
            row = _row(value)
        except (InputError, msgspec.ValidationError) as error:
            raise InputError(f"{origin}, {where}: {error}") from None
        if row is not None:
            yield row


def _row(value: Any) -> _Row | None:
    if isinstance(value, InputError):
        raise value
    if not isinstance(value, dict):
        raise InputError(f"a row is a JSON object with {', '.join(_Row.__struct_fields__)}")
    fields = {fold_name(name): each for name, each in value.items()}
    if fields.get("count") in (0, "0"):
        return None
    if moment := timestamp(fields.get("time")):
        fields["time"] = moment.timestamp()
    return msgspec.convert(fields, _Row, strict=False)
