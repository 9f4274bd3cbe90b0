"""The list of decisions."""

from fastapi import Request, Response

from monitor.web.api.decisions import DecisionQuery, find_decisions
from monitor.web.inputs import Running
from monitor.web.pages.render import new_router, render

router = new_router()


@router.get("/decisions")
def decisions_page(request: Request, services: Running, query: DecisionQuery) -> Response:
    return render(request, "decisions.html", query=query, found=find_decisions(services, query))
