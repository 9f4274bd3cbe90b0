"""The regression queue."""

from typing import Annotated, Any

from fastapi import Query, Response
from msgspec import Struct
from pydantic import Field

from monitor.cases.review import ExpectedCall
from monitor.formats.bodies import Body
from monitor.store.cases import Case, CaseStatus
from monitor.web import triage
from monitor.web.api.schema import Page, model_of, new_router, reply
from monitor.web.inputs import AgentQuery, Running
from scorers import ToolCall

router = new_router("cases")


class NewCase(Body):
    interaction_id: str
    agent: str | None = None


class CaseChange(Body):
    """A field that is left out stays as it is; null removes a correction."""

    status: CaseStatus = "pending"
    expected_output: str | None = None
    expected_tool_calls: list[ExpectedCall] | None = None
    allow: list[str] = []


class Decision(Body):
    ids: Annotated[list[str], Field(min_length=1, max_length=triage.MAX_CHOSEN)]
    status: CaseStatus


class Decided(Struct):
    """`held` need a review of their own: refusals, and cases that need a correction."""

    changed: list[str]
    held: list[str]


@router.get("/cases", response_model=model_of(Page[Case]))
def list_cases(services: Running, query: triage.CaseQuery) -> Response:
    """Most frequent first."""
    found, total = triage.search(services, query)
    end = query.cursor + query.limit
    return reply(Page(found, str(end) if end < total else None))


@router.post("/cases", response_model=model_of(Case))
def make_case(services: Running, body: NewCase, query: AgentQuery) -> Response:
    """Make an interaction a case, or give the case that it already belongs to."""
    return reply(triage.make(services, body.interaction_id, body.agent or query.agent))


@router.patch("/cases", response_model=model_of(Decided))
def decide_cases(services: Running, body: Decision) -> Response:
    """Give several cases one status."""
    changed, held = triage.decide(services, body.ids, body.status)
    return reply(Decided(changed, list(held)))


@router.get("/cases.test.json", response_model=model_of(dict[str, Any]))
def export_cases(services: Running, query: Annotated[triage.CaseExport, Query()]) -> Response:
    """Download cases as an eval set."""
    return triage.download(services, query)


@router.get("/cases/{id}", response_model=model_of(Case))
def get_case(services: Running, id: str) -> Response:
    with services.store.read() as conn:
        return reply(triage.get(conn, id))


@router.patch("/cases/{id}", response_model=model_of(Case))
def change_case(services: Running, id: str, body: CaseChange) -> Response:
    """Accept, reject or correct one case."""
    given = body.model_fields_set
    with services.store.read() as conn:
        case = triage.get(conn, id)
    answer = body.expected_output if "expected_output" in given else case.expected_output
    calls = case.expected_tool_calls
    if "expected_tool_calls" in given:
        written = body.expected_tool_calls
        calls = None if written is None else [ToolCall(c.name, c.args) for c in written]
    status = body.status if "status" in given else case.status
    allow = body.allow if "allow" in given else case.allow
    return reply(triage.review(services, case, status, (answer, calls), allow))
