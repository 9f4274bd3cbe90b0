"""Pipecat: GenAI operations, with the messages under `input` and `output`."""

from monitor.formats.spans import Span
from monitor.traces.dialects.base import StepKind
from monitor.traces.dialects.genai import GenAI


class Pipecat(GenAI):
    keys = ()
    shared_scopes = ("pipecat",)
    switch = "use a text model in Pipecat's pipeline, whose `llm` spans hold the messages"
    inputs = (*GenAI.inputs, "input")
    outputs = (*GenAI.outputs, "output")
    sessions = ("conversation.id",)

    def kind(self, span: Span) -> StepKind:
        return "model" if super().kind(span) == "model" else "other"  # such as speech

    def awaits_logs(self, span: Span) -> bool:
        return False
