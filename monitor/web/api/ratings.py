"""Rating batches, their tasks, the ratings, and calibration."""

from typing import Annotated

from fastapi import Depends, Query, Request, Response
from msgspec import Struct
from msgspec.structs import replace
from pydantic import Field

from monitor.ratings.calibration import SampleChoice
from monitor.ratings.export import as_csv, as_json_lines
from monitor.ratings.outcomes import CalibrationReport, calibration_report
from monitor.ratings.service import BatchPlan, ByRater, Rater, RatingService, Submission, Unratable
from monitor.store import ratings
from monitor.store.ratings import InteractionKey, Rating
from monitor.store.ratings.assignments import RatingBatch, Task
from monitor.web import lookup
from monitor.web.api.schema import (
    Commented,
    Page,
    cursor_after,
    model_of,
    new_router,
    page_of,
    reply,
)
from monitor.web.blind import RATER_COOKIE, rater_of
from monitor.web.context import Services
from monitor.web.inputs import (
    MAX_ID,
    Asker,
    Id,
    Paged,
    PageQuery,
    Parameters,
    Running,
)
from monitor.web.triage import attachment

router = new_router("ratings")

JSON_LINES, CSV = "application/x-ndjson", "text/csv"


async def _rating_service(services: Running, person: Asker) -> RatingService:
    return RatingService(
        services.config, services.store, services.recorder.privacy.redactor, person
    )


Ratings = Annotated[RatingService, Depends(_rating_service)]


def _hidden(request: Request, rating_service: Ratings) -> set[InteractionKey]:
    """A person who follows a link may be a rater. A program is not, and gets everything."""
    is_person = RATER_COOKIE in request.cookies or "text/html" in request.headers.get("accept", "")
    return rating_service.hidden_from(rater_of(request)) if is_person else set()


Hidden = Annotated[set[InteractionKey], Depends(_hidden)]


class Assignment(Commented):
    rater: Rater | None


class Claimed(Struct):
    """`task` is null when none is left for this rater."""

    task: Task | None


class RatingFilter(Parameters):
    batch: Annotated[int | None, Field(ge=1, le=MAX_ID)] = None
    agent: str | None = None


class RatingSearch(Paged, RatingFilter):
    pass


class CalibrationSearch(Parameters):
    agent: str | None = None
    sample: SampleChoice = "all"


CalibrationQuery = Annotated[CalibrationSearch, Query()]


@router.get("/batches", response_model=model_of(Page[RatingBatch]))
def list_batches(rating_service: Ratings, query: PageQuery) -> Response:
    """Newest first."""
    return page_of(rating_service.batches(query.limit + 1, query.cursor), query)


@router.post("/batches", response_model=model_of(RatingBatch), status_code=201)
def create_batch(rating_service: Ratings, body: BatchPlan) -> Response:
    """Choose interactions by a strategy, and make their tasks."""
    return reply(rating_service.create_batch(body), 201)


@router.get("/batches/{id}", response_model=model_of(RatingBatch))
def get_batch(rating_service: Ratings, id: Id) -> Response:
    return reply(rating_service.batch(id))


@router.delete("/batches/{id}", response_model=model_of(RatingBatch))
def delete_batch(rating_service: Ratings, id: Id, body: Commented | None = None) -> Response:
    """Remove a batch with its tasks and ratings. The cases that it made stay."""
    return reply(rating_service.delete_batch(id, body.comment if body else ""))


@router.get("/batches/{id}/tasks", response_model=model_of(Page[Task]))
def list_tasks(rating_service: Ratings, hidden: Hidden, id: Id, query: PageQuery) -> Response:
    found = rating_service.tasks(id, query.limit, query.cursor)
    following = cursor_after(found, rating_service.batch(id).total, query)
    return reply(Page([_as_shown(task, hidden) for task in found], following))


@router.post("/batches/{id}/claim", response_model=model_of(Claimed))
def claim_task(rating_service: Ratings, id: Id, body: ByRater) -> Response:
    """Start the rater's next task, or give back the one that they have in hand."""
    return reply(Claimed(rating_service.claim(id, body.rater)))


