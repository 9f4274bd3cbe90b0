"""A reviewer's decisions on cases, the same from the commands, the pages and the API."""

import time
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from pydantic import TypeAdapter, ValidationError

from monitor.errors import InputError
from monitor.formats.bodies import Body
from monitor.store import Connection, cases
from monitor.store.cases import Case, CaseStatus
from monitor.store.sql import as_key
from scorers import ToolCall
from scorers.jsontext import loads
from scorers.redaction import Redactor


def find_case(conn: Connection, id_or_prefix: str) -> Case:
    ids = cases.ids_starting(conn, as_key(id_or_prefix))
    found = cases.get(conn, ids[0]) if len(ids) == 1 else None
    if found is None:
        raise InputError(f"{'several cases start with' if ids else 'no case'} {id_or_prefix!r}")
    return found


def needs_single_review(case: Case) -> bool:
    """A refusal may have been right, so such a case is never accepted in bulk."""
    return "refusal" in case.failed_dimensions


def decide(
    conn: Connection, chosen: Sequence[Case], status: CaseStatus, *, bulk: bool
) -> list[Case]:
    """Give the cases this status; returns those that were held back for a review of their own."""
    held = [c for c in chosen if bulk and status == "accepted" and needs_single_review(c)]
    held_ids = {case.id for case in held}
    for case in chosen:
        if case.id not in held_ids:
            cases.save_review(conn, replace(case, status=status), time.time())
    return held


def corrected(
    case: Case, redactor: Redactor, answer: str | None, tool_calls: list[ToolCall] | None
) -> Case:
    """The case with what the agent should have said and called; `decide` saves it."""
    expected = replace(
        case.interaction,
        expected_output=answer.strip() or None if answer else None,
        expected_tool_calls=tool_calls,
    )
    safe = redactor.start(case.interaction).interaction(expected)
    return replace(
        case, expected_output=safe.expected_output, expected_tool_calls=safe.expected_tool_calls
    )


class ExpectedCall(Body):
    name: str
    args: dict[str, Any] = {}


def parse_tool_calls(document: str) -> list[ToolCall]:
    try:
        calls = TypeAdapter(list[ExpectedCall]).validate_python(loads(document))
    except ValueError as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        shape = '[{"name": "get_order", "args": {"id": 1}}]'
        raise InputError(f"tool calls must be JSON such as {shape}: {cause}") from None
    return [ToolCall(call.name, call.args) for call in calls]
