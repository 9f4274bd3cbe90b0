"""Finds stored interactions for the API and the pages alike."""

from decimal import Decimal
from typing import Literal, NamedTuple

from monitor.errors import AmbiguousError, NotFoundError
from monitor.store import results, search, session_turns, sessions
from monitor.store.results import Stored
from monitor.store.sessions import StoredSession
from monitor.store.sql import as_key
from monitor.web.context import Services
from monitor.web.inputs import Filters, Search, SessionPage, SessionSearch
from monitor.web.no_result import why_no_result
from scorers.text import folded_words


def as_stored(services: Services, typed: str | None) -> str | None:
    """An agent or a version as the store holds it."""
    return None if typed is None else services.recorder.privacy.key(typed)


def runs(services: Services, key: str, agent: str | None) -> list[Stored]:
    """The interaction with this id, or the runs of this trace. Never empty."""
    with services.store.read() as conn:
        found = results.find(conn, services.recorder.privacy.key(key), as_stored(services, agent))
    if not found:
        raise why_no_result(services, key)
    return found


def find_interactions(services: Services, query: Search) -> tuple[list[Stored], str | None]:
    """A page of matches, and the cursor of the next."""
    before = None
    if query.cursor is not None:
        time, _, seq = query.cursor.partition("_")
        before = float(time), int(seq)
    wanted = _filter(services, query)._replace(
        labels=[_label_as_stored(services, label) for label in query.label],
        tool=query.tool,
        cause=query.cause,
        words=folded_words(query.q or ""),
    )
    with services.store.read() as conn:
        found, last = search.newest(conn, wanted, query.limit, before)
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
        turns = session_turns.page(conn, found.agent, session_id, query.limit, query.cursor)
        return found, turns, sessions.count_turns(conn, found.agent, session_id)


class Match(NamedTuple):
    kind: Literal["interaction", "session"]
    agent: str


def matches(services: Services, key: str) -> list[Match]:
    """Everything that has this id. A trace counts as its interactions."""
    stored = services.recorder.privacy.key(key)
    with services.store.read() as conn:
        try:
            agents = sorted({one.result.interaction.agent for one in results.find(conn, stored)})
        except AmbiguousError as error:
            agents = error.agents
        found = [Match("interaction", agent) for agent in agents]
        return found + [Match("session", a) for a, _ in sorted(sessions.with_ids(conn, [stored]))]


def _label_as_stored(services: Services, typed: str) -> str:
    privacy = services.recorder.privacy
    name, _, value = typed.partition(":")
    return f"{privacy.key(name)}:{as_key(privacy.redactor.start().label(name, value))}"


def _filter(services: Services, query: Filters) -> search.Filter:
    return search.Filter(
        as_stored(services, query.agent),
        as_stored(services, query.version),
        query.dimension and as_key(query.dimension),
        query.outcome,
        query.since.timestamp() if query.since else None,
        query.until.timestamp() if query.until else None,
        as_stored(services, query.model),
    )
