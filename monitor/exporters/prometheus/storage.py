"""What waits on disk beside the store, and what a full store dropped."""

from prometheus_client import Counter, Gauge

from monitor.exporters.prometheus import REGISTRY

DEAD_LETTERS = Gauge(
    "agent_monitor_dead_letters",
    "Files of acknowledged data that an internal error kept from being stored.",
    registry=REGISTRY,
)
AGENT_QUEUE_LAG = Gauge(
    "agent_monitor_agent_queue_lag_seconds",
    "How far an agent that has scorers of its own is behind.",
    ["agent"],
    registry=REGISTRY,
)
LARGE_RUN_LAG = Gauge(
    "agent_monitor_large_run_lag_seconds",
    "How long the oldest large run, or turn of a large session, has waited to be stored.",
    registry=REGISTRY,
)
DROPPED_EARLY = Counter(
    "agent_monitor_retention_dropped",
    "Texts, cases and results that went early because of retention.max_mb.",
    ["kind"],
    registry=REGISTRY,
)
for kind in ("texts", "cases", "results"):
    DROPPED_EARLY.labels(kind)
