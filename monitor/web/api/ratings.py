"""Rating batches, their tasks, the ratings, and calibration."""

from typing import Annotated

from fastapi import Query, Response
from msgspec import Struct
from pydantic import Field

from monitor.review.calibration import Calibration, Sample, calibration
from monitor.review.desk import BatchPlan, Rater, Submission
from monitor.review.export import as_csv, as_json_lines
from monitor.store import ratings
from monitor.store.ratings import Rating
from monitor.store.ratings_tasks import Batch, Task
from monitor.web import lookup
from monitor.web.api.schema import Page, gives, new_router, page_of, reply
from monitor.web.context import Services
from monitor.web.inputs import (
    MAX_ID,
    AtDesk,
    Id,
    Json,
    Paged,
    PageQuery,
    Parameters,
    Running,
    shaped,
)
from monitor.web.triage import attachment

router = new_router("ratings")

JSON_LINES, CSV = "application/x-ndjson", "text/csv"


class ByRater(Struct, forbid_unknown_fields=True):
    rater: Rater


class Assignment(Struct, forbid_unknown_fields=True):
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
    sample: Sample = "all"


CalibrationQuery = Annotated[CalibrationSearch, Query()]


@router.get("/batches", **gives(Page[Batch]))
def list_batches(desk: AtDesk, query: PageQuery) -> Response:
    """Newest first."""
    return page_of(desk.batches(query.limit + 1, query.cursor), query)


@router.post("/batches", **gives(Batch, takes=BatchPlan, status=201))
def create_batch(desk: AtDesk, body: Json) -> Response:
    """Choose interactions by a strategy, and make their tasks."""
    return reply(desk.create_batch(shaped(body, BatchPlan)), 201)


@router.get("/batches/{id}", **gives(Batch))
def get_batch(desk: AtDesk, id: Id) -> Response:
    return reply(desk.batch(id))


@router.get("/batches/{id}/tasks", **gives(Page[Task]))
def list_tasks(desk: AtDesk, id: Id, query: PageQuery) -> Response:
    return page_of(desk.tasks(id, query.limit + 1, query.cursor), query)


@router.post("/batches/{id}/claim", **gives(Claimed, takes=ByRater))
def claim_task(desk: AtDesk, id: Id, body: Json) -> Response:
    """Start the rater's next task, or give back the one that they have in hand."""
    return reply(Claimed(desk.claim(id, shaped(body, ByRater).rater)))


@router.get("/tasks/{id}", **gives(Task))
def get_task(desk: AtDesk, id: Id) -> Response:
    """Automated scores appear, under `result`, only once it is completed."""
    return reply(desk.task(id))


@router.post("/tasks/{id}/assign", **gives(Task, takes=Assignment))
def assign_task(desk: AtDesk, id: Id, body: Json) -> Response:
    """Reserve a pending task for a rater, or with null for nobody."""
    return reply(desk.assign(id, shaped(body, Assignment).rater))


@router.post("/tasks/{id}/release", **gives(Task, takes=ByRater))
def release_task(desk: AtDesk, id: Id, body: Json) -> Response:
    """Give a started task back to the pool."""
    return reply(desk.release(id, shaped(body, ByRater).rater))


@router.post("/tasks/{id}/submit", **gives(Task, takes=Submission))
def submit_rating(desk: AtDesk, id: Id, body: Json) -> Response:
    """409 unless this rater holds the task. A low rating makes a case."""
    return reply(desk.submit(id, shaped(body, Submission)))


@router.get("/ratings", **gives(Page[Rating]))
def list_ratings(services: Running, query: Annotated[RatingSearch, Query()]) -> Response:
    found = _ratings(services, query, query.cursor, query.limit + 1)
    page = found[: query.limit]
    return reply(Page(page, str(page[-1].task_id) if len(found) > len(page) else None))


@router.get(
    "/ratings.jsonl", response_class=Response, responses={200: {"content": {JSON_LINES: {}}}}
)
def export_json_lines(services: Running, query: Annotated[RatingFilter, Query()]) -> Response:
    return attachment(as_json_lines(_ratings(services, query)), "ratings.jsonl", JSON_LINES)


@router.get("/ratings.csv", response_class=Response, responses={200: {"content": {CSV: {}}}})
def export_csv(services: Running, query: Annotated[RatingFilter, Query()]) -> Response:
    return attachment(as_csv(_ratings(services, query)), "ratings.csv", CSV)


@router.get("/calibration", **gives(Calibration))
def get_calibration(services: Running, query: CalibrationQuery) -> Response:
    """How far each automated dimension agrees with the ratings."""
    return reply(calibrated(services, query))


def calibrated(services: Services, query: CalibrationSearch) -> Calibration:
    with services.store.read() as conn:
        return calibration(conn, services.config, lookup.label(services, query.agent), query.sample)


def _ratings(
    services: Services, wanted: RatingFilter, after: int = 0, limit: int | None = None
) -> list[Rating]:
    agent = lookup.label(services, wanted.agent)
    with services.store.read() as conn:
        found = ratings.listing(
            conn, batch_id=wanted.batch, agent=agent, after=after, limit=limit, with_text=True
        )
        return list(found)
