"""Strands Agents: GenAI attributes and events, with its own ways to end a run early."""

from typing import Any

from monitor.formats.messages import read_reply
from monitor.formats.response_metadata import finish_reason
from monitor.formats.spans import Span
from monitor.traces.dialects.genai import GenAI


class Strands(GenAI):
    keys = ()
    shared_scopes = ("strands.telemetry.tracer",)
    switch = "on Bedrock AgentCore, messages are moved to logs, so export those too"

    def notice(self, span: Span) -> str | None:
        return span.error or span.attributes.get("strands.cancellation.type")

    def is_paused(self, span: Span) -> bool:
        return self.kind(span) == "agent" and finish_reason(super().output(span)) == "interrupt"

    def output(self, span: Span) -> Any:
        value = super().output(span)
        # An agent that stops at a tool or an interrupt records those as its message.
        has_stopped = finish_reason(value) in ("interrupt", "tool_use")
        if has_stopped and self.kind(span) == "agent" and not _is_structured(value):
            return None
        return value


def _is_structured(messages: Any) -> bool:
    said = read_reply(messages)
    return said is not None and (said.text or "").startswith("{")
