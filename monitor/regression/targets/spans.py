"""Reads a turn's spans as production would."""

from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import ReadableSpan

from monitor.config.sections import AssemblyConfig
from monitor.formats import otlp
from monitor.formats.outcome import NotScored, Run, RunOrReason
from monitor.otel_logs import logs_module
from monitor.regression.targets.base import Reply
from monitor.regression.targets.telemetry import Capture
from monitor.traces.assembly import Assembler
from scorers import Interaction

_encode_logs = logs_module("exporter.otlp.proto.common.{}log_encoder").encode_logs


def add_what_spans_show(
    reply: Reply, question: str, capture: Capture, config: AssemblyConfig
) -> None:
    """Fill in what the function did not return itself."""
    spans, logs = list(capture.spans), list(capture.logs)
    outcomes = _read(spans, logs, config)
    runs = _runs(outcomes)
    if len(runs) != 1:  # tools or model calls with no span around them: the turn is that span
        spans.append(_turn_span(capture, question, reply.output))
        runs = _runs(_read(spans, logs, config)) or runs
    if not runs:
        return
    calls = [call for run in runs for call in run.tool_calls]
    last = runs[-1]
    if reply.tool_calls is None and (calls or last.model):
        reply.tool_calls = calls
        if calls and not any(call.args or call.result is not None for call in calls):
            unread = [o for o in outcomes if isinstance(o, NotScored) and o.reason == "no_content"]
            reply.blind_spot = f"the trace is incomplete: {unread[0].detail}" if unread else None
    reply.context = reply.context or [text for run in runs for text in run.context]
    reply.instructions, reply.error = last.instructions, reply.error or last.error
    reply.input_tokens, reply.output_tokens = last.input_tokens, last.output_tokens


def _read(
    spans: list[ReadableSpan], logs: list[object], config: AssemblyConfig
) -> list[RunOrReason]:
    assembler = Assembler(config)
    assembler.add(otlp.decode(encode_spans(spans).SerializeToString(), "traces", "protobuf"), 0, 0)
    if logs:
        assembler.add(otlp.decode(_encode_logs(logs).SerializeToString(), "logs", "protobuf"), 0, 0)
    return assembler.flush()


def _runs(outcomes: list[RunOrReason]) -> list[Interaction]:
    return [outcome.interaction for outcome in outcomes if isinstance(outcome, Run)]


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
