"""Reads one Kafka record as OTLP or as interactions."""

import logging
from collections.abc import Iterator

from aiokafka import ConsumerRecord

from monitor.config.kafka import TopicConfig
from monitor.config.sections import RecordsConfig
from monitor.errors import InputError
from monitor.exporters.prometheus.service import NOT_SCORED
from monitor.formats.otlp import Encoding, Export, Signal, decode, otlp_form
from monitor.formats.outcome import NotScored, RunOrReason
from monitor.formats.records import RecordReader, each_record
from monitor.logs import should_log
from monitor.scoring.pipeline import Payload

log = logging.getLogger(__name__)

_SCHEMA_HEADER_BYTES = 5
_ENCODING_NAMES = {"protobuf": "otlp_proto", "json": "otlp_json"}
_UNKEYED = (
    "%s has spans or logs without a key and this replica reads only part of it, so runs that span "
    "several records are not scored: set partition_traces_by_id and partition_logs_by_trace_id "
    "to true in the Collector's Kafka exporter"
)


def read_record(
    record: ConsumerRecord, topic: TopicConfig, config: RecordsConfig, scattered: bool
) -> Payload:
    """Raises InputError, naming the record's place."""
    try:
        body = body_of(record)
        if body[:1] == b"\0" and len(body) > _SCHEMA_HEADER_BYTES:
            raise InputError(
                "it has a Schema Registry's header and is neither JSON nor OTLP: Avro and other "
                "protobuf schemas are not read, so produce it with the JSON Schema serializer"
            )
        if form := otlp_form(body):
            if scattered and should_log(f"unkeyed {topic.name}"):
                log.warning(_UNKEYED, topic.name)
            return _otlp(record, body, topic, *form)
        if topic.signal in ("traces", "logs") or topic.encoding != "auto":
            raise InputError("it is not OTLP, which kafka.topics says that it is")
        if b"{" not in body[:64] and not body.lstrip().startswith((b"{", b"[")):
            raise InputError("it is neither OTLP (otlp_proto, otlp_json) nor a JSON interaction")
        return _interactions(record, body, config)
    except InputError as error:
        raise type(error)(f"{_place(record)}: {error}") from None


def body_of(record: ConsumerRecord) -> bytes:
    """A Schema Registry's serializers put a zero byte and four of the schema's id first."""
    body = record.value or b""
    if body[:1] != b"\0" or len(body) <= _SCHEMA_HEADER_BYTES:
        return body
    if (rest := body[_SCHEMA_HEADER_BYTES:]).startswith((b"{", b"[")):
        return rest
    if rest.startswith(b"\0") and otlp_form(rest[1:]):  # the index of the first protobuf message
        return rest[1:]
    return body


def _otlp(
    record: ConsumerRecord, body: bytes, topic: TopicConfig, signal: Signal, encoding: Encoding
) -> Export:
    name = _ENCODING_NAMES[encoding]
    if topic.signal not in ("auto", signal) or topic.encoding not in ("auto", name):
        raise InputError(f"it holds {signal} in {name}, which is not what kafka.topics says")
    export = decode(body, signal, encoding)
    if export.rejected:
        NOT_SCORED.labels("malformed").inc()
        if should_log("rejected ids"):
            log.warning("%s: %d left out: %s", _place(record), export.rejected, export.rejection)
    return export


def _interactions(
    record: ConsumerRecord, body: bytes, config: RecordsConfig
) -> Iterator[RunOrReason]:
    place = _place(record)
    try:
        for outcome in each_record(body, RecordReader(config, place)):
            if isinstance(outcome, NotScored):
                outcome.detail = f"{place}: {outcome.detail}"
            yield outcome
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def _place(record: ConsumerRecord) -> str:
    return f"{record.topic}, partition {record.partition}, offset {record.offset}"
