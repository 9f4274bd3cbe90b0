"""Whether the agent made the tool calls that were expected of it."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass
from typing import Any

from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction, ToolCall
from scorers.score import MAX_QUOTES, Score
from scorers.text import plural

Candidates = list[list[int]]
"""For each expected call, the positions of the calls made that would do for it."""
Matches = dict[int, int]
"""The position of each matched expected call, to that of the call made."""


@dataclass(frozen=True)
class Trajectory(BuiltinScorer):
    description = "The agent made the expected tool calls."
    needs = ("expected_tool_calls",)
    default_threshold = 1.0

    strict_order: bool = True
    """The calls must come in the expected order."""
    strict_args: bool = False
    """Arguments must be equal; otherwise a call may have more than the expected ones."""
    strict_types: bool = False
    """`1`, `1.0` and `true` are three different values."""
    ignore_args: bool | tuple[str, ...] = False
    """Arguments to leave out, as `name` or `tool.name`; `true` compares tool names only."""
    allow_extra_calls: bool = False
    """Calls beyond the expected ones cost nothing."""
    partial_credit: bool = True
    """Score the share of calls matched, rather than 0 or 1."""

    def __call__(self, interaction: Interaction) -> Score:
        expected, made = interaction.expected_tool_calls, interaction.tool_calls
        if expected is None:
            return Score.skipped("no expected tool calls")
        candidates = self._candidates(expected, made)
        matches = _in_order(candidates) if self.strict_order else _in_any_order(candidates)
        due = len(expected) if self.allow_extra_calls else max(len(expected), len(made))
        reasoning = f"matched {len(matches)} of {plural(len(expected), 'expected call')}"
        if len(matches) == due:
            return Score(1.0, reasoning)
        used = set(matches.values())
        evidence = [
            ("out of order: " if set(candidates[at]) - used else "missing: ")
            + expected[at].signature()
            for at in [at for at in range(len(expected)) if at not in matches][:MAX_QUOTES]
        ]
        unmatched = [call for at, call in enumerate(made) if at not in used]
        evidence += [f"made, not matched: {call.signature()}" for call in unmatched[:MAX_QUOTES]]
        score = len(matches) / due if self.partial_credit else 0.0
        return Score(score, f"{reasoning}; the agent made {plural(len(made), 'call')}", evidence)

    def _candidates(self, expected: list[ToolCall], made: list[ToolCall]) -> Candidates:
        by_name: dict[str, list[tuple[int, Any]]] = {}
        for position, call in enumerate(made):
            by_name.setdefault(call.name, []).append((position, self._args(call)))
        return [
            [at for at, given in by_name.get(call.name, ()) if self._will_do(wanted, given)]
            for call, wanted in zip(expected, map(self._args, expected), strict=True)
        ]

    def _args(self, call: ToolCall) -> Any:
        args = {} if call.args is None or self.ignore_args is True else call.args
        if isinstance(args, dict) and not isinstance(self.ignore_args, bool):
            ignored = {name.removeprefix(f"{call.name}.") for name in self.ignore_args}
            args = {name: value for name, value in args.items() if name not in ignored}
        return _with_types(args) if self.strict_types else args

    def _will_do(self, wanted: Any, given: Any) -> bool:
        if self.strict_args or not (isinstance(wanted, dict) and isinstance(given, dict)):
            return bool(wanted == given)
        return wanted.items() <= given.items()


def _with_types(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_types(item) for name, item in value.items()}
    return [_with_types(item) for item in value] if type(value) is list else (type(value), value)


def _in_order(candidates: Candidates) -> Matches:
    """Each expected call takes the first call that will do after the previous match."""
    matches, previous = {}, -1
    for wanted, positions in enumerate(candidates):
        following = bisect_right(positions, previous)
        if following < len(positions):
            matches[wanted] = previous = positions[following]
    return matches


def _in_any_order(candidates: Candidates) -> Matches:
    """The largest matching: a loose expectation gives up the only call that suits a strict one."""
    matches: Matches = {}
    holders: dict[int, int] = {}
    exhausted: set[int] = set()
    for start in range(len(candidates)):
        reached_from: dict[int, int] = {}
        queue, free = deque([start]), None
        while queue and free is None:
            wanted = queue.popleft()
            for position in candidates[wanted]:
                if position not in reached_from and position not in exhausted:
                    reached_from[position] = wanted
                    if position not in holders:
                        free = position
                        break
                    queue.append(holders[position])
        if free is None:
            exhausted.update(reached_from)
        while free is not None:
            holders[free] = wanted = reached_from[free]
            matches[wanted], free = free, matches.get(wanted)
    return matches
