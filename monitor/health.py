"""What stops the service from doing its job just now, for /readyz and the log."""

import logging
from collections.abc import Callable

log = logging.getLogger(__name__)


class Health:
    def __init__(self) -> None:
        self._problems: dict[str, str] = {}
        self._checks: dict[str, tuple[Callable[[], str | None], bool]] = {}

    @property
    def problems(self) -> dict[str, str]:
        """While there is any, the service is not ready."""
        return self._problems | self._checked(fatal=True)

    @property
    def warnings(self) -> dict[str, str]:
        """What is wrong for one agent, which is no reason to turn the others' senders away."""
        return self._checked(fatal=False)

    def watch(self, part: str, check: Callable[[], str | None], *, is_fatal: bool = True) -> None:
        """For a part that cannot report while it is stuck: `check` gives the cause, or None."""
        self._checks[part] = (check, is_fatal)

    def failing(self, part: str, cause: str) -> None:
        if self._problems.get(part) != cause:
            log.warning("%s", cause)
        self._problems[part] = cause

    def working(self, part: str) -> None:
        if self._problems.pop(part, None) is not None:
            log.info("%s: working again", part)

    def _checked(self, *, fatal: bool) -> dict[str, str]:
        return {
            part: cause
            for part, (check, is_fatal) in self._checks.items()
            if is_fatal == fatal and (cause := check())
        }
