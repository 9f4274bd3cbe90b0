"""The judge: every judge dimension of an interaction, rated in one call."""

import asyncio
from collections.abc import Sequence

from scorers.dimension import Dimension
from scorers.interaction import Interaction
from scorers.judge.endpoint import Endpoint, Reply
from scorers.judge.errors import JudgeError
from scorers.judge.examination import Examination
from scorers.judge.pause import Pause, backoff
from scorers.judge.prompt import Prompt
from scorers.judge.questions import Helpfulness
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
        examination = self.examine(interaction, dimensions)
        if examination.prompt is None:
            return examination.failed("nothing to ask")
        try:
            async with self._slots:
                reply = await self._ask(examination.prompt, self._max_retries)
        except JudgeError as error:
            return examination.failed(str(error))
        return examination.failed(reply.fault) if reply.fault else examination.scores(reply.text)

    def examine(self, interaction: Interaction, dimensions: Sequence[Dimension]) -> Examination:
        return Examination(
            interaction, dimensions, self._redactor, self._max_input_chars, self.endpoint.model
        )

    def longest_prompt(self, dimensions: Sequence[Dimension]) -> int:
        """An upper bound, in characters, on the prompt and its schema."""
        sample = Interaction(input="?", output="!", context=["."], expected_output="!")
        prompt = self.examine(sample, dimensions).prompt
        assert prompt is not None
        return len(prompt.system) + len(str(prompt.schema)) + self._max_input_chars + _FRAME_CHARS

    async def check(self) -> str:
        """Make one small call. Returns a line, or raises JudgeError with the cause."""
        sample = Interaction(input="What is 2 + 2?", output="2 + 2 is 4.")
        examination = self.examine(sample, [Dimension("helpfulness", Helpfulness())])
        assert examination.prompt is not None
        try:
            reply = await self._ask(examination.prompt, retries=0)
        except JudgeError as error:
            said = "".join(filter(str.isprintable, " ".join(error.detail[:300].split())))
            raise JudgeError(error.kind, f"{error}: {said}" if said else str(error)) from None
        finally:
            await self.aclose()
        score = examination.scores(reply.text)["helpfulness"]
        if reply.fault or score.score is None:
            raise JudgeError("bad_reply", reply.fault or score.reasoning)
        return (
            f"the judge {self.endpoint.model} works: it scored a right answer {score.score:g} "
            f"(response_format: {self.endpoint.response_format})"
        )

    async def aclose(self) -> None:
        await self.endpoint.aclose()
        self._slots = asyncio.Semaphore(self._concurrency)  # the old one belongs to this loop

    async def _ask(self, prompt: Prompt, retries: int) -> Reply:
        pause, failures = self._pause, 0
        while True:
            while pause.cause is not None and (wait := pause.seconds_left):
                if pause.is_lasting or wait > MAX_PATIENCE_SECONDS:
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
