"""Errors that are the input's fault, which users see as one line and never as a traceback."""


class InputError(Exception):
    """Bad usage, config or input. Commands exit with 2 and HTTP answers 400."""


class TooLargeError(InputError):
    """Input past a stated limit. HTTP answers 413."""


class UnavailableError(Exception):
    """The request is fine but cannot be served now. HTTP answers 503 with Retry-After."""


class NotFoundError(InputError):
    """HTTP answers 404. `reason` says why a trace has no result, where that is known."""

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason


class NoResultYetError(NotFoundError):
    """The id has arrived, and is waiting to be scored."""

    may_come = True


class ForbiddenError(InputError):
    """The person who asks may not do this. HTTP answers 403."""


class ConflictError(InputError):
    """The request is well formed, but things no longer stand as it assumes. HTTP answers 409."""


class AmbiguousError(ConflictError):
    """Several agents use the id that was given."""

    def __init__(self, agents: list[str]) -> None:
        self.agents = sorted(agents)
        super().__init__(f"several agents have this id, so name one: {', '.join(self.agents[:20])}")
