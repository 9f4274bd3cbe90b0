"""Cases made from recorded interactions: what `cases export` writes, and plain records."""

from typing import Any

from monitor.errors import InputError
from monitor.formats.fields import FieldMap
from monitor.formats.interaction import read_interaction
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.evalsets.schema import Harvested, validated
from scorers import Interaction, ToolCall
from scorers.text import fold_name

PROVENANCE = "agent_monitor"
"""The key, in a case's metadata, of what `test` needs beyond ADK's own fields."""


def is_record(item: dict[str, Any], fields: FieldMap) -> bool:
    return not fields.split(item)[0].keys().isdisjoint(("input", "messages", "contents"))


def read_record(item: dict[str, Any], fields: FieldMap, default_id: str, path: str) -> EvalCase:
    """An interaction as `score` reads it. Its `output` is not the expected one."""
    for key in item:
        if fold_name(key[:100]).startswith("expected") and not fields.field_of(key):
            raise InputError(
                f"{path} has `{key[:60]}`: write expected_output or expected_tool_calls"
            )
    try:
        run = read_interaction(fields.split(item)[0], needs_answer=False)
        if run.input is None:
            raise InputError("input is null, so there is nothing to ask")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    expected = run.expected_output if run.expected_output and run.expected_output.strip() else None
    earlier = [Turn(said.content) for said in run.history if said.role == "user"]
    case = EvalCase(
        run.id or default_id, [*earlier, Turn(run.input, expected, run.expected_tool_calls)]
    )
    if any(fold_name(key[:100]) == "expectedtools" for key in item):
        case.omits_arguments = not all(call.args for call in run.expected_tool_calls or ())
    add_recording(case, run, validated(Harvested, item, path))
    return case


def add_recording(case: EvalCase, run: Interaction, harvested: Harvested) -> None:
    """Give the case what its last turn had in production."""
    case.failed_dimensions, case.comment = harvested.failed_dimensions, harvested.comment
    case.agent = case.agent if run.agent == "default" else run.agent
    case.instructions, case.metadata, case.history = run.instructions, run.metadata, run.history
    case.tools, last = run.tools, case.turns[-1]
    last.context, last.tool_results = run.context, run.tool_calls or last.tool_results
    case.allow, case.agent_writes = harvested.allow, harvested.agent_writes
    case.passed_dimensions, case.outcomes = harvested.passed_dimensions, harvested.outcomes
    case.evidence = {each.dimension: each.quotes for each in harvested.failure_evidence}
    case.real_values = {each.made_up: each.digest for each in harvested.real_values}
    if case.is_harvested:
        case.failed_output = harvested.failed_output or run.output
    if harvested.approved_writes is not None:
        case.approved_writes = [ToolCall(c.name, c.args) for c in harvested.approved_writes]
    _add_earlier_calls(case)


def _add_earlier_calls(case: EvalCase) -> None:
    """For a target that must be asked the earlier turns again."""
    calls_by_turn: list[list[ToolCall]] = []
    for message in case.history:
        if message.role == "user":
            calls_by_turn.append([])
        elif calls_by_turn:
            calls_by_turn[-1] += message.tool_calls
    for turn, calls in zip(case.turns[:-1], calls_by_turn, strict=False):
        turn.tool_results = turn.tool_results or calls
