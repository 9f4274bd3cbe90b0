"""The JSON API."""

from monitor.web.api import cases, interactions, overview, ratings, sessions

ROUTERS = (interactions.router, sessions.router, overview.router, cases.router, ratings.router)
