"""The list of interactions, one interaction, and one session."""

import time

from fastapi import Request, Response

from monitor.store import trends
from monitor.store.trends import HOUR
from monitor.web import lookup
from monitor.web.inputs import PageQuery, Running, SearchQuery
from monitor.web.pages.render import new_router, render, see, segment

router = new_router()

VERSION_DAYS = 14
"""The filter offers the versions seen in this many days; any other can be given in the address."""


@router.get("/interactions")
def interactions_page(request: Request, services: Running, query: SearchQuery) -> Response:
    found, following = lookup.find_interactions(services, query)
    with services.store.read() as conn:
        agents = trends.agents(conn)
        latest = min(max(agents.values(), default=0), int(time.time()))
        among = [only] if (only := lookup.label(services, query.agent)) else list(agents)
        span = latest - VERSION_DAYS * 24 * HOUR, latest + 2 * HOUR, HOUR
        versions = trends.versions(conn, among, *span)
    return render(
        request,
        "interactions.html",
        query=query,
        found=found,
        following=following,
        agents=list(agents),
        versions=[version.name for version in versions],
        dimensions=[*(each.name for each in services.config.active_dimensions), "feedback"],
    )


@router.get("/find")
def find(services: Running, id: str = "") -> Response:
    """Takes an interaction's id, a trace id or a session id."""
    if not (key := id.strip()):
        return see("/interactions")
    return see(
        f"/{'sessions' if lookup.is_session(services, key) else 'interactions'}/{segment(key)}"
    )


@router.get("/interactions/{id:text}")
def interaction_page(request: Request, services: Running, id: str) -> Response:
    first, *others = lookup.runs(services, id)
    return render(request, "interaction.html", entry=first, others=others)


@router.get("/sessions/{id:text}")
def session_page(request: Request, services: Running, id: str, query: PageQuery) -> Response:
    turns, length = lookup.session(services, id, query.limit, query.cursor)
    session_id = services.recorder.privacy.key(id)
    return render(request, "session.html", id=session_id, turns=turns, length=length, query=query)
