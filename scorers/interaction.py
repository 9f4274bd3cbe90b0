"""What is scored: one request to an agent, and what the agent did about it."""

from datetime import datetime
from typing import Any

from msgspec import Struct

MAX_TEXT_LENGTH = 4_000_000
"""Characters in all the texts of one interaction together."""

SOURCES_MISSING = "sources_missing"
"""Set in `metadata` where telemetry lost some of what the agent was told. A claim that is in no
source is then no proof of invention."""


class Message(Struct, gc=False):
    role: str
    content: str


class ToolCall(Struct, gc=False):
    name: str
    args: Any = {}
    result: Any = None
    error: str | None = None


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
    error: str | None = None
    expected_output: str | None = None
    expected_tool_calls: list[ToolCall] | None = None
    latency_seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    metadata: dict[str, Any] = {}
