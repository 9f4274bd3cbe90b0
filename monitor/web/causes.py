"""Lists causes for the API and the pages alike."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import Field

from monitor.store import causes
from monitor.store.causes import Among, Cause, CauseStatus, TrendStep
from monitor.store.sql import as_key
from monitor.web import lookup
from monitor.web.context import Services
from monitor.web.inputs import Paged, Parameters


class OfTrend(Parameters):
    trend: Annotated[TrendStep, Field(description="24 hours, or 14 days in UTC.")] = "hour"


class CauseSearch(Paged, OfTrend):
    status: Literal[CauseStatus, "all"] = "open"
    agent: str | None = None
    dimension: str | None = None


def search(services: Services, query: CauseSearch) -> tuple[list[Cause], Counter[str]]:
    """A page of causes, most frequent first, and how many each status has, with `all`."""
    agent = lookup.as_stored(services, query.agent)
    # An alert on `overall` is about the failures of every dimension.
    dimension = None if query.dimension in (None, "overall") else as_key(query.dimension or "")
    among = Among(None if query.status == "all" else query.status, agent, dimension)
    with services.store.read() as conn:
        found = causes.listing(conn, among, query.limit, query.cursor, query.trend)
        totals = causes.totals(conn, agent, dimension)
    totals["all"] = totals.total()
    return found, totals
