"""The review pages."""

from monitor.web.pages import cases, interactions, overview, ratings, sign_in

ROUTERS = (overview.router, interactions.router, cases.router, ratings.router, sign_in.router)
