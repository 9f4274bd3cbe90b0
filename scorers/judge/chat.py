"""One request to an OpenAI-compatible endpoint, bounded in time and size."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

import httpx

from scorers.endpoint import EndpointError, HttpClient
from scorers.jsontext import loads
from scorers.judge.errors import endpoint_error
from scorers.judge.prompt import Prompt

ResponseFormat = Literal["json_schema", "json_object", "none"]

MAX_ANSWER_MB = 2
_PLAINER: dict[ResponseFormat, ResponseFormat] = {
    "json_schema": "json_object",
    "json_object": "none",
}
_UNFINISHED = {
    "length": "the judge's reply was cut off: raise judge.max_output_tokens",
    "content_filter": "the judge's content filter stopped its reply",
}


class Completion(NamedTuple):
    text: str
    fault: str | None
    """Why the text must not be read as a verdict."""
    input_tokens: int | None
    output_tokens: int | None


@dataclass
class ChatEndpoint:
    """The fields are those of the config's `judge` section."""

    base_url: str
    model: str
    api_key: str | None = field(default=None, repr=False)
    api_key_header: str | None = None
    timeout_seconds: float = 60
    max_output_tokens: int = 4000
    max_tokens_field: str = "max_completion_tokens"
    response_format: ResponseFormat = "json_schema"
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        url = urlsplit(self.base_url.strip())
        path = url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = {}
        self.api_key = (self.api_key or "").strip()
        if self.api_key and self.api_key_header:
            headers[self.api_key_header] = self.api_key
        elif self.api_key:
            headers["Authorization"] = f"Bearer {self.api_key}"
        self._url = httpx.URL(url._replace(path=path).geturl())
        self._client = HttpClient(self._url, headers, MAX_ANSWER_MB)

    async def complete(self, prompt: Prompt) -> Completion:
        """Raises EndpointError. If the response format is refused, the next call asks for less."""
        asked = self.response_format
        try:
            async with asyncio.timeout(self.timeout_seconds):
                status, headers, body = await self._client.send(
                    "POST", self._url, self._body(prompt)
                )
        except TimeoutError:
            message = f"the judge did not answer within {self.timeout_seconds:g} s"
            raise EndpointError("timeout", message) from None
        if 200 <= status < 300 and (reply := _reply(body)):
            return reply
        text = body.decode(errors="replace")
        error = endpoint_error(status, headers, self._without_key(text))
        if error.kind == "response_format" and asked not in _PLAINER:
            error = EndpointError("rejected", str(error), error.detail)
        elif error.kind == "response_format" and asked == self.response_format:
            self.response_format = _PLAINER[asked]
        raise error

    async def aclose(self) -> None:
        await self._client.aclose()

    def _without_key(self, text: str) -> str:
        # Local servers are often given a key such as "x" or "none", which is no secret.
        return text.replace(self.api_key, "…") if self.api_key and len(self.api_key) > 7 else text

    def _body(self, prompt: Prompt) -> dict[str, Any]:
        body: dict[str, Any] = {
            **self.parameters,
            "model": self.model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ],
            self.max_tokens_field: self.max_output_tokens,
        }
        if self.response_format != "none":
            body["response_format"] = {"type": self.response_format}
        if self.response_format == "json_schema":
            schema = {"name": "verdict", "strict": True, "schema": prompt.schema}
            body["response_format"]["json_schema"] = schema
        return body


def _reply(body: bytes) -> Completion | None:
    try:
        completion = loads(body)
        choice = completion["choices"][0]
        message, usage = choice["message"], completion.get("usage") or {}
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "".join([part["text"] for part in content if part.get("type") == "text"])
        fault = _UNFINISHED.get(choice.get("finish_reason"))
        if message.get("refusal"):
            fault = "the judge refused to rate this"
        read, written, total = (
            count if type(count) is int and 0 <= count < 1e9 else None
            for count in map(usage.get, ("prompt_tokens", "completion_tokens", "total_tokens"))
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    if total is not None and read is not None:
        written = max(written or 0, total - read)  # some count thinking only in the total
    return Completion(content, fault, read, written)
