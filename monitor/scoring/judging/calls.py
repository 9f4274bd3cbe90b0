"""One booked call to the judge: what is asked, and what came of it."""

from dataclasses import dataclass

from monitor.config.judge import JudgeConfig
from monitor.store.judge_queue import Lane
from scorers import Dimension, Interaction, Score
from scorers.judge.endpoint import Completion
from scorers.judge.errors import PERMANENT, JudgeError
from scorers.judge.pause import backoff
from scorers.judge.request import JudgeRequest

CHARS_PER_TOKEN = 3
"""For an endpoint that reports no usage. English has about four."""


@dataclass(eq=False)
class Call:
    """With neither `reply` nor `error`, it is in flight or was cut short by a shutdown."""

    interaction: Interaction
    lane: Lane
    dimensions: list[Dimension]
    request: JudgeRequest
    booked_at: float
    failures: int
    """Of the calls before this one."""
    reply: Completion | None = None
    error: JudgeError | None = None

    @property
    def was_sent(self) -> bool:
        return self.error is None or self.error.was_sent

    @property
    def used_a_try(self) -> bool:
        """Not so if every other interaction would have met the same error."""
        error = self.error
        return bool(error and error.was_sent and error.kind not in (*PERMANENT, "response_format"))

    @property
    def retry_seconds(self) -> float:
        if self.error is None or not self.used_a_try:
            return 0
        return self.error.retry_after or 2 * backoff(2 * self.failures + 1)

    def scores(self, max_retries: int) -> dict[str, Score] | None:
        """Graded, or None if the interaction goes back into the queue."""
        if self.reply is not None:
            fault = self.reply.fault
            request = self.request
            scores = request.failed(fault) if fault else request.scores(self.reply.text)
        elif (
            self.error
            and self.used_a_try
            and (not self.error.retry or self.failures >= max_retries)
        ):
            scores = self.request.failed(str(self.error))
        else:
            return None
        return {d.name: d.grade(scores[d.name]) for d in self.dimensions}

    def cost(self, config: JudgeConfig) -> float:
        """A call whose answer was lost may have been billed in full."""
        prompt, reply = self.request.prompt, self.reply
        lost = self.error is None or self.error.kind in ("timeout", "connection", "bad_reply")
        if config.prices is None or prompt is None or not (self.was_sent and lost):
            return 0
        read = (len(prompt.system) + len(prompt.user)) / CHARS_PER_TOKEN
        if reply is None:
            return config.prices.of(read, config.max_output_tokens)
        written = len(reply.text) / CHARS_PER_TOKEN
        return config.prices.of(reply.input_tokens or read, reply.output_tokens or written)
