"""Who is rating, and which interactions' scores the pages keep from them until they have."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property
from urllib.parse import unquote

from starlette.requests import Request

from monitor.config.auth import Person
from monitor.ratings.service import stored_name
from monitor.store import Connection
from monitor.store.ratings import InteractionKey, raters
from monitor.store.sessions import StoredSession
from monitor.web.context import Services
from scorers import Interaction

RATER_COOKIE = "agent_monitor_rater"


def rater_of(request: Request) -> str:
    """The person's own name, or else that under which this browser last rated, or nothing."""
    person: Person | None = request.scope.get("person")
    if person and person.is_named:
        return person.name
    return unquote(request.cookies.get(RATER_COOKIE, ""))


class Unrated:
    """What the reader of one page has yet to rate. Somebody who has had no task sees everything."""

    def __init__(self, request: Request) -> None:
        self._request = request

    @cached_property
    def keys(self) -> set[InteractionKey]:
        return self._read(raters.yet_to_rate)

    @cached_property
    def sessions(self) -> set[tuple[str, str]]:
        return self._read(raters.sessions_yet_to_rate)

    def _read(
        self, find: Callable[[Connection, str], set[tuple[str, str]]]
    ) -> set[tuple[str, str]]:
        rater = stored_name(rater_of(self._request))
        if not rater or self._request.scope["person"].role == "viewer":
            return set()
        services: Services = self._request.app.state.services
        with services.store.read() as conn:
            return find(conn, rater) if raters.spellings(conn, rater) else set()


UNRATED: ContextVar[Unrated] = ContextVar("unrated")
"""Of the page that is being rendered, since imported macros do not see a page's variables."""


def is_unrated(one: Interaction | InteractionKey | StoredSession) -> bool:
    if isinstance(one, StoredSession):
        return (one.agent, one.session_id) in UNRATED.get().sessions
    return ((one.agent, one.id) if isinstance(one, Interaction) else one) in UNRATED.get().keys
