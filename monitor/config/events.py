"""Sending scores back to a tracing backend."""

from monitor.config.section import Section


class EventsConfig(Section):
    endpoint: str | None = None
