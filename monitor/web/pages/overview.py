"""The overview, and the page of one alert."""

import time
from heapq import nlargest

from fastapi import Request, Response

from monitor.alerts.cause import in_words
from monitor.config import Config
from monitor.store import alerts, cases, decisions, session_turns
from monitor.store.series import HOUR
from monitor.usage import MEASURES, as_shown
from monitor.web import lookup, triage
from monitor.web.inputs import Form, Id, Running, Sign
from monitor.web.overview import (
    RANGES,
    OverviewQuery,
    TimeWindow,
    dimension_trends,
    overview,
    versions,
)
from monitor.web.pages.plots import Plot
from monitor.web.pages.render import new_router, render, see
from monitor.web.pipeline_health import pipeline_health

router = new_router()

ENDED_SHOWN = 5
VERSIONS_COMPARED = 8


@router.get("/")
def overview_page(request: Request, services: Running, query: OverviewQuery) -> Response:
    with services.store.read() as conn:
        view = overview(services, conn, query)
        firing, ended = alerts.firing(conn), alerts.recent(conn)
        pending = cases.total(conn, "pending", lookup.as_stored(services, query.agent))
    firing.sort(key=lambda drop: drop.mean - drop.baseline)
    ended = [drop for drop in ended if (drop.ended or 0) >= view.since]
    plots = {
        (agent.agent, trend.dimension): Plot(
            trend.points,
            TimeWindow(view.since, view.until, view.step),
            [d for d in firing + ended if (d.agent, d.dimension) == (agent.agent, trend.dimension)],
            agent.versions,
            is_amount=trend.dimension in MEASURES,
        )
        for agent in view.agents
        for trend in (*agent.dimensions, *agent.measures)
    }
    return render(
        request,
        "overview.html" if view.total or query.agent else "connect.html",
        view=view,
        query=query,
        ranges=RANGES,
        plots=plots,
        firing=firing,
        causes={d.agent: in_words(d.causes) for d in sorted(firing, key=lambda d: len(d.causes))},
        rates=_rates(services.config),
        measures=MEASURES,
        dropping={(drop.agent, drop.dimension): drop for drop in firing},
        ended=ended[:ENDED_SHOWN],
        pending=pending,
        health=pipeline_health(services.health),
        address=(services.config.server.public_url or str(request.base_url)).rstrip("/"),
    )


@router.get("/alerts/{id}")
def alert_page(request: Request, services: Running, id: Id) -> Response:
    with services.store.read() as conn:
        alert = triage.alert(conn, id)
        span = _around(alert)
        found = dimension_trends(conn, alert.agent, [alert.dimension], span)
        seen = versions(conn, [alert.agent], span)
        where = {"agent": alert.agent, "dimension": alert.dimension}
        by_version = span.query(conn, where, ("version", "model"), scored_only=True)
        worst = alerts.worst(conn, alert)
        decided = decisions.of(conn, "alert", [id])[str(id)]
        sessions = [
            (one, session_turns.opening(conn, one.agent, one.session_id))
            for one in alerts.worst_sessions(conn, alert)
        ]
    points, baseline = found[0].points if found else [], as_shown(alert.dimension, alert.baseline)
    plot = Plot(points, span, [alert], seen, baseline, is_amount=alert.measure is not None)
    described = {each.name: each.description for each in services.config.all_dimensions}
    return render(
        request,
        "alert.html",
        alert=alert,
        plot=plot,
        by_version=sorted(
            nlargest(VERSIONS_COMPARED, by_version, lambda row: row.sums.scored),
            key=lambda row: row.first,
        ),
        worst=worst,
        sessions=sessions,
        rates=_rates(services.config),
        decisions=decided,
        description=described.get(alert.dimension),
    )


@router.post("/alerts/{id}/accept")
def accept_alert(services: Running, sign: Sign, id: Id, form: Form) -> Response:
    triage.accept_drop(services, id, sign(form.get("comment", "")))
    return see(f"/alerts/{id}")


def _rates(config: Config) -> set[str]:
    """The dimensions that can drop and yet fail nothing, such as `handoff`."""
    return {dimension.name for dimension in config.all_dimensions if dimension.threshold == 0}


def _around(alert: alerts.Alert) -> TimeWindow:
    """The drop, twice as long before it, and a little after."""
    now = time.time()
    length = max((alert.ended or now) - alert.began, HOUR / 3)
    end = min(now, (alert.ended or now) + length / 2)
    whole = end - alert.began + 2 * length
    steps = (60, 120, 300, 600, HOUR, 3 * HOUR, 12 * HOUR)
    return TimeWindow.ending(end, whole, next((s for s in steps if whole / s <= 100), 24 * HOUR))
