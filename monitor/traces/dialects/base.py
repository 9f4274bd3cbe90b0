"""What a dialect tells about a span, and the helpers that dialects share."""

from functools import lru_cache
from typing import Any, ClassVar, Literal

from monitor.formats.answers import answer_in_pieces, answer_in_text
from monitor.formats.documents import find_documents
from monitor.formats.messages import (
    PLACEHOLDERS,
    ChatMessage,
    PartialCall,
    first,
    read_content,
    read_prompt,
    read_reply,
    read_result,
)
from monitor.formats.response_metadata import CacheTokens, finish_reason
from monitor.formats.spans import Attributes, Span
from monitor.traces.payloads import is_cut
from scorers.jsontext import decoded, loads

_FINISH_REASONS = (
    "gen_ai.response.finish_reasons",
    "gen_ai.completion.0.finish_reason",
    "llm.finish_reason",
    "ai.response.finishReason",
    "langfuse.observation.metadata.finish_reason",
)
_TOOL_DEFINITIONS = ("gen_ai.tool.definitions", "ai.prompt.tools", "mlflow.chat.tools")

StepKind = Literal["agent", "chain", "model", "tool", "retriever", "check", "other"]
"""An agent is a run or a sub-agent; a chain wraps steps and may be a run; `other` (embeddings,
bookkeeping) is never read; nor is a check (a guardrail, an evaluator), with all beneath it."""


