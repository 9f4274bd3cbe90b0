"""The Kafka source. The log is its inbox: an offset is committed once its results are stored."""

from monitor.sources.kafka.source import KafkaSource

__all__ = ["KafkaSource"]
