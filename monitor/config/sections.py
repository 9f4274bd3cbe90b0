"""The config's sections, apart from the dimensions, the judge and Kafka."""

import ipaddress
import re
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    StringConstraints,
    field_validator,
    model_validator,
)

from monitor.config.base import HttpUrl, Section, Share
from scorers import Interaction

Port = Annotated[int, Field(ge=0, le=65535)]


@lru_cache(64)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class ServerConfig(Section):
    host: str = "127.0.0.1"
    """The address of HTTP and gRPC. Any but loopback needs `auth`."""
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
    trace_url: HttpUrl | None = None
    """A trace's page in your trace store, such as `https://jaeger.example.com/trace/{trace_id}`."""

    @field_validator("trace_url")
    @classmethod
    def _has_a_place_for_the_id(cls, url: str | None) -> str | None:
        if url is not None and "{trace_id}" not in url:
            raise ValueError("must hold {trace_id} where the trace's id goes")
        return url


class SamplingConfig(Section):
    rate: Share = 1.0
    """The share of traffic that is scored."""
    by: Literal["session", "trace"] = "session"
    """With `session`, a session is kept or dropped whole, so each trace is read to find its
    session. `trace` drops traces unread, which saves more CPU, but leaves sessions with gaps."""
    agents: dict[str, Share] = {}
    """Rates for single agents, by name."""
    salt: str = "agent-monitor"
    """Keeps this sample independent of samplers upstream. Replicas must share it."""


class SessionsConfig(Section):
    idle_seconds: Annotated[float, Field(gt=0, le=86_400)] = 600
    """The quiet time after which a session closes and is scored. If it resumes, it is scored
    again."""


class InboxConfig(Section):
    max_mb: PositiveInt = 256
    """Unread requests on disk, past which senders get 503. Also bounds the dead letters, and
    each agent's queue for its own scorers."""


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
    keep: list[str] = []
    """Kinds that are not redacted, such as `name`, `street`, `birth_date` or `ip_address`."""
    passing_texts_per_minute: NonNegativeInt = 2400
    """The most passing interactions, per agent, whose redacted text is kept. All are kept up to
    three quarters of it, and a sample beyond."""


class RetentionConfig(Section):
    text_days: PositiveFloat = 14
    """How long the text of interactions is kept, with reasoning, comments and dead letters."""
    score_days: PositiveFloat = 90
    """How long scores are kept."""
    pending_case_days: PositiveFloat = 30
    """How long a pending case is kept after it last recurred, unless a reviewer corrected it."""
    max_mb: PositiveFloat = 10_000
    """The size of the store, past which the agent that uses most loses its oldest text first."""


class CasesConfig(Section):
    max_pending: PositiveInt = 2000
    """Pending cases, past which the stalest make room."""


class ReplayConfig(Section):
    functions: dict[str, str] = {}
    """The tools of a plain Python agent that `test` answers from the recording, as
    `tool: file.py:function` or `tool: package.module:function`."""
    live: list[str] = []
    """Tools that really run during replay, such as a calculator or a call of another agent."""


class MetricsConfig(Section):
    max_agents: PositiveInt = 100
    """Distinct `agent` labels; the rest fold into `other`."""
    max_versions: PositiveInt = 5
    """Distinct `version` labels per agent; the rest fold into `other`."""
    max_tools: PositiveInt = 50
    """Distinct tools per agent that are counted; the rest fold into `other`."""
    labels: Annotated[list[str], Field(max_length=10)] | None = None
    """Labels to sum scores and usage by, such as `tenant`. Once this is set, no other label's
    value reaches Prometheus, not even in the words of an alert's cause."""
    max_label_values: PositiveInt = 50
    """Distinct values of each of those per agent; the rest fold into `other`."""
    idle_seconds: PositiveFloat = 900
    """Silence after which a label may give up its place to a new one."""


class AssemblyConfig(Section):
    grace_seconds: NonNegativeFloat = 2
    """Wait after a run's root span for its late spans and logs."""
    missing_wait_seconds: NonNegativeFloat = 30
    """Wait after the root while a model call's content or a tool's result is visibly missing."""
    root_wait_seconds: NonNegativeFloat = 300
    """Wait after a trace's latest span for its root. A result made without it is provisional."""
    agent_attributes: tuple[str, ...] = ("service.name",)
    """Span or resource attributes that name the agent, such as `gen_ai.agent.name`. The first
    one present wins, and the service name stands in if none is."""
    version_attributes: tuple[str, ...] = (
        "gen_ai.agent.version",
        "langfuse.version",
        "service.version",
        "langfuse.release",
    )
    """Span or resource attributes that give the agent's version. The first one present wins."""
    max_open_traces: PositiveInt = 50_000
    """Traces held at once. Past it, ordinary ones are closed, and at last the longest silent."""
    max_open_bytes: PositiveInt = 40_000_000
    """Spans and logs held in memory at once. Past it, those of waiting runs move to disk."""
    max_spans_per_trace: PositiveInt = 20_000
    """Spans and log events held for one trace. Past it, ordinary spans are dropped,
    and then the trace is `too_large`."""
    remembered_traces: PositiveInt = 50_000
    """Closed traces remembered, to tell their resent and late spans from new runs."""


