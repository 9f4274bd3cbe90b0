"""The JSON API."""

from monitor.web.api import cases, causes, decisions, interactions, overview, ratings, sessions

ROUTERS = (
    interactions.router,
    sessions.router,
    overview.router,
    causes.router,
    cases.router,
    ratings.router,
    decisions.router,
)
