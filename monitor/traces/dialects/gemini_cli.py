"""Gemini CLI: GenAI attributes that hold its own objects, under its own names for operations."""

import re
from typing import ClassVar

from monitor.formats.messages import ChatMessage, PartialCall, read_content
from monitor.formats.spans import Span
from monitor.traces.dialects.base import StepKind, unquoted
from monitor.traces.dialects.genai import GenAI
from scorers.jsontext import as_text

_SESSION_CONTEXT = re.compile(r"<session_context>.*?</session_context>\s*", re.DOTALL)


class GeminiCLI(GenAI):
    keys = ()
    scopes = ("gemini-cli",)
    kinds: ClassVar[dict[str, StepKind]] = {
        "llm_call": "model",
        "tool_call": "tool",
        "user_prompt": "agent",
        "agent_call": "chain",
    }
    switch = "set telemetry.traces and telemetry.logPrompts to true in Gemini CLI's settings"

    def kind(self, span: Span) -> StepKind:
        # It also asks a model to route, to summarise, and to say whose turn it is.
        if any(as_text(e.attributes.get("role")).startswith("utility") for e in span.events):
            return "check"
        return self.kinds.get(as_text(span.attributes.get("gen_ai.operation.name")), "other")

    def prompt(self, span: Span) -> list[ChatMessage]:
        messages = super().prompt(span)
        for message in messages[:2]:
            if message.role == "system":
                message.text = unquoted(message.text)
            elif context := _SESSION_CONTEXT.match(message.text or ""):
                message.text = context.string[context.end() :] or None
        return messages

    def tool(self, span: Span) -> PartialCall:
        request, outcome = self.input(span), self.output(span)
        call = PartialCall(*map(span.attributes.get, ("gen_ai.tool.call_id", "gen_ai.tool.name")))
        call.args = request.get("args") if type(request) is dict else None
        if type(outcome) is dict and type(response := outcome.get("response")) is dict:
            results = read_content("tool", response.get("responseParts")).results
            call.result = results[0].result if results else None
            call.error = (
                as_text(call.result) or "error" if outcome.get("status") == "error" else None
            )
        return call
