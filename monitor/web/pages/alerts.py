"""The list of alerts, firing and past."""

from typing import Annotated

from fastapi import Query, Request, Response

from monitor.store import series
from monitor.web.api.overview import AlertSearch, find_alerts
from monitor.web.inputs import Running
from monitor.web.pages.render import new_router, render

router = new_router()


@router.get("/alerts")
def alerts_page(
    request: Request, services: Running, query: Annotated[AlertSearch, Query()]
) -> Response:
    with services.store.read() as conn:
        agents = list(series.agents(conn))
    found = find_alerts(services, query)
    return render(request, "alerts.html", query=query, found=found, agents=agents)
