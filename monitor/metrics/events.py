"""Scores sent back to a tracing backend."""

from prometheus_client import Counter

from monitor.metrics import REGISTRY

EVENTS = Counter(
    "agent_monitor_result_events",
    "Result events by outcome: sent, failed (the backend did not take them) or dropped (no room).",
    ["outcome"],
    registry=REGISTRY,
)
SENT, FAILED, DROPPED = (EVENTS.labels(outcome) for outcome in ("sent", "failed", "dropped"))
