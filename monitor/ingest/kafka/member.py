"""One consumer's life in the group: polling, rebalances, commits and its health."""

import asyncio
import contextlib
import logging
import time

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError, KafkaConnectionError, KafkaError

from monitor.config import Config
from monitor.health import Health
from monitor.ingest.kafka.assignment import Assignment
from monitor.ingest.kafka.merge import STALLED_SECONDS, size_of
from monitor.scoring.pipeline import Pipeline

log = logging.getLogger(__name__)

COMMIT_SECONDS = 1
PROBE_SECONDS = 3
ANSWER_SECONDS = 5
LEAVE_STEP_SECONDS = 0.9
"""For each of the three steps of leaving: the batch in hand, the commit and the goodbye."""
FIRST_POLL_RECORDS = 8


class Member(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self, config: Config, consumer: AIOKafkaConsumer, pipeline: Pipeline, health: Health
    ) -> None:
        self._config, self._consumer = config, consumer
        self._pipeline, self._health = pipeline, health
        self._topics = [topic.name for topic in config.kafka.topics]
        self._assignment: Assignment | None = None
        self._reading: asyncio.Task[None] | None = None
        self._committed: dict[TopicPartition, int] = {}
        self._absent: list[str] = []
        self._leaving = False
        self._joining_since: float | None = time.monotonic()

    async def run(self) -> None:
        """Until it is cancelled, or raises KafkaError because this consumer is of no more use."""
        loops: list[asyncio.Task[None]] = []
        try:
            await self._connect()
            self._consumer.subscribe(self._topics, listener=self)
            loops += map(
                asyncio.create_task, (self._poll(), self._keep_committing(), self._probe())
            )
            done, _ = await asyncio.wait(loops, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            self._leaving = True
            for loop in loops:
                loop.cancel()
            await self.on_partitions_revoked(set())
            # Not cancelled when it is slow, so that it still closes its connections.
            stopping = asyncio.create_task(self._consumer.stop())
            stopping.add_done_callback(lambda task: task.cancelled() or task.exception())
            await asyncio.wait([stopping], timeout=LEAVE_STEP_SECONDS)

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        self._joining_since = None
        if assigned and not self._leaving:
            stream = self._pipeline.open_stream()
            self._assignment = Assignment(self._config, self._consumer, assigned, stream)
            self._reading = asyncio.create_task(self._read(self._assignment))
            self._committed = {}
        names = ", ".join(f"{topic}[{partition}]" for topic, partition in sorted(assigned))
        log.info("kafka: reading %s", names or "no partition for now")

    async def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        assignment, reading = self._assignment, self._reading
        self._assignment = self._reading = None
        self._joining_since = time.monotonic()
        if assignment is not None and reading is not None:
            assignment.stop()
            await asyncio.wait([reading], timeout=LEAVE_STEP_SECONDS)
            reading.cancel()
            assignment.close()
            with contextlib.suppress(KafkaError):
                await self._commit(assignment, LEAVE_STEP_SECONDS)

    async def _connect(self) -> None:
        """An address that drops packets takes half a minute to fail, and is reported sooner."""
        silence = asyncio.get_running_loop().call_later(ANSWER_SECONDS, self._report_silence)
        try:
            await self._consumer.start()
        finally:
            silence.cancel()

    async def _read(self, assignment: Assignment) -> None:
        with contextlib.suppress(KafkaError, TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._warn_of_expired_records(list(assignment.partitions))
        await assignment.run()

    async def _warn_of_expired_records(self, names: list[TopicPartition]) -> None:
        for name, first in (await self._consumer.beginning_offsets(names)).items():
            committed = await self._consumer.committed(name) if first else None
            if committed is not None and committed < first:
                message = "kafka: %s[%d] deleted %d records before they were read"
                log.warning(message, *name, first - committed)

    async def _poll(self) -> None:
        """A fetch of compressed records can be many times its size, so it is taken in parts."""
        record_bytes = None
        while True:
            limit = FIRST_POLL_RECORDS
            if self._assignment and record_bytes:
                limit += self._assignment.merge.share // record_bytes
            fetched = await self._consumer.getmany(timeout_ms=FETCH_WAIT_MS, max_records=limit)
            if fetched:
                record_bytes = max(
                    sum(map(size_of, some)) // len(some) for some in fetched.values()
                )
            if self._reading is not None and self._reading.done():
                self._reading.result()
            if self._assignment is not None:
                await self._assignment.receive(fetched)

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(COMMIT_SECONDS)
            if self._assignment is not None:
                await self._commit(self._assignment, ANSWER_SECONDS)

    async def _commit(self, assignment: Assignment, seconds: float) -> None:
        """One that fails only means a replay, which changes nothing."""
        offsets, committed = (
            dict(assignment.stored.items() - self._committed.items()),
            self._committed,
        )
        if offsets:
            with contextlib.suppress(CommitFailedError, IllegalStateError, TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._consumer.commit(offsets)
                committed.update(offsets)

    async def _probe(self) -> None:
        """aiokafka retries in silence, so whether the brokers answer has to be asked."""
        answered = time.monotonic()
        while True:
            assignment = self._assignment
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    if assignment is None:
                        self._report(await self._consumer.topics())
                    else:
                        ends = await self._consumer.end_offsets(list(assignment.partitions))
                        assignment.note_ends(ends)
                        known = filter(self._consumer.partitions_for_topic, self._topics)
                        self._report(set(known))
                answered = time.monotonic()
            except (KafkaError, TimeoutError):
                self._report_silence()
                is_reading = assignment is not None and assignment.merge.answering(time.time())
                if time.monotonic() - answered > STALLED_SECONDS and not is_reading:
                    # Only a new consumer goes back to the bootstrap servers for new addresses.
                    raise KafkaConnectionError("no broker answers") from None
            await asyncio.sleep(PROBE_SECONDS)

    def _report_silence(self) -> None:
        brokers = self._config.kafka.brokers
        self._health.failing("kafka", f"kafka: a broker of {brokers} does not answer")

    def _report(self, existing: set[str]) -> None:
        kafka = self._config.kafka
        if self._joining_since is not None:
            if time.monotonic() - self._joining_since > 2 * kafka.session_timeout_seconds:
                self._health.failing("kafka", f"kafka: cannot join the group {kafka.group}")
            return
        absent = [topic for topic in self._topics if topic not in existing]
        problem = f"kafka: waiting for {', '.join(absent)}: no such topic, or no right to read it"
        if absent == self._topics:
            self._health.failing("kafka", problem)
        else:
            self._health.working("kafka")
            if absent and absent != self._absent:
                log.warning("%s", problem)
        self._absent = absent


FETCH_WAIT_MS = 300
