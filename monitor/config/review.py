"""Rating by people."""

from monitor.config.section import Section


class ReviewConfig(Section):
    pass
