"""The queue's first page: failures grouped by cause."""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import BaseModel

from monitor.cases.causes import decide
from monitor.errors import ConflictError, InputError, NotFoundError
from monitor.store import cases, series
from monitor.store.causes import CauseStatus
from monitor.web import lookup, triage
from monitor.web.causes import CauseSearch, search
from monitor.web.inputs import Form, Running, Sign, from_form
from monitor.web.pages.render import new_router, render, see

router = new_router()


class CauseList(CauseSearch):
    """These report on the action that led here. The last two count cases, and the rest causes."""

    now: CauseStatus | None = None
    changed: int = 0
    refused: int = 0
    overtaken: int = 0
    cases: int = 0
    held: int = 0


class CauseForm(BaseModel):
    action: CauseStatus


@router.get("/causes")
def causes_page(
    request: Request, services: Running, query: Annotated[CauseList, Query()]
) -> Response:
    found, totals = search(services, query)
    if (total := totals[query.status]) and not found:  # an action has emptied the last page
        query.cursor = (total - 1) // query.limit * query.limit
        found, totals = search(services, query)
    agent = lookup.as_stored(services, query.agent)
    with services.store.read() as conn:
        agents = list(series.agents(conn))
        pending, accepted = (
            cases.total(conn, "pending", agent),
            cases.total(conn, "accepted", agent),
        )
        accepted -= cases.count_without_question(conn, "accepted", agent)
    return render(
        request,
        "causes.html",
        query=query,
        found=found,
        totals=totals,
        agents=agents,
        pending=pending,
        accepted=accepted,
    )


@router.post("/causes/chosen")
def act_on_causes(services: Running, sign: Sign, form: Form) -> Response:
    ids = list(dict.fromkeys(form.getlist("id")))[: triage.MAX_CHOSEN]
    if not ids:
        raise InputError("select some causes first")
    status = from_form({"action": form.get("action")}, CauseForm).action
    signature, report = sign(form.get("comment", "")), CauseList()
    for key in ids:
        revision = form.get(f"revision:{key}")
        try:
            changes = decide(services.store, services.config, key, status, signature, revision)
        except (ConflictError, NotFoundError):
            report.overtaken += 1
        except InputError:
            report.refused += 1
        else:
            report.changed += 1
            report.cases += len(changes.changed)
            report.held += len(changes.held)
    back = {name: form.get(name) for name in CauseSearch.model_fields}
    return see("/causes", **back, now=status, **report.model_dump(exclude_defaults=True))
