"""Tells an ADK API server from an OpenAI-compatible endpoint."""

import asyncio
import re
from contextlib import aclosing

import httpx

from monitor.errors import InputError
from monitor.regression.targets.adk import AdkTarget
from monitor.regression.targets.base import Target, run_to_end
from monitor.regression.targets.chat import ChatTarget
from monitor.regression.targets.http import MAX_ANSWER_MB, authorization, parse_url, shown, under
from scorers.endpoint import EndpointError, HttpClient, Response
from scorers.jsontext import decoded

_PROBE_SECONDS = 30


def target_at(text: str, model: str | None) -> Target:
    url = parse_url(text)
    if re.search(r"/(v1|chat/completions)$", url.path):
        return ChatTarget(url, model)
    if named := re.fullmatch("(.*)/apps/([^/]+)", url.path):
        server, apps = url.copy_with(path=named[1]), [named[2]]
    elif (listed := _apps_at(url)) is not None:
        server, apps = url, listed
    else:
        return ChatTarget(url, model)
    if model is not None:
        raise InputError("an ADK API server chooses its own model")
    return AdkTarget(server, apps)


def _apps_at(url: httpx.URL) -> list[str] | None:
    """The apps of an ADK API server, or None if something else answers."""

    async def ask() -> Response:
        client = HttpClient(url, authorization(), MAX_ANSWER_MB)
        async with aclosing(client), asyncio.timeout(_PROBE_SECONDS):
            return await client.send("GET", under(url, "/list-apps"))

    try:
        status, _, body = run_to_end(ask())
    except (EndpointError, TimeoutError) as error:
        raise InputError(f"cannot reach {shown(url)}: {str(error) or 'it timed out'}") from None
    listed = decoded(body.decode(errors="replace")) if status == 200 else None
    return list(map(str, listed)) if isinstance(listed, list) else None
