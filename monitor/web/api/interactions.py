"""Stored interactions and their results."""

from fastapi import Response
from msgspec.structs import astuple

from monitor.store.results import Stored
from monitor.web import lookup
from monitor.web.api.schema import Page, model_of, new_router, reply
from monitor.web.inputs import AgentQuery, Running, SearchQuery
from scorers import Result

router = new_router("interactions")


class StoredResult(Result):
    """Without `text_kept`, the interaction has only its ids, labels and time."""

    text_kept: bool


def public(entry: Stored) -> StoredResult:
    return StoredResult(*astuple(entry.result), text_kept=entry.text_kept)  # type: ignore[misc]


@router.get("/interactions", response_model=model_of(Page[StoredResult]))
def list_interactions(services: Running, query: SearchQuery) -> Response:
    """Newest first. Without `dimension`, `outcome` is that of the whole result."""
    found, following = lookup.find_interactions(services, query)
    return reply(Page([public(entry) for entry in found], following))


@router.get("/interactions/{id:text}", response_model=model_of(StoredResult))
def get_interaction(services: Running, id: str, query: AgentQuery) -> Response:
    """By id or by trace id. A 404 has the `reason` why it was not scored, where that is known."""
    return reply(public(lookup.runs(services, id, query.agent)[0]))


@router.get("/traces/{id:text}", response_model=model_of(list[StoredResult]))
def get_trace(services: Running, id: str, query: AgentQuery) -> Response:
    """Every run of a trace, earliest first."""
    return reply([public(entry) for entry in lookup.runs(services, id, query.agent)])
