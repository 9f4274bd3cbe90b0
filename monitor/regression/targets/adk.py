"""An agent behind `adk api_server`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx

from monitor.errors import InputError
from monitor.regression.evalsets.content import calls_in, parts_of_kind, text_of
from monitor.regression.evalsets.fields import Fields, each
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.targets.base import AgentError, Ask, Reply
from monitor.regression.targets.http import HttpTarget, under
from scorers import Message

_CLEAN_UP_SECONDS = 10


class AdkTarget(HttpTarget):
    takes_history = False

    def __init__(self, server: httpx.URL, apps: list[str]) -> None:
        super().__init__(server)
        self._server, self._apps = server, apps

    @asynccontextmanager
    async def session(self, case: EvalCase) -> AsyncIterator[Ask]:
        app, user = self._app_of(case), _segment(case.user_id)
        sessions = under(self._server, f"/apps/{app}/users/{user}/sessions")
        created = await self.request("POST", sessions, {"state": case.state})
        if not isinstance(created, dict) or not isinstance(created.get("id"), str):
            raise AgentError(f"{self.name} did not create a session, as an ADK server would")
        address = {"appName": app, "userId": user, "sessionId": created["id"]}

        async def ask(history: list[Message], turn: Turn) -> Reply:
            message = {"newMessage": {"role": "user", "parts": [{"text": turn.input}]}}
            events = await self.request("POST", under(self._server, "/run"), address | message)
            return _reply(events)

        try:
            yield ask
        finally:
            with suppress(AgentError, TimeoutError):
                async with asyncio.timeout(_CLEAN_UP_SECONDS):
                    await self.request("DELETE", under(sessions, f"/{_segment(created['id'])}"))

    def _app_of(self, case: EvalCase) -> str:
        if len(self._apps) == 1:
            return self._apps[0]
        if case.agent not in self._apps:
            apps = ", ".join(self._apps) or "none"
            raise AgentError(
                f"the server has no app {case.agent!r} (it has {apps}); "
                f"name one as {self.name.rstrip('/')}/apps/NAME"
            )
        return case.agent


def _segment(text: str) -> str:
    """A name from a file must stay one segment of the URL's path."""
    return text.translate(str.maketrans("/\\?#%", "_____")).strip(".") or "_"


def _reply(answer: Any) -> Reply:
    if not isinstance(answer, list):
        raise AgentError("the server's answer is not a list of events")
    try:
        events = [event for event in each(answer, "events") if not event.get("partial", bool)]
        contents = [event.child("content") for event in events]
        texts = [text_of(content) for content in contents if not _is_about_tools(content)]
        output = next(filter(None, reversed(texts)), None)
        return Reply(output, calls_in(contents), error=_error(events))
    except InputError as error:
        raise AgentError(f"the server's events cannot be read: {error}") from None


def _is_about_tools(content: Fields) -> bool:
    return any(parts_of_kind([content], kind) for kind in ("function_call", "function_response"))


def _error(events: list[Fields]) -> str | None:
    """An error that a later event recovered from does not count."""
    for event in reversed(events):
        if error := event.get("error_message", str) or event.get("error_code", str):
            return error
        if "content" in event:
            break
    return None
