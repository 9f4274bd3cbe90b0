"""Puts the HTTP routes together."""

import asyncio

from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from monitor.pipeline.feedback import Feedback
from monitor.web.access import Access
from monitor.web.context import Services
from monitor.web.feedback import feedback_route
from monitor.web.ingest import ingest_routes
from monitor.web.probes import probe_routes


class LateSite:
    """The API and the pages, loaded on first use: ingest need not wait for FastAPI and Jinja."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._site: asyncio.Future[ASGIApp] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._site is None:
            self._site = asyncio.ensure_future(asyncio.to_thread(self._load))
        await (await asyncio.shield(self._site))(scope, receive, send)

    def _load(self) -> ASGIApp:
        from monitor.web.site import create_site

        return create_site(self._services)


def create_app(services: Services, feedback: Feedback) -> ASGIApp:
    routes = ingest_routes(services.ingest) + probe_routes(services.health)
    routes.append(feedback_route(feedback))
    router = Router(routes, redirect_slashes=False, default=LateSite(services))
    return Access(router, services.config.auth)
