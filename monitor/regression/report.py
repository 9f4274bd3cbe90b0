"""What a test run found: as text, as JUnit XML, and as the JSON that `compare` reads."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec
from msgspec import Meta, Struct

from monitor.errors import InputError
from scorers.jsontext import loads
from scorers.text import excerpt, plural

Share = Annotated[float, Meta(ge=0, le=1)]
Status = Literal["passed", "failed", "flaky", "error"]

FORMAT = 1
_SHOWN_LENGTH = 500
_IDS_SHOWN = 10


class Failure(Struct, gc=False):
    """One without a `score` is an error: the agent or a scorer gave nothing to rate."""

    criterion: str
    message: str
    expected: str | None = None
    actual: str | None = None
    turn: int | None = None
    score: float | None = None
    threshold: float | None = None
    approve: str | None = None
    """The command that makes the case expect the writes that the agent made."""


class CaseResult(Struct, kw_only=True, gc=False):
    id: str
    file: str = ""
    passed: bool
    status: Status
    runs: Annotated[int, Meta(ge=1)] = 1
    runs_passed: Annotated[int, Meta(ge=0)]
    seconds: float = 0
    scores: dict[str, Share]
    """Each dimension's mean over the turns and runs on which it was scored."""
    failures: list[Failure] = []

    def explanation(self) -> Iterator[str]:
        """Lines that say why it did not pass."""
        if self.runs > 1:
            yield f"passed {self.runs_passed} of {self.runs} runs"
        for failure in self.failures:
            turn = f", turn {failure.turn}" if failure.turn else ""
            score = "" if failure.score is None else f" ({failure.score:.2f})"
            yield f"{failure.criterion}{turn}{score}: {_one_line(failure.message)}"
            if failure.expected is not None:
                yield f"  expected: {_one_line(failure.expected)}"
            if failure.actual is not None:
                yield f"  actual:   {_one_line(failure.actual)}"
            if failure.approve is not None:
                yield f"  if that is right: {failure.approve}"


class DimensionSummary(Struct, gc=False):
    mean: Share
    threshold: Share
    cases: int
    under_threshold: int
    fingerprints: list[str] = []


class Report(Struct, kw_only=True):
    format: int
    agent: str
    seconds: float = 0
    total: int
    passed: int
    failed: int
    """Every case that did not pass, the flaky ones and those in error included."""
    flaky: int = 0
    errors: int = 0
    pass_rate: Share
    dimensions: dict[str, DimensionSummary]
    cases: list[CaseResult]

    @property
    def ok(self) -> bool:
        """Whether there were cases, and every one passed."""
        return 0 < self.total == self.passed

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        lines = []
        for case in self.cases:
            if not case.passed:
                lines += [self.heading(case), *(f"  {line}" for line in case.explanation())]
        return "\n".join([*lines, *self.remarks(), self.totals()])

    @staticmethod
    def heading(case: CaseResult) -> str:
        place = f" in {case.file}" if case.file else ""
        return _one_line(f"{case.status.upper()} {case.id}{place}")

    def remarks(self) -> Iterator[str]:
        """Low scores that failed no case, since it is not checked against that dimension."""
        for name, summary in self.dimensions.items():
            passing = (case for case in self.cases if case.passed and summary.under_threshold)
            low = [case.id for case in passing if case.scores.get(name, 1) < summary.threshold]
            if low:
                yield _one_line(
                    f"note: {name} is under its threshold in {plural(len(low), 'passing case')} "
                    f"not checked against it: {', '.join(low[:_IDS_SHOWN])}"
                )

    def totals(self) -> str:
        among = [f"{self.flaky} flaky"] * bool(self.flaky)
        among += [f"{self.errors} in error"] * bool(self.errors)
        detail = f" ({', '.join(among)})" if among else ""
        rate = min(self.pass_rate, 0.999) if self.failed else self.pass_rate  # never "100.0%"
        return (
            f"{self.total} total, {self.passed} passed, {self.failed} failed{detail}, "
            f"pass rate {rate:.1%}"
        )

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"

    def to_junit(self) -> str:
        return junit_xml(self)


def read_report(path: str | os.PathLike[str]) -> Report:
    try:
        document = loads(Path(path).read_bytes())
        if not isinstance(document, dict) or not isinstance(document.get("format"), int):
            raise ValueError("it has no `format`")
        if document["format"] != FORMAT:
            raise InputError(f"{path}: its format is {document['format']}, and we read {FORMAT}")
        return msgspec.convert(document, Report)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path}: not a report from `test --report`: {error}") from None


def _one_line(text: str) -> str:
    return excerpt(text, _SHOWN_LENGTH) or "(empty)"


_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(report: Report) -> str:
    root = Element("testsuites", _counts(report.cases), name="agent-monitor")
    for file, grouped in groupby(report.cases, lambda case: case.file or "cases"):
        cases = list(grouped)
        suite = SubElement(root, "testsuite", _counts(cases), name=file)
        for case in cases:
            seconds = f"{case.seconds:.3f}"
            element = SubElement(suite, "testcase", name=case.id, classname=file, time=seconds)
            if not case.passed:
                first = case.failures[0]
                tag = "error" if case.status == "error" else "failure"
                summary = f"{first.criterion}: {first.message}"
                fault = SubElement(element, tag, type=first.criterion, message=summary)
                fault.text = "\n".join(case.explanation())
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _counts(cases: list[CaseResult]) -> dict[str, str]:
    errors = sum(case.status == "error" for case in cases)
    return {
        "tests": str(len(cases)),
        "failures": str(sum(not case.passed for case in cases) - errors),
        "errors": str(errors),
        "time": f"{sum(case.seconds for case in cases):.3f}",
    }
