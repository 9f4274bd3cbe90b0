"""What a model's tokens cost."""

from typing import Annotated

from pydantic import Field

from monitor.config.base import Section

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Prices(Section):
    input: Amount
    """The price of a million input tokens, in any currency."""
    output: Amount
    """The price of a million output tokens."""

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1e6


class AgentPrices(Prices):
    cache_read: Amount | None = None
    """The price of a million tokens read from a prompt cache, which are otherwise unpriced."""
    cache_write: Amount | None = None
    """The same for those written to the cache."""
