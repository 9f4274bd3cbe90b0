"""What is scored: one request to an agent, and what the agent did about it."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from scorers.jsontext import as_text

MAX_TEXT_LENGTH = 4_000_000
"""Characters in all the texts of one interaction together."""

SOURCES_MISSING = "sources_missing"
"""Set in `metadata` where telemetry lost some of what the agent was told. A claim that is in no
source is then no proof of invention."""


Ending = Literal["answered", "handoff", "paused", "truncated", "failed"]
ToolKind = Literal["read", "write"]


class Tool(Struct, gc=False, omit_defaults=True):
    """What the config or the tool's own definition says about a tool."""

    name: str
    kind: ToolKind | None = None
    parameters: dict[str, Any] | None = None
    """The JSON Schema of its arguments."""


class ToolCall(Struct, gc=False):
    name: str
    args: Any = {}
    result: Any = None
    error: str | None = None

    def signature(self) -> str:
        """The call as text: `get_order({"id":7})`."""
        return f"{self.name}({as_text(self.args) if self.args else ''})"

    def describe(self) -> str:
        """The call and its outcome as text: `get_order({"id":7}) -> shipped`."""
        outcome = "(result not recorded)" if self.result is None else as_text(self.result)
        if self.error is not None:
            detail = "" if self.result is None or outcome == self.error else f" {outcome}"
            outcome = f"failed: {self.error}{detail}"
        return f"{self.signature()} -> {outcome}"


class Message(Struct, gc=False, omit_defaults=True):
    role: str
    content: str
    tool_calls: list[ToolCall] = []
    """On the last assistant message of an earlier turn: that turn's calls, with their results."""


class Interaction(Struct, kw_only=True, gc=False):
    """`context` holds retrieved documents only; the system prompt is `instructions`."""

    id: str = ""
    trace_id: str | None = None
    agent: str = "default"
    version: str | None = None
    session_id: str | None = None
    model: str | None = None
    timestamp: datetime | None = None
    instructions: str | None = None
    history: list[Message] = []
    input: str | None
    output: str | None
    context: list[str] = []
    tool_calls: list[ToolCall] = []
    tools: list[Tool] = []
    """Of the tools that were called, those of which more than the name is known."""
    error: str | None = None
    ending: Ending | None = None
    """None if no reader has said; `scorers.actions.ending_of` then works it out."""
    expected_output: str | None = None
    expected_tool_calls: list[ToolCall] | None = None
    latency_seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    metadata: dict[str, Any] = {}
    labels: dict[str, str] = {}
    """Short names and values to slice by, such as a tenant."""

    @property
    def earlier_calls(self) -> list[ToolCall]:
        """The tool calls of earlier turns, in order."""
        return [call for message in self.history for call in message.tool_calls]
