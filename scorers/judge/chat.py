"""One request to an OpenAI-compatible endpoint, bounded in time and size."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx

from scorers.endpoint import PERMANENT, TRANSIENT, EndpointError, HttpClient, unsent_error
from scorers.jsontext import loads
from scorers.judge.errors import REFUSED_KEY, REFUSED_TEXT, endpoint_error, is_failed_generation
from scorers.judge.prompt import Prompt
from scorers.judge.structured import ResponseFormat, StructuredOutput

MAX_ANSWER_MB = 2
SMALLEST_CONTEXT = 1024

_HARMLESS = Prompt("Answer in one word.", "What is 2 + 2?", {})
# Tokenizers do not join these pieces, so a text has at least about as many tokens.
_PIECES = re.compile(r"[^\w\s]?[^\W\d]+|\d{1,3}|[^\w\s]+")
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
    is_from_ollama: bool = False


@dataclass
class ChatEndpoint:
    """The fields are those of the config's `judge` section."""

    base_url: str
    model: str
    api_key: str | None = field(default=None, repr=False)
    api_key_file: Path | None = None
    api_key_header: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout_seconds: float = 60
    max_output_tokens: int = 4000
    max_tokens_field: str = "max_completion_tokens"
    response_format: ResponseFormat = "json_schema"
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        url = urlsplit(self.base_url.strip())
        path = url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._url = httpx.URL(url._replace(path=path).geturl())
        self._client = HttpClient(self._url, self.headers, MAX_ANSWER_MB)
        self.structured_output = StructuredOutput(self.response_format)

    async def complete(self, prompt: Prompt) -> Completion:
        """Raises EndpointError. If the response format is refused, the next call asks for less."""
        asked = self.structured_output.format_for(prompt)
        reply = await self._request(prompt, asked)
        self.structured_output.record_success(asked)
        if reply.is_from_ollama:  # it takes the newer name, and ignores it
            self.max_tokens_field = "max_tokens"
        if reply.input_tokens and _was_cut(prompt, reply.input_tokens):
            return reply._replace(
                fault=f"the judge's server cut the prompt to {reply.input_tokens:,} tokens: "
                "raise its context length, or lower judge.max_input_chars"
            )
        return reply

    async def explain_refusal(self) -> tuple[EndpointError, Completion | None]:
        """What a `forbidden` call was refused for, and the reply that showed it.

        A 403 can mean a bad key or one flagged text. A call with nobody's text tells them apart.
        """
        try:
            reply = await self._request(_HARMLESS, "none")
        except EndpointError as error:
            if error.kind == "forbidden":
                return EndpointError("auth", f"{REFUSED_KEY} (HTTP 403)"), None
            if error.kind in (*TRANSIENT, *PERMANENT):
                return error, None
            reply = None
        return EndpointError("rejected", f"{REFUSED_TEXT} (HTTP 403)"), reply

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _request(self, prompt: Prompt, asked: ResponseFormat) -> Completion:
        key = self._key()
        value = key if self.api_key_header else f"Bearer {key}"
        credentials = {self.api_key_header or "Authorization": value} if key else {}
        try:
            async with asyncio.timeout(self.timeout_seconds):
                status, headers, body = await self._client.send(
                    "POST", self._url, self._body(prompt, asked), credentials
                )
        except TimeoutError:
            message = f"the judge did not answer within {self.timeout_seconds:g} s"
            raise EndpointError("timeout", message) from None
        if 200 <= status < 300 and (reply := _reply(body)):
            return reply
        text = body.decode(errors="replace")
        # Local servers are often given a key such as "x" or "none", which is no secret.
        for secret in filter(lambda value: len(value) > 7, (key, *self.headers.values())):
            text = text.replace(secret, "…")
        error = endpoint_error(status, headers, text, prompt.user)
        if error.kind != "response_format":
            raise error
        if asked == "none":
            raise EndpointError("rejected", str(error), error.detail)
        self.structured_output.record_refusal(prompt, asked, is_offered=is_failed_generation(text))
        raise error

    def _key(self) -> str:
        try:
            return current_key(self.api_key, self.api_key_file)
        except ValueError as error:
            raise unsent_error(str(error)) from None

    def _body(self, prompt: Prompt, asked: ResponseFormat) -> dict[str, Any]:
        body: dict[str, Any] = {
            **self.parameters,
            "model": self.model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ],
            self.max_tokens_field: self.max_output_tokens,
        }
        if asked != "none":
            body["response_format"] = {"type": asked}
        if asked == "json_schema":
            schema = {"name": "verdict", "strict": True, "schema": prompt.schema}
            body["response_format"]["json_schema"] = schema
        return body


def current_key(key: str | None, file: Path | None) -> str:
    """The file is read each time, since another program renews it. Raises ValueError."""
    if file is None:
        return (key or "").strip()
    try:
        key = file.read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise ValueError(f"judge.api_key_file cannot be read: {error.strerror}") from None
    if not re.fullmatch("[ -~]+", key):
        raise ValueError("judge.api_key_file must hold the key alone, on one line")
    return key


def _reply(body: bytes) -> Completion | None:
    try:
        completion = loads(body)
        choice = completion["choices"][0]
        if choice.get("error") or completion.get("error"):
            return None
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
    is_from_ollama = completion.get("system_fingerprint") == "fp_ollama"
    return Completion(content, fault, read, written, is_from_ollama)


def _was_cut(prompt: Prompt, tokens_read: int) -> bool:
    """Whether the server reports fewer tokens than the prompt can have.

    Ollama cuts a prompt to its context, a power of two, or to half of it, and reports no error.
    """
    if tokens_read < SMALLEST_CONTEXT - 8:
        return False
    if (tokens_read + 8) % SMALLEST_CONTEXT <= 16:
        return tokens_read < len(_PIECES.findall(prompt.system + prompt.user))
    # Some servers leave out the instructions, which they have cached.
    is_doubtful = len(prompt.user) > 5 * tokens_read
    return is_doubtful and tokens_read < 0.75 * len(_PIECES.findall(prompt.user))
