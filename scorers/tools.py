"""Whether the agent's tool calls worked, and whether it went round in circles."""

from collections import Counter
from dataclasses import dataclass

from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.jsontext import as_text
from scorers.score import Score

_NO_TOOLS = Score.skipped("no tool was called")


@dataclass(frozen=True)
class ToolSuccess(BuiltinScorer):
    description = "Every tool error was recovered by a retry."
    default_threshold = 1.0

    def __call__(self, interaction: Interaction) -> Score:
        if not interaction.tool_calls:
            return _NO_TOOLS
        last = {call.name: call for call in interaction.tool_calls}
        failed = [f"{call.name}: {call.error}" for call in last.values() if call.error]
        if not failed:
            return Score(1.0, "no tool error was left unrecovered")
        return Score(1 - len(failed) / len(last), "a tool failed and did not recover", failed)


@dataclass(frozen=True)
class ToolLoop(BuiltinScorer):
    description = "The agent did not repeat a call again and again to no effect."

    def __call__(self, interaction: Interaction) -> Score:
        if not interaction.tool_calls:
            return _NO_TOOLS
        calls = Counter(
            (c.name, as_text(c.args), as_text(c.result)) for c in interaction.tool_calls
        )
        (name, _, _), count = calls.most_common(1)[0]
        if count < 3:
            return Score(1.0, "no call was repeated to no effect")
        return Score(0.0, f"{name} was called {count} times with the same arguments and result")
