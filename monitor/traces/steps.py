"""A span as a step of a run: its dialect, its kind, and its content, each read once."""

from typing import Any

from msgspec import Struct

from monitor.formats.conversation import instructions_in
from monitor.formats.messages import ChatMessage, PartialCall, is_empty_reply
from monitor.formats.spans import Span
from monitor.traces.dialects import Dialect, StepKind, dialect_of

_MAX_LAYERS = 6
# LangGraph raises these to pause for a person or to hand over, and emitters record them as errors.
_PAUSES = ("GraphInterrupt", "NodeInterrupt")
_CONTROL_FLOW = (*_PAUSES, "ParentCommand")


class Step(Struct, gc=False, eq=False):
    span: Span
    dialect: Dialect
    kind: StepKind
    error: str | None
    paused: bool = False
    nested: bool = False
    """Beneath a tool, where a sub-agent has a question and an answer of its own."""
    wrapper: "Step | None" = None
    """The step around this one that records the same call, as a second instrumentation does."""


class ModelCall:
    """One call to a model, from all the steps that recorded it."""

    __slots__ = ("_latest_results", "_prompt", "error", "nested", "reply", "span", "steps")

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.span = steps[0].span
        self.nested = steps[0].nested
        self._prompt: list[ChatMessage] | None = None
        self._latest_results: list[PartialCall] | None = None
        self.reply: ChatMessage | None = None
        self.error: str | None = None
        for step in steps:
            self.error = self.error or step.error
            reply = step.dialect.reply(step.span)
            if reply and (reply.text is not None or reply.calls or reply.media):
                self.reply = reply
                if reply.text or reply.calls:
                    break

    @property
    def prompt(self) -> list[ChatMessage]:
        if self._prompt is not None:
            return self._prompt
        prompt: list[ChatMessage] = []
        for step in self.steps:
            messages = step.dialect.prompt(step.span)
            prompt = messages or prompt
            if any(message.role == "user" and message.text for message in messages):
                break
        if not any(step.span.is_lazy for step in self.steps):
            self._prompt = prompt
        return prompt

    @property
    def instructions(self) -> str | None:
        return instructions_in(self.prompt)

    @property
    def latest_results(self) -> list[PartialCall]:
        """The results after the last request for tools in its prompt."""
        if self._latest_results is None:
            self._latest_results = []
            for message in reversed(self.prompt):
                self._latest_results[:0] = message.results
                if message.calls:
                    break
        return self._latest_results

    @property
    def is_final(self) -> bool:
        """Whether it answered, rather than failing or asking for tools."""
        return self.reply is not None and not self.reply.calls and not self.error

    @property
    def is_truncated(self) -> bool:
        return any(step.dialect.is_truncated(step.span) for step in self.steps)

    @property
    def said_nothing(self) -> bool:
        """Whether its reply is recorded as empty, rather than not recorded."""
        outputs = (step.dialect.output(step.span) for step in self.steps)
        return self.reply is None and any(map(is_empty_reply, outputs))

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
    if dialect is None:
        return None
    error = dialect.error(span)
    if error and error.startswith(_CONTROL_FLOW):
        return Step(span, dialect, dialect.kind(span), None, error.startswith(_PAUSES))
    return Step(span, dialect, dialect.kind(span), error)


def model_calls(steps: list[Step]) -> list[ModelCall]:
    """The model calls among steps that are in order of start, each call once."""
    models = [step for step in steps if step.kind == "model"]
    wrappers = {step.wrapper for step in models}
    calls: list[ModelCall] = []
    outermost: Step | None = None
    for step in models:
        if step in wrappers:
            continue
        layers = [step]
        while (wrapper := layers[0].wrapper) and len(layers) < _MAX_LAYERS:
            layers.insert(0, wrapper)
        if layers[0] is outermost:
            calls[-1:] = _unwrapped(calls[-1], layers)
            continue
        outermost = layers[0]
        call = ModelCall(layers)
        if calls and _are_twins(calls[-1], call):
            calls[-1] = ModelCall(calls[-1].steps + layers)
        else:
            calls.append(call)
    return calls


def _unwrapped(previous: ModelCall, layers: list[Step]) -> list[ModelCall]:
    """Retries and loops beneath one wrapper are calls of their own, if they have content."""
    own = [step for step in layers[1:] if step not in previous.steps]
    if ModelCall(own).reply is None:
        return [previous]
    earlier = [step for step in previous.steps if step not in layers] or previous.steps
    return [ModelCall(earlier), ModelCall(own)]


def _are_twins(one: ModelCall, other: ModelCall) -> bool:
    """Two instrumentations that do not share a context record one call side by side."""
    a, b = one.span, other.span
    if b.start >= a.end or a.origin.scope == b.origin.scope or len(one.steps) >= _MAX_LAYERS:
        return False
    if min(a.end, b.end) - b.start < 0.9 * min(a.end - a.start, b.end - b.start):
        return False
    return (
        one.reply is None or other.reply is None or _reply_key(one.reply) == _reply_key(other.reply)
    )


def _reply_key(reply: ChatMessage) -> tuple[str, list[Any]]:
    return (reply.text or "").strip(), [call.name for call in reply.calls]
