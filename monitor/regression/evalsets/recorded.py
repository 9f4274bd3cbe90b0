"""Cases made from recorded interactions: what `cases export` writes, and plain records."""

from monitor.regression.evalsets.fields import Fields
from monitor.regression.evalsets.model import EvalCase, Turn
from scorers import Message, ToolCall
from scorers.jsontext import as_text, decoded

PROVENANCE = "agent_monitor"
"""The key, in a case's metadata, of what `test` needs beyond ADK's own fields."""


def is_record(fields: Fields) -> bool:
    return "input" in fields or "prompt" in fields


def read_record(fields: Fields, default_id: str) -> EvalCase:
    """An interaction as `score` reads it. Its `output` is not the expected one."""
    for key in fields.values:
        if key.startswith("expected") and key not in ("expected_output", "expected_tool_calls"):
            raise fields.error(f"has `{key[:60]}`: write expected_output or expected_tool_calls")
    question = fields.require("prompt" if "prompt" in fields else "input", str)
    expected = as_text(fields.values.get("expected_output"))
    turn = Turn(question, expected if expected.strip() else None)
    if "expected_tool_calls" in fields:
        turn.expected_tool_calls = tool_calls(fields, "expected_tool_calls")
    case = EvalCase(fields.name("id") if "id" in fields else default_id, [turn])
    add_recording(case, fields)
    case.turns[:0] = [Turn(said.content) for said in case.history if said.role == "user"]
    return case


def add_recording(case: EvalCase, fields: Fields) -> None:
    if "failed_dimensions" in fields:
        case.failed_dimensions = fields.texts("failed_dimensions")
    case.comment = fields.get("comment", str)
    case.agent = fields.get("agent", str) or case.agent
    case.instructions = fields.get("instructions", str)
    case.metadata = fields.get("metadata", dict) or {}
    case.history = [
        Message(said.require("role", str), said.require("content", str))
        for said in fields.children("history")
    ]
    last = case.turns[-1]
    last.context = fields.texts("context")
    last.tool_results = tool_calls(fields, "tool_calls") or last.tool_results


def tool_calls(fields: Fields, key: str) -> list[ToolCall]:
    return [_tool_call(call) for call in fields.children(key)]


def _tool_call(call: Fields) -> ToolCall:
    """Also as OpenAI's API gives it."""
    named = call.child("function") if "function" in call else call
    args = decoded(named.values.get("args", named.values.get("arguments")))
    error = call.values.get("error")
    return ToolCall(
        named.require("name", str),
        {} if args is None else args,
        decoded(call.values.get("result")),
        as_text(error) if error else None,
    )
