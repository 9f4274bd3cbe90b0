"""How plain JSON and CSV records are read as interactions."""

from monitor.config.section import Section


class RecordsConfig(Section):
    fields: dict[str, str] = {}
    """Where each field of an interaction is in a record, such as `input: request.question`."""
