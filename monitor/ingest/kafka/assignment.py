"""Reads the partitions that the group gave this replica, until the next rebalance."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Hashable
from functools import partial
from math import inf
from typing import cast

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from monitor.config import Config
from monitor.config.kafka import TopicConfig
from monitor.exporters.prometheus.service import (
    KAFKA_LAG,
    KAFKA_RECORDS,
    KAFKA_UNCOMMITTED,
    SPLIT_TRACES,
)
from monitor.formats.outcome import Unstored
from monitor.ingest.kafka.decoding import body_of, read_record
from monitor.ingest.kafka.merge import Merge, Partition
from monitor.scoring.pipeline import SourceBatch, Stream

log = logging.getLogger(__name__)

BATCH_BYTES = 2 * 2**20

Receipt = tuple[str, int, int]
"""A record's topic, partition and offset."""


class Assignment:
    """Its open traces end with it: whoever gets the partitions next reads them again."""

    def __init__(
        self, config: Config, consumer: AIOKafkaConsumer, names: set[TopicPartition], stream: Stream
    ) -> None:
        self.partitions = {name: Partition(name, time.time()) for name in sorted(names)}
        self.merge = Merge(list(self.partitions.values()))
        self.stored: dict[TopicPartition, int] = {}
        """Per partition, the offset below which nothing is needed again."""
        self._config, self._consumer, self._stream = config, consumer, stream
        self._topics = {topic.name: topic for topic in config.kafka.topics}
        self._ends: dict[TopicPartition, int] = {}
        self._arrived = asyncio.Event()
        self._stopping = False
        self._shared_topics = _shared_topics(config.kafka.topics, consumer, names)
        for name in names:
            KAFKA_LAG.labels(*name).set_function(partial(self._lag, name))
            KAFKA_UNCOMMITTED.labels(*name).set_function(partial(self._uncommitted, name))

    async def receive(self, fetched: dict[TopicPartition, list[ConsumerRecord]]) -> None:
        """Call after every poll, with records or without."""
        consumer = self._consumer
        polled = {name: consumer.last_poll_timestamp(name) for name in self.partitions}
        ends = {name: consumer.last_stable_offset(name) for name in self.partitions}
        for name, records in fetched.items():
            self.partitions[name].add(records, polled[name] / 1000)
            self.partitions[name].complete_at = -inf
        for name, partition in self.partitions.items():
            if polled[name] is not None and not self._stopping:
                # Past its last record, where transaction markers follow that.
                partition.position = await consumer.position(name)
                partition.heard = max(partition.heard, polled[name] / 1000)
                is_complete = partition.position >= ends[name]
                partition.complete_at = polled[name] / 1000 if is_complete else -inf
                self._ends[name] = max(self._ends.get(name, 0), ends[name])
        self._pause_full_partitions()
        self._arrived.set()

    def note_ends(self, ends: dict[TopicPartition, int]) -> None:
        """So that the lag is true while nothing is fetched, too."""
        self._ends.update(ends)

    async def run(self) -> None:
        """Returns after `stop`, when the batch in hand is stored."""
        while not self._stopping:
            self._arrived.clear()
            taken = self.merge.take(BATCH_BYTES, time.time())
            self._pause_full_partitions()
            reached = {name: p.next_offset for name, p in self.partitions.items()}
            held: set[Hashable] = set()
            if taken or not self._stream.is_idle:
                batches = [self._batch(at, record) for at, record in taken]
                split_before = self._stream.assembler.split_parts
                held = await self._stream.advance(batches, self.merge.clock)
                SPLIT_TRACES.inc(self._stream.assembler.split_parts - split_before)
            self.stored = _lowest(reached, cast("set[Receipt]", held))
            for topic, count in Counter(record.topic for _, record in taken).items():
                KAFKA_RECORDS.labels(topic).inc(count)
            if not any(partition.queue for partition in self.merge.partitions) or not taken:
                await self._arrived.wait()

    def stop(self) -> None:
        self._stopping = True
        self._arrived.set()

    def close(self) -> None:
        self._stream.close()
        for name in self.partitions:
            KAFKA_LAG.remove(*name)
            KAFKA_UNCOMMITTED.remove(*name)

    def _batch(self, at: float, record: ConsumerRecord) -> SourceBatch:
        scattered = not record.key and record.topic in self._shared_topics
        topic = self._topics[record.topic]
        read = partial(read_record, record, topic, self._config.records, scattered)
        receipt = (record.topic, record.partition, record.offset)
        raw = Unstored("request", body_of(record))
        return SourceBatch(receipt, read, at, (record.timestamp or 0) / 1000, scattered, raw)

    def _pause_full_partitions(self) -> None:
        """Pausing bounds memory while the polls, which keep the membership, go on."""
        if self._stopping:
            return
        now, paused = time.time(), self._consumer.paused()
        for name in paused:
            self.partitions[name].heard = now
        wanted = self.merge.worth_fetching(now)
        self._consumer.pause(*(self.partitions.keys() - wanted - paused))
        self._consumer.resume(*(wanted & paused))

    def _lag(self, name: TopicPartition) -> float:
        end = self._ends.get(name, 0)
        reached = self.partitions[name].next_offset
        return max(end - (end if reached is None else reached), 0)

    def _uncommitted(self, name: TopicPartition) -> float:
        end = self._ends.get(name, 0)
        return max(end - self.stored.get(name, end), self._lag(name))


def _shared_topics(
    topics: list[TopicConfig], consumer: AIOKafkaConsumer, names: set[TopicPartition]
) -> set[str]:
    """Those of which other replicas read a part."""
    owned = Counter(name.topic for name in names)
    sizes = {t.name: len(consumer.partitions_for_topic(t.name) or ()) for t in topics}
    shared = {topic for topic, size in sizes.items() if owned[topic] < size}
    if shared and len({sizes[t.name] for t in topics if t.signal != "interactions"} - {0}) > 1:
        log.warning(
            "kafka: a trace's spans and logs can reach different replicas: give their topics as "
            "many partitions each, and mark other topics as `signal: interactions`"
        )
    return shared


def _lowest(
    reached: dict[TopicPartition, int | None], held: set[Receipt]
) -> dict[TopicPartition, int]:
    offsets = {name: offset for name, offset in reached.items() if offset is not None}
    lowest = {(topic, partition): offset for topic, partition, offset in sorted(held, reverse=True)}
    return {name: lowest.get(name, offset) for name, offset in offsets.items()}
