"""What HTTP and gRPC share: check a request, then put it in the inbox."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Generic, NamedTuple, TypeVar

from cachetools import TTLCache
from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from monitor.config.sections import RecordsConfig
from monitor.errors import InputError, TooLargeError, UnavailableError
from monitor.exporters.prometheus.service import NOT_SCORED, REQUESTS
from monitor.formats.compression import MAX_BODY_BYTES, decompress
from monitor.formats.otlp import Export, Signal
from monitor.formats.outcome import NotScored, RunOrReason
from monitor.formats.records import RETRY_SECONDS
from monitor.ingest.inbox.reader import decode_entry
from monitor.ingest.inbox.segments import BodyKind, InboxEntry
from monitor.ingest.inbox.writer import Inbox
from monitor.logs import should_log
from monitor.scoring.pipeline import PIECE_OUTCOMES, Payload

RETRY_AFTER_SECONDS = 1
SMALL_BYTES = 32 * 2**10
"""Decoding this much costs less than handing it to a thread."""
REMEMBERED_BODIES = 20_000

T = TypeVar("T")

_ACCEPTED, _INVALID, _UNAVAILABLE = map(REQUESTS.labels, ("accepted", "invalid", "unavailable"))
_UNAUTHORIZED = REQUESTS.labels("unauthorized")

log = logging.getLogger(__name__)


def count_unauthorized(cause: str) -> None:
    """Exporters rarely show such a refusal to anyone, so it has to be seen here."""
    _UNAUTHORIZED.inc()
    if should_log(cause):
        log.warning("an ingest request was refused: %s", cause)


def otlp_response(signal: Signal, export: Export) -> Message:
    """Success, or partial success if some items were bad."""
    is_traces = signal == "traces"
    response = ExportTraceServiceResponse() if is_traces else ExportLogsServiceResponse()
    if export.rejected:
        field = "rejected_spans" if is_traces else "rejected_log_records"
        setattr(response.partial_success, field, export.rejected)
        response.partial_success.error_message = export.rejection
    return response


class RecordsReceipt(NamedTuple):
    ids: list[str]
    rejected: list[NotScored]


class _Read(NamedTuple, Generic[T]):
    entry: InboxEntry
    payload: Payload | None
    ids: Collection[str | bytes]
    reply: T


class Admission:
    """One request's claim on the memory that all requests in flight share."""

    def __init__(self, ingest: "Ingest") -> None:
        self.size = 0
        self._ingest = ingest

    def claim(self, size: int) -> None:
        """Call as the body arrives. A request that is alone may always go on."""
        self.size += size
        self._ingest.bytes_in_flight += size
        others_are_uploading = self._ingest.bytes_in_flight > self.size
        if others_are_uploading and self._ingest.bytes_in_flight > MAX_BODY_BYTES:
            raise UnavailableError("too much is being received at once")

    async def submit(self, kind: BodyKind, body: bytes, encoding: str = "identity") -> Export:
        """Returns what an OTLP body holds, once that would survive a power cut."""

        def read(plain: bytes) -> _Read[Export]:
            entry = InboxEntry(kind, time.time(), plain)
            export = decode_entry(entry, self._ingest.records)
            assert isinstance(export, Export)
            ids = set().union(*(batch.trace_ids for batch in export.batches))
            return _Read(entry, export, ids, export)

        return await self._submit(body, encoding, read)

    async def submit_records(self, body: bytes, encoding: str) -> RecordsReceipt:
        """Returns what became of each record, once that would survive a power cut."""

        def read(plain: bytes) -> _Read[RecordsReceipt]:
            entry = InboxEntry(BodyKind.INTERACTIONS, self._ingest.first_received(plain), plain)
            outcomes = decode_entry(entry, self._ingest.records)
            assert isinstance(outcomes, Iterator)
            receipt = RecordsReceipt([], [])
            kept: list[RunOrReason] = []
            trace_ids: set[str] = set()
            for outcome in outcomes:
                if isinstance(outcome, NotScored):
                    receipt.rejected.append(outcome)
                else:
                    receipt.ids.append(outcome.interaction.id)
                    if outcome.interaction.trace_id:
                        trace_ids.add(outcome.interaction.trace_id)
                if len(kept) <= PIECE_OUTCOMES:
                    kept.append(outcome)
            payload = kept if len(kept) <= PIECE_OUTCOMES else None
            return _Read(entry, payload, [*receipt.ids, *trace_ids], receipt)

        return await self._submit(body, encoding, read)

    async def _submit(
        self,
        body: bytes,
        encoding: str,
        read: Callable[[bytes], _Read[T]],
    ) -> T:
        if len(body) <= SMALL_BYTES and encoding == "identity":
            entry, payload, ids, reply = read(decompress(body, encoding))
        else:
            async with self._ingest.one_at_a_time:
                entry, payload, ids, reply = await asyncio.to_thread(
                    lambda: read(decompress(body, encoding))
                )
        self.claim(max(len(entry.body) - self.size, 0))
        await self._ingest.inbox.append(entry, payload, ids)
        return reply


class Ingest:
    def __init__(self, inbox: Inbox, records: RecordsConfig) -> None:
        self.inbox, self.records = inbox, records
        self.bytes_in_flight = 0
        self.one_at_a_time = asyncio.Lock()
        self._first_tries: TTLCache[int, float] = TTLCache(
            REMEMBERED_BODIES, RETRY_SECONDS, time.time
        )
        self._lock = threading.Lock()

    def first_received(self, body: bytes) -> float:
        """Now, or for a retry the time of its first try, so that it is given the same ids."""
        key = hash(body)
        with self._lock:
            received: float = self._first_tries.setdefault(key, time.time())
        return received

    @contextmanager
    def admit(self) -> Iterator[Admission]:
        """Wraps one request. Raises InputError, or UnavailableError if it should be sent again."""
        admission = Admission(self)
        try:
            self.inbox.check_room()
            yield admission
        except UnavailableError:
            _UNAVAILABLE.inc()
            raise
        except InputError as error:
            _INVALID.inc()
            NOT_SCORED.labels(
                "too_large" if isinstance(error, TooLargeError) else "malformed"
            ).inc()
            raise
        else:
            _ACCEPTED.inc()
        finally:
            self.bytes_in_flight -= admission.size
