"""Rating batches, the rating form, and calibration."""

from urllib.parse import quote, unquote

from fastapi import Request, Response

from monitor.errors import ConflictError, InputError, NotFoundError
from monitor.ratings.selection import STRATEGIES
from monitor.ratings.service import MAX_FEEDBACK, BatchPlan, RatingService, Submission
from monitor.store import series
from monitor.store.ratings import assignments
from monitor.web.api.ratings import ByRater, CalibrationQuery, calibrated
from monitor.web.context import Services
from monitor.web.inputs import Form, Id, PageQuery, Ratings, Running, from_form
from monitor.web.pages.render import new_router, render, see

router = new_router()

RATER_COOKIE = "agent_monitor_rater"
YEAR = 365 * 24 * 3600
SCORE_FIELD = "score:"


@router.get("/ratings")
def batches_page(
    request: Request, services: Running, rating_service: Ratings, query: PageQuery
) -> Response:
    return render(
        request,
        "batches.html",
        batches=rating_service.batches(query.limit + 1, query.cursor),
        query=query,
        agents=_agents(services),
        strategies=STRATEGIES,
    )


@router.post("/ratings")
def create_batch(rating_service: Ratings, form: Form) -> Response:
    raters = [name for name in form.get("raters", "").split(",") if name.strip()]
    plan = from_form({**form, "raters": raters}, BatchPlan)
    return see(f"/ratings/{rating_service.create_batch(plan).id}")


@router.get("/ratings/{id}")
def batch_page(
    request: Request, services: Running, rating_service: Ratings, id: Id, query: PageQuery
) -> Response:
    batch = rating_service.batch(id)
    with services.store.read() as conn:
        unfinished = assignments.unfinished_items(conn, id)
    return render(
        request,
        "batch.html",
        batch=batch,
        tasks=rating_service.tasks(id, query.limit, query.cursor),
        unfinished=unfinished,
        query=query,
        rater=_rater(request),
        strategies=STRATEGIES,
        none_left="none_left" in request.query_params,
    )


@router.post("/ratings/{id}/claim")
def claim_task(rating_service: Ratings, id: Id, form: Form) -> Response:
    return _next_task(rating_service, id, from_form(dict(form), ByRater).rater)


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
def skip_task(rating_service: Ratings, id: Id, form: Form) -> Response:
    rater = from_form({"rater": form.get("rater")}, ByRater).rater
    task = rating_service.release(id, rater)
    return _next_task(rating_service, task.batch_id, rater, task.item_id)


@router.post("/tasks/{id}/unassign")
def unassign_task(rating_service: Ratings, id: Id) -> Response:
    return see(f"/ratings/{rating_service.assign(id, None).batch_id}")


@router.get("/calibration")
def calibration_page(request: Request, services: Running, query: CalibrationQuery) -> Response:
    report = calibrated(services, query)
    return render(request, "calibration.html", report=report, query=query, agents=_agents(services))


def _next_task(
    rating_service: RatingService, batch_id: int, rater: str, after_item: int = 0
) -> Response:
    task = rating_service.claim(batch_id, rater, after_item)
    response = see(f"/tasks/{task.id}") if task else see(f"/ratings/{batch_id}", none_left=1)
    response.set_cookie(RATER_COOKIE, quote(rater, safe=""), YEAR, httponly=True, samesite="lax")
    return response


def _task_page(
    request: Request,
    services: Services,
    rating_service: RatingService,
    task_id: int,
    draft: object = None,
    fault: InputError | None = None,
) -> Response:
    task, rater = rating_service.task(task_id), _rater(request)
    with services.store.read() as conn:
        all_rated = task.item_id not in assignments.unfinished_items(conn, task.batch_id)
    is_own = (task.rater or "").casefold() == " ".join(rater.split()).casefold()
    return render(
        request,
        "task.html",
        409 if isinstance(fault, ConflictError) else 400 if fault else 200,
        task=task,
        batch=rating_service.batch(task.batch_id),
        # Someone who may yet rate this interaction must see neither scores nor another's rating.
        result=task.result if is_own or all_rated else None,
        held=rating_service.is_held_by(task_id, rater),
        rater=rater,
        draft=draft or {"scores": {}, "feedback": ""},
        fault=fault,
        strategies=STRATEGIES,
        max_feedback=MAX_FEEDBACK,
    )


def _rater(request: Request) -> str:
    return unquote(request.cookies.get(RATER_COOKIE, ""))


def _agents(services: Services) -> list[str]:
    with services.store.read() as conn:
        return list(series.agents(conn))
