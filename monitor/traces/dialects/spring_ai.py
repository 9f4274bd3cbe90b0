"""Spring AI, whose spans hold no messages until the application adds them."""

from typing import ClassVar

from monitor.formats.messages import PartialCall, read_result
from monitor.formats.spans import Span
from monitor.traces.dialects.base import StepKind, unquoted
from monitor.traces.dialects.genai import GenAI
from scorers.jsontext import as_text


class SpringAI(GenAI):
    keys = ("spring.ai.kind",)
    shared_scopes = ("org.springframework.boot",)
    kinds: ClassVar[dict[str, StepKind]] = {
        "chat_client": "agent",
        "advisor": "chain",
        "tool_call": "tool",
    }
    switch = (
        "Spring AI only logs messages, so add an ObservationFilter that sets gen_ai.prompt and "
        "gen_ai.completion, and set spring.ai.tools.observations.include-content=true"
    )
    sessions = ("spring.ai.chat.client.conversation.id",)

    def kind(self, span: Span) -> StepKind:
        if kind := span.attributes.get("spring.ai.kind"):
            return self.kinds.get(as_text(kind), "other")
        return super().kind(span)

    def awaits_logs(self, span: Span) -> bool:
        return False

    def tool(self, span: Span) -> PartialCall:
        if "spring.ai.kind" not in span.attributes:
            return super().tool(span)
        call = read_result(unquoted(span.attributes.get("spring.ai.tool.call.result")))
        call.name = span.attributes.get("spring.ai.tool.definition.name")
        call.args = span.attributes.get("spring.ai.tool.call.arguments")
        return call
