"""The judge: every judge dimension of an interaction, rated in one call."""

import asyncio
from collections.abc import Sequence

from scorers.dimension import Dimension
from scorers.endpoint import MAX_PATIENCE_SECONDS, CircuitBreaker, EndpointError, retry_delay
from scorers.interaction import Interaction
from scorers.judge.chat import ChatEndpoint, Completion
from scorers.judge.prompt import Prompt
from scorers.judge.questions import Helpfulness
from scorers.judge.request import JudgeRequest
from scorers.redaction import Redactor
from scorers.score import Score

_FRAME_CHARS = 1000
"""The headings of the record's sections, and the lines after it."""


class Judge:
    def __init__(
        self,
        endpoint: ChatEndpoint,
        redactor: Redactor | None = None,
        *,
        max_input_chars: int = 24_000,
        max_retries: int = 3,
        concurrency: int = 16,
    ) -> None:
        self.endpoint = endpoint
        self._redactor = redactor or Redactor()
        self._max_input_chars, self._max_retries = max_input_chars, max_retries
        self._concurrency = concurrency
        self._slots = asyncio.Semaphore(concurrency)
        self._breaker = CircuitBreaker()

    async def rate(
        self, interaction: Interaction, dimensions: Sequence[Dimension]
    ) -> dict[str, Score]:
        """A Score for each dimension. Failures are `error` scores."""
        request = self.prepare(interaction, dimensions)
        if request.prompt is None:
            return request.failed("nothing to ask")
        try:
            async with self._slots:
                reply = await self._ask(request.prompt, self._max_retries)
        except EndpointError as error:
            return request.failed(str(error))
        return request.scores(reply)

    def prepare(self, interaction: Interaction, dimensions: Sequence[Dimension]) -> JudgeRequest:
        return JudgeRequest(
            interaction, dimensions, self._redactor, self._max_input_chars, self.endpoint.model
        )

    def longest_prompt(self, dimensions: Sequence[Dimension]) -> int:
        """An upper bound, in characters, on the prompt and its schema."""
        sample = Interaction(input="?", output="!", context=["."], expected_output="!")
        prompt = self.prepare(sample, dimensions).prompt
        assert prompt is not None
        return len(prompt.system) + len(str(prompt.schema)) + self._max_input_chars + _FRAME_CHARS

    async def check(self) -> str:
        """Make one small call. Returns a line, or raises EndpointError with the cause."""
        sample = Interaction(input="What is 2 + 2?", output="2 + 2 is 4.")
        request = self.prepare(sample, [Dimension("helpfulness", Helpfulness())])
        assert request.prompt is not None
        try:
            reply = await self._ask(request.prompt, retries=0)
        except EndpointError as error:
            said = "".join(filter(str.isprintable, " ".join(error.detail[:300].split())))
            raise EndpointError(error.kind, f"{error}: {said}" if said else str(error)) from None
        finally:
            await self.aclose()
        score = request.scores(reply)["helpfulness"]
        if score.score is None:
            raise EndpointError("bad_reply", score.reasoning)
        return (
            f"the judge {self.endpoint.model} works: it scored a right answer {score.score:g} "
            f"(response_format: {self.endpoint.structured_output.usual})"
        )

    async def aclose(self) -> None:
        await self.endpoint.aclose()
        self._slots = asyncio.Semaphore(self._concurrency)  # the old one belongs to this loop

    async def _complete(self, prompt: Prompt) -> Completion:
        try:
            return await self.endpoint.complete(prompt)
        except EndpointError as error:
            if error.kind != "forbidden":
                raise
        cause, _ = await self.endpoint.explain_refusal()
        raise cause

    async def _ask(self, prompt: Prompt, retries: int) -> Completion:
        breaker, failures = self._breaker, 0
        while True:
            while breaker.cause is not None and (wait := breaker.seconds_left):
                if breaker.is_permanent or wait > MAX_PATIENCE_SECONDS:
                    raise EndpointError(breaker.cause.kind, str(breaker.cause))
                await asyncio.sleep(wait)
            try:
                reply = await self._complete(prompt)
            except EndpointError as error:
                if error.kind == "response_format":
                    continue
                breaker.record_failure(error)
                failures += 1
                if (delay := retry_delay(error, failures, retries)) is None:
                    raise
                await asyncio.sleep(0 if error.retry_after else delay)  # the breaker waits for that
            else:
                breaker.record_success()
                return reply
