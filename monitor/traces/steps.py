"""A span as a step of a run: its dialect, its kind, and its content, each read once."""

from typing import Any

from msgspec import Struct

from monitor.traces.dialects import Dialect, Kind, dialect_of
from monitor.traces.messages import Turn
from monitor.traces.spans import Span


class Step(Struct, gc=False, eq=False):
    span: Span
    dialect: Dialect
    kind: Kind
    error: str | None
    nested: bool = False
    """Beneath a tool, where a sub-agent has a question and an answer of its own."""
    wrapper: "Step | None" = None
    """The step around this one that records the same call, as a second instrumentation does."""


class ModelCall:
    """One call to a model, from all the steps that recorded it."""

    __slots__ = ("_prompt", "error", "nested", "reply", "span", "steps")

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.span = steps[0].span
        self.nested = steps[0].nested
        self._prompt: list[Turn] | None = None
        self.reply: Turn | None = None
        self.error: str | None = None
        for step in steps:
            self.error = self.error or step.error
            reply = step.dialect.reply(step.span)
            if reply and (reply.text is not None or reply.calls or reply.media):
                self.reply = reply
                if reply.text or reply.calls:
                    break

    @property
    def prompt(self) -> list[Turn]:
        if self._prompt is None:
            self._prompt = []
            for step in self.steps:
                turns = step.dialect.prompt(step.span)
                self._prompt = turns or self._prompt
                if any(turn.role == "user" and turn.text for turn in turns):
                    break
        return self._prompt

    @property
    def instructions(self) -> str | None:
        return "\n\n".join([t.text for t in self.prompt if t.role == "system" and t.text]) or None

    @property
    def is_final(self) -> bool:
        """Whether it answered, rather than failing or asking for tools."""
        return self.reply is not None and not self.reply.calls and not self.error

    @property
    def model(self) -> Any:
        for step in self.steps:
            if name := step.dialect.model(step.span):
                return name
        return None

    @property
    def tokens(self) -> tuple[Any, Any]:
        for step in self.steps:
            if (counts := step.dialect.tokens(step.span)) != (None, None):
                break
        return counts


def read_step(span: Span) -> Step | None:
    """None for an ordinary span, such as an HTTP request or a query."""
    dialect = dialect_of(span)
    return dialect and Step(span, dialect, dialect.kind(span), dialect.error(span))


def model_calls(steps: list[Step]) -> list[ModelCall]:
    """The model calls among steps that are in order of start, each call once."""
    models = [step for step in steps if step.kind == "model"]
    wrappers = {step.wrapper for step in models}
    calls: list[ModelCall] = []
    for step in models:
        if step in wrappers:
            continue
        layers = [step]
        while wrapper := layers[0].wrapper:
            layers.insert(0, wrapper)
        if calls and calls[-1].steps[0] is layers[0]:  # one wrapper around several calls
            calls[-1:] = _unwrapped(calls[-1], layers)
        elif calls and _is_twin(calls[-1], layers[0].span):
            calls[-1] = ModelCall(calls[-1].steps + layers)
        else:
            calls.append(ModelCall(layers))
    return calls


def _unwrapped(previous: ModelCall, layers: list[Step]) -> list[ModelCall]:
    """Retries and loops beneath one wrapper are calls of their own, if they have content."""
    latest = ModelCall([step for step in layers if step not in previous.steps])
    if latest.reply is None:
        return [previous]
    latest = ModelCall(latest.steps + layers[:1])
    return [ModelCall([step for step in previous.steps if step not in layers]), latest]


def _is_twin(call: ModelCall, span: Span) -> bool:
    """Two instrumentations that do not share a context record one call side by side."""
    other = call.span
    shared = min(span.end, other.end) - max(span.start, other.start)
    shorter = min(span.end - span.start, other.end - other.start)
    return shared > 0.9 * shorter > 0 and span.origin.scope != other.origin.scope
