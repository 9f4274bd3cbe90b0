"""The list of sessions, and one session as a conversation."""

from fastapi import Request, Response

from monitor.store import outcome_names, series, session_turns
from monitor.web import lookup
from monitor.web.conversation import shown_turns
from monitor.web.inputs import Running, SessionQuery, SessionSearchQuery
from monitor.web.pages.render import new_router, render

router = new_router()


@router.get("/sessions")
def sessions_page(request: Request, services: Running, query: SessionSearchQuery) -> Response:
    found, config = lookup.find_sessions(services, query), services.config
    with services.store.read() as conn:
        rows = [(one, session_turns.opening(conn, one.agent, one.session_id)) for one in found]
        agents, outcomes = list(series.agents(conn)), list(outcome_names.last_used(conn))
    scored = [each.name for each in (*config.session_dimensions, *config.active_dimensions)]
    return render(
        request,
        "sessions.html",
        query=query,
        rows=rows[: query.limit],
        total=query.cursor + len(rows),
        agents=agents,
        outcomes=outcomes,
        dimensions=outcomes + scored,
    )


@router.get("/sessions/{id:text}")
def session_page(request: Request, services: Running, id: str, query: SessionQuery) -> Response:
    session, turns, length = lookup.session(services, id, query)
    key = session.agent, session.session_id
    with services.store.read() as conn:
        session_turns.add_held_texts(conn, turns)
        earlier = session_turns.page(conn, *key, 1, query.cursor - 1) if query.cursor else []
        session_turns.add_held_texts(conn, earlier)
    shown = list(shown_turns(turns, session.scores, earlier[0] if earlier else None))
    return render(request, "session.html", session=session, turns=shown, length=length, query=query)
