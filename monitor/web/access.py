"""Who may ask what. Without tokens, Host and Origin keep other sites' pages out."""

import hmac
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from monitor.config.service import AuthConfig, is_loopback
from monitor.web.probes import PROBE_PATHS


class Access:
    def __init__(self, app: ASGIApp, auth: AuthConfig) -> None:
        self._app, self._auth = app, auth

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http" and scope["path"] not in PROBE_PATHS:
            refusal = self._refusal(scope["path"], Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        token = self._auth.ingest_token if path.startswith("/v1/") else self._auth.read_token
        if token is None:
            if not is_loopback(urlsplit(f"//{host}").hostname or ""):
                return JSONResponse({"error": "without tokens, Host must be loopback"}, 403)
            if headers.get("origin", f"http://{host}") != f"http://{host}":
                return JSONResponse({"error": "requests from other sites are refused"}, 403)
        elif not hmac.compare_digest(
            headers.get("authorization", "").encode(), f"Bearer {token.get_secret_value()}".encode()
        ):
            return JSONResponse({"error": "a valid bearer token is needed"}, 401)
        return None
