"""Stored interactions and their results."""

from fastapi import Response
from msgspec.structs import astuple

from monitor.store.results import Stored
from monitor.web import lookup
from monitor.web.api.schema import Page, gives, new_router, reply
from monitor.web.inputs import PageQuery, Running, SearchQuery
from scorers import Result

router = new_router("interactions")


class StoredResult(Result):
    """Without `text_kept`, the interaction has only its ids, labels and time."""

    text_kept: bool


def public(entry: Stored) -> StoredResult:
    return StoredResult(*astuple(entry.result), text_kept=entry.text_kept)  # type: ignore[misc]


@router.get("/interactions", **gives(Page[StoredResult]))
def list_interactions(services: Running, query: SearchQuery) -> Response:
    """Newest first. Without `dimension`, `outcome` is that of the whole result."""
    found, following = lookup.find_interactions(services, query)
    return reply(Page([public(entry) for entry in found], following))


@router.get("/interactions/{id:text}", **gives(StoredResult))
def get_interaction(services: Running, id: str) -> Response:
    """By id or by trace id. A 404 has the `reason` why it was not scored, where that is known."""
    return reply(public(lookup.runs(services, id)[0]))


@router.get("/traces/{id:text}", **gives(list[StoredResult]))
def get_trace(services: Running, id: str) -> Response:
    """Every run of a trace, earliest first."""
    return reply([public(entry) for entry in lookup.runs(services, id)])


@router.get("/sessions/{id:text}", **gives(Page[StoredResult]))
def get_session(services: Running, id: str, query: PageQuery) -> Response:
    """A session's turns, earliest first."""
    turns, length = lookup.session(services, id, query.limit, query.cursor)
    end = query.cursor + query.limit
    return reply(Page([public(turn) for turn in turns], str(end) if end < length else None))
