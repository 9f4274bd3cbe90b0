"""Tells a file's format from its content, and gives its records or OTLP requests."""

import codecs
import re
from collections.abc import Iterator
from io import BufferedReader
from typing import Any

from monitor.config.sections import RecordsConfig
from monitor.errors import InputError
from monitor.formats.compression import MAX_BODY_BYTES, ZSTD_MAGIC, decompress, refuse_if_too_large
from monitor.formats.csv_rows import table_records
from monitor.formats.dumps import read_dump
from monitor.formats.foreign import foreign_file
from monitor.formats.json_values import json_values
from monitor.formats.messages import first
from monitor.formats.otlp import Export, decode, otlp_form
from scorers.jsontext import loads

_JSON_START = re.compile(rb'^[\[ \t]*(\{ *"|[\[{]\r?$|\[\])', re.MULTILINE)
_LISTS = ("data", "traces", "goldens", "samples", "test_cases", "testCases")
_JSON_KINDS, _TABLE_KINDS = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv")


def entries(stream: BufferedReader, kind: str, config: RecordsConfig) -> Iterator[tuple[str, Any]]:
    """Each with its place: a record, an Export, or the InputError that is in its place.

    `kind` is the file's suffix, which settles only what its content leaves open.
    """
    head = stream.peek()[:4096]
    text = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if foreign := foreign_file(head):
        raise InputError(f"the file is {foreign}")
    if b"" < head[:1] < b"\x04":
        return _framed_requests(stream)
    # These two are protobuf's tags for fields 1 and 2; text has the first, but never the second.
    if head.startswith(b"\n") and b"\x12" in head:
        return iter([("the request", _request(stream.read(MAX_BODY_BYTES + 1)))])
    looks_like_json = _JSON_START.match if kind in _TABLE_KINDS else _JSON_START.search
    if kind in _JSON_KINDS or looks_like_json(text):
        return _unpacked(json_values(stream, _json_entry))
    return _unpacked(table_records(stream, config))


def listed_items(value: Any) -> list[Any] | None:
    """The items of an object that only wraps them, as an API's page or a saved dataset does."""
    if type(value) is not dict:
        return None
    if rows := _rows_of_columns(value):
        return rows
    if not value.keys().isdisjoint(("input", "output", "messages")):
        return None
    items = first(value, _LISTS)
    return items if type(items) is list and items and type(items[0]) is dict else None


def _rows_of_columns(table: dict[str, Any]) -> list[Any] | None:
    """The rows of a table that was saved by column, as pandas and Ragas's examples do."""
    questions = first(table, ("user_input", "question", "input"))
    if type(questions) not in (list, dict) or not questions or len(table) < 2:
        return None
    if any(type(c) is not type(questions) or len(c) != len(questions) for c in table.values()):
        return None
    if type(questions) is list:  # an `input` that is a list may well be one record's
        is_table = "input" not in table and all(type(question) is str for question in questions)
        rows = zip(*table.values(), strict=True)
        return [dict(zip(table, row, strict=True)) for row in rows] if is_table else None
    if not all(map(str.isdecimal, questions)):
        return None
    return [{name: column.get(row) for name, column in table.items()} for row in questions]


def _json_entry(document: bytes) -> Any:
    form = otlp_form(document)
    return decode(document, *form) if form else loads(document)


def _unpacked(found: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    for where, value in found:
        items = listed_items(value)
        for number, item in enumerate(items or [value], 1):
            try:
                entry = read_dump(item) or item
            except InputError as error:
                entry = error
            yield f"{where}, item {number}" if items else where, entry


def _framed_requests(stream: BufferedReader) -> Iterator[tuple[str, Export | InputError]]:
    """The Collector's file exporter puts a length before each protobuf or compressed request."""
    number = 0
    while prefix := stream.read(4):
        number += 1
        length = int.from_bytes(prefix)
        if not 0 < length <= MAX_BODY_BYTES or len(body := stream.read(length)) < length:
            raise InputError(f"request {number} is cut short, or this is not a Collector's file")
        yield f"request {number}", _request(body)


def _request(body: bytes) -> Export | InputError:
    try:
        refuse_if_too_large(len(body))
        if body.startswith(ZSTD_MAGIC):
            body = decompress(body, "zstd")
        if form := otlp_form(body):
            return decode(body, *form)
    except InputError as error:
        return error
    return InputError("it is not OTLP with spans or logs in it")
