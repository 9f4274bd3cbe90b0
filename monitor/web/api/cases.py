"""The regression queue."""

from typing import Annotated, Any

from fastapi import Query, Response
from msgspec import Struct, defstruct
from msgspec.structs import asdict, fields
from pydantic import Field

from monitor.cases.review import OVERTAKEN, ExpectedCall
from monitor.errors import InputError
from monitor.store.cases import Case, CaseStatus
from monitor.web import triage
from monitor.web.api.schema import Commented, Page, cursor_after, model_of, new_router, reply
from monitor.web.inputs import AgentQuery, Running, Sign
from scorers import ToolCall

router = new_router("cases")


class NewCase(Commented):
    interaction_id: str
    agent: str | None = None


class CaseChange(Commented):
    """A field that is left out stays as it is; null removes a correction."""

    status: CaseStatus = "pending"
    expected_output: str | None = None
    expected_tool_calls: list[ExpectedCall] | None = None
    allow: list[str] = []
    revision: Annotated[str | None, Field(description="409 if the case has another by now.")] = None


class BulkChange(Commented):
    ids: Annotated[list[str], Field(min_length=1, max_length=triage.MAX_CHOSEN)]
    status: CaseStatus
    revisions: Annotated[dict[str, str], Field(description="By id, as they were read.")] = {}


class Decided(Struct, omit_defaults=True):
    """`held` need a review of their own: refusals, and cases that need a correction.

    `conflicts` are those of them that somebody has changed since the given revision.
    """

    changed: list[str]
    held: list[str]
    conflicts: list[str] = []


ShownCase = defstruct("Case", [*((f.name, f.type) for f in fields(Case)), ("revision", str)])


def _shown(case: Case) -> dict[str, Any]:
    return asdict(case) | {"revision": case.revision}


@router.get("/cases", response_model=model_of(Page[ShownCase]))  # type: ignore[valid-type]
def list_cases(services: Running, query: triage.CaseQuery) -> Response:
    """Most frequent first."""
    found, total = triage.search(services, query)
    return reply(Page(list(map(_shown, found)), cursor_after(found, total, query)))


@router.post("/cases", response_model=model_of(ShownCase))
def make_case(services: Running, sign: Sign, body: NewCase, query: AgentQuery) -> Response:
    """Make an interaction a case, or give the case that it already belongs to."""
    agent = body.agent or query.agent
    return reply(_shown(triage.make(services, body.interaction_id, agent, sign(body.comment))))


@router.patch("/cases", response_model=model_of(Decided))
def decide_cases(services: Running, sign: Sign, body: BulkChange) -> Response:
    """Give several cases one status."""
    if unknown := body.revisions.keys() - set(body.ids):
        raise InputError(f"revisions: {min(unknown)[:64]!r} is not among the ids")
    changed, held = triage.decide(
        services, body.ids, body.status, sign(body.comment), body.revisions
    )
    return reply(Decided(changed, list(held), [key for key in held if held[key] == OVERTAKEN]))


@router.get("/cases.test.json", response_model=model_of(dict[str, Any]))
def export_cases(services: Running, query: Annotated[triage.CaseExport, Query()]) -> Response:
    """Download cases as an eval set."""
    return triage.download(services, query)


@router.get("/cases/{id}", response_model=model_of(ShownCase))
def get_case(services: Running, id: str) -> Response:
    with services.store.read() as conn:
        return reply(_shown(triage.get(conn, id)))


@router.patch("/cases/{id}", response_model=model_of(ShownCase))
def change_case(services: Running, sign: Sign, id: str, body: CaseChange) -> Response:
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
    signature, correction = sign(body.comment), (answer, calls)
    return reply(
        _shown(triage.review(services, case, status, signature, correction, allow, body.revision))
    )
