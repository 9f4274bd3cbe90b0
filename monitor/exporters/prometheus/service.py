"""The health of ingest, scoring and result events."""

from importlib.metadata import version

from prometheus_client import Counter, Gauge, Info

from monitor.exporters.prometheus import REGISTRY

Info("agent_monitor_build", "The running release.", registry=REGISTRY).info(
    {"release": version("agent-monitor")}
)
NOT_SCORED = Counter(
    "agent_monitor_not_scored", "Traces or records not scored.", ["reason"], registry=REGISTRY
)
LATE_SPANS = Counter(
    "agent_monitor_late_spans", "Spans and logs that came after their run.", registry=REGISTRY
)
SPLIT_TRACES = Counter(
    "agent_monitor_split_traces",
    "Parts of traces not scored because Kafka records without a key spread them over replicas.",
    registry=REGISTRY,
)
OPEN_TRACES = Gauge("agent_monitor_open_traces", "Traces waiting for spans.", registry=REGISTRY)
REQUESTS = Counter(
    "agent_monitor_ingest_requests",
    "Ingest requests by outcome: accepted, invalid, unauthorized (a wrong token, host or origin), "
    "or unavailable (the sender should retry).",
    ["outcome"],
    registry=REGISTRY,
)
INBOX_BACKLOG = Gauge(
    "agent_monitor_inbox_backlog_bytes", "Acknowledged and not yet read.", registry=REGISTRY
)
INBOX_CAPACITY = Gauge(
    "agent_monitor_inbox_capacity_bytes", "The backlog at which senders get 503.", registry=REGISTRY
)
INBOX_LAG = Gauge(
    "agent_monitor_inbox_lag_seconds", "How far scoring is behind the inbox.", registry=REGISTRY
)
SET_ASIDE = Counter(
    "agent_monitor_set_aside",
    "Interactions stored unscored because scoring them kept ending the process.",
    registry=REGISTRY,
)
SLOW_DROPPED = Counter(
    "agent_monitor_slow_scorer_dropped",
    "Sampled interactions that a slow scorer had no room for.",
    ["dimension"],
    registry=REGISTRY,
)
READY = Gauge("agent_monitor_ready", "1 while /readyz answers 200.", registry=REGISTRY)


KAFKA_LAG = Gauge(
    "agent_monitor_kafka_lag_records",
    "Records not yet read, in each partition that this replica holds.",
    ["topic", "partition"],
    registry=REGISTRY,
)
KAFKA_UNCOMMITTED = Gauge(
    "agent_monitor_kafka_uncommitted_records",
    "Records that a restart would read: the lag, and all since the oldest unstored run began.",
    ["topic", "partition"],
    registry=REGISTRY,
)
KAFKA_RECORDS = Counter(
    "agent_monitor_kafka_records", "Records read, replays included.", ["topic"], registry=REGISTRY
)


EVENTS = Counter(
    "agent_monitor_result_events",
    "Result events by outcome: sent, failed (the backend did not take them) or dropped (no room).",
    ["outcome"],
    registry=REGISTRY,
)
SENT, FAILED, DROPPED = (EVENTS.labels(outcome) for outcome in ("sent", "failed", "dropped"))
