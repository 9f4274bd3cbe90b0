"""Finds stored interactions for the API and the pages alike."""

from decimal import Decimal

from monitor.errors import NotFoundError
from monitor.store import results, search
from monitor.store.results import Stored
from monitor.store.sql import as_key
from monitor.web.context import Services
from monitor.web.inputs import Search


def label(services: Services, typed: str | None) -> str | None:
    """An agent or a version as the store holds it."""
    return None if typed is None else services.recorder.privacy.key(typed)


def runs(services: Services, key: str) -> list[Stored]:
    """The interaction with this id, or the runs of this trace. Never empty."""
    with services.store.read() as conn:
        found = results.find(conn, services.recorder.privacy.key(key))
    if not found:
        reason, detail = services.pipeline.why_not_scored(key) or (None, "no such interaction")
        raise NotFoundError(detail, reason)
    return found


def find_interactions(services: Services, query: Search) -> tuple[list[Stored], str | None]:
    """A page of matches, and the cursor of the next."""
    wanted = search.Filter(
        label(services, query.agent),
        label(services, query.version),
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


def session(services: Services, key: str, limit: int, offset: int) -> tuple[list[Stored], int]:
    """A page of a session's turns, and how many it has."""
    session_id = services.recorder.privacy.key(key)
    with services.store.read() as conn:
        if not (length := search.session_length(conn, session_id)):
            raise NotFoundError("no such session")
        return search.of_session(conn, session_id, limit, offset), length


def is_session(services: Services, key: str) -> bool:
    """True if a session has this id, and no interaction or trace."""
    stored = services.recorder.privacy.key(key)
    with services.store.read() as conn:
        return not results.find(conn, stored) and bool(search.of_session(conn, stored, 1))
