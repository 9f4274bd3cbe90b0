"""Keeps a consumer in the group, whatever happens to the brokers."""

import asyncio

from aiokafka.errors import KafkaError

from monitor.config import Config
from monitor.health import Health
from monitor.metrics.kafka import KAFKA_RECORDS
from monitor.pipeline.core import Pipeline
from monitor.sources.kafka.client import Client
from monitor.sources.kafka.member import Member

RETRY_SECONDS = 2


class KafkaSource:
    def __init__(self, config: Config, pipeline: Pipeline, health: Health) -> None:
        self._config, self._pipeline, self._health = config, pipeline, health
        self._client = Client(config)
        for topic in config.kafka.topics:
            KAFKA_RECORDS.labels(topic.name)

    async def run(self) -> None:
        """Until cancelled; then it commits what is stored, and leaves the group."""
        kafka = self._config.kafka
        while True:
            try:
                await Member(
                    self._config, self._client.consumer(), self._pipeline, self._health
                ).run()
            except (KafkaError, OSError) as error:
                cause = self._client.explain(error)
                problem = f"kafka: cannot read from {kafka.brokers} over {kafka.protocol}: {cause}"
                self._health.failing("kafka", problem)
            await asyncio.sleep(RETRY_SECONDS)
