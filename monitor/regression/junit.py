"""A report as JUnit XML, which CI systems show as test results."""

import re
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from monitor.regression.report import CaseResult, Report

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
