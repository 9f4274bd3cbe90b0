"""What becomes of a trace: runs to score, or the reason why there are none."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from scorers import Interaction

Reason = Literal[
    "sampled_out",
    "duplicate",
    "no_content",
    "not_an_agent",
    "incomplete",
    "malformed",
    "too_large",
    "erased",
    "internal_error",
]


class Run(Struct, gc=False):
    interaction: Interaction
    whole: bool = True
    """False if spans were visibly missing, as in the replayed half of a trace already stored."""
    has_own_root: bool = True
    """False if no span around it gave its id, so that a part of it would get another."""
    first_step: float = 0
    """For a trace, when its first span beneath the root began; infinite if it has none."""
    size: int = 0
    """About how many bytes its texts take."""
    earlier_id: str | None = None
    """For a record with no id or time, the id that it would have had one period earlier."""
    continues_trace: bool = False
    """Its assembler had closed other spans of its trace, and so knows which the run lacks."""


class Unstored(Struct, gc=False):
    """Raw data that a bug of ours kept from being scored or stored."""

    kind: Literal["runs", "spans", "traces", "request"]
    """Runs that were read, a decoded OTLP request, saved open traces, or a body as it came."""
    content: bytes


class FailedRoot(Struct, gc=False):
    """An ordinary span that ended in an error, and came with no step of an agent beneath it."""

    run_ids: list[str]
    """The id that a run would have beneath it, then beneath each of its descendants."""
    error: str
    start: float
    end: float


class NotScored(Struct, gc=False):
    trace_id: str | None
    reason: Reason
    detail: str = ""
    """The cause and what to do about it. Logged and stored, so never the user's text."""
    period: tuple[float, float] | None = None
    """When its spans began and ended, in unix seconds."""
    unstored: Unstored | None = None
    """With an `internal_error`, what `serve` must keep for a later replay."""
    failed_roots: Sequence[FailedRoot] = ()
    """With `not_an_agent`: their steps may have been stored earlier, as a provisional result."""


RunOrReason = Run | NotScored

ROOT_MISSING = "root_missing"
"""The key in `metadata` that marks a run as read without its root span."""


def is_provisional(interaction: Interaction) -> bool:
    return interaction.metadata.get(ROOT_MISSING) is True and interaction.trace_id is not None
