"""Rewrites the tables of docs/config.md and docs/metrics.md from the code."""

import importlib
import json
import pkgutil
import typing
from pathlib import Path

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from monitor.config import Config
from monitor.exporters import prometheus
from monitor.exporters.prometheus.scores import ScoreMetrics

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- Below this line: written by scripts/reference.py -->\n"


def config_tables():
    lines = []
    for name, section in Config.model_fields.items():
        lines.append(f"\n### {name}\n")
        if rows := _rows(section.annotation, ""):
            lines += ["| key | default | meaning |", "|---|---|---|", *rows]
        else:
            lines.append(" ".join(section.description.split()))
    return lines


def _rows(annotation, prefix):
    """Those of every model in the annotation, however it is nested."""
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        step = {dict: "NAME.", list: "N."}.get(typing.get_origin(annotation), "")
        return [row for inner in typing.get_args(annotation) for row in _rows(inner, prefix + step)]
    rows = []
    for key, field in annotation.model_fields.items():
        nested = _rows(field.annotation, f"{prefix}{key}.")
        assert field.description or nested, f"{annotation.__name__}.{key} needs a docstring"
        if field.description:
            meaning = " ".join(field.description.split()).replace("|", "\\|")
            rows.append(f"| `{prefix}{key}` | {_default(field)} | {meaning} |")
        rows += nested
    return rows


def _default(field):
    if field.is_required():
        return "required"
    value = to_jsonable_python(field.get_default(call_default_factory=True), exclude_none=True)
    return "" if value in (None, {}, []) else f"`{json.dumps(value)}`"


def metric_tables():
    for module in pkgutil.iter_modules(prometheus.__path__):
        importlib.import_module(f"monitor.exporters.prometheus.{module.name}")
    collectors = [ScoreMetrics(Config().metrics, []), *prometheus.REGISTRY._collector_to_names]
    rows = []
    for collector in collectors:
        for family in collector.collect():
            suffix = {"counter": "_total", "info": "_info"}.get(family.type, "")
            labels = getattr(family, "_labelnames", None) or getattr(collector, "_labelnames", ())
            cells = [f"`{family.name}{suffix}`", family.type, ", ".join(labels)]
            if family.name.startswith("agent_monitor_"):
                rows.append(f"| {' | '.join(cells)} | {family.documentation} |")
    return ["\n| name | type | labels | meaning |", "|---|---|---|---|", *sorted(rows)]


def pages():
    """Each page's path and its text as it should be."""
    for name, tables in (("config.md", config_tables), ("metrics.md", metric_tables)):
        introduction = (DOCS / name).read_text("utf-8").partition(MARK)[0]
        yield DOCS / name, introduction + MARK + "\n".join(tables()) + "\n"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
