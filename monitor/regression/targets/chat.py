"""An agent behind an OpenAI-compatible endpoint."""

from typing import Any

import httpx

from monitor.errors import InputError
from monitor.regression.evalsets.fields import Fields
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.evalsets.recorded import tool_calls
from monitor.regression.targets.base import AgentError, Reply, conversation
from monitor.regression.targets.http import HttpTarget, under
from scorers import Message

_PATH = "/chat/completions"


class ChatTarget(HttpTarget):
    def __init__(self, url: httpx.URL, model: str | None, key: str | None = None) -> None:
        super().__init__(url, key)
        self._url = url if url.path.endswith(_PATH) else under(url, _PATH)
        self._settings: dict[str, Any] = {} if model is None else {"model": model}

    async def ask(self, case: EvalCase, history: list[Message], turn: Turn) -> Reply:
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
            return _reply(Fields(answer, "it")), answer["choices"][0]["message"]
        except (InputError, LookupError, TypeError) as error:
            raise AgentError(f"the endpoint's answer is not a chat completion: {error}") from None


def _reply(answer: Fields) -> Reply:
    answer.require("choices", list)
    message = answer.children("choices")[0].child("message")
    if isinstance(message.values.get("content"), list):
        text: str | None = "".join(p.get("text", str) or "" for p in message.children("content"))
    else:
        text = message.get("content", str) or message.get("refusal", str)
    usage = answer.child("usage").values
    tokens = [usage.get(key) for key in ("prompt_tokens", "completion_tokens")]
    used, made = (count if isinstance(count, int) else None for count in tokens)
    # An agent behind the endpoint runs its tools out of sight, so no calls means unknown.
    calls = tool_calls(message, "tool_calls") or None
    return Reply(text, calls, input_tokens=used, output_tokens=made)
