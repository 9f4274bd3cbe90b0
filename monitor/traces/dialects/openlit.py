"""OpenLIT: GenAI attributes, some of which hold Python's printed form of a value."""

import re
from typing import Any

from monitor.formats.literals import python_literal
from monitor.formats.messages import ChatMessage, PartialCall, read_content
from monitor.formats.spans import Span
from monitor.traces.dialects.base import StepKind
from monitor.traces.dialects.genai import CAPTURE, GenAI

_SPEAKER = re.compile(r"^(system|developer|user|assistant|tool): ", re.M)


class OpenLIT(GenAI):
    keys = ("function.kwargs", "gen_ai.application_name")
    scopes = ("openlit",)
    switch = f"leave capture_message_content on in openlit.init, and {CAPTURE} unset or true"
    inputs = (*GenAI.inputs, "gen_ai.workflow.input", "gen_ai.content.prompt")
    outputs = (*GenAI.outputs, "gen_ai.workflow.output", "gen_ai.content.completion")

    def kind(self, span: Span) -> StepKind:
        if "gen_ai.guardrail.triggered" in span.attributes:
            return "check"
        return "chain" if "function.kwargs" in span.attributes else super().kind(span)

    def input(self, span: Span) -> Any:
        if "function.kwargs" not in span.attributes:
            return super().input(span)
        return {
            key: python_literal(span.attributes.get(f"function.{key}"))
            for key in ("args", "kwargs")
        }

    def output(self, span: Span) -> Any:
        if span.attributes.get("gen_ai.execution.mode") in ("stream", "astream"):
            return None  # all that the graph streamed, tool results included
        return super().output(span)

    def omits_hosted_calls(self, span: Span) -> bool:
        return bool(span.attributes.get("openai.response.built_in_tools"))

    def awaits_logs(self, span: Span) -> bool:
        return False

    def prompt(self, span: Span) -> list[ChatMessage]:
        messages = super().prompt(span)
        if (
            messages
            and _SPEAKER.match(text := messages[-1].text or "")
            and type(self.input(span)) is str
        ):
            pieces = _SPEAKER.split(text)  # older releases join the messages into one text
            return [
                read_content("system" if role == "developer" else role, said.rstrip("\n"))
                for role, said in zip(pieces[1::2], pieces[2::2], strict=True)
            ]
        return messages

    def tool(self, span: Span) -> PartialCall:
        call = super().tool(span)
        call.args = python_literal(call.args)
        if type(call.result) is str and call.result.startswith("content="):
            content, _, rest = call.result.removeprefix("content=").rpartition(" name='")
            call.result = self.payload(python_literal(content)) if content else call.result
            if "status='error'" in rest:
                call.error = str(call.result)
        return call
