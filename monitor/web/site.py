"""The pages and the API, as one FastAPI application."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from monitor.errors import InputError, NotFoundError, UnavailableError
from monitor.ingest.http import refusal_of, status_of
from monitor.web import api, pages
from monitor.web.context import Services
from monitor.web.inputs import first_fault, require_role
from monitor.web.pages.render import render
from monitor.web.sign_in_limit import LimitedTokens

SECURITY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
]


def create_site(services: Services) -> ASGIApp:
    site = FastAPI(
        title="agent-monitor",
        version=version("agent-monitor"),
        openapi_url="/api/openapi.json",
        dependencies=[Depends(require_role)],
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Addresses hold users' ids, and a monitor must not end up scoring its own requests.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    site.state.services = services
    site.state.sign_ins = LimitedTokens(services.config.auth)
    for router in (*api.ROUTERS, *pages.ROUTERS):
        site.include_router(router)
    site.add_route("/openapi.json", lambda _: JSONResponse(site.openapi()), include_in_schema=False)
    site.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in _REFUSALS:
        site.add_exception_handler(kind, _refusal)

    async def with_headers(scope: Scope, receive: Receive, send: Send) -> None:
        caching = b"no-cache" if scope["path"].startswith("/static/") else b"no-store"

        async def send_more(message: Message) -> None:
            if message["type"] == "http.response.start":
                more = [*SECURITY_HEADERS, (b"cache-control", caching)]
                message["headers"] = [*message.get("headers", ()), *more]
            await send(message)

        await site(scope, receive, send_more)

    return with_headers


_REFUSALS = (InputError, UnavailableError, RequestValidationError, HTTPException)


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = InputError(first_fault(error.errors()))
    (status, headers), body = status_of(error), refusal_of(error)
    if isinstance(error, HTTPException):
        status, headers = error.status_code, dict(error.headers or {})
        body = refusal_of(
            NotFoundError(error.detail) if status == 404 else InputError(error.detail)
        )
    if request.scope["path"].startswith(("/api/", "/v1/")):
        return JSONResponse(body, status, headers)
    response = render(request, "error.html", status, message=body["error"], error=error)
    response.headers.update(headers)
    return response
