"""The regression queue, and one case."""

from collections.abc import Sequence
from typing import Annotated, get_args

from fastapi import Query, Request, Response
from pydantic import BaseModel

from monitor.cases.export import can_be_replayed
from monitor.cases.harvest import is_verdict
from monitor.cases.review import needs_single_review, parse_tool_calls
from monitor.errors import InputError
from monitor.store import cases, series
from monitor.store.cases import Case, CaseStatus
from monitor.web import lookup, triage
from monitor.web.context import Services
from monitor.web.inputs import PAGE_SIZE, Form, Running, from_form
from monitor.web.pages.render import new_router, pretty, render, see
from scorers import ToolCall

router = new_router()


class CaseList(triage.CaseSearch):
    """The last three report on the bulk action that led here."""

    now: CaseStatus | None = None
    changed: int = 0
    held: int = 0


class CaseForm(BaseModel):
    status: CaseStatus
    answer: str = ""
    tool_calls: str = ""
    allow: list[str] = []


@router.get("/cases")
def cases_page(
    request: Request, services: Running, query: Annotated[CaseList, Query()]
) -> Response:
    found, total = triage.search(services, query)
    agent = lookup.as_stored(services, query.agent)
    with services.store.read() as conn:
        counts = {status: cases.total(conn, status, agent) for status in get_args(CaseStatus)}
        agents = list(series.agents(conn))
    return render(
        request, "cases.html", query=query, found=found, total=total, counts=counts, agents=agents
    )


@router.post("/cases")
def make_case(services: Running, form: Form) -> Response:
    case = triage.make(services, form.get("interaction_id", ""), form.get("agent"))
    return see(f"/cases/{case.id}")


@router.post("/cases/chosen")
def act_on_chosen(services: Running, form: Form) -> Response:
    ids = form.getlist("id")[: triage.MAX_CHOSEN]
    if not ids:
        raise InputError("select some cases first")
    if form.get("action") == "download":
        return triage.download(services, triage.CaseExport(id=ids))
    status = from_form({"status": form.get("action")}, CaseForm).status
    changed, held = triage.decide(services, ids, status)
    back = {name: form.get(name) for name in ("status", "agent")}
    return see("/cases", **back, now=status, changed=len(changed), held=len(held) or None)


@router.get("/cases/{id}")
def case_page(request: Request, services: Running, id: str, saved: bool = False) -> Response:
    with services.store.read() as conn:
        case = triage.get(conn, id)
    draft = CaseForm(
        status=case.status,
        answer=case.expected_output or "",
        tool_calls=_as_typed(case.expected_tool_calls),
        allow=case.allow,
    )
    return _case_page(request, services, case, draft, saved=saved)


@router.post("/cases/{id}")
def review_case(request: Request, services: Running, id: str, form: Form) -> Response:
    draft = from_form(dict(form) | {"allow": form.getlist("allow")}, CaseForm)
    with services.store.read() as conn:
        case = triage.get(conn, id)
    try:
        calls = parse_tool_calls(draft.tool_calls) if draft.tool_calls.strip() else None
        triage.review(services, case, draft.status, (draft.answer, calls), draft.allow)
    except InputError as error:
        return _case_page(request, services, case, draft, fault=str(error))
    return see(f"/cases/{case.id}", saved=1)


def _case_page(
    request: Request,
    services: Services,
    case: Case,
    draft: CaseForm,
    *,
    saved: bool = False,
    fault: str | None = None,
) -> Response:
    with services.store.read() as conn:
        waiting = [other.id for other in cases.listing(conn, "pending", case.agent, PAGE_SIZE)]
    of_sessions = [dimension.name for dimension in services.config.session_dimensions]
    place = waiting.index(case.id) if case.id in waiting else -1
    others = waiting[place + 1 :] + waiting[: max(place, 0)]
    return render(
        request,
        "case.html",
        400 if fault else 200,
        case=case,
        draft=draft,
        saved=saved,
        fault=fault,
        recorded_calls=_as_typed(case.interaction.tool_calls),
        replayable=can_be_replayed(case),
        scored=[
            name
            for name, score in case.failures.items()
            if not is_verdict(name, score) and name not in of_sessions
        ],
        doubtful=needs_single_review(case),
        following=others[0] if others else None,
    )


def _as_typed(calls: Sequence[ToolCall] | None) -> str:
    return "" if calls is None else pretty([{"name": c.name, "args": c.args} for c in calls])
