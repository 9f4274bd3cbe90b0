"""From failures to tests: harvest, eval sets, agent targets, the runner and compare."""

# pytest loads this package for its plugin, so the public names are imported on first use.
import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from monitor.regression.api import evaluate
    from monitor.regression.comparison.reports import compare
    from monitor.regression.evalsets.files import load_cases
    from monitor.regression.evalsets.model import EvalCase, Turn
    from monitor.regression.report import Report, read_report

__all__ = ["EvalCase", "Report", "Turn", "compare", "evaluate", "load_cases", "read_report"]

_MODULES = {
    "EvalCase": "evalsets.model",
    "Report": "report",
    "Turn": "evalsets.model",
    "compare": "comparison.reports",
    "evaluate": "api",
    "load_cases": "evalsets.files",
    "read_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
