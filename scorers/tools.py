"""Whether the agent's tool calls worked, and whether it went round in circles."""

import re
from dataclasses import dataclass

import msgspec

from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction, ToolCall
from scorers.jsontext import as_text, decoded
from scorers.score import MAX_QUOTES, Score
from scorers.text import opening

_NO_TOOLS = Score.skipped("no tool was called")
_NO_ERRORS = Score(1.0, "no tool call failed")
_RECOVERED = Score(1.0, "every failed call was followed by a call of that tool that worked")
_NO_LOOP = Score(1.0, "no call was repeated to no effect")

_ERROR_TEXT = re.compile(
    r"\s*(?:(?:Error|ERROR|error|[\w.]{0,80}(?:Error|Exception)):"
    r"|Error (?:executing|calling|invoking|running) |An error occurred"
    r"|Traceback \(most recent call last\))"
)
_NO_ERROR_WORDS = ("none", "null", "false", "ok", "0")
# A larger object with an `error` is a record that was fetched, such as a failed job's.
_LARGEST_ERROR_OBJECT = 5

_canonical = msgspec.json.Encoder(enc_hook=str, order="sorted").encode


@dataclass(frozen=True)
class ToolSuccess(BuiltinScorer):
    description = "Every tool error was recovered by a retry."
    needs = ("tool_calls",)
    default_threshold = 1.0

    def __call__(self, interaction: Interaction) -> Score:
        calls = interaction.tool_calls
        if not calls:
            return _NO_TOOLS
        unrecovered: dict[str, list[str]] = {}
        any_failed = False
        for call in calls:
            if error := error_of(call):
                unrecovered.setdefault(call.name, []).append(error)
                any_failed = True
            else:
                unrecovered.pop(call.name, None)
        if not unrecovered:
            return _RECOVERED if any_failed else _NO_ERRORS
        named = list(unrecovered)[:MAX_QUOTES]
        return Score(
            1 - sum(map(len, unrecovered.values())) / len(calls),
            f"{', '.join(named)} failed, and no later call of the same tool worked",
            [f"{name}: {opening(unrecovered[name][-1])}" for name in named],
        )


@dataclass(frozen=True)
class ToolLoop(BuiltinScorer):
    description = "The agent did not repeat a call again and again to no effect."
    needs = ("tool_calls",)

    max_repeats: int = 2
    """How many times one call may give the same outcome."""

    def __post_init__(self) -> None:
        if self.max_repeats < 1:
            raise ValueError("max_repeats must be at least 1")

    def __call__(self, interaction: Interaction) -> Score:
        calls = interaction.tool_calls
        if not calls:
            return _NO_TOOLS
        if len(calls) <= self.max_repeats:
            return _NO_LOOP
        # Only a call's last streak counts: polling or retrying that got somewhere is no loop.
        streaks: dict[tuple[str, bytes], tuple[bytes | None, int]] = {}
        for call in calls:
            failed = error_of(call)
            if not (failed or call.args or call.result is not None):
                continue  # its content was not recorded, so nothing says that it is a repeat
            # Errors often differ in a time or a request id, and are still the same outcome.
            outcome = None if failed else _canonical(call.result)
            key = call.name, _canonical(decoded(call.args))
            previous, count = streaks.get(key, (outcome, 0))
            streaks[key] = outcome, count + 1 if outcome == previous else 1
        loops = [(count, key) for key, (_, count) in streaks.items() if count > self.max_repeats]
        if not loops:
            return _NO_LOOP
        loops.sort(reverse=True)
        count, (name, _) = loops[0]
        return Score(
            0.0,
            f"{name} was called {count} times with the same arguments and the same outcome",
            [f"{name}({opening(args.decode())})" for _, (name, args) in loops[:MAX_QUOTES]],
        )


def error_of(call: ToolCall) -> str | None:
    """Its error, or a result that reports one: many tools and tracers set no error flag."""
    if call.error:
        return call.error
    result = decoded(call.result)
    if isinstance(result, str):
        return result if _ERROR_TEXT.match(result) else None
    if not isinstance(result, dict):
        return None
    if result.get("isError") is True or result.get("is_error") is True:
        return as_text(result)
    error = result.get("error")
    if isinstance(error, float) or str(error).lower() in _NO_ERROR_WORDS:  # or a margin of error
        error = None
    reports_error = error or result.get("status") == "error" or result.get("success") is False
    return as_text(result) if reports_error and len(result) <= _LARGEST_ERROR_OBJECT else None
