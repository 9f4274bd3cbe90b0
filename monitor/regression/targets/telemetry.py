"""Takes a Python agent's spans and logs for the turn that made them, in place of its exporters.

The SDK has no way to take a processor off a provider, or to find the providers that are not
global. All of them hand their records to two classes per signal, so those are wrapped.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from opentelemetry import context, trace
from opentelemetry.sdk import trace as trace_sdk

from monitor.otel_logs import logs_module

_SAMPLED = trace.TraceFlags(trace.TraceFlags.SAMPLED)
_ids = random.Random()  # not the global one, which an agent may seed
_current: ContextVar["Capture | None"] = ContextVar("capture", default=None)
_by_trace: dict[int, "Capture"] = {}
_runs: list[None] = []


class Capture:
    """One turn. The agent runs under a sampled remote parent, as behind a traced gateway."""

    def __init__(self) -> None:
        self.spans: list[trace_sdk.ReadableSpan] = []
        self.logs: list[Any] = []
        self.parent = trace.SpanContext(
            _ids.getrandbits(128) or 1, _ids.getrandbits(64) or 1, True, _SAMPLED
        )

    def __enter__(self) -> "Capture":
        _by_trace[self.parent.trace_id] = self
        self._own_token = _current.set(self)
        self._token = context.attach(trace.set_span_in_context(trace.NonRecordingSpan(self.parent)))
        return self

    def __exit__(self, *_: object) -> None:
        context.detach(self._token)
        _current.reset(self._own_token)
        del _by_trace[self.parent.trace_id]


@contextmanager
def diverted() -> Iterator[None]:
    """Meanwhile nothing is exported, not even from a thread that lost its turn's context."""
    _install()
    _runs.append(None)
    try:
        yield
    finally:
        _runs.pop()


@cache
def _install() -> None:
    """For good: an agent that outlives its time limit goes on making spans."""
    logs_api = logs_module("{}logs")
    logs_sdk = logs_module("sdk.{}logs._internal")
    for kind in ("Synchronous", "Concurrent"):
        _divert(getattr(trace_sdk, f"{kind}MultiSpanProcessor"), "on_end", _take_span)
        _divert(getattr(logs_sdk, f"{kind}MultiLogRecordProcessor"), "on_emit", _take_log)
    # An application often sets its providers up in a main() that tests never run.
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        trace.set_tracer_provider(trace_sdk.TracerProvider(trace_sdk.sampling.ALWAYS_ON))
    if type(logs_api.get_logger_provider()).__name__ == "ProxyLoggerProvider":
        provider = logs_sdk.LoggerProvider()
        provider.add_log_record_processor(_Listener())
        logs_api.set_logger_provider(provider)


class _Listener:
    """A provider with no processor makes no log records at all."""

    def enabled(self, *_: Any, **__: Any) -> bool:
        return True

    on_emit = shutdown = force_flush = enabled


def _divert(processor_type: type, method: str, take: Callable[[Any], bool]) -> None:
    export = getattr(processor_type, method)

    def take_or_export(processor: Any, record: Any) -> None:
        if not take(record) and not _runs:
            export(processor, record)

    setattr(processor_type, method, take_or_export)


def _take_span(span: trace_sdk.ReadableSpan) -> bool:
    if capture := _by_trace.get(span.context.trace_id) or _current.get():
        capture.spans.append(span)
    return capture is not None


def _take_log(record: Any) -> bool:
    if capture := _by_trace.get(record.log_record.trace_id) or _current.get():
        capture.logs.append(record)
    return capture is not None
