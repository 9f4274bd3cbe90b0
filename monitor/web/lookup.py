"""Finds stored interactions for the API and the pages alike."""

from decimal import Decimal

from monitor.errors import AmbiguousError, NotFoundError
from monitor.scoring.feedback import waiting_comments
from monitor.store import results, search, sessions
from monitor.store.results import Stored
from monitor.store.sessions import StoredSession
from monitor.store.sql import as_key
from monitor.web.context import Services
from monitor.web.inputs import Filters, Search, SessionPage, SessionSearch
from scorers.session import in_order


def as_stored(services: Services, typed: str | None) -> str | None:
    """An agent or a version as the store holds it."""
    return None if typed is None else services.recorder.privacy.key(typed)


def runs(services: Services, key: str, agent: str | None) -> list[Stored]:
    """The interaction with this id, or the runs of this trace. Never empty."""
    with services.store.read() as conn:
        found = results.find(conn, services.recorder.privacy.key(key), as_stored(services, agent))
    if not found:
        reason, detail = services.pipeline.why_not_scored(key) or (None, "no such interaction")
        with services.store.read() as conn:
            for comment in waiting_comments(conn, services.recorder.privacy.key(key)):
                detail += f"; a rating waits for it, with the comment: {comment}"
        raise NotFoundError(detail, reason)
    return found


def find_interactions(services: Services, query: Search) -> tuple[list[Stored], str | None]:
    """A page of matches, and the cursor of the next."""
    before = None
    if query.cursor is not None:
        time, _, seq = query.cursor.partition("_")
        before = float(time), int(seq)
    with services.store.read() as conn:
        found, last = search.newest(conn, _filter(services, query), query.limit, before)
    return found, last and f"{Decimal(repr(last[0])):f}_{last[1]}"


def find_sessions(services: Services, query: SessionSearch) -> list[StoredSession]:
    """A page of matches, and one more if another page follows."""
    wanted = _filter(services, query)
    with services.store.read() as conn:
        return sessions.listing(conn, wanted, query.order, query.limit + 1, query.cursor)


def session(
    services: Services, key: str, query: SessionPage
) -> tuple[StoredSession, list[Stored], int]:
    """A session, a page of its turns, and how many it has."""
    session_id, agent = services.recorder.privacy.key(key), as_stored(services, query.agent)
    with services.store.read() as conn:
        if (found := sessions.find(conn, session_id, agent)) is None:
            raise NotFoundError("no such session")
        turns = search.of_session(conn, found.agent, session_id, query.limit, query.cursor)
        return found, _in_order(turns), sessions.count_turns(conn, found.agent, session_id)


def is_session(services: Services, key: str) -> bool:
    """True if a session has this id, and no interaction or trace."""
    stored = services.recorder.privacy.key(key)
    with services.store.read() as conn:
        try:
            return not results.find(conn, stored) and bool(sessions.with_ids(conn, [stored]))
        except AmbiguousError:
            return False


def _filter(services: Services, query: Filters) -> search.Filter:
    return search.Filter(
        as_stored(services, query.agent),
        as_stored(services, query.version),
        query.dimension and as_key(query.dimension),
        query.outcome,
        query.since.timestamp() if query.since else None,
        query.until.timestamp() if query.until else None,
    )


def _in_order(turns: list[Stored]) -> list[Stored]:
    by_id = {turn.result.id: turn for turn in turns}
    return [by_id[run.id] for run in in_order([turn.result.interaction for turn in turns])]
