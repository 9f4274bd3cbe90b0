"""The regression queue, and one case."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from fastapi import Query, Request, Response
from pydantic import BaseModel

from monitor.cases import causes
from monitor.cases.export import can_be_replayed
from monitor.cases.harvest import is_verdict
from monitor.cases.review import OVERTAKEN, needs_single_review, parse_tool_calls
from monitor.errors import InputError
from monitor.ingest.http import status_of
from monitor.store import cases, series
from monitor.store.cases import Case, CaseStatus
from monitor.store.sql import as_key
from monitor.web import lookup, triage
from monitor.web.context import Services
from monitor.web.inputs import Form, OfAgent, Running, Sign, from_form
from monitor.web.pages.causes import CauseList, causes_page
from monitor.web.pages.render import link, new_router, pretty, render, see
from scorers import ToolCall

router = new_router()


class CaseList(triage.CaseSearch):
    """These report on the bulk action that led here."""

    now: CaseStatus | None = None
    changed: int = 0
    held: int = 0
    overtaken: int = 0


class Scope(OfAgent):
    """The filter of the queue that is being worked through."""

    cause: str | None = None

    @property
    def parameters(self) -> dict[str, str | None]:
        return {"agent": self.agent, "cause": self.cause}


class CaseVisit(Scope):
    saved: bool = False
    download: bool = False


class CaseForm(BaseModel):
    status: CaseStatus
    answer: str = ""
    tool_calls: str = ""
    allow: list[str] = []
    comment: str = ""
    revision: str | None = None
    then: Literal["next", "download"] | None = None


@router.get("/cases")
def cases_page(
    request: Request, services: Running, query: Annotated[CaseList, Query()]
) -> Response:
    if not any(request.query_params.get(name) for name in ("status", "cause", "cursor", "limit")):
        return causes_page(request, services, CauseList(agent=query.agent))
    found, total = triage.search(services, query)
    if total and not found:  # a bulk action has emptied the last page
        query.cursor = (total - 1) // query.limit * query.limit
        found, total = triage.search(services, query)
    agent = lookup.as_stored(services, query.agent)
    with services.store.read() as conn:
        cause = causes.get(conn, query.cause) if query.cause else None
        counts = {s: cases.total(conn, s, agent, query.cause) for s in get_args(CaseStatus)}
        agents = list(series.agents(conn))
        unusable = cases.count_without_question(conn, "accepted", agent)
    return render(
        request,
        "cases.html",
        query=query,
        found=found,
        total=total,
        counts=counts,
        cause=cause,
        unusable=unusable,
        agents=agents,
    )


@router.post("/cases")
def make_case(services: Running, sign: Sign, form: Form) -> Response:
    signature = sign(form.get("comment", ""))
    case = triage.make(services, form.get("interaction_id", ""), form.get("agent"), signature)
    return see(f"/cases/{case.id}")


@router.post("/cases/chosen")
def act_on_chosen(services: Running, sign: Sign, form: Form) -> Response:
    ids = form.getlist("id")[: triage.MAX_CHOSEN]
    if not ids:
        raise InputError("select some cases first")
    if form.get("action") == "download":
        return triage.download(services, triage.CaseExport(id=ids))
    status = from_form({"status": form.get("action")}, CaseForm).status
    seen = {key: form[f"revision:{key}"] for key in ids if f"revision:{key}" in form}
    changed, held = triage.decide(services, ids, status, sign(form.get("comment", "")), seen)
    overtaken = list(held.values()).count(OVERTAKEN)
    back = {name: form.get(name) for name in ("agent", "cause", "cursor", "limit")}
    back["status"] = form.get("status", "pending")
    report = {"held": len(held) - overtaken or None, "overtaken": overtaken or None}
    return see("/cases", **back, now=status, changed=len(changed), **report)


@router.get("/cases/{id}")
def case_page(
    request: Request, services: Running, id: str, query: Annotated[CaseVisit, Query()]
) -> Response:
    with services.store.read() as conn:
        case = triage.get(conn, id)
    return _case_page(request, services, case, _form_of(case), query)


@router.post("/cases/{id}")
def review_case(
    request: Request,
    services: Running,
    sign: Sign,
    id: str,
    form: Form,
    query: Annotated[Scope, Query()],
) -> Response:
    with services.store.read() as conn:
        case = triage.get(conn, id)
    draft = from_form({"status": case.status, **form, "allow": form.getlist("allow")}, CaseForm)
    try:
        calls = parse_tool_calls(draft.tool_calls) if draft.tool_calls.strip() else None
        signature, correction = sign(draft.comment), (draft.answer, calls)
        triage.review(
            services, case, draft.status, signature, correction, draft.allow, draft.revision
        )
    except InputError as error:
        with services.store.read() as conn:
            case = triage.get(conn, id)
        return _case_page(
            request, services, case, draft, CaseVisit.model_validate(query.parameters), error
        )
    if draft.then == "next":
        return see(_address_after(services, case, query))
    wants_file = draft.then == "download"
    return see(f"/cases/{case.id}", saved=1, download=wants_file or None, **query.parameters)


def _form_of(case: Case) -> CaseForm:
    return CaseForm(
        status=case.status,
        answer=case.expected_output or "",
        tool_calls=_as_typed(case.expected_tool_calls),
        allow=case.allow,
        revision=case.revision,
    )


def _address_after(services: Services, case: Case, scope: Scope) -> str:
    """Of the next pending case in the queue, or after the last, of the queue."""
    agent, cause = lookup.as_stored(services, scope.agent), scope.cause and as_key(scope.cause)
    with services.store.read() as conn:
        following = cases.next_pending(conn, case, agent, cause)
    return link(f"/cases/{following}" if following else "/cases", **scope.parameters)


def _case_page(
    request: Request,
    services: Services,
    case: Case,
    draft: CaseForm,
    query: CaseVisit,
    fault: InputError | None = None,
) -> Response:
    of_sessions = [dimension.name for dimension in services.config.session_dimensions]
    return render(
        request,
        "case.html",
        status_of(fault)[0] if fault else 200,
        case=case,
        draft=draft,
        query=query,
        theirs=_form_of(case) if fault and draft.revision not in (None, case.revision) else None,
        fault=fault,
        recorded_calls=_as_typed(case.interaction.tool_calls),
        replayable=can_be_replayed(case),
        scored=[
            name
            for name, score in case.failures.items()
            if not is_verdict(name, score) and name not in of_sessions
        ],
        doubtful=needs_single_review(case),
        following=_address_after(services, case, query),
    )


def _as_typed(calls: Sequence[ToolCall] | None) -> str:
    """Arguments that are no object are left out, as an eval set leaves them out."""
    if calls is None:
        return ""
    return pretty([{"name": c.name, "args": c.args if type(c.args) is dict else {}} for c in calls])
