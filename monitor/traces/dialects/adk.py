"""Google ADK: GenAI, and its first schema, with Gemini requests in `gcp.vertex.agent.*`."""

import re
from typing import Any

from monitor.formats.messages import first
from monitor.formats.spans import Span
from monitor.traces.dialects.base import StepKind
from monitor.traces.dialects.genai import CAPTURE, GenAI
from scorers.jsontext import as_text

SCOPE = "gcp.vertex.agent"
_HIDDEN = ("{}", "N/A", "<not specified>", "<not serializable>")
_AWAITS_CONFIRMATION = '{"error": "This tool call requires confirmation'
_TWO_TEXTS = '"type":"text"},{"content":'
_UNMARKED_THINKING = (
    "its reply has several texts, and ADK does not mark which are thinking: "
    "set ADK_EXPERIMENTAL_TELEMETRY_FEATURES=reasoning"
)
_PROVIDERS_TOOL = re.compile(
    r'"type": ?"(?:google_search|google_maps|url_context|retrieval|\w+_web_search)'
)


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

    def is_paused(self, span: Span) -> bool:
        result = first(span.attributes, ("gen_ai.tool.call.result", f"{SCOPE}.tool_response"))
        return as_text(result).startswith(_AWAITS_CONFIRMATION)

    def omits_hosted_calls(self, span: Span) -> bool:
        if response := span.attributes.get(f"{SCOPE}.llm_response"):
            return '"grounding_metadata"' in as_text(response)
        offered = as_text(span.attributes.get("gen_ai.tool.definitions"))
        return _PROVIDERS_TOOL.search(offered) is not None

    def doubt(self, span: Span) -> str | None:
        reply = as_text(span.attributes.get("gen_ai.output.messages"))
        is_unclear = _TWO_TEXTS in reply and '"type":"reasoning"' not in reply
        return _UNMARKED_THINKING if is_unclear else None

    def input(self, span: Span) -> Any:
        return self._recorded(span, "tool_call_args", "llm_request") or super().input(span)

    def output(self, span: Span) -> Any:
        return self._recorded(span, "tool_response", "llm_response") or super().output(span)

    def _recorded(self, span: Span, *names: str) -> Any:
        values = (span.attributes.get(f"{SCOPE}.{name}") for name in names)
        return self.payload(next((v for v in values if v and v not in _HIDDEN), None))
