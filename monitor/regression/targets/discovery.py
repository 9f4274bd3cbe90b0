"""Tells an ADK API server from an OpenAI-compatible endpoint."""

import re

import httpx

from monitor.errors import InputError
from monitor.regression.targets.adk import AdkTarget
from monitor.regression.targets.base import Target
from monitor.regression.targets.chat import ChatTarget
from monitor.regression.targets.http import authorization, parse_url, shown, under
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
    try:
        response = httpx.get(
            under(url, "/list-apps"), headers=authorization(), timeout=_PROBE_SECONDS
        )
    except httpx.HTTPError as error:
        raise InputError(f"cannot reach {shown(url)}: {error}") from None
    listed = decoded(response.text) if response.is_success else None
    return list(map(str, listed)) if isinstance(listed, list) else None
