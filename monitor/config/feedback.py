"""End users' ratings as a dimension."""

from typing import Annotated

from pydantic import Field, PositiveInt

from monitor.config.section import Section, Share


class FeedbackConfig(Section):
    threshold: Share = 0.5
    """The lowest passing rating. Three stars of five is 0.5."""
    weight: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0
    """Its weight in the `overall` of a stored result."""
    max_early: PositiveInt = 100_000
    """Ratings that may wait, for up to a day, for their interaction. Past it, senders get 503."""
