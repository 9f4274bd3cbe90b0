"""An agent behind an OpenAI-compatible endpoint."""

from typing import Any

import httpx

from monitor.formats.conversation import tool_calls_in
from monitor.formats.messages import read_message
from monitor.formats.response_metadata import usage
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.replay.recording import Replay
from monitor.regression.targets.base import AgentError, Reply, conversation
from monitor.regression.targets.http import HttpTarget, under
from scorers import Message

_PATH = "/chat/completions"
_UNFINISHED = {
    "length": "the answer was cut off by the token cap",
    "content_filter": "the endpoint's content filter stopped the answer",
}


class ChatTarget(HttpTarget):
    def __init__(
        self, url: httpx.URL, model: str | None, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(url, headers)
        self._url = url if url.path.endswith(_PATH) else under(url, _PATH)
        self._settings: dict[str, Any] = {} if model is None else {"model": model}

    async def ask(
        self, case: EvalCase, history: list[Message], turn: Turn, replay: Replay | None
    ) -> Reply:
        return (await self.complete(conversation(history, turn.input)))[0]

    async def complete(self, messages: list[Any]) -> tuple[Reply, dict[str, Any]]:
        """The model's reply, and its message as the endpoint gave it."""
        try:
            answer = await self.request("POST", self._url, self._settings | {"messages": messages})
        except AgentError as error:
            if "model" in self._settings or "model" not in str(error).lower():
                raise
            raise AgentError(f"{error} (no model was named: give --model)") from None
        try:
            return _reply(answer), answer["choices"][0]["message"]
        except (LookupError, TypeError) as error:
            raise AgentError(f"the endpoint's answer is not a chat completion: {error}") from None


def _reply(answer: Any) -> Reply:
    choice = answer["choices"][0]
    message = read_message(choice["message"], "assistant")
    if message is None:
        raise TypeError("its message is not an object")
    used, made = (count if type(count) is int else None for count in usage(answer.get("usage")))
    # An agent behind the endpoint runs its tools out of sight, so no calls means unknown.
    calls = tool_calls_in([message]) or None
    error = _UNFINISHED.get(str(choice.get("finish_reason")))
    return Reply(message.text, calls, error=error, input_tokens=used, output_tokens=made)
