"""Trends, drops and the pipeline's health."""

from typing import Annotated, Any

import msgspec
from fastapi import Query, Response

from monitor.store import alerts, decisions
from monitor.store.decisions import Decision
from monitor.web import lookup, triage
from monitor.web.api.interactions import StoredResult, public
from monitor.web.api.schema import Commented, Page, model_of, new_router, page_of, reply
from monitor.web.api.sessions import SessionSummary, summary_of
from monitor.web.inputs import Id, Paged, Running, Sign
from monitor.web.overview import Overview, OverviewQuery, overview
from monitor.web.pipeline_health import PipelineHealth, pipeline_health

router = new_router("overview")

_SHOWN = alerts.Alert(
    agent="", dimension="", fingerprint="", began=0, started=0, baseline=0, mean=0, scored=0
).public()
_FIELDS = [(f.name, f.type) for f in msgspec.structs.fields(alerts.Alert) if f.name in _SHOWN]
_FIELDS.append(("decisions", list[Decision]))
Drop = msgspec.defstruct("Drop", _FIELDS)
DropWithWorst = msgspec.defstruct(
    "DropWithWorst",
    [*_FIELDS, ("worst", list[StoredResult]), ("worst_sessions", list[SessionSummary])],
)


class AlertSearch(Paged):
    agent: str | None = None


@router.get("/overview", response_model=model_of(Overview))
def get_overview(services: Running, query: OverviewQuery) -> Response:
    """Each agent's dimensions, with their trends."""
    with services.store.read() as conn:
        return reply(overview(services, conn, query))


@router.get("/pipeline", response_model=model_of(PipelineHealth))
def get_pipeline(services: Running) -> Response:
    """What stops the service, how far behind it is, and what it did not score."""
    return reply(pipeline_health(services.health))


@router.get("/alerts", response_model=model_of(Page[Drop]))  # type: ignore[valid-type]
def list_alerts(services: Running, query: Annotated[AlertSearch, Query()]) -> Response:
    """Firing drops, and then those that have ended; each newest first."""
    return page_of(_shown(services, find_alerts(services, query)), query)


def find_alerts(services: Running, query: AlertSearch) -> list[alerts.Alert]:
    """A page of them, and one more if another page follows."""
    agent, end = lookup.as_stored(services, query.agent), query.cursor + query.limit + 1
    with services.store.read() as conn:
        return [*alerts.firing(conn, agent), *alerts.recent(conn, agent, end)][query.cursor : end]


@router.get("/alerts/{id}", response_model=model_of(DropWithWorst))
def get_alert(services: Running, id: Id) -> Response:
    """A drop, with its lowest-scoring interactions and sessions."""
    with services.store.read() as conn:
        alert = triage.alert(conn, id)
        worst = list(map(public, alerts.worst(conn, alert)))
        sessions = list(map(summary_of, alerts.worst_sessions(conn, alert)))
    return reply(_shown(services, [alert])[0] | {"worst": worst, "worst_sessions": sessions})


@router.post("/alerts/{id}/accept", response_model=model_of(Drop))
def accept_alert(services: Running, sign: Sign, id: Id, body: Commented | None = None) -> Response:
    """End a firing drop by making its level the new normal."""
    accepted = triage.accept_drop(services, id, sign(body.comment if body else ""))
    return reply(_shown(services, [accepted])[0])


def _shown(services: Running, found: list[alerts.Alert]) -> list[dict[str, Any]]:
    with services.store.read() as conn:
        decided = decisions.of(conn, "alert", [alert.id for alert in found])
    return [alert.public() | {"decisions": decided[str(alert.id)]} for alert in found]
