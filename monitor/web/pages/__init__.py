"""The review pages."""

from monitor.web.pages import (
    alerts,
    cases,
    causes,
    decisions,
    interactions,
    overview,
    ratings,
    sessions,
    sign_in,
)

ROUTERS = (
    overview.router,
    alerts.router,
    interactions.router,
    sessions.router,
    causes.router,
    cases.router,
    ratings.router,
    decisions.router,
    sign_in.router,
)
