"""An agent behind `adk api_server`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx

from monitor.formats.messages import read_content
from monitor.regression.evalsets.adk import agent_calls
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.evalsets.schema import snake_case
from monitor.regression.replay.recording import Replay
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

        async def ask(history: list[Message], turn: Turn, replay: Replay | None) -> Reply:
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
    if not isinstance(answer, list) or not all(isinstance(event, dict) for event in answer):
        raise AgentError("the server's answer is not a list of events")
    events = [{snake_case(k): v for k, v in e.items()} for e in answer if not e.get("partial")]
    messages = [read_content("assistant", event.get("content")) for event in events]
    texts = [message.text for message in messages if not (message.calls or message.results)]
    output = next(filter(None, reversed(texts)), None)
    return Reply(output, agent_calls(messages), error=_error(events))


def _error(events: list[dict[str, Any]]) -> str | None:
    """An error that a later event recovered from does not count."""
    for event in reversed(events):
        if error := event.get("error_message") or event.get("error_code"):
            return str(error)
        if event.get("content"):
            break
    return None
