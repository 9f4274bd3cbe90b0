"""The cases of google-adk and adk-rust, and google-adk's two older forms."""

from typing import Any

from monitor.regression.evalsets.content import calls_in, text_of, with_results
from monitor.regression.evalsets.fields import Fields
from monitor.regression.evalsets.model import CaseRubric, EvalCase, Turn
from monitor.regression.evalsets.recorded import PROVENANCE, add_recording
from scorers import ToolCall

_TURN_KEYS = frozenset(
    "invocation_id user_content final_response intermediate_data rubrics creation_timestamp "
    "duration model_duration tool_duration app_details".split()
)
_CONTENT_KEYS = ("role", "parts")
_INTERMEDIATE_KEYS = ("tool_uses", "tool_responses", "intermediate_responses", "invocation_events")
_TEXT_PART_KEYS = frozenset({"text", "thought", "thought_signature", "part_metadata"})
_PART_KEYS = _TEXT_PART_KEYS | frozenset(
    "inline_data file_data video_metadata media_resolution function_call function_response "
    "executable_code code_execution_result tool_call tool_response name args response".split()
)
_LEGACY_TURN_KEYS = (
    "query",
    "reference",
    "expected_tool_use",
    "expected_intermediate_agent_responses",
)


def read_case(fields: Fields) -> EvalCase:
    case = EvalCase(fields.name("eval_id"), [])
    session = fields.child("session_input")
    _add_session(case, session)
    if "conversation_scenario" in fields:
        case.unrunnable = "it is a conversation_scenario, which needs ADK's simulated user"
        return case
    fields.require("conversation", list)
    shared = _rubrics(fields)
    for turn in fields.children("conversation"):
        case.turns.append(_turn(turn))
        case.unrunnable = case.unrunnable or _unsendable(turn.child("user_content"))
    for read in case.turns:
        whole = read is case.turns[-1]
        read.rubrics += [r for r in shared if whole or r.type != "TRAJECTORY_QUALITY"]
    if session.get("events", list):
        case.unrunnable = "its session starts with `events`; write them as turns"
    metadata = fields.values.get("metadata")
    if case.turns and isinstance(metadata, dict) and PROVENANCE in metadata:
        add_recording(case, fields.child("metadata").child(PROVENANCE))
    return case


def read_flat_case(case_id: str, turns: list[Fields]) -> EvalCase:
    return EvalCase(case_id, [_legacy_turn(turn) for turn in turns])


def read_named_case(fields: Fields) -> EvalCase:
    fields.require("data", list)
    case = read_flat_case(fields.name("name"), fields.children("data"))
    _add_session(case, fields.child("initial_session"))
    return case


def _add_session(case: EvalCase, session: Fields) -> None:
    case.agent = session.get("app_name", str) or case.agent
    case.user_id = session.name("user_id") if "user_id" in session else case.user_id
    case.state = session.get("state", dict) or {}


def _turn(fields: Fields) -> Turn:
    fields.only(_TURN_KEYS).require("user_content", dict)
    asked = fields.child("user_content").only(_CONTENT_KEYS)
    asked.require("parts", list)
    answer = fields.child("final_response").only(_CONTENT_KEYS)
    for part in answer.children("parts"):
        part.only(_PART_KEYS)
    turn = Turn(text_of(asked), _unless_blank(text_of(answer)), rubrics=_rubrics(fields))
    if "intermediate_data" in fields:
        turn.expected_tool_calls = _calls(fields.child("intermediate_data"))
        turn.tool_results = [call for call in turn.expected_tool_calls if call.result is not None]
    return turn


def _calls(data: Fields) -> list[ToolCall]:
    events = data.only(_INTERMEDIATE_KEYS).children("invocation_events")
    listed = with_results(data.children("tool_uses"), data.children("tool_responses"))
    return listed + calls_in([event.child("content") for event in events])


def _unsendable(content: Fields) -> str | None:
    for part in content.children("parts"):
        if others := part.values.keys() - _TEXT_PART_KEYS:
            return f"the user's message has a part of `{min(others)[:60]}`; only text can be sent"
    return None


def _rubrics(fields: Fields) -> list[CaseRubric]:
    """Without those that the export generates, which are for ADK alone."""
    rubrics = map(read_rubric, fields.children("rubrics"))
    return [rubric for rubric in rubrics if not rubric.id.startswith(f"{PROVENANCE}_")]


def read_rubric(fields: Fields) -> CaseRubric:
    text = fields.child("rubric_content").require("text_property", str)
    return CaseRubric(fields.name("rubric_id"), text, fields.get("type", str))


def _legacy_turn(fields: Fields) -> Turn:
    fields.only(_LEGACY_TURN_KEYS)
    turn = Turn(fields.require("query", str), _unless_blank(fields.get("reference", str)))
    if "expected_tool_use" in fields:
        turn.expected_tool_calls = list(map(_legacy_call, fields.children("expected_tool_use")))
        turn.tool_results = [call for call in turn.expected_tool_calls if call.result is not None]
    return turn


def _legacy_call(use: Fields) -> ToolCall:
    use.only(("tool_name", "tool_input", "mock_tool_output"))
    args: dict[str, Any] = use.get("tool_input", dict) or {}
    return ToolCall(use.require("tool_name", str), args, use.values.get("mock_tool_output"))


def _unless_blank(text: str | None) -> str | None:
    return text if text and text.strip() else None
