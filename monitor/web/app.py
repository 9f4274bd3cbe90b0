"""Puts the HTTP routes together. Ingest and the probes come first, and bypass FastAPI."""

from starlette.routing import Router
from starlette.types import ASGIApp

from monitor.pipeline.feedback import Feedback
from monitor.web.access import Access
from monitor.web.context import Services
from monitor.web.feedback import feedback_route
from monitor.web.ingest import ingest_routes
from monitor.web.probes import probe_routes
from monitor.web.site import create_site


def create_app(services: Services, feedback: Feedback) -> ASGIApp:
    routes = ingest_routes(services.ingest) + probe_routes(services.health)
    routes.append(feedback_route(feedback))
    router = Router(routes, redirect_slashes=False, default=create_site(services))
    return Access(router, services.config.auth)
