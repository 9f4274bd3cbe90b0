"""The record of who decided what."""

from typing import Annotated

from fastapi import Query, Response

from monitor.store import decisions
from monitor.store.decisions import Decision, Kind
from monitor.web.api.schema import Page, model_of, new_router, page_of
from monitor.web.inputs import Paged, Running

router = new_router("decisions")


class DecisionSearch(Paged):
    kind: Kind | None = None


DecisionQuery = Annotated[DecisionSearch, Query()]


@router.get("/decisions", response_model=model_of(Page[Decision]))
def list_decisions(services: Running, query: DecisionQuery) -> Response:
    """Newest first."""
    return page_of(find_decisions(services, query), query)


def find_decisions(services: Running, query: DecisionSearch) -> list[Decision]:
    """A page of them, and one more if another page follows."""
    with services.store.read() as conn:
        return decisions.latest(conn, query.kind, query.limit + 1, query.cursor)
