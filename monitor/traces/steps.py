"""A span as a step of a run: its dialect, its kind, and its content, each read once."""

import re
from typing import Any

from msgspec import Struct

from monitor.formats.conversation import instructions_in
from monitor.formats.messages import ChatMessage, PartialCall, first
from monitor.formats.response_metadata import is_empty_reply, is_filter, is_token_cap
from monitor.formats.spans import Span
from monitor.traces.dialects import Dialect, StepKind, dialect_of
from scorers.jsontext import as_text

_MAX_LAYERS = 6
_FEWEST_BYTES_A_TOKEN = 2
# These are raised to pause for a person, to hand over, or because the caller stopped listening.
# Emitters record them as errors.
_CONTROL_FLOW = re.compile(
    r"\(?(?:[\w.]+\.)?(?:(?P<pause>(?:Graph|Node)Interrupt\b|Interrupt\(value=|ApprovalRequired\b"
    r"|WaitingForEvent\b)"
    r"|(?P<left>GeneratorExit|CancelledError|AbortError|ClientDisconnect)\b|ParentCommand\b)"
)
_NO_REASON = re.compile(r"\W*(?:error)?\W*")


class Step(Struct, gc=False, eq=False):
    span: Span
    dialect: Dialect
    kind: StepKind
    error: str | None
    paused: bool = False
    left: bool = False
    """Its caller stopped listening before it had ended."""
    nested: bool = False
    """Beneath a tool or a check, where a sub-agent has a question and an answer of its own."""
    in_check: bool = False
    wrapper: "Step | None" = None
    """The step around this one that records the same call, as a second instrumentation does."""


class ModelCall:
    """One call to a model, from all the steps that recorded it."""

    __slots__ = (
        "_finish_reasons", "_latest_results", "_prompt", "error", "nested", "reply", "span", "steps"
    )  # fmt: skip

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.span = steps[0].span
        self.nested = steps[0].nested
        self._prompt: list[ChatMessage] | None = None
        self._latest_results: list[PartialCall] | None = None
        self._finish_reasons: list[str] | None = None
        self.reply: ChatMessage | None = None
        self.error: str | None = None
        for step in steps:
            self.error = self.error or step.error
            reply = step.dialect.reply(step.span)
            if reply and (reply.text is not None or reply.calls or reply.media or reply.hosted):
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
    def finish_reasons(self) -> list[str]:
        if self._finish_reasons is None:
            self._finish_reasons = [as_text(s.dialect.finish_reason(s.span)) for s in self.steps]
        return self._finish_reasons

    @property
    def is_truncated(self) -> bool:
        return any(map(is_token_cap, self.finish_reasons))

    @property
    def is_filtered(self) -> bool:
        return any(map(is_filter, self.finish_reasons))

    @property
    def was_left_midway(self) -> bool:
        """Whether its stream has no end, because it broke or its caller stopped reading."""
        is_left = any(step.left or step.dialect.is_left(step.span) for step in self.steps)
        return is_left and all(map(_NO_REASON.fullmatch, self.finish_reasons))

    @property
    def unseen_input_tokens(self) -> int:
        """How many more tokens it was billed for than its recorded prompt can account for."""
        offered = [step.dialect.tool_definitions(step.span) for step in self.steps]
        recorded = len(as_text((self.prompt, offered)).encode())
        billed = self.tokens[0]
        return billed - recorded // _FEWEST_BYTES_A_TOKEN if type(billed) is int else 0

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
    step = Step(span, dialect, dialect.kind(span), dialect.error(span))
    raised = [event.attributes for event in span.events if event.name == "exception"]
    notice = dialect.notice(span)
    if not notice and not raised:
        step.paused = step.kind in ("agent", "tool") and dialect.is_paused(span)
        return step
    exception = raised[-1] if raised else {}
    causes = (notice, exception.get("exception.type"), span.attributes.get("error.type"))
    if flow := next(filter(None, (_CONTROL_FLOW.match(as_text(c)[:200]) for c in causes)), None):
        step.error, step.paused, step.left = None, bool(flow["pause"]), bool(flow["left"])
    elif step.error and dialect.is_left(span) and step.kind != "model":
        step.error, step.left = None, True
    elif step.kind == "tool" and not step.error and raised and dialect.tool(span).result is None:
        step.error = as_text(first(exception, ("exception.message", "exception.type"))) or "error"
    return step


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
