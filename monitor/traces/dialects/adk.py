"""Google ADK's first telemetry schema, with Gemini requests in `gcp.vertex.agent.*`."""

from typing import Any

from monitor.formats.spans import Span
from monitor.traces.dialects.base import StepKind
from monitor.traces.dialects.genai import CAPTURE, GenAI

SCOPE = "gcp.vertex.agent"
_HIDDEN = ("{}", "N/A", "<not specified>", "<not serializable>")


class ADK(GenAI):
    keys = (f"{SCOPE}.llm_request", f"{SCOPE}.tool_call_args", f"{SCOPE}.invocation_id")
    scopes = (SCOPE,)
    switch = f"set {CAPTURE}=SPAN_ONLY, and leave ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS on"
    records_requests = True
    sessions = (f"{SCOPE}.session_id",)

    def kind(self, span: Span) -> StepKind:
        if span.name.startswith(("invocation", "agent_run")):
            return "agent"
        if span.name == "call_llm":
            return "model"
        if span.attributes.get("gen_ai.tool.name") == "(merged tools)":
            return "other"
        return super().kind(span)

    def input(self, span: Span) -> Any:
        return self._recorded(span, "tool_call_args", "llm_request") or super().input(span)

    def output(self, span: Span) -> Any:
        return self._recorded(span, "tool_response", "llm_response") or super().output(span)

    def _recorded(self, span: Span, *names: str) -> Any:
        values = (span.attributes.get(f"{SCOPE}.{name}") for name in names)
        return self.payload(next((v for v in values if v and v not in _HIDDEN), None))
