"""Errors that are the input's fault, which users see as one line and never as a traceback."""


class InputError(Exception):
    """Bad usage, config or input. Commands exit with 2 and HTTP answers 400."""


class TooLargeError(InputError):
    """Input past a stated limit. HTTP answers 413."""


class UnavailableError(Exception):
    """The request is fine but cannot be served now. HTTP answers 503 with Retry-After."""
