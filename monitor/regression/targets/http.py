"""What the targets behind a URL share."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx

from monitor.errors import InputError
from monitor.regression.targets.base import AgentError, Target
from scorers.jsontext import loads

KEY_VARIABLE = "AGENT_MONITOR_AGENT_API_KEY"
MAX_REPLY_BYTES = 50_000_000

_PAUSES_WHEN_THROTTLED = (1, 2, 4, 8)


def parse_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL as error:
        raise InputError(f"the agent's URL is not valid: {error}") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError("the agent's URL must be of the form http(s)://host/path")
    return url.copy_with(path=url.path.rstrip("/"))


def under(url: httpx.URL, path: str) -> httpx.URL:
    return url.copy_with(path=url.path.rstrip("/") + path)


def shown(url: httpx.URL) -> str:
    """Without the parts that may hold a key."""
    return str(url.copy_with(userinfo=b"", query=None))


def authorization(key: str | None = None) -> dict[str, str]:
    key = (key or os.environ.get(KEY_VARIABLE, "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("the agent's API key holds a character that no header can carry")
    return {"Authorization": f"Bearer {key}"} if key else {}


class HttpTarget(Target):
    def __init__(self, url: httpx.URL, key: str | None = None) -> None:
        self.name = shown(url)
        self._headers = authorization(key)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        # The runner limits both calls and time. No connection is used twice: uvicorn drops one
        # after an agent's exception, which would fail whichever case took it next.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        client = httpx.AsyncClient(headers=self._headers, timeout=None, limits=limits)
        async with client as self._client:
            yield

    async def request(self, method: str, url: httpx.URL, body: Any = None) -> Any:
        """The decoded answer. Only a 429 is retried: any other failure is the agent's."""
        for pause in (*_PAUSES_WHEN_THROTTLED, None):
            status, content = await self._send(method, url, body)
            if status != 429 or pause is None:
                break
            await asyncio.sleep(pause)
        if not 200 <= status < 300:
            said = content[:1000].decode(errors="replace")
            for value in self._headers.values():
                said = said.replace(value.removeprefix("Bearer "), "…")
            raise AgentError(f"{shown(url)} answered {status}: {said}")
        try:
            return loads(content or b"null")
        except ValueError:
            raise AgentError(f"{shown(url)} did not answer in JSON") from None

    async def _send(self, method: str, url: httpx.URL, body: Any) -> tuple[int, bytes]:
        content = bytearray()
        try:
            async with self._client.stream(method, url, json=body) as response:
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise AgentError(f"its answer is over {MAX_REPLY_BYTES // 10**6} MB")
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise AgentError(f"the request to {shown(url)} failed: {cause}") from None
        return response.status_code, bytes(content)
