"""Finds stored interactions for the API and the pages alike."""

from decimal import Decimal

from monitor.errors import AmbiguousError, NotFoundError
from monitor.store import results, search
from monitor.store.results import Stored
from monitor.store.sql import as_key
from monitor.web.context import Services
from monitor.web.inputs import Search, SessionPage


def as_stored(services: Services, typed: str | None) -> str | None:
    """An agent or a version as the store holds it."""
    return None if typed is None else services.recorder.privacy.key(typed)


def runs(services: Services, key: str, agent: str | None) -> list[Stored]:
    """The interaction with this id, or the runs of this trace. Never empty."""
    with services.store.read() as conn:
        found = results.find(conn, services.recorder.privacy.key(key), as_stored(services, agent))
    if not found:
        reason, detail = services.pipeline.why_not_scored(key) or (None, "no such interaction")
        raise NotFoundError(detail, reason)
    return found


def find_interactions(services: Services, query: Search) -> tuple[list[Stored], str | None]:
    """A page of matches, and the cursor of the next."""
    wanted = search.Filter(
        as_stored(services, query.agent),
        as_stored(services, query.version),
        query.dimension and as_key(query.dimension),
        query.outcome,
        query.since.timestamp() if query.since else None,
        query.until.timestamp() if query.until else None,
    )
    before = None
    if query.cursor is not None:
        time, _, seq = query.cursor.partition("_")
        before = float(time), int(seq)
    with services.store.read() as conn:
        found, last = search.newest(conn, wanted, query.limit, before)
    return found, last and f"{Decimal(repr(last[0])):f}_{last[1]}"


def session(services: Services, key: str, query: SessionPage) -> tuple[list[Stored], int]:
    """A page of a session's turns, and how many it has."""
    session_id, wanted = services.recorder.privacy.key(key), as_stored(services, query.agent)
    with services.store.read() as conn:
        lengths = search.session_lengths(conn, session_id)
        agents = [agent for agent in lengths if wanted in (None, agent)]
        if not agents:
            raise NotFoundError("no such session")
        if len(agents) > 1:
            raise AmbiguousError(agents)
        turns = search.of_session(conn, agents[0], session_id, query.limit, query.cursor)
        return turns, lengths[agents[0]]


def is_session(services: Services, key: str) -> bool:
    """True if a session has this id, and no interaction or trace."""
    stored = services.recorder.privacy.key(key)
    with services.store.read() as conn:
        try:
            return not results.find(conn, stored) and bool(search.session_lengths(conn, stored))
        except AmbiguousError:
            return False
