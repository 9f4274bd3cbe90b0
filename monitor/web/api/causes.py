"""Failures grouped by cause."""

from typing import Annotated

from fastapi import Query, Response
from msgspec import Struct
from pydantic import Field

from monitor.cases import causes
from monitor.store.causes import Cause, CauseStatus
from monitor.web.api.schema import Commented, Page, model_of, new_router, reply
from monitor.web.causes import CauseSearch, OfTrend, search
from monitor.web.inputs import Running, Sign

router = new_router("causes")


class CauseChange(Commented):
    status: CauseStatus
    revision: Annotated[str | None, Field(description="409 if it has another by now.")] = None


class DecidedCause(Struct):
    """`changed` lists the cases whose status changed; `held` says why each other one's did not."""

    cause: Cause
    changed: list[str]
    held: dict[str, str]


@router.get("/causes", response_model=model_of(Page[Cause]))
def list_causes(services: Running, query: Annotated[CauseSearch, Query()]) -> Response:
    """Most frequent first."""
    found, totals = search(services, query)
    end = query.cursor + query.limit
    return reply(Page(found, str(end) if end < totals[query.status] else None))


@router.get("/causes/{id}", response_model=model_of(Cause))
def get_cause(services: Running, id: str, query: Annotated[OfTrend, Query()]) -> Response:
    with services.store.read() as conn:
        return reply(causes.get(conn, id, query.trend))


@router.patch("/causes/{id}", response_model=model_of(DecidedCause))
def decide_cause(services: Running, sign: Sign, id: str, body: CauseChange) -> Response:
    """Accept, ignore, mark as fixed or reopen a cause as a whole."""
    store, signature = services.store, sign(body.comment)
    changes = causes.decide(store, services.config, id, body.status, signature, body.revision)
    with store.read() as conn:
        return reply(DecidedCause(causes.get(conn, id), changes.changed, changes.held))