RECORD_FIELDS = (
    *Interaction.__struct_fields__,
    "messages",
    "contents",
    "system",
    "system_instruction",
    "choices",
    "candidates",
    "response",
    "finish_reason",
    "format_rules",
)


class RecordsConfig(Section):
    fields: dict[str, str] = {}
    """Where each field of an interaction is in a record, such as `input: request.question` or
    `output: response.choices[0].message.content`. For CSV, the column's name."""

    @field_validator("fields")
    @classmethod
    def _name_fields(cls, fields: dict[str, str]) -> dict[str, str]:
        for name, path in fields.items():
            if name not in RECORD_FIELDS:
                raise ValueError(f"{name} is not a field; use one of {', '.join(RECORD_FIELDS)}")
            if not path.strip():
                raise ValueError(f"{name} needs a path, such as request.question")
        return fields


class FeedbackConfig(Section):
    threshold: Share = 0.5
    """The lowest passing rating. Three stars of five is 0.5."""
    weight: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0
    """Its weight when the lowest-scoring interactions are picked for people to rate."""
    max_names: NonNegativeInt = 20
    """Distinct names of outcomes, besides `feedback`. Past it, a new name gets 400."""
    max_early: PositiveInt = 100_000
    """Ratings that may wait, for up to a day, for their interaction. Past it, senders get 503."""


class EventsConfig(Section):
    endpoint: HttpUrl | None = None
    """An OTLP/HTTP receiver, with or without `/v1/logs`. Without it, no events are sent."""
    headers: dict[str, SecretStr] = {}
    """Sent with each request, such as `authorization`."""
    dimensions: list[str] | None = None
    """Send only these dimensions' scores."""

    @field_validator("headers")
    @classmethod
    def _fit_for_http(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, value in headers.items():
            if not re.fullmatch("[A-Za-z0-9_-]+", name):
                raise ValueError("a header's name has only letters, digits, - and _")
            if not re.fullmatch("[ -~]*", value.get_secret_value().strip()):
                raise ValueError(f"{name} holds a line break or a character that is not ASCII")
        return headers


# With the length in the pattern, pydantic would compile it to 7 MB.
ScaleName = Annotated[str, StringConstraints(max_length=64, pattern=r"^\w[\w .-]*$")]


class ScaleConfig(Section):
    question: str
    """What the rater is asked."""
    labels: Annotated[list[str], Field(min_length=2, max_length=10)]
    """One label for each point, from 1, the worst, upwards."""
    low: PositiveInt | None = None
    """A rating of this or less is a failure. Defaults to the highest point below the middle."""
    dimensions: list[str] = []
    """The dimensions that `calibrate` compares with this scale, besides one of the same name."""

    @property
    def highest_failing(self) -> int:
        return self.low or len(self.labels) // 2

    @model_validator(mode="after")
    def _leaves_a_pass(self) -> Self:
        if self.highest_failing >= len(self.labels):
            raise ValueError(f"low must be under the highest point, {len(self.labels)}")
        return self


DEFAULT_SCALES = {
    "helpfulness": ScaleConfig(
        question="How well does the answer meet the user's need?",
        labels=["Not helpful", "Barely helpful", "Partly helpful", "Helpful", "Fully helpful"],
        dimensions=["answered", "refusal"],
    ),
    "accuracy": ScaleConfig(
        question="Is it correct, given the tool results and the context?",
        labels=["Wrong", "Major errors", "Minor errors", "Nearly all correct", "Correct"],
        dimensions=["factual_consistency"],
    ),
}


class ReviewConfig(Section):
    scales: Annotated[dict[ScaleName, ScaleConfig], Field(min_length=1)] = DEFAULT_SCALES
    """What raters are asked, by name. Yours replace the defaults, `helpfulness` and `accuracy`."""
    abandon_minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 30
    """How long a task may be in progress before it returns to the pool."""
