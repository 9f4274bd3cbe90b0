"""The list of interactions, and one interaction."""

import time

from fastapi import Request, Response

from monitor.config.root import FEEDBACK
from monitor.series import OVERALL
from monitor.store import outcome_names, series
from monitor.store.series import HOUR, MOST_NAMES
from monitor.web import lookup
from monitor.web.inputs import MAX_LABEL_FILTERS, AgentQuery, Running, SearchQuery
from monitor.web.overview import TimeWindow, versions
from monitor.web.pages.render import new_router, render, see, segment

router = new_router()

VERSION_DAYS = 14
"""The filter offers the versions seen in this many days; any other can be given in the address."""


@router.get("/interactions")
def interactions_page(request: Request, services: Running, query: SearchQuery) -> Response:
    found, following = lookup.find_interactions(services, query)
    with services.store.read() as conn:
        agents = series.agents(conn)
        outcomes = dict.fromkeys([FEEDBACK, *outcome_names.last_used(conn)])
        latest = min(max(agents.values(), default=0), int(time.time()))
        among = [only] if (only := lookup.as_stored(services, query.agent)) else list(agents)
        span = TimeWindow(latest - VERSION_DAYS * 24 * HOUR, latest + 2 * HOUR, HOUR)
        seen = versions(conn, among, span, MOST_NAMES)
        of_agent = {"dimension": OVERALL} | ({"agent": only} if only else {})
        models = {row.key.model for row in span.query(conn, of_agent, ("model",))}
    shown = [entry.result.interaction for entry in found]
    labels = {f"{name}:{value}" for one in shown for name, value in one.labels.items()}
    tools = {call.name for one in shown for call in one.tool_calls}
    return render(
        request,
        "interactions.html",
        query=query,
        found=found,
        following=following,
        agents=list(agents),
        versions=[each.version for each in reversed(seen)],
        models=sorted(models - {""})[:MOST_NAMES],
        suggestions={"labels": sorted(labels)[:MOST_NAMES], "tools": sorted(tools)[:MOST_NAMES]},
        MAX_LABEL_FILTERS=MAX_LABEL_FILTERS,
        dimensions=[*(each.name for each in services.config.active_dimensions), *outcomes],
    )


@router.get("/find")
def find(request: Request, services: Running, id: str = "") -> Response:
    """Takes an interaction's id, a trace id or a session id."""
    if not (key := id.strip()):
        return see("/interactions")
    found = lookup.matches(services, key)
    if len(found) > 1:
        return render(request, "choices.html", key=key, found=found)
    return see(f"/{found[0].kind if found else 'interaction'}s/{segment(key)}")


@router.get("/interactions/{id:text}")
def interaction_page(request: Request, services: Running, id: str, query: AgentQuery) -> Response:
    first, *others = lookup.runs(services, id, query.agent)
    return render(request, "interaction.html", entry=first, others=others)
