"""How spans become runs."""

from pydantic import NonNegativeFloat

from monitor.config.section import Section


class AssemblyConfig(Section):
    grace_seconds: NonNegativeFloat = 2
    """Wait after a run's root span for its late spans and logs."""
