"""The cases of google-adk and adk-rust, and google-adk's two older forms."""

from collections.abc import Sequence
from typing import Any

from monitor.errors import InputError
from monitor.formats.conversation import tool_calls_in
from monitor.formats.interaction import read_interaction
from monitor.formats.messages import ChatMessage, read_content
from monitor.regression.evalsets import schema
from monitor.regression.evalsets.model import CaseRubric, EvalCase, Turn
from monitor.regression.evalsets.records import PROVENANCE, add_recording
from monitor.regression.evalsets.schema import validated
from scorers import ToolCall

_OWN_CALLS = ("adk_request_confirmation", "adk_request_credential")
_TEXT_PART_KEYS = frozenset({"text", "thought", "thought_signature", "part_metadata"})
_PART_KEYS = _TEXT_PART_KEYS | frozenset(
    "inline_data file_data video_metadata media_resolution function_call function_response "
    "executable_code code_execution_result tool_call tool_response name args response".split()
)


def read_case(value: Any, path: str) -> EvalCase:
    written = validated(schema.AdkCase, value, path)
    case = EvalCase(written.eval_id, [])
    _add_session(case, written.session_input)
    if written.conversation_scenario is not None:
        case.unrunnable = "it is a conversation_scenario, which needs ADK's simulated user"
        return case
    if written.conversation is None:
        raise InputError(f"{path} has no `conversation`")
    shared = _rubrics(written.rubrics)
    for number, invocation in enumerate(written.conversation):
        turn = _turn(invocation, f"{path}.conversation[{number}]")
        is_last = invocation is written.conversation[-1]
        turn.rubrics += [r for r in shared if is_last or r.type != "TRAJECTORY_QUALITY"]
        case.turns.append(turn)
        if other := _other_key(invocation.user_content, _TEXT_PART_KEYS):
            cause = f"the user's message has a part of `{other}`; only text can be sent"
            case.unrunnable = case.unrunnable or cause
    if written.session_input and written.session_input.events:
        case.unrunnable = "its session starts with `events`; write them as turns"
    if written.final_session_state:
        case.unrunnable = "its `final_session_state` cannot be checked; remove it to run the rest"
    if case.turns and isinstance(written.metadata, dict) and PROVENANCE in written.metadata:
        recorded, path = written.metadata[PROVENANCE], f"{path}.metadata.{PROVENANCE}"
        harvested = validated(schema.Harvested, recorded, path)
        try:
            fields = (harvested.model_extra or {}) | {"input": case.turns[-1].input}
            add_recording(case, read_interaction(fields, needs_answer=False), harvested)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return case


def read_flat_case(case_id: str, turns: list[Any]) -> EvalCase:
    read = (validated(schema.LegacyTurn, turn, f"[{at}]") for at, turn in enumerate(turns))
    return EvalCase(case_id, list(map(_legacy_turn, read)))


def read_named_case(value: Any, path: str) -> EvalCase:
    written = validated(schema.LegacyCase, value, path)
    case = EvalCase(written.name, list(map(_legacy_turn, written.data)))
    _add_session(case, written.initial_session)
    return case


def read_rubric(written: schema.AdkRubric) -> CaseRubric:
    return CaseRubric(written.rubric_id, written.rubric_content.text_property, written.type)


def agent_calls(messages: Sequence[ChatMessage]) -> list[ToolCall]:
    """The calls in these messages, without those that ADK makes itself."""
    if not any(message.calls or message.hosted for message in messages):
        return []
    return [call for call in tool_calls_in(messages) if call.name not in _OWN_CALLS]


def _add_session(case: EvalCase, session: schema.SessionInput | None) -> None:
    if session is not None:
        case.agent = session.app_name or case.agent
        case.user_id = case.user_id if session.user_id is None else session.user_id
        case.state = session.state


def _turn(invocation: schema.Invocation, path: str) -> Turn:
    if other := _other_key(invocation.final_response, _PART_KEYS):
        raise InputError(
            f"{path}.final_response has `{other}`, which is no part of an ADK eval set"
        )
    question, answer = map(_message, (invocation.user_content, invocation.final_response))
    turn = Turn(
        question.text or "", _unless_blank(answer.text), rubrics=_rubrics(invocation.rubrics)
    )
    if data := invocation.intermediate_data:
        listed = [
            {"function_call": use.model_dump() | {"result": use.expected_response}}
            for use in data.tool_uses
        ]
        listed += [{"function_response": response} for response in data.tool_responses]
        events = [_message(event.content) for event in data.invocation_events]
        _expect(turn, agent_calls([read_content("assistant", listed)]) + agent_calls(events))
    return turn


def _message(content: schema.Content | None) -> ChatMessage:
    return read_content("", content and content.model_dump(exclude_none=True)["parts"])


def _other_key(content: schema.Content | None, known: frozenset[str]) -> str | None:
    for part in content.parts if content else ():
        if others := part.model_fields_set - known:
            return min(others)[:60]
    return None


def _rubrics(written: list[schema.AdkRubric]) -> list[CaseRubric]:
    """Without those that the export generates, which are for ADK alone."""
    return [read_rubric(r) for r in written if not r.rubric_id.startswith(f"{PROVENANCE}_")]


def _legacy_turn(written: schema.LegacyTurn) -> Turn:
    turn = Turn(written.query, _unless_blank(written.reference))
    if (uses := written.expected_tool_use) is not None:
        _expect(
            turn, [ToolCall(use.tool_name, use.tool_input, use.mock_tool_output) for use in uses]
        )
    return turn


def _expect(turn: Turn, calls: list[ToolCall]) -> None:
    turn.expected_tool_calls = calls
    turn.tool_results = [call for call in calls if call.result is not None]


def _unless_blank(text: str | None) -> str | None:
    return text if text and text.strip() else None
