"""Tests two releases from Python, and writes every kind of report to the given folder."""

import sys
from pathlib import Path

from monitor.regression import compare, evaluate

examples, out = Path(__file__).parent.parent, Path(sys.argv[1])
out.mkdir(parents=True, exist_ok=True)

baseline = evaluate(examples / "basic", f"{examples}/agent.py:assistant")
candidate = evaluate(examples / "basic", f"{examples}/agent.py:forgetful_assistant")
print(candidate)

comparison = compare(baseline, candidate)
print(f"Recommendation: {comparison.recommendation}")

(out / "report.json").write_text(candidate.to_json(), encoding="utf-8")
(out / "junit.xml").write_text(candidate.to_junit(), encoding="utf-8")
(out / "comparison.md").write_text(comparison.to_markdown(), encoding="utf-8")
