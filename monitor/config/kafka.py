"""The Kafka source."""

from monitor.config.section import Section


class KafkaConfig(Section):
    brokers: str | None = None
    """Bootstrap servers, as `host:port,host:port`. Without them Kafka is off."""
    topics: list[str] = ["otlp_spans"]
    group: str = "agent-monitor"
