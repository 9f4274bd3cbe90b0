"""What becomes of a trace: runs to score, or the reason why there are none."""

from typing import Literal

from msgspec import Struct

from scorers import Interaction

Reason = Literal[
    "sampled_out", "duplicate", "no_content", "not_an_agent", "incomplete", "malformed", "too_large"
]


class Run(Struct, gc=False):
    interaction: Interaction
    whole: bool = True
    """False if spans were visibly missing, as in the replayed half of a trace already stored."""


class NotScored(Struct, gc=False):
    trace_id: str | None
    reason: Reason
    detail: str = ""
    """The cause and what to do about it. Logged and stored, so never the user's text."""


RunOrReason = Run | NotScored
