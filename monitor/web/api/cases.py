"""The regression queue."""

from typing import Annotated, Any

from fastapi import Query, Response
from msgspec import UNSET, Meta, Struct, UnsetType

from monitor.store.cases import Case, CaseStatus
from monitor.web import triage
from monitor.web.api.schema import Page, gives, new_router, reply
from monitor.web.inputs import Json, Running, shaped
from scorers import ToolCall

router = new_router("cases")


class NewCase(Struct, forbid_unknown_fields=True):
    interaction_id: str


class ExpectedCall(Struct, forbid_unknown_fields=True):
    name: str
    args: dict[str, Any] = {}


class CaseChange(Struct, forbid_unknown_fields=True):
    """A field that is left out stays as it is; null removes a correction."""

    status: CaseStatus | UnsetType = UNSET
    expected_output: str | UnsetType | None = UNSET
    expected_tool_calls: list[ExpectedCall] | UnsetType | None = UNSET


class Decision(Struct, forbid_unknown_fields=True):
    ids: Annotated[list[str], Meta(min_length=1, max_length=triage.MAX_CHOSEN)]
    status: CaseStatus


class Decided(Struct):
    """`held` are refusals, which may have been right and so are accepted only one by one."""

    changed: list[str]
    held: list[str]


@router.get("/cases", **gives(Page[Case]))
def list_cases(services: Running, query: triage.CaseQuery) -> Response:
    """Most frequent first."""
    found, total = triage.search(services, query)
    end = query.cursor + query.limit
    return reply(Page(found, str(end) if end < total else None))


@router.post("/cases", **gives(Case, takes=NewCase))
def make_case(services: Running, body: Json) -> Response:
    """Make an interaction a case, or give the case that it already belongs to."""
    return reply(triage.make(services, shaped(body, NewCase).interaction_id))


@router.patch("/cases", **gives(Decided, takes=Decision))
def decide_cases(services: Running, body: Json) -> Response:
    """Give several cases one status."""
    decision = shaped(body, Decision)
    return reply(Decided(*triage.decide(services, decision.ids, decision.status)))


@router.get("/cases.test.json", **gives(dict[str, Any]))
def export_cases(services: Running, query: Annotated[triage.CaseExport, Query()]) -> Response:
    """Download cases as an eval set."""
    return triage.download(services, query)


@router.get("/cases/{id}", **gives(Case))
def get_case(services: Running, id: str) -> Response:
    with services.store.read() as conn:
        return reply(triage.get(conn, id))


@router.patch("/cases/{id}", **gives(Case, takes=CaseChange))
def change_case(services: Running, id: str, body: Json) -> Response:
    """Accept, reject or correct one case."""
    change = shaped(body, CaseChange)
    with services.store.write() as conn:
        case = triage.get(conn, id)
        answer = case.expected_output if change.expected_output is UNSET else change.expected_output
        calls = case.expected_tool_calls
        if change.expected_tool_calls is None:
            calls = None
        elif change.expected_tool_calls is not UNSET:
            calls = [ToolCall(call.name, call.args) for call in change.expected_tool_calls]
        status = case.status if change.status is UNSET else change.status
        return reply(triage.review(services, conn, case, status, (answer, calls)))
