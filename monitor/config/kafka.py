"""The Kafka source."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, SecretStr, field_validator, model_validator

from monitor.config.base import Section

Protocol = Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]


class TopicConfig(Section):
    name: Annotated[str, Field(pattern=r"^[a-zA-Z0-9._-]{1,249}$")]
    """The topic. A plain name may stand in place of the whole entry."""
    signal: Literal["auto", "traces", "logs", "interactions"] = "auto"
    """What its records hold. `auto` tells from each record; otherwise others are `malformed`."""
    encoding: Literal["auto", "otlp_proto", "otlp_json"] = "auto"
    """How its OTLP records are written. Interactions are always JSON."""

    @model_validator(mode="after")
    def _agree(self) -> "TopicConfig":
        if self.signal == "interactions" and self.encoding != "auto":
            raise ValueError("interactions are plain JSON: leave out encoding")
        return self


class KafkaConfig(Section):
    brokers: str | None = None
    """Bootstrap servers, as `host:port,host:port` or a list. Without them Kafka is off."""
    topics: Annotated[list[TopicConfig], Field(min_length=1)] = [TopicConfig(name="otlp_spans")]
    """The topics to read: OTLP spans, OTLP logs and JSON interactions, in any mix."""
    group: Annotated[str, Field(min_length=1)] = "agent-monitor"
    """The consumer group, which replicas share. A new one starts at the earliest record."""
    session_timeout_seconds: Annotated[float, Field(ge=1)] = 10
    """Silence after which the group gives a replica's partitions to the others."""
    security_protocol: Protocol | None = None
    """By default SASL_SSL with a username, SSL with a certificate file, and else PLAINTEXT."""
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    """How the username and password are presented."""
    username: str | None = None
    """The SASL user."""
    password: SecretStr | None = None
    """The SASL password. Set it as `AGENT_MONITOR_KAFKA__PASSWORD`."""
    ca_file: Path | None = None
    """PEM certificates that the brokers' are checked against, in place of the system's."""
    cert_file: Path | None = None
    """A PEM client certificate, for mutual TLS."""
    key_file: Path | None = None
    """Its PEM key, unencrypted, unless `cert_file` holds that too."""

    @property
    def protocol(self) -> Protocol:
        if self.security_protocol:
            return self.security_protocol
        if self.username:
            return "SASL_SSL"
        return "SSL" if self.ca_file or self.cert_file else "PLAINTEXT"

    @field_validator("brokers", mode="before", json_schema_input_type=str | list[str] | None)
    @classmethod
    def _join_brokers(cls, brokers: Any) -> Any:
        if not brokers or not isinstance(brokers, str | list):
            return brokers or None
        listed = brokers.split(",") if isinstance(brokers, str) else map(str, brokers)
        addresses = [address.strip() for address in listed if address.strip()]
        for address in addresses:
            host, colon, port = address.rpartition("]")[2].rpartition(":")
            if "/" in host or (colon and not (port.isdecimal() and 0 < int(port) < 2**16)):
                raise ValueError("write each broker as host:port, without a scheme")
        return ",".join(addresses)

    @field_validator("topics", mode="before", json_schema_input_type=str | list[str | TopicConfig])
    @classmethod
    def _expand_names(cls, topics: Any) -> Any:
        topics = topics.split(",") if isinstance(topics, str) else topics
        if not isinstance(topics, list):
            return topics
        return [{"name": str(t).strip()} if isinstance(t, str | int) else t for t in topics]

    @field_validator("security_protocol", "sasl_mechanism", mode="before")
    @classmethod
    def _in_capitals(cls, name: Any) -> Any:
        return name.upper() if isinstance(name, str) else name

    @model_validator(mode="after")
    def _agree(self) -> "KafkaConfig":
        if len({topic.name for topic in self.topics}) < len(self.topics):
            raise ValueError("a topic is listed twice")
        if self.protocol.startswith("SASL") and not (self.username and self.password):
            raise ValueError(f"{self.protocol} needs username and password")
        if not self.protocol.startswith("SASL") and (self.username or self.password):
            raise ValueError("username and password go together, with SASL_SSL or SASL_PLAINTEXT")
        if not self.protocol.endswith("SSL") and (self.ca_file or self.cert_file):
            raise ValueError("ca_file and cert_file need security_protocol SSL or SASL_SSL")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self
