"""How far the Kafka source has come."""

from prometheus_client import Counter, Gauge

from monitor.metrics import REGISTRY

KAFKA_LAG = Gauge(
    "agent_monitor_kafka_lag_records",
    "Records not yet read, in each partition that this replica holds.",
    ["topic", "partition"],
    registry=REGISTRY,
)
KAFKA_RECORDS = Counter(
    "agent_monitor_kafka_records", "Records read, replays included.", ["topic"], registry=REGISTRY
)
