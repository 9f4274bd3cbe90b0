"""End users' ratings as a dimension."""

from monitor.config.section import Section


class FeedbackConfig(Section):
    pass
