"""Puts the HTTP routes together. Ingest and the probes come first, and bypass FastAPI."""

import asyncio

from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from monitor.ingest.http import feedback_route, ingest_routes
from monitor.scoring.feedback import Feedback
from monitor.web.access import Access
from monitor.web.context import Services
from monitor.web.probes import probe_routes


def create_app(services: Services, feedback: Feedback) -> ASGIApp:
    routes = ingest_routes(services.ingest) + probe_routes(services.health)
    routes.append(feedback_route(feedback))
    router = Router(routes, redirect_slashes=False, default=_LazySite(services))
    return Access(router, services.config.auth)


class _LazySite:
    """Loads the pages and the API at their first request, as they are a third of the start."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._site: ASGIApp | None = None
        self._loading = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._loading:
            site = self._site = self._site or await asyncio.to_thread(self._load)
        await site(scope, receive, send)

    def _load(self) -> ASGIApp:
        from monitor.web.site import create_site

        return create_site(self._services)
