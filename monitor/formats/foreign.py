"""Names the kinds of file that are not read, with what to do instead."""

import codecs
import re
from typing import Any

_SEND = "send its traces as OTLP, or map its fields with records.fields in the config"
_AS_TABLE = "save it as CSV or JSON Lines"
_BY_START = (
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "UTF-16: save it as UTF-8"),
    ((b"PK\x03\x04",), "a workbook or a zip archive: save it as CSV, or unpack it"),
    ((b"\xd0\xcf\x11\xe0",), "an Excel workbook: save it as CSV"),
    ((b"PAR1",), f"Parquet: {_AS_TABLE}"),
    ((b"ARROW1", b"\xff\xff\xff\xff"), f"Arrow: {_AS_TABLE}"),
    ((b"SQLite format 3",), "a SQLite database: export its rows as CSV or JSON Lines"),
    ((b"\x80\x04", b"\x80\x05"), f"a Python pickle: {_AS_TABLE}"),
    ((b"%PDF-",), "a PDF document, which holds no interactions that can be read"),
    ((b"<!DOCTYPE html", b"<!doctype html", b"<html"), "a web page: download the raw file"),
    ((b"version https://git-lfs",), "a Git LFS pointer: run git lfs pull"),
    ((b"\xfd7zXZ", b"BZh91AY"), "compressed with xz or bzip2: unpack it, or use gzip or zstd"),
)
_PRINTED_SPANS = (
    (re.compile(rb"^  traceId: '", re.M), "the JavaScript SDK's console output, which is not JSON"),
    (re.compile(rb"ResourceSpans #\d"), "the output of the Collector's debug exporter"),
)
_BY_KEYS = (
    ({"traceId", "id", "localEndpoint"}, "a Zipkin span: export OTLP with the Collector"),
    ({"run_type", "inputs"}, f"a LangSmith run: {_SEND}"),
    ({"example_id", "inputs"}, f"a LangSmith example: {_SEND}"),
    ({"info", "data"}, f"an MLflow trace: {_SEND}"),
    ({"span_kind", "start_time"}, f"a span from Phoenix: {_SEND}"),
    ({"evalId", "results"}, "a report from promptfoo, which is not read"),
    ({"eval", "plan"}, "a log from Inspect, which is not read"),
    ({"custom_id", "response"}, "the output of a batch job, which lacks the questions"),
    ({"eval_cases"}, "an eval set: run it with `agent-monitor test`"),
    ({"evalCases"}, "an eval set: run it with `agent-monitor test`"),
    ({"interaction", "scores"}, "a result of `score`: score the original file"),
    ({"scope_metrics"}, "metrics, and only spans and logs are read"),
    ({"resource_metrics"}, "metrics, and only spans and logs are read"),
)


def foreign_file(head: bytes) -> str | None:
    """What a file is, from its first bytes."""
    for starts, kind in _BY_START:
        if head.startswith(starts):
            return kind
    printed = (kind for pattern, kind in _PRINTED_SPANS if pattern.search(head))
    kind = "" if head.lstrip(b"[ \r\n").startswith(b'{"') else next(printed, "")
    return f"{kind}: write OTLP with the Collector's file exporter" if kind else None


def foreign_record(record: dict[str, Any]) -> str | None:
    """What a JSON object that is no interaction is."""
    if type(log := record.get("log")) is dict and "entries" in log:
        return "a browser's HAR log, which is not read"
    if {"scenario", "expected_outcome"} <= record.keys() and not record.get("turns"):
        return "a DeepEval scenario with no turns: run DeepEval's simulated user on it first"
    return next((kind for keys, kind in _BY_KEYS if keys <= record.keys()), None)
