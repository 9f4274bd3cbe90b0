"""The JSON API."""

from monitor.web.api import cases, interactions, overview, ratings, schema

ROUTERS = (interactions.router, overview.router, cases.router, ratings.router, schema.router)
