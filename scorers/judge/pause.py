"""Holds back every call while the endpoint has asked for rest or cannot answer any."""

import random
import time

from scorers.judge.errors import PERMANENT, JudgeError

FIRST_LASTING_SECONDS = 60
MAX_LASTING_SECONDS = 900


class Pause:
    def __init__(self) -> None:
        self.cause: JudgeError | None = None
        """The error that began the latest pause, until a call succeeds."""
        self._until = 0.0
        self._lasting_seconds = FIRST_LASTING_SECONDS

    @property
    def seconds_left(self) -> float:
        return max(self._until - time.monotonic(), 0)

    def after(self, error: JudgeError, at_least: float = 0) -> None:
        seconds = max(error.retry_after, at_least)
        if error.kind in PERMANENT and not (self.seconds_left and self.is_permanent):
            seconds = max(seconds, self._lasting_seconds)
            self._lasting_seconds = min(2 * self._lasting_seconds, MAX_LASTING_SECONDS)
        if seconds > self.seconds_left:
            self.cause, self._until = error, time.monotonic() + seconds

    @property
    def is_permanent(self) -> bool:
        return self.cause is not None and self.cause.kind in PERMANENT

    def after_success(self) -> None:
        """A call that began before the pause does not end it."""
        if not self.seconds_left:
            self.cause, self._lasting_seconds = None, FIRST_LASTING_SECONDS


def backoff(failures: int) -> float:
    """From 0.5 to 8 seconds, spread so that callers do not return together."""
    return min(0.25 * 2.0 ** min(failures, 5), 8) * random.uniform(0.75, 1)
