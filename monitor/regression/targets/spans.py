"""Reads a turn's spans as production would."""

import importlib

from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import ReadableSpan

from monitor.config.assembly import AssemblyConfig
from monitor.regression.targets.base import Reply
from monitor.regression.targets.telemetry import LOG_ENCODER, Capture
from monitor.traces import otlp
from monitor.traces.assembly import Assembler
from monitor.traces.outcome import Run
from scorers import Interaction

_encode_logs = importlib.import_module(LOG_ENCODER).encode_logs


def add_what_spans_show(
    reply: Reply, question: str, capture: Capture, config: AssemblyConfig
) -> None:
    """Fill in what the function did not return itself."""
    spans, logs = list(capture.spans), list(capture.logs)
    runs = _read(spans, logs, config)
    if len(runs) != 1:  # tools or model calls with no span around them: the turn is that span
        runs = _read([*spans, _turn_span(capture, question, reply.output)], logs, config) or runs
    if not runs:
        return
    calls = [call for run in runs for call in run.tool_calls]
    last = runs[-1]
    if reply.tool_calls is None and (calls or last.model):
        reply.tool_calls = calls
    reply.context = reply.context or [text for run in runs for text in run.context]
    reply.instructions, reply.error = last.instructions, reply.error or last.error
    reply.input_tokens, reply.output_tokens = last.input_tokens, last.output_tokens


def _read(
    spans: list[ReadableSpan], logs: list[object], config: AssemblyConfig
) -> list[Interaction]:
    assembler = Assembler(config)
    assembler.add(otlp.decode(encode_spans(spans).SerializeToString(), "traces", "protobuf"), 0, 0)
    if logs:
        assembler.add(otlp.decode(_encode_logs(logs).SerializeToString(), "logs", "protobuf"), 0, 0)
    return [outcome.interaction for outcome in assembler.flush() if isinstance(outcome, Run)]


def _turn_span(capture: Capture, question: str, answer: str | None) -> ReadableSpan:
    return ReadableSpan(
        "turn",
        capture.parent,
        attributes={
            "openinference.span.kind": "AGENT",
            "input.value": question,
            "output.value": answer or "",
        },
        start_time=min(span.start_time or 0 for span in capture.spans),
        end_time=max(span.end_time or 0 for span in capture.spans),
    )
