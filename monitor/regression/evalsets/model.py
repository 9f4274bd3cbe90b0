"""A test case, whichever format it came from."""

from collections.abc import Iterator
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
    omits_arguments: bool = False
    """An expected call without arguments only names its tool, as in DeepEval."""
    failed_dimensions: list[str] | None = None
    """What it failed in production. None unless it was harvested."""
    comment: str | None = None
    """What the person who failed it said."""
    failed_output: str | None = None
    evidence: dict[str, list[str]] = {}
    """What each failed dimension said about the recorded run."""
    outcomes: list[str] = []
    """Those of the failed dimensions that were reported from outside, as feedback is."""
    passed_dimensions: list[str] = []
    allow: list[str] = []
    """Dimensions and checks that cannot fail it."""
    approved_writes: list[ToolCall] | None = None
    """From `cases approve`. They take the place of the recorded and the corrected writes."""
    agent_writes: list[str] = []
    """The writes that its agent has ever been seen to call."""
    real_values: dict[str, str] = {}
    """For a made-up value in its correction, the digest of the one that the reviewer typed."""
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
    def is_harvested(self) -> bool:
        return self.failed_dimensions is not None

    def known_calls(self) -> Iterator[ToolCall]:
        """Every call that it recorded or expects."""
        for message in self.history:
            yield from message.tool_calls
        for turn in self.turns:
            yield from (*turn.tool_results, *(turn.expected_tool_calls or ()))
        yield from self.approved_writes or ()

    @property
    def expected_tool_call_count(self) -> int:
        return sum(len(turn.expected_tool_calls or ()) for turn in self.turns)
