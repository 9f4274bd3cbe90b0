"""The pipeline's health, read from this process's own metrics."""

from collections import Counter

from msgspec import Struct

from monitor.exporters.prometheus import REGISTRY
from monitor.health import Health

_PREFIX = "agent_monitor_"
_READ = (
    "not_scored_total",
    "ingest_requests_total",
    "open_traces",
    "late_spans_total",
    "inbox_backlog_bytes",
    "inbox_lag_seconds",
    "large_run_lag_seconds",
    "kafka_lag_records",
    "judge_backlog",
)


class PipelineHealth(Struct):
    """Of the replica that answered. Counts are since it started."""

    problems: dict[str, str]
    lag_seconds: float
    backlog_bytes: int
    open_traces: int
    late_spans: int
    kafka_lag: int | None
    judge_queue: int | None
    requests: dict[str, int]
    not_scored: dict[str, int]


def pipeline_health(health: Health) -> PipelineHealth:
    samples: dict[str, list[tuple[dict[str, str], float]]] = {}
    for family in REGISTRY.restricted_registry([_PREFIX + name for name in _READ]).collect():
        for one in family.samples:
            samples.setdefault(one.name.removeprefix(_PREFIX), []).append((one.labels, one.value))

    def total(name: str) -> float:
        return sum(value for _, value in samples.get(name, ()))

    def by(name: str, label: str) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for labels, value in samples.get(name, ()):
            counts[labels[label]] += int(value)
        return dict((+counts).most_common())

    def if_running(name: str) -> int | None:
        return int(total(name)) if name in samples else None

    return PipelineHealth(
        health.problems,
        max(total("inbox_lag_seconds"), total("large_run_lag_seconds")),
        int(total("inbox_backlog_bytes")),
        int(total("open_traces")),
        int(total("late_spans_total")),
        if_running("kafka_lag_records"),
        if_running("judge_backlog"),
        by("ingest_requests_total", "outcome"),
        by("not_scored_total", "reason"),
    )
