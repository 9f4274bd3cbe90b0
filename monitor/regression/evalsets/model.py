"""A test case, whichever format it came from."""

from typing import Any

from msgspec import Struct

from scorers import Message, Tool, ToolCall


class CaseRubric(Struct, frozen=True):
    id: str
    text: str
    type: str | None = None


class Turn(Struct):
    """An expectation that is None is not checked; an empty list of calls expects none."""

    input: str
    expected_output: str | None = None
    expected_tool_calls: list[ToolCall] | None = None
    rubrics: list[CaseRubric] = []
    context: list[str] = []
    """The documents that were retrieved when the turn was recorded."""
    tool_results: list[ToolCall] = []
    """The calls that were made when it was recorded, with their results."""

    @property
    def has_expectation(self) -> bool:
        expected = self.expected_output, self.expected_tool_calls
        return expected != (None, None) or bool(self.rubrics)


class CriteriaSettings(Struct, eq=False):
    """The `criteria` of a test_config.json, and where they were written."""

    entries: dict[str, Any]
    source: str = "criteria"


class EvalCase(Struct):
    id: str
    turns: list[Turn]
    file: str = ""
    criteria: CriteriaSettings | None = None
    failed_dimensions: list[str] | None = None
    """What it failed in production. None unless it was harvested."""
    comment: str | None = None
    """What the person who failed it said."""
    history: list[Message] = []
    """The recorded conversation before the last turn."""
    instructions: str | None = None
    tools: list[Tool] = []
    agent: str = "default"
    user_id: str = "test_user"
    state: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    unrunnable: str | None = None
    """Why no target can run it."""

    @property
    def expected_tool_call_count(self) -> int:
        return sum(len(turn.expected_tool_calls or ()) for turn in self.turns)
