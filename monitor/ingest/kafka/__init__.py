"""The Kafka source: keeps a consumer in the group, whatever happens to the brokers.

The log is its inbox: an offset is committed once its results are stored.
"""

import asyncio
import logging
import ssl

from aiokafka import AIOKafkaConsumer
from aiokafka.coordinator.assignors.range import RangePartitionAssignor
from aiokafka.errors import KafkaConnectionError, KafkaError

from monitor.config import Config
from monitor.errors import InputError
from monitor.exporters.prometheus.service import KAFKA_RECORDS
from monitor.health import Health
from monitor.ingest.kafka.member import FETCH_WAIT_MS, Member
from monitor.scoring.pipeline import Pipeline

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


PARTITION_FETCH_BYTES = 2**19
"""A larger record is fetched all the same."""


class Client(logging.Handler):
    """Also takes aiokafka's log, which repeats itself many times a second in an outage, and is
    the only place where it says why a connection failed."""

    def __init__(self, config: Config) -> None:
        super().__init__(logging.ERROR)
        self._last_error = ""
        self._kafka = config.kafka
        self._tls = _tls_context(config) if config.kafka.protocol.endswith("SSL") else None
        library_log = logging.getLogger("aiokafka")
        library_log.handlers, library_log.propagate = [self], False

    def emit(self, record: logging.LogRecord) -> None:
        self._last_error = " ".join(record.getMessage().split())[:300]

    def explain(self, error: Exception) -> str:
        if isinstance(error, KafkaConnectionError) and self._last_error:
            return self._last_error
        return str(error) or type(error).__name__

    def consumer(self) -> AIOKafkaConsumer:
        kafka = self._kafka
        self._last_error = ""
        session_ms = int(kafka.session_timeout_seconds * 1000)
        return AIOKafkaConsumer(
            bootstrap_servers=kafka.brokers,
            client_id="agent-monitor",
            group_id=kafka.group,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            # Keeps partition N of the span and log topics with one replica.
            partition_assignment_strategy=(RangePartitionAssignor,),
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=session_ms // 6,
            # The broker gathers small records, so that they share a fetch and a transaction.
            fetch_min_bytes=PARTITION_FETCH_BYTES // 2,
            fetch_max_wait_ms=FETCH_WAIT_MS,
            max_partition_fetch_bytes=PARTITION_FETCH_BYTES,
            fetch_max_bytes=8 * PARTITION_FETCH_BYTES,
            request_timeout_ms=session_ms + 20_000,  # joining may take a whole session timeout
            metadata_max_age_ms=5000,
            consumer_timeout_ms=1000,
            retry_backoff_ms=250,
            security_protocol=kafka.protocol,
            ssl_context=self._tls,
            sasl_mechanism=kafka.sasl_mechanism,
            sasl_plain_username=kafka.username,
            sasl_plain_password=kafka.password and kafka.password.get_secret_value(),
        )


def _tls_context(config: Config) -> ssl.SSLContext:
    kafka, setting = config.kafka, "ca_file"
    try:
        context = ssl.create_default_context(cafile=kafka.ca_file and config.folder / kafka.ca_file)
        if kafka.cert_file:
            setting = "cert_file or key_file"
            key = kafka.key_file and config.folder / kafka.key_file
            # Without a password, OpenSSL would ask the terminal for an encrypted key's.
            context.load_cert_chain(config.folder / kafka.cert_file, key, password="")
    except ssl.SSLError:
        raise InputError(f"kafka.{setting}: not a usable, unencrypted PEM file") from None
    except OSError as error:
        raise InputError(f"kafka.{setting}: {error.strerror}") from None
    return context
