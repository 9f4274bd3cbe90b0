"""What the targets behind a URL share."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from itertools import count
from typing import Any, ClassVar

import httpx

from monitor.errors import InputError
from monitor.regression.targets.base import AgentError, Target
from scorers.endpoint import (
    MAX_PATIENCE_SECONDS,
    EndpointError,
    HttpClient,
    retry_after,
    retry_delay,
)
from scorers.jsontext import loads

KEY_VARIABLE = "AGENT_MONITOR_AGENT_API_KEY"

MAX_ANSWER_MB = 50
MAX_RETRIES = 4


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


def authorization(key: str | None = None, header: str | None = None) -> dict[str, str]:
    key = (key or os.environ.get(KEY_VARIABLE, "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("the agent's API key holds a character that no header can carry")
    if key and header:
        return {header: key}
    return {"Authorization": f"Bearer {key}"} if key else {}


class HttpTarget(Target):
    retried: ClassVar[tuple[int, ...]] = (429,)
    """Any other failure is the agent's."""

    def __init__(self, url: httpx.URL, headers: dict[str, str] | None = None) -> None:
        self.name = shown(url)
        self._headers = headers or authorization()
        # uvicorn drops a connection after an agent's exception, which would fail the next case.
        self._client = HttpClient(url, self._headers, MAX_ANSWER_MB, keep_alive=False)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with aclosing(self._client):
            yield

    async def request(self, method: str, url: httpx.URL, body: Any = None) -> Any:
        """The decoded answer."""
        for failures in count(1):
            try:
                status, headers, content = await self._client.send(method, url, body)
            except EndpointError as error:
                raise AgentError(f"the request to {shown(url)} failed: {error}") from None
            if status not in self.retried:
                break
            throttled = EndpointError("rate_limit", "the endpoint is busy")
            throttled.retry_after = retry_after(headers)
            delay = retry_delay(throttled, failures, MAX_RETRIES)
            if delay is None or delay > MAX_PATIENCE_SECONDS:
                break
            await asyncio.sleep(delay)
        if not 200 <= status < 300:
            said = content[:1000].decode(errors="replace")
            for value in self._headers.values():
                said = said.replace(value.removeprefix("Bearer "), "…")
            raise AgentError(f"{shown(url)} answered {status}: {said}")
        try:
            return loads(content or b"null")
        except ValueError:
            raise AgentError(f"{shown(url)} did not answer in JSON") from None
