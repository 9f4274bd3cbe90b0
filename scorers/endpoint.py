"""Calls a model's or an agent's endpoint: the one HTTP client, and the one policy of retries."""

import random
import re
import ssl
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from importlib.metadata import version
from typing import Any, Literal, NamedTuple

import httpx
import msgspec

from scorers.network import NetworkSettingError, proxy_for, trusted_certificates

ErrorKind = Literal[
    "timeout", "connection", "rate_limit", "server",
    "auth", "quota", "not_found",
    "forbidden", "response_format", "rejected", "bad_reply",
]  # fmt: skip
TRANSIENT: tuple[ErrorKind, ...] = ("timeout", "connection", "rate_limit", "server")
"""These pass with time."""
PERMANENT: tuple[ErrorKind, ...] = ("auth", "quota", "not_found")
"""These meet every call until someone acts."""

MAX_RETRY_AFTER_SECONDS = 3600
MAX_PATIENCE_SECONDS = 120
"""A caller that waits in place gives up at once on a longer Retry-After."""
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.5, 16
FIRST_OPEN_SECONDS, LONGEST_OPEN_SECONDS = 60, 900


class EndpointError(Exception):
    """Its message is safe to log. `detail` is the endpoint's own, which may quote the prompt."""

    def __init__(self, kind: ErrorKind, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind, self.detail = kind, detail
        self.retry = kind in TRANSIENT or kind == "response_format"
        self.retry_after = 0.0
        self.was_sent = True
        """False if there was no connection to send the request on."""


def unsent_error(message: str) -> EndpointError:
    """The error of a request that never left, and so uses neither a try nor budget."""
    error = EndpointError("connection", message)
    error.was_sent = False
    return error


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class HttpClient:
    """Sends JSON to one host, without redirects or cookies, and bounds the size of its answers."""

    def __init__(
        self, url: httpx.URL, headers: Mapping[str, str], max_mb: int, *, keep_alive: bool = True
    ) -> None:
        self._url, self._max_mb, self._keep_alive = url, max_mb, keep_alive
        agent = f"agent-monitor/{version('agent-monitor')}"
        self._headers = httpx.Headers({"User-Agent": agent, "Accept-Encoding": "identity"})
        self._headers.update({"Content-Type": "application/json", **headers})
        # Each call takes a client to itself: a shared httpx pool costs more the larger it is.
        self._idle: list[httpx.AsyncClient] = []

    async def send(
        self, method: str, url: httpx.URL, body: Any = None, headers: Mapping[str, str] = {}
    ) -> Response:
        """Make one request, with no limit on its time. Raises EndpointError without an answer."""
        content = None if body is None else msgspec.json.encode(body)
        request = httpx.Request(method, url, headers=self._headers, content=content)
        request.headers.update(headers)
        try:
            client = self._idle.pop() if self._idle else self._new_client()
        except NetworkSettingError as error:
            raise unsent_error(str(error)) from None
        try:
            response = await client.send(request, stream=True)
            try:
                if response.status_code == 407:
                    raise httpx.ProxyError("407")
                return Response(response.status_code, response.headers, await self._read(response))
            finally:
                await response.aclose()
        except httpx.ProxyError as error:
            hint = "put its user and password in its URL" if "407" in str(error) else "see NO_PROXY"
            refusal = f"the proxy refused to reach {url.netloc.decode()} ({str(error)[:3]}): {hint}"
            raise unsent_error(refusal) from None
        except (httpx.HTTPError, OSError) as error:
            # Other errors' messages can quote a header, and so the key.
            cause = error if isinstance(error, httpx.ConnectError) else type(error).__name__
            failure = EndpointError("connection", f"no answer from {url.netloc.decode()}: {cause}")
            failure.was_sent = not isinstance(error, httpx.ConnectError)
            raise failure from None
        finally:
            self._idle.append(client)

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    async def _read(self, response: httpx.Response) -> bytes:
        body = bytearray()
        async for piece in response.aiter_raw():
            body += piece
            if len(body) > self._max_mb * 10**6:
                raise EndpointError("bad_reply", f"the endpoint's answer is over {self._max_mb} MB")
        return bytes(body)

    def _new_client(self) -> httpx.AsyncClient:
        limits = httpx.Limits(max_keepalive_connections=int(self._keep_alive))
        return httpx.AsyncClient(
            verify=self._tls,
            trust_env=False,
            proxy=proxy_for(self._url),
            limits=limits,
            timeout=None,  # each caller limits its whole call; httpx would give up after 5 s
        )

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        if self._url.scheme == "https":
            return trusted_certificates()
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # unused, and spares loading certificates


def retry_delay(error: EndpointError, failures: int, max_retries: int) -> float | None:
    """Seconds to wait after this many failures of one call, or None to give up."""
    if not error.retry or failures > max_retries:
        return None
    backoff = min(FIRST_RETRY_SECONDS * 3.0 ** (failures - 1), LONGEST_RETRY_SECONDS)
    # Spread out, so that callers do not return together.
    return error.retry_after or backoff * random.uniform(0.75, 1)


def retry_after(headers: Mapping[str, str], seconds_in_body: str = "") -> float:
    """The seconds that an answer asks its caller to wait, or 0."""
    after = headers.get("retry-after", "")
    for text, unit in (
        (headers.get("retry-after-ms", ""), 0.001),
        (after, 1),
        (seconds_in_body, 1),
    ):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
            return min(float(text) * unit, MAX_RETRY_AFTER_SECONDS)
    try:
        date = parsedate_tz(after)
        return min(max(mktime_tz(date) - time.time(), 0), MAX_RETRY_AFTER_SECONDS) if date else 0
    except (ValueError, OverflowError):
        return 0


class CircuitBreaker:
    """Holds back every call while the endpoint has asked for a wait, or cannot answer any."""

    def __init__(self) -> None:
        self.cause: EndpointError | None = None
        """The error that last opened it, until a call succeeds."""
        self._until = 0.0
        self._open_seconds = FIRST_OPEN_SECONDS

    @property
    def seconds_left(self) -> float:
        return max(self._until - time.monotonic(), 0)

    @property
    def is_permanent(self) -> bool:
        return self.cause is not None and self.cause.kind in PERMANENT

    def record_failure(self, error: EndpointError, at_least: float = 0) -> None:
        seconds = max(error.retry_after, at_least)
        if error.kind in PERMANENT and not (self.seconds_left and self.is_permanent):
            seconds = max(seconds, self._open_seconds)
            self._open_seconds = min(2 * self._open_seconds, LONGEST_OPEN_SECONDS)
        if seconds > self.seconds_left:
            self.cause, self._until = error, time.monotonic() + seconds

    def record_success(self) -> None:
        """A call that began before the breaker opened does not close it."""
        if not self.seconds_left:
            self.cause, self._open_seconds = None, FIRST_OPEN_SECONDS
