"""The JSON API."""

from monitor.web.api import cases, interactions, overview, ratings

ROUTERS = (interactions.router, overview.router, cases.router, ratings.router)