class Dialect:
    """Says where one family of emitters puts things. Most need only the class attributes."""

    keys: ClassVar[tuple[str, ...]]
    """Attributes of which any one marks a span as this dialect's."""
    scopes: ClassVar[tuple[str, ...]] = ()
    """Instrumentation scopes, with those beneath them, whose spans are this dialect's."""
    shared_scopes: ClassVar[tuple[str, ...]] = ()
    """Scopes that also have ordinary spans. Those with a parent class's keys are this dialect's."""
    kinds: ClassVar[dict[str, StepKind]] = {}
    """Kinds by the lower-case value of the first of `keys`; the rest are chains."""
    switch: ClassVar[str]
    """How to turn message content on."""
    quotes_text: ClassVar[bool] = False
    """Whether plain texts are recorded as JSON strings."""
    records_requests: ClassVar[bool] = False
    """Whether a model call's input is the whole request, with the tools on offer."""
    logs_answer: ClassVar[bool] = False
    """Whether an agent's answer comes in a log event of the agent's own span."""
    inputs: ClassVar[tuple[str, ...]] = ()
    outputs: ClassVar[tuple[str, ...]] = ()
    models: ClassVar[tuple[str, ...]] = ()
    tool_names: ClassVar[tuple[str, ...]] = ()
    call_ids: ClassVar[tuple[str, ...]] = ()
    sessions: ClassVar[tuple[str, ...]] = ()
    input_tokens: ClassVar[tuple[str, ...]] = ()
    output_tokens: ClassVar[tuple[str, ...]] = ()
    cache_reads: ClassVar[tuple[str, ...]] = ()
    cache_writes: ClassVar[tuple[str, ...]] = ()

    def kind(self, span: Span) -> StepKind:
        return self.kinds.get(str(span.attributes.get(self.keys[0])).lower(), "chain")

    def content_switch(self, span: Span) -> str:
        return self.switch

    def awaits_logs(self, span: Span) -> bool:
        """Whether a model call without content may yet get it from log events."""
        return False

    def error(self, span: Span) -> str | None:
        return span.error

    def notice(self, span: Span) -> str | None:
        """What a span says of how it ended, also where that is no error."""
        return self.error(span)

    def is_paused(self, span: Span) -> bool:
        """Whether an agent or a tool returned in order to wait for a person."""
        return False

    def is_left(self, span: Span) -> bool:
        """Whether a span shows, other than by its exception, that its stream was abandoned."""
        return False

    def omits_hosted_calls(self, span: Span) -> bool:
        """Whether a model call shows that the provider ran tools, and not what they found."""
        return False

    def may_omit_hosted_calls(self, span: Span) -> bool:
        """Whether a model call would show nothing of a tool that the provider ran."""
        return False

    def doubt(self, span: Span) -> str | None:
        """Why the text of a model's reply may not be its answer, and what to switch on."""
        return None

    def is_agents_turn(self, span: Span) -> bool:
        """Whether it is an agent's span in a framework whose agents only follow one another."""
        return False

    def logged_calls(self, span: Span) -> list[PartialCall]:
        """What an agent's own span tells of its tool calls."""
        return []

    def input(self, span: Span) -> Any:
        return self.payload(first(span.attributes, self.inputs))

    def output(self, span: Span) -> Any:
        return self.payload(first(span.attributes, self.outputs))

    def payload(self, value: Any) -> Any:
        if type(value) is not str:
            return value
        if value in PLACEHOLDERS:
            return None
        if self.quotes_text and value[:1] == '"' and value[-1] != '"':
            return None  # cut short
        return decoded(unquoted(value) if self.quotes_text else value)

    def prompt(self, span: Span) -> list[ChatMessage]:
        value = self.input(span)
        if type(value) is str:
            return [] if is_cut(value) else [ChatMessage("user", value)]
        return read_prompt(value)

    def reply(self, span: Span) -> ChatMessage | None:
        value = self.output(span)
        if type(value) is str:
            text = None if is_cut(value) else answer_in_text(value)
            return None if text is None else ChatMessage("assistant", text)
        reply = read_reply(value)
        if reply is None and value and type(text := first(span.attributes, self.outputs)) is str:
            blocks = read_content("assistant", value if type(value) is list else None)
            if blocks.calls or blocks.hosted:
                return blocks
            streamed = answer_in_pieces(value) if type(value) is list else None
            return ChatMessage("assistant", streamed or text)  # or an answer in JSON
        return reply

    def tool(self, span: Span) -> PartialCall:
        call = read_result(self.output(span))
        call.id = first(span.attributes, self.call_ids) or call.id
        call.name = first(span.attributes, self.tool_names) or span.name
        call.args = self.input(span)
        return call

    def documents(self, span: Span) -> list[str]:
        value = self.output(span)
        return [] if is_cut(value) else find_documents(value)

    def finish_reason(self, span: Span) -> Any:
        """Why a model call ended, in its provider's words."""
        return first(span.attributes, _FINISH_REASONS) or finish_reason(self.output(span))

    def tool_definitions(self, span: Span) -> Any:
        """The tools that a model call was offered."""
        if definitions := first(span.attributes, _TOOL_DEFINITIONS):
            return definitions
        if "llm.tools.0.tool.json_schema" in span.attributes:
            return [tool.get("tool.json_schema") for tool in indexed(span.attributes, "llm.tools.")]
        if "llm.request.functions.0.name" in span.attributes:
            return indexed(span.attributes, "llm.request.functions.")
        request = self.input(span) if self.records_requests else None
        if type(request) is not dict:
            return None
        config = request.get("config")
        return request.get("tools") or (config.get("tools") if type(config) is dict else None)

    def model(self, span: Span) -> Any:
        return first(span.attributes, self.models)

    def tokens(self, span: Span) -> tuple[Any, Any]:
        attributes = span.attributes
        return first(attributes, self.input_tokens), first(attributes, self.output_tokens)

    def cache_tokens(self, span: Span) -> CacheTokens:
        attributes = span.attributes
        return CacheTokens(
            first(attributes, self.cache_reads), first(attributes, self.cache_writes)
        )


def unquoted(value: Any) -> Any:
    if type(value) is str and (value[:1] == '"' or value == "null"):
        try:
            return loads(value)
        except ValueError:
            pass
    return value


_MAX_CACHED_KEYS, _MAX_CACHED_LENGTH = 200, 20_000


def indexed(attributes: Attributes, prefix: str) -> list[Attributes]:
    """One dict of fields per number, in order."""
    keys = tuple(attributes)
    small = len(keys) <= _MAX_CACHED_KEYS and len("".join(keys)) <= _MAX_CACHED_LENGTH
    items = []
    for fields in (_cached_layout if small else _layout)(keys, prefix):
        item: dict[str, Any] = {}
        for field, key in fields:
            item[field] = attributes[key]
        items.append(item)
    return items


def _layout(keys: tuple[str, ...], prefix: str) -> list[list[tuple[str, str]]]:
    items: dict[int, list[tuple[str, str]]] = {}
    for key in keys:
        if key.startswith(prefix):
            number, _, field = key.removeprefix(prefix).partition(".")
            if number.isdecimal():
                items.setdefault(int(number), []).append((field, key))
    return [items[number] for number in sorted(items)]


_cached_layout = lru_cache(maxsize=256)(_layout)  # an agent's spans repeat a few sets of keys
