"""One booked call to the judge: what is asked, and what came of it."""

from dataclasses import dataclass

from monitor.config.judge import JudgeConfig
from monitor.store.deferred import Job
from scorers import Dimension, Score
from scorers.endpoint import PERMANENT, EndpointError, retry_delay
from scorers.judge.chat import Completion
from scorers.judge.request import JudgeRequest

CHARS_PER_TOKEN = 3
"""For an endpoint that reports no usage. English has about four."""


@dataclass(eq=False)
class JudgeCall:
    """With neither `reply` nor `error`, it is in flight or was cut short by a shutdown."""

    job: Job
    dimensions: list[Dimension]
    request: JudgeRequest
    booked_at: float
    reply: Completion | None = None
    error: EndpointError | None = None
    control_reply: Completion | None = None
    """The reply to the harmless prompt that was sent in place of a forbidden one."""
    sits_out_seconds: float = 0
    """After a failed probe, so that the next probe is another interaction."""

    @property
    def was_sent(self) -> bool:
        return self.error is None or self.error.was_sent

    @property
    def used_a_try(self) -> bool:
        """Not so if every other interaction would have met the same error."""
        error = self.error
        uncounted = (*PERMANENT, "forbidden", "response_format")
        return bool(error and error.was_sent and error.kind not in uncounted)

    def retry_delay(self, max_retries: int) -> float | None:
        """Seconds until the job is due again, or None if this call has settled it."""
        if self.reply is not None:
            return None
        if self.error is None or not self.used_a_try:
            return self.sits_out_seconds
        return retry_delay(self.error, self.job.failures + 1, max_retries)

    def scores(self) -> dict[str, Score]:
        """The graded scores of a call that has settled its job."""
        scores = (
            self.request.scores(self.reply) if self.reply else self.request.failed(str(self.error))
        )
        return {d.name: d.grade(scores[d.name]) for d in self.dimensions}

    def cost(self, config: JudgeConfig) -> float:
        """A call whose answer was lost may have been billed in full."""
        prompt, reply = self.request.prompt, self.reply
        if config.prices and (control := self.control_reply):
            return config.prices.of(control.input_tokens or 0, control.output_tokens or 0)
        lost = self.error is None or self.error.kind in ("timeout", "connection", "bad_reply")
        if config.prices is None or prompt is None or not (self.was_sent and lost):
            return 0
        read = (len(prompt.system) + len(prompt.user)) / CHARS_PER_TOKEN
        if reply is None:
            return config.prices.of(read, config.max_output_tokens)
        written = len(reply.text) / CHARS_PER_TOKEN
        return config.prices.of(reply.input_tokens or read, reply.output_tokens or written)
