"""POSTs to one URL over kept connections, without redirects, cookies or `.netrc`."""

import ssl
from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import version
from urllib.request import getproxies, proxy_bypass

import httpx

from scorers.judge.errors import JudgeError

MAX_BODY_BYTES = 2_000_000


class Connections:
    """Each call takes a transport to itself: a shared httpx pool costs more the larger it is."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._url = httpx.URL(url)
        agent = f"agent-monitor/{version('agent-monitor')}"
        self._headers = httpx.Headers(
            {"User-Agent": agent, "Accept-Encoding": "identity", **headers}
        )
        self._idle: list[httpx.AsyncHTTPTransport] = []

    async def post(self, content: bytes) -> tuple[int, Mapping[str, str], bytes]:
        request = httpx.Request("POST", self._url, headers=self._headers, content=content)
        transport = self._idle.pop() if self._idle else self._new_transport()
        try:
            response = await transport.handle_async_request(request)
            body = bytearray()
            try:
                async for piece in response.aiter_raw():
                    body += piece
                    if len(body) > MAX_BODY_BYTES:
                        raise JudgeError("bad_reply", "the judge's answer is over 2 MB")
            finally:
                await response.aclose()
        except (httpx.TransportError, OSError) as error:
            # Other errors' messages can quote a header, and so the key.
            cause = error if isinstance(error, httpx.ConnectError) else type(error).__name__
            message = f"no answer from the judge at {self._url.netloc.decode()}: {cause}"
            failure = JudgeError("connection", message)
            failure.was_sent = not isinstance(error, httpx.ConnectError)
            raise failure from None
        finally:
            self._idle.append(transport)
        return response.status_code, response.headers, bytes(body)

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    def _new_transport(self) -> httpx.AsyncHTTPTransport:
        return httpx.AsyncHTTPTransport(verify=self._tls, proxy=self._proxy)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        if self._url.scheme == "https":
            return httpx.create_ssl_context()
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # unused, and spares loading certificates

    @cached_property
    def _proxy(self) -> str | None:
        host = self._url.host
        if host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(host):
            return None
        proxy = getproxies().get(self._url.scheme)
        return proxy if proxy is None or "://" in proxy else f"http://{proxy}"
