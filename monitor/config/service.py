"""The sections that the service itself reads."""

import ipaddress
from functools import lru_cache
from typing import Annotated

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    model_validator,
)

from monitor.config.section import Section, Share

Port = Annotated[int, Field(ge=0, le=65535)]


def _trimmed(token: SecretStr) -> SecretStr:
    """A token read from a file often ends in a line break."""
    if not (text := token.get_secret_value().strip()):
        raise ValueError("a token must not be blank")
    return SecretStr(text)


Token = Annotated[SecretStr, AfterValidator(_trimmed)]


@lru_cache(64)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class ServerConfig(Section):
    host: str = "127.0.0.1"
    """The address of HTTP and gRPC. Any but loopback needs both tokens."""
    port: Port = 4318
    """The HTTP port."""
    grpc_port: Port = 4317
    """The OTLP/gRPC port; 0 turns gRPC off."""
    metrics_port: Port | None = None
    """A second listener for `/metrics` and the probes alone, without a token."""
    metrics_host: str = "0.0.0.0"
    """The address of that listener."""
    public_url: str | None = None
    """Where people reach the pages, for the links in alerts."""


class AuthConfig(Section):
    ingest_token: Token | None = None
    """The bearer token for sending data. It reads nothing."""
    read_token: Token | None = None
    """The bearer token for the API, and the password of the pages."""

    @model_validator(mode="after")
    def _both_or_neither(self) -> "AuthConfig":
        if (self.ingest_token is None) != (self.read_token is None):
            raise ValueError("set both ingest_token and read_token, or neither")
        if self.ingest_token is not None and self.ingest_token == self.read_token:
            raise ValueError("ingest_token and read_token must differ")
        return self


class SamplingConfig(Section):
    rate: Share = 1.0
    """The share of traces that are scored."""
    agents: dict[str, Share] = {}
    """Rates for single agents, by name."""
    salt: str = "agent-monitor"
    """Keeps this sample independent of samplers upstream. Replicas must share it."""


class InboxConfig(Section):
    max_mb: PositiveInt = 256
    """Unread requests on disk, past which senders get 503."""


class StoreConfig(Section):
    url: SecretStr | None = None
    """`postgresql://…`, or nothing for SQLite in the data folder."""


class ScoringConfig(Section):
    timeout_seconds: PositiveFloat = 10
    """How long your own scorer may take on one interaction in `serve`."""


class PrivacyConfig(Section):
    patterns: dict[str, str] = {}
    """More kinds of private data, as `name: regular expression`. They are redacted, and fail
    `pii`."""
    passing_texts_per_minute: NonNegativeInt = 300
    """Passing interactions, per agent, whose redacted text is kept."""


class RetentionConfig(Section):
    text_days: PositiveFloat = 14
    """How long the text of interactions is kept."""
    score_days: PositiveFloat = 90
    """How long scores are kept."""
    pending_case_days: PositiveFloat = 30
    """How long a pending case is kept after it last recurred."""
    max_mb: PositiveFloat = 10_000
    """The size of the stored results, past which the oldest go early."""


class CasesConfig(Section):
    max_pending: PositiveInt = 2000
    """Pending cases, past which the stalest make room."""


class MetricsConfig(Section):
    max_agents: PositiveInt = 100
    """Distinct `agent` labels; the rest fold into `other`."""
    max_versions: PositiveInt = 5
    """Distinct `version` labels per agent; the rest fold into `other`."""
    idle_seconds: PositiveFloat = 900
    """Silence after which a label may give up its place to a new one."""
