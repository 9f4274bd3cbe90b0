"""Who may ask what. Without tokens, Host and Origin keep other sites' pages out.

This runs on every ingest request, so it imports nothing heavy and does little.
"""

import hmac
import re
from urllib.parse import quote

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from monitor.config.auth import ANONYMOUS, AuthConfig
from monitor.config.sections import is_loopback
from monitor.ingest.admission import count_unauthorized
from monitor.web import people
from monitor.web.probes import PROBE_PATHS
from monitor.web.sign_in_limit import LimitedTokens, TooManyTriesError

SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
READING_METHODS = ("GET", "HEAD")

_HOST = re.compile(r"(?:\[([0-9A-Fa-f:.]{2,45})\]|([\w.-]{1,253}))(?::[0-9]{1,5})?")
_FROM_ANOTHER_SITE = "requests from other sites are refused"

Headers = dict[bytes, bytes]


class Access:
    """Refuses strangers, and leaves the `Person` who asks in `scope["person"]`."""

    def __init__(self, app: ASGIApp, auth: AuthConfig) -> None:
        self._app, self._auth = app, auth
        self._ingest_token = auth.ingest_token and auth.ingest_token.get_secret_value().encode()
        self._bearers = LimitedTokens(auth)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http" and scope["path"] not in PROBE_PATHS:
            refusal = self._refusal(scope, dict(scope["headers"]))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        is_ingest = scope["path"].startswith("/v1/")
        if not self._ingest_token:
            scope["person"] = ANONYMOUS
            if not _names_loopback(headers.get(b"host", b"")):
                return _refuse("without tokens, Host must be loopback", 403, is_ingest)
            if _is_from_another_site(scope, headers):
                return _refuse(_FROM_ANOTHER_SITE, 403, is_ingest)
            return None
        if not is_ingest:
            return self._identify(scope, headers)
        if hmac.compare_digest(_bearer(headers), self._ingest_token):
            return None
        if _is_from_another_site(scope, headers):
            return _refuse(_FROM_ANOTHER_SITE, 403, is_ingest)
        return _refuse("the ingest token is needed, as a bearer token", 401, is_ingest)

    def _identify(self, scope: Scope, headers: Headers) -> Response | None:
        """By a bearer token, or else by the proxy's word, or else by the session cookie."""
        request, path, limit = HTTPConnection(scope), scope["path"], None
        if token := _bearer(headers):
            try:
                scope["person"] = self._bearers.holder_of(token, request)
            except TooManyTriesError as error:
                limit = JSONResponse({"error": str(error)}, 429, error.headers)
            if scope.get("person"):
                return None  # another site's page cannot make a browser add this header
        if _is_from_another_site(scope, headers):
            return _refuse(_FROM_ANOTHER_SITE, 403)
        named = people.named_by_proxy(request, self._auth.proxy)
        scope["person"] = named or people.signed_in(request, self._auth)
        if scope["person"] or path == SIGN_IN or path.startswith("/static/"):
            return None
        if b"authorization" in headers or path.startswith("/api/"):
            return limit or _refuse("the read token is needed, or your own, as a bearer token", 401)
        wanted = (quote(path).encode() + b"?" + scope["query_string"]).removesuffix(b"?")
        back = "?next=" + quote(wanted) if scope["method"] in READING_METHODS else ""
        return RedirectResponse(SIGN_IN + back, 303)


def _bearer(headers: Headers) -> bytes:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.strip() if scheme.lower() == b"bearer" else b""


def _refuse(cause: str, status: int, is_ingest: bool = False) -> Response:
    if is_ingest:
        count_unauthorized(cause)
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": cause}, status, challenge)


def _names_loopback(host: bytes) -> bool:
    found = _HOST.fullmatch(host.decode("latin-1"))
    return found is not None and is_loopback(found[1] or found[2])


def _is_from_another_site(scope: Scope, headers: Headers) -> bool:
    """Browsers send one of these two headers with every change. Other clients are no such risk."""
    if scope["method"] in READING_METHODS and b"origin" not in headers:
        return False
    if (site := headers.get(b"sec-fetch-site")) is not None:
        return site not in (b"same-origin", b"none")
    origin = headers.get(b"origin")
    return origin is not None and (
        origin.lower().partition(b"://")[2] != headers.get(b"host", b"?").lower()
    )
