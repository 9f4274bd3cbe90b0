"""Sending scores back to a tracing backend."""

import re

from pydantic import SecretStr, field_validator

from monitor.config.section import Section
from monitor.config.urls import HttpUrl


class EventsConfig(Section):
    endpoint: HttpUrl | None = None
    """An OTLP/HTTP receiver, with or without `/v1/logs`. Without it, no events are sent."""
    headers: dict[str, SecretStr] = {}
    """Sent with each request, such as `authorization`."""
    dimensions: list[str] | None = None
    """Send only these dimensions' scores."""

    @field_validator("headers")
    @classmethod
    def _fit_for_http(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, value in headers.items():
            if not re.fullmatch("[A-Za-z0-9_-]+", name):
                raise ValueError("a header's name has only letters, digits, - and _")
            if not re.fullmatch("[ -~]*", value.get_secret_value().strip()):
                raise ValueError(f"{name} holds a line break or a character that is not ASCII")
        return headers
