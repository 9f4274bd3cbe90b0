"""Who may ask what. Without tokens, Host and Origin keep other sites' pages out.

This runs on every ingest request, so it imports nothing heavy and does little.
"""

import hmac
import re
import time
from urllib.parse import quote

from pydantic import SecretStr
from starlette.requests import cookie_parser
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from monitor.config.sections import AuthConfig, is_loopback
from monitor.ingest.admission import count_unauthorized
from monitor.web.probes import PROBE_PATHS

SIGN_IN = "/sign-in"
SESSION_COOKIE = "agent_monitor_session"
SESSION_SECONDS = 7 * 24 * 3600

_HOST = re.compile(r"(?:\[([0-9A-Fa-f:.]{2,45})\]|([\w.-]{1,253}))(?::[0-9]{1,5})?")
_SESSION = re.compile(r"([0-9]{1,12})\.[0-9a-f]{64}")

Headers = dict[bytes, bytes]


class Access:
    def __init__(self, app: ASGIApp, auth: AuthConfig) -> None:
        self._app, self._auth = app, auth

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http" and scope["path"] not in PROBE_PATHS:
            refusal = self._refusal(scope, dict(scope["headers"]))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        path, is_change = scope["path"], scope["method"] not in ("GET", "HEAD")
        is_ingest = path.startswith("/v1/")
        token = self._auth.ingest_token if is_ingest else self._auth.read_token
        if token is None and not _names_loopback(headers.get(b"host", b"")):
            return _refuse("without tokens, Host must be loopback", 403, is_ingest)
        scheme, _, presented = headers.get(b"authorization", b"").partition(b" ")
        if token is not None and scheme.lower() == b"bearer" and is_token(presented, token):
            return None  # another site's page cannot make a browser add this header
        if (is_change or b"origin" in headers) and _is_from_another_site(headers):
            return _refuse("requests from other sites are refused", 403, is_ingest)
        if token is None or path == SIGN_IN or path.startswith("/static/"):
            return None
        if not is_ingest and _is_signed_in(headers, token):
            return None
        if is_ingest or presented or path.startswith("/api/"):
            message = f"the {'ingest' if is_ingest else 'read'} token is needed, as a bearer token"
            return _refuse(message, 401, is_ingest)
        wanted = quote(path).encode() + b"?" + scope["query_string"]
        back = "" if is_change else "?next=" + quote(wanted.removesuffix(b"?"))
        return RedirectResponse(SIGN_IN + back, 303)


def _refuse(cause: str, status: int, is_ingest: bool) -> Response:
    if is_ingest:
        count_unauthorized(cause)
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": cause}, status, challenge)


def is_token(presented: bytes, token: SecretStr) -> bool:
    return hmac.compare_digest(presented.strip(), token.get_secret_value().encode())


def new_session(token: SecretStr) -> str:
    """A cookie's value. Any replica can check it, and a new token ends every session."""
    return _signed(int(time.time()) + SESSION_SECONDS, token)


def _signed(expires: int, token: SecretStr) -> str:
    signature = hmac.digest(token.get_secret_value().encode(), b"session %d" % expires, "sha256")
    return f"{expires}.{signature.hex()}"


def _is_signed_in(headers: Headers, token: SecretStr) -> bool:
    cookies = cookie_parser(headers.get(b"cookie", b"").decode("latin-1"))
    found = _SESSION.fullmatch(cookies.get(SESSION_COOKIE, ""))
    if found is None or int(found[1]) < time.time():
        return False
    return hmac.compare_digest(found[0], _signed(int(found[1]), token))


def _names_loopback(host: bytes) -> bool:
    found = _HOST.fullmatch(host.decode("latin-1"))
    return found is not None and is_loopback(found[1] or found[2])


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers send one of these two headers with every change. Other clients are no such risk."""
    if (site := headers.get(b"sec-fetch-site")) is not None:
        return site not in (b"same-origin", b"none")
    origin = headers.get(b"origin")
    return origin is not None and (
        origin.lower().partition(b"://")[2] != headers.get(b"host", b"?").lower()
    )
