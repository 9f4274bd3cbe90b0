"""Refusals that HTTP tells apart from bad input."""

from monitor.errors import InputError


class NotFoundError(InputError):
    """HTTP answers 404. `reason` says why a trace has no result, where that is known."""

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason


class ConflictError(InputError):
    """The request is well formed, but things no longer stand as it assumes. HTTP answers 409."""
