"""Sends each score to a tracing backend, as a `gen_ai.evaluation.result` event on its trace."""

import asyncio
import logging
import re
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from opentelemetry.context import Context
from opentelemetry.sdk.resources import Resource
from opentelemetry.trace import NonRecordingSpan, SpanContext, TraceFlags, set_span_in_context

from monitor.config import Config
from monitor.exporters.prometheus.service import DROPPED, FAILED, SENT
from monitor.logs import should_log
from monitor.otel_logs import logs_module
from scorers import Interaction, Score

log = logging.getLogger(__name__)

EVENT_NAME = "gen_ai.evaluation.result"
MAX_WAITING = 50_000
AT_A_TIME = 512
MAX_EXPLANATION_CHARS = 2000
IDLE_SECONDS = 0.5
TIMEOUT_SECONDS = 10
FLUSH_SECONDS = 2

_TRACE_ID = re.compile("[0-9a-fA-F]{32}")
_RUN_ID = re.compile("[0-9a-f]{32}-([0-9a-f]{16})")


class _Event(NamedTuple):
    id: str
    trace_id: str | None
    agent: str
    dimension: str
    score: Score


class ResultEvents:
    """Events wait in memory only: the store is the record, and a backend's outage costs no disk."""

    def __init__(self, config: Config) -> None:
        assert config.events.endpoint is not None
        url = urlsplit(config.events.endpoint)
        path = url.path.rstrip("/").removesuffix("/v1/logs") + "/v1/logs"
        headers = config.events.headers.items()
        self._exporter = logs_module("exporter.otlp.proto.http.{}log_exporter").OTLPLogExporter(
            url._replace(path=path).geturl(),
            headers={name: value.get_secret_value().strip() for name, value in headers},
            timeout=TIMEOUT_SECONDS,
        )
        # It would log each try, with the backend's answer. Failures are counted here instead.
        logging.getLogger("opentelemetry.exporter").setLevel(logging.CRITICAL)
        # The SDK's batch processor does not tell what it drops or fails to send.
        export = logs_module("sdk.{}logs.export")
        self._batch = export.InMemoryLogRecordExporter()
        provider = logs_module("sdk.{}logs").LoggerProvider(
            Resource({"service.name": "agent-monitor"}), shutdown_on_exit=False
        )
        provider.add_log_record_processor(export.SimpleLogRecordProcessor(self._batch))
        self._logger = provider.get_logger("agent-monitor")
        self._wanted = config.events.dimensions
        self._waiting: deque[_Event] = deque()

    def emit(self, interaction: Interaction, scores: Mapping[str, Score]) -> None:
        events = [
            _Event(interaction.id, interaction.trace_id, interaction.agent, name, score)
            for name, score in scores.items()
            if score.outcome != "skipped" and (self._wanted is None or name in self._wanted)
        ]
        if len(self._waiting) < MAX_WAITING:
            self._waiting.extend(events)
        else:
            DROPPED.inc(len(events))

    async def run(self) -> None:
        """Until it is cancelled."""
        sending = None
        try:
            while True:
                if self._waiting:
                    sending = asyncio.ensure_future(asyncio.to_thread(self._send_waiting))
                    await asyncio.shield(sending)
                await asyncio.sleep(IDLE_SECONDS)
        finally:
            if sending is None or sending.done():
                sending = asyncio.ensure_future(asyncio.to_thread(self._send_waiting))
            await asyncio.wait([sending], timeout=FLUSH_SECONDS)
            self._exporter.shutdown()

    def _send_waiting(self) -> None:
        while count := min(len(self._waiting), AT_A_TIME):
            for _ in range(count):
                event = self._waiting.popleft()
                self._logger.emit(
                    event_name=EVENT_NAME, context=_parent(event), attributes=_attributes(event)
                )
            records = self._batch.get_finished_logs()
            self._batch.clear()
            if not records or self._exporter.export(records).name != "SUCCESS":
                FAILED.inc(count)
                if should_log("events"):
                    cause = "events.endpoint did not take" if records else "OTEL_SDK_DISABLED stops"
                    log.warning("%s the result events", cause)
                return
            SENT.inc(count)


def _parent(event: _Event) -> Context:
    if not event.trace_id or not _TRACE_ID.fullmatch(event.trace_id):
        return Context()
    run = _RUN_ID.fullmatch(event.id)
    span_id = int(run[1], 16) if run else 0
    span = SpanContext(int(event.trace_id, 16), span_id, True, TraceFlags(TraceFlags.SAMPLED))
    return set_span_in_context(NonRecordingSpan(span), Context())


def _attributes(event: _Event) -> dict[str, str | float]:
    score = event.score
    attributes: dict[str, str | float] = {
        "gen_ai.evaluation.name": event.dimension,
        "gen_ai.agent.name": event.agent,
    }
    if score.score is None:
        attributes["error.type"] = "scorer_error"
    else:
        attributes["gen_ai.evaluation.score.value"] = score.score
        attributes["gen_ai.evaluation.score.label"] = "pass" if score.passed else "fail"
    if score.reasoning:
        attributes["gen_ai.evaluation.explanation"] = score.reasoning[:MAX_EXPLANATION_CHARS]
    if not _RUN_ID.fullmatch(event.id):
        attributes["gen_ai.response.id"] = event.id
    return attributes
