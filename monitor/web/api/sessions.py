"""Sessions and their turns."""

from datetime import UTC, datetime

from fastapi import Response
from msgspec import Struct

from monitor.store.sessions import StoredSession
from monitor.web import lookup
from monitor.web.api.interactions import StoredResult, public
from monitor.web.api.schema import Page, cursor_after, model_of, new_router, page_of, reply
from monitor.web.inputs import Running, SessionQuery, SessionSearchQuery
from scorers import Score

router = new_router("sessions")


class SessionSummary(Struct, kw_only=True):
    """`scores` has its own dimensions, and for each dimension of turns, its worst turn's score."""

    session_id: str
    agent: str
    version: str | None
    started: datetime
    last_turn: datetime
    turns: int
    open: bool
    ending: str | None
    overall: float | None
    passed: bool
    failed_dimensions: list[str]
    scores: dict[str, Score]


class SessionTurns(Struct):
    """Give `next` as `cursor` for the following page of turns; it is null on the last."""

    items: list[StoredResult]
    next: str | None
    session: SessionSummary


def summary_of(session: StoredSession) -> SessionSummary:
    return SessionSummary(
        session_id=session.session_id,
        agent=session.agent,
        version=session.version or None,
        started=datetime.fromtimestamp(session.started, UTC),
        last_turn=datetime.fromtimestamp(session.last_turn, UTC),
        turns=session.turns,
        open=session.closes_at is not None,
        ending=session.ending,
        overall=session.overall,
        passed=not session.failed_dimensions,
        failed_dimensions=session.failed_dimensions,
        scores=session.all_scores,
    )


@router.get("/sessions", response_model=model_of(Page[SessionSummary]))
def list_sessions(services: Running, query: SessionSearchQuery) -> Response:
    """Open and closed ones. `since` and `until` are compared with a session's last turn."""
    return page_of(list(map(summary_of, lookup.find_sessions(services, query))), query)


@router.get("/sessions/{id:text}", response_model=model_of(SessionTurns))
def get_session(services: Running, id: str, query: SessionQuery) -> Response:
    """A session with its turns, earliest first."""
    session, turns, length = lookup.session(services, id, query)
    following = cursor_after(turns, length, query)
    return reply(SessionTurns(list(map(public, turns)), following, summary_of(session)))
