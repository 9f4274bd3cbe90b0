"""The judge: every judge dimension of an interaction, rated in one call."""

import asyncio
from collections.abc import Sequence

from scorers.dimension import Dimension
from scorers.interaction import Interaction
from scorers.judge.endpoint import Completion, Endpoint
from scorers.judge.errors import JudgeError
from scorers.judge.pause import Pause, backoff
from scorers.judge.prompt import Prompt
from scorers.judge.questions import Helpfulness
from scorers.judge.request import JudgeRequest
from scorers.redaction import Redactor
from scorers.score import Score

MAX_PATIENCE_SECONDS = 120
"""A longer Retry-After is an error at once."""
_FRAME_CHARS = 1000
"""The headings of the record's sections, and the lines after it."""


class Judge:
    def __init__(
        self,
        endpoint: Endpoint,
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
        self._pause = Pause()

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
        except JudgeError as error:
            return request.failed(str(error))
        return request.failed(reply.fault) if reply.fault else request.scores(reply.text)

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
        """Make one small call. Returns a line, or raises JudgeError with the cause."""
        sample = Interaction(input="What is 2 + 2?", output="2 + 2 is 4.")
        request = self.prepare(sample, [Dimension("helpfulness", Helpfulness())])
        assert request.prompt is not None
        try:
            reply = await self._ask(request.prompt, retries=0)
        except JudgeError as error:
            said = "".join(filter(str.isprintable, " ".join(error.detail[:300].split())))
            raise JudgeError(error.kind, f"{error}: {said}" if said else str(error)) from None
        finally:
            await self.aclose()
        score = request.scores(reply.text)["helpfulness"]
        if reply.fault or score.score is None:
            raise JudgeError("bad_reply", reply.fault or score.reasoning)
        return (
            f"the judge {self.endpoint.model} works: it scored a right answer {score.score:g} "
            f"(response_format: {self.endpoint.response_format})"
        )

    async def aclose(self) -> None:
        await self.endpoint.aclose()
        self._slots = asyncio.Semaphore(self._concurrency)  # the old one belongs to this loop

    async def _ask(self, prompt: Prompt, retries: int) -> Completion:
        pause, failures = self._pause, 0
        while True:
            while pause.cause is not None and (wait := pause.seconds_left):
                if pause.is_permanent or wait > MAX_PATIENCE_SECONDS:
                    raise JudgeError(pause.cause.kind, str(pause.cause))
                await asyncio.sleep(wait)
            try:
                reply = await self.endpoint.complete(prompt)
            except JudgeError as error:
                if error.kind == "response_format":
                    continue
                pause.after(error)
                failures += 1
                if not error.retry or failures > retries:
                    raise
                await asyncio.sleep(0 if error.retry_after else backoff(failures))
            else:
                pause.after_success()
                return reply
