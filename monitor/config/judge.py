"""The judge's endpoint and budget."""

import dataclasses
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import urlsplit

from pydantic import (
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveInt,
    SecretStr,
    field_validator,
    model_validator,
)

from monitor.config.base import HttpUrl, Section, Share
from monitor.config.prices import Amount, Prices
from scorers.dimension import Dimension
from scorers.fingerprint import fingerprint_of
from scorers.redaction import Redactor

if TYPE_CHECKING:
    from scorers.judge.client import Judge

HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]

_OWN_PARAMETERS = {
    "model", "messages", "response_format", "max_tokens", "max_completion_tokens", "stream", "n"
}  # fmt: skip


class JudgeConfig(Section):
    base_url: HttpUrl | None = None
    """An OpenAI-compatible endpoint, up to `/chat/completions`. Without it there is no judge."""
    model: str | None = None
    """The model's name; on Azure, the deployment's."""
    api_key: SecretStr | None = None
    """Set it as `AGENT_MONITOR_JUDGE__API_KEY`. No other variable is read."""
    api_key_file: Path | None = None
    """A file with the key, read for each call, for a token that another program renews."""
    api_key_header: HeaderName | None = None
    """A header to carry the key in place of `Authorization: Bearer`, such as `api-key`."""
    headers: dict[HeaderName, SecretStr] = {}
    """More headers for each request, such as `anthropic-workspace-id`."""
    rate: Share = 0.1
    """The share of scored interactions that `serve` judges, while the budget allows."""
    max_calls_per_hour: NonNegativeInt = 600
    """Calls by `serve` in any hour, retries included, over all replicas."""
    max_spend_per_day: Amount | None = None
    """Spending by `serve` in any 24 hours, over all replicas. Needs `prices`."""
    prices: Prices | None = None
    """For the cost metric and `max_spend_per_day`."""
    suspect_share: Annotated[float, Field(ge=0, lt=1)] = 0.25
    """The most of the budget that goes to likely failures, which feed only the harvest."""
    max_backlog: PositiveInt = 10_000
    """Interactions waiting in each lane. None waits longer than an hour."""
    concurrency: Annotated[int, Field(ge=1, le=1024)] = 16
    """Calls in flight, per process."""
    timeout_seconds: Annotated[float, Field(gt=0, le=1800)] = 60
    """For one whole call, however slowly its answer trickles in."""
    max_retries: Annotated[int, Field(ge=0, le=10)] = 3
    """Further tries after a timeout, a rate limit or a server error."""
    max_input_chars: Annotated[int, Field(ge=1000)] = 24_000
    """The size to which an interaction is cut for the prompt."""
    max_output_tokens: PositiveInt = 4000
    """The cap on a reply, a reasoning model's thinking included."""
    max_tokens_field: Literal["max_completion_tokens", "max_tokens"] = "max_completion_tokens"
    """The name under which the endpoint takes that cap."""
    response_format: Literal["json_schema", "json_object", "none"] = "json_schema"
    """The structured output to ask for. If the endpoint refuses it, the next in line is used."""
    parameters: dict[str, JsonValue] = {}
    """More fields for each request, such as `temperature` or `reasoning_effort`."""

    @field_validator("base_url")
    @classmethod
    def _without_password(cls, url: str | None) -> str | None:
        if url and "@" in urlsplit(url).netloc:
            raise ValueError("give the key as AGENT_MONITOR_JUDGE__API_KEY, not in the URL")
        return url

    @field_validator("api_key")
    @classmethod
    def _fit_for_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch("[ -~]*", key.get_secret_value().strip()):
            raise ValueError("the key holds a line break or a character that is not ASCII")
        return key

    @field_validator("headers")
    @classmethod
    def _fit_for_headers(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, value in headers.items():
            if name.lower() in ("content-length", "transfer-encoding", "accept-encoding"):
                raise ValueError(f"{name} cannot be set here")
            if not re.fullmatch("[ -~]*", value.get_secret_value().strip()):
                raise ValueError(f"{name} holds a line break or a character that is not ASCII")
        return headers

    @field_validator("parameters")
    @classmethod
    def _not_our_own(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted(_OWN_PARAMETERS.intersection(parameters)):
            raise ValueError(f"{taken[0]} cannot be set here")
        return parameters

    @model_validator(mode="after")
    def _complete(self) -> "JudgeConfig":
        if self.base_url is not None and not self.model:
            raise ValueError("base_url needs a model")
        if self.api_key and self.api_key_file:
            raise ValueError("give api_key or api_key_file, not both")
        if self.max_spend_per_day is not None and self.prices is None:
            raise ValueError("max_spend_per_day needs prices: {input: …, output: …}")
        return self

    def plain_headers(self) -> dict[str, str]:
        return {name: value.get_secret_value().strip() for name, value in self.headers.items()}

    def build(self, redactor: Redactor) -> "Judge | None":
        """The judge that this section describes, or None without a `base_url`."""
        if self.base_url is None or self.model is None:
            return None
        from scorers.judge.chat import ChatEndpoint
        from scorers.judge.client import Judge

        settings = {
            field.name: getattr(self, field.name) for field in dataclasses.fields(ChatEndpoint)
        }
        settings["api_key"] = self.api_key and self.api_key.get_secret_value()
        settings["headers"] = self.plain_headers()
        return Judge(
            ChatEndpoint(**settings),
            redactor,
            max_input_chars=self.max_input_chars,
            max_retries=self.max_retries,
            concurrency=self.concurrency,
        )

    def stamp(self, dimension: Dimension) -> Dimension:
        """The dimension with the model in its fingerprint: another model is another baseline."""
        fingerprint = fingerprint_of(f"{dimension.fingerprint} {self.model} {self.parameters}")
        return dataclasses.replace(dimension, fingerprint=fingerprint)
