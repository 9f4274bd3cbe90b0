"""How spans become runs."""

from pydantic import NonNegativeFloat, PositiveInt

from monitor.config.section import Section


class AssemblyConfig(Section):
    grace_seconds: NonNegativeFloat = 2
    """Wait after a run's root span for its late spans and logs."""
    missing_wait_seconds: NonNegativeFloat = 30
    """Wait after the root while a model call's content or a tool's result is visibly missing."""
    root_wait_seconds: NonNegativeFloat = 300
    """Wait after a trace's latest span for its root. Set it above your slowest tool."""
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
    """Traces held at once. Past it, complete runs skip their grace, then the oldest are closed."""
    max_open_bytes: PositiveInt = 40_000_000
    """Encoded spans and logs held at once, with the same effect. A bigger trace is `too_large`."""
    max_spans_per_trace: PositiveInt = 20_000
    """Spans and log events held for one trace. A trace with more is `too_large`."""
    remembered_traces: PositiveInt = 50_000
    """Closed traces remembered, to tell their resent and late spans from new runs."""
