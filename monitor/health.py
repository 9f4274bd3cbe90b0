"""What stops the service from doing its job just now, for /readyz and the log."""

import logging

log = logging.getLogger(__name__)


class Health:
    def __init__(self) -> None:
        self._problems: dict[str, str] = {}

    @property
    def problems(self) -> dict[str, str]:
        return self._problems.copy()

    def failing(self, part: str, cause: str) -> None:
        if self._problems.get(part) != cause:
            log.warning("%s", cause)
        self._problems[part] = cause

    def working(self, part: str) -> None:
        if self._problems.pop(part, None) is not None:
            log.info("%s: working again", part)
