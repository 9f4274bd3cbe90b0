"""Rating batches, the rating form, and calibration."""

import time
from contextlib import suppress
from typing import Annotated
from urllib.parse import quote

from fastapi import Request, Response
from pydantic import Field

from monitor.errors import ConflictError, InputError, NotFoundError
from monitor.ingest.http import status_of
from monitor.ratings.selection import STRATEGIES
from monitor.ratings.service import (
    MAX_FEEDBACK,
    BatchPlan,
    ByRater,
    RatingService,
    Submission,
    Unratable,
    is_rater_of,
)
from monitor.store import cases, ratings, series
from monitor.store.ratings import InteractionKey
from monitor.web.api.ratings import CalibrationQuery, Ratings, calibrated
from monitor.web.blind import RATER_COOKIE, rater_of
from monitor.web.context import Services
from monitor.web.inputs import Form, Id, Paged, PageQuery, Running, from_form
from monitor.web.pages.render import new_router, render, see, set_cookie

router = new_router()

YEAR = 365 * 24 * 3600
SCORE_FIELD = "score:"


class BatchForm(BatchPlan):
    shown_at: Annotated[float, Field(allow_inf_nan=False)] | None = None


@router.get("/ratings")
def batches_page(
    request: Request, services: Running, rating_service: Ratings, query: PageQuery
) -> Response:
    return _batches_page(request, services, rating_service, query, {})


@router.post("/ratings")
def create_batch(
    request: Request, services: Running, rating_service: Ratings, form: Form
) -> Response:
    raters = [name for name in form.get("raters", "").split(",") if name.strip()]
    try:
        plan = from_form({**form, "raters": raters}, BatchForm)
        return see(f"/ratings/{rating_service.create_batch(plan, plan.shown_at).id}")
    except InputError as error:
        return _batches_page(request, services, rating_service, Paged(), dict(form), error)


@router.get("/ratings/{id}")
def batch_page(
    request: Request, services: Running, rating_service: Ratings, id: Id, query: PageQuery
) -> Response:
    hidden = rating_service.hidden_from(rater_of(request))
    return render(
        request,
        "batch.html",
        batch=rating_service.batch(id),
        tasks=rating_service.tasks(id, query.limit, query.cursor),
        hidden=hidden,
        query=query,
        rater=rater_of(request),
        strategies=STRATEGIES,
        none_left="none_left" in request.query_params,
    )


@router.post("/ratings/{id}/delete")
def delete_batch(rating_service: Ratings, id: Id, form: Form) -> Response:
    with suppress(NotFoundError):  # as after a double click
        rating_service.delete_batch(id, form.get("comment", ""))
    return see("/ratings")


@router.post("/ratings/{id}/claim")
def claim_task(request: Request, rating_service: Ratings, id: Id, form: Form) -> Response:
    return _next_task(request, rating_service, id, from_form(dict(form), ByRater).rater)


@router.get("/tasks/{id}")
def task_page(request: Request, services: Running, rating_service: Ratings, id: Id) -> Response:
    return _task_page(request, services, rating_service, id)


@router.post("/tasks/{id}")
def submit_rating(
    request: Request, services: Running, rating_service: Ratings, id: Id, form: Form
) -> Response:
    scores = {n.removeprefix(SCORE_FIELD): v for n, v in form.items() if n.startswith(SCORE_FIELD)}
    draft = {"rater": form.get("rater"), "scores": scores, "feedback": form.get("feedback", "")}
    try:
        rating_service.submit(id, from_form(draft, Submission))
    except NotFoundError:
        raise
    except InputError as error:
        return _task_page(request, services, rating_service, id, draft, error)
    return see(f"/tasks/{id}")


@router.post("/tasks/{id}/skip")
def skip_task(request: Request, rating_service: Ratings, id: Id, form: Form) -> Response:
    rater = from_form({"rater": form.get("rater")}, ByRater).rater
    task = rating_service.release(id, rater)
    return _next_task(request, rating_service, task.batch_id, rater, task.item_id)


@router.post("/tasks/{id}/unratable")
def mark_unratable(
    request: Request, services: Running, rating_service: Ratings, id: Id, form: Form
) -> Response:
    draft = {"rater": form.get("rater"), "feedback": form.get("feedback", "")}
    report = from_form(draft, Unratable)
    try:
        task = rating_service.mark_unratable(id, report)
    except ConflictError as error:
        return _task_page(request, services, rating_service, id, draft | {"scores": {}}, error)
    return _next_task(request, rating_service, task.batch_id, report.rater, task.item_id)


@router.post("/tasks/{id}/unassign")
def unassign_task(rating_service: Ratings, id: Id) -> Response:
    return see(f"/ratings/{rating_service.assign(id, None).batch_id}")


@router.get("/calibration")
def calibration_page(
    request: Request, services: Running, rating_service: Ratings, query: CalibrationQuery
) -> Response:
    hidden = rating_service.hidden_from(rater_of(request))
    report = calibrated(services, query, hidden)
    return render(
        request,
        "calibration.html",
        report=report,
        withheld=_count(services, hidden),
        query=query,
        agents=_agents(services),
    )


def _next_task(
    request: Request,
    rating_service: RatingService,
    batch_id: int,
    rater: str | None,
    after_item: int = 0,
) -> Response:
    rater = rating_service.rater(rater)
    task = rating_service.claim(batch_id, rater, after_item)
    response = see(f"/tasks/{task.id}") if task else see(f"/ratings/{batch_id}", none_left=1)
    set_cookie(request, response, RATER_COOKIE, quote(rater, safe=""), YEAR)
    return response


def _task_page(
    request: Request,
    services: Services,
    rating_service: RatingService,
    task_id: int,
    draft: object = None,
    fault: InputError | None = None,
) -> Response:
    task, rater = rating_service.task(task_id), rater_of(request)
    is_hidden = (task.interaction.agent, task.interaction.id) in rating_service.hidden_from(rater)
    result = task.result if is_rater_of(task, rater) or not is_hidden else None
    case_id = result.rating.case_id if result else None
    with services.store.read() as conn:
        case_status = cases.statuses(conn, [case_id]).get(case_id) if case_id else None
    return render(
        request,
        "task.html",
        status_of(fault)[0] if fault else 200,
        task=task,
        batch=rating_service.batch(task.batch_id),
        result=result,
        case_status=case_status,
        held=rating_service.is_held_by(task_id, rater),
        rater=rater,
        draft=draft or {"scores": {}, "feedback": ""},
        fault=fault,
        strategies=STRATEGIES,
        max_feedback=MAX_FEEDBACK,
    )


def _batches_page(
    request: Request,
    services: Services,
    rating_service: RatingService,
    query: Paged,
    draft: dict[str, str],
    fault: InputError | None = None,
) -> Response:
    return render(
        request,
        "batches.html",
        status_of(fault)[0] if fault else 200,
        batches=rating_service.batches(query.limit + 1, query.cursor),
        withheld=_count(services, rating_service.hidden_from(rater_of(request))),
        query=query,
        agents=_agents(services),
        strategies=STRATEGIES,
        draft=draft,
        fault=fault,
        shown_at=time.time(),
    )


def _count(services: Services, hidden: set[InteractionKey]) -> int:
    with services.store.read() as conn:
        return ratings.count_of(conn, hidden)


def _agents(services: Services) -> list[str]:
    with services.store.read() as conn:
        return list(series.agents(conn))