@router.get("/tasks/{id}", response_model=model_of(Task))
def get_task(rating_service: Ratings, hidden: Hidden, id: Id) -> Response:
    """Automated scores appear, under `result`, only once it is completed."""
    return reply(_as_shown(rating_service.task(id), hidden))


@router.post("/tasks/{id}/assign", response_model=model_of(Task))
def assign_task(rating_service: Ratings, id: Id, body: Assignment) -> Response:
    """Reserve a pending task for a rater, or with null for nobody."""
    return reply(rating_service.assign(id, body.rater, body.comment))


@router.post("/tasks/{id}/release", response_model=model_of(Task))
def release_task(rating_service: Ratings, id: Id, body: ByRater) -> Response:
    """Give a started task back to the pool."""
    return reply(rating_service.release(id, body.rater))


@router.post("/tasks/{id}/unratable", response_model=model_of(Task))
def mark_unratable(rating_service: Ratings, id: Id, body: Unratable) -> Response:
    """Close a started task for good, without a rating."""
    return reply(rating_service.mark_unratable(id, body))


@router.post("/tasks/{id}/submit", response_model=model_of(Task))
def submit_rating(rating_service: Ratings, id: Id, body: Submission) -> Response:
    """409 unless this rater holds the task. A low rating makes a case."""
    return reply(rating_service.submit(id, body))


@router.get("/ratings", response_model=model_of(Page[Rating]))
def list_ratings(
    services: Running, hidden: Hidden, query: Annotated[RatingSearch, Query()]
) -> Response:
    found = _ratings(services, query, hidden, query.cursor, query.limit + 1)
    with services.store.read() as conn:
        task_ids = next(ratings.in_pieces(conn, [one.task_id for one in found[: query.limit]]))
        page = list(ratings.with_texts(conn, found[: len(task_ids)]))
    return reply(Page(page, str(task_ids[-1]) if len(found) > len(task_ids) else None))


@router.get(
    "/ratings.jsonl", response_class=Response, responses={200: {"content": {JSON_LINES: {}}}}
)
def export_json_lines(
    services: Running, hidden: Hidden, query: Annotated[RatingFilter, Query()]
) -> Response:
    lines = as_json_lines(services.store, _ratings(services, query, hidden))
    return attachment(lines, "ratings.jsonl", JSON_LINES)


@router.get("/ratings.csv", response_class=Response, responses={200: {"content": {CSV: {}}}})
def export_csv(
    services: Running, hidden: Hidden, query: Annotated[RatingFilter, Query()]
) -> Response:
    return attachment(as_csv(services.store, _ratings(services, query, hidden)), "ratings.csv", CSV)


@router.get("/calibration", response_model=model_of(CalibrationReport))
def get_calibration(services: Running, hidden: Hidden, query: CalibrationQuery) -> Response:
    """How far each automated dimension agrees with the ratings, and with each outcome."""
    return reply(calibrated(services, query, hidden))


def calibrated(
    services: Services, query: CalibrationSearch, hidden: set[InteractionKey]
) -> CalibrationReport:
    with services.store.read() as conn:
        return calibration_report(
            conn, services.config, lookup.as_stored(services, query.agent), query.sample, hidden
        )


def _as_shown(task: Task, hidden: set[InteractionKey]) -> Task:
    is_hidden = (task.interaction.agent, task.interaction.id) in hidden
    return replace(task, result=None) if is_hidden else task


def _ratings(
    services: Services,
    wanted: RatingFilter,
    hidden: set[InteractionKey],
    after: int = 0,
    limit: int | None = None,
) -> list[Rating]:
    agent = lookup.as_stored(services, wanted.agent)
    with services.store.read() as conn:
        found = ratings.listing(
            conn, batch_id=wanted.batch, agent=agent, after=after, limit=limit, hidden=hidden
        )
        return list(found)
