"""Whether a run stayed within its limits of time, tokens and steps."""

from dataclasses import dataclass, fields

from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.score import Score


@dataclass(frozen=True)
class Budget(BuiltinScorer):
    """Scores 1 within every limit; otherwise the worst limit over what was used."""

    description = "The run stayed within its budget of time, tokens and steps."
    default_threshold = 1.0

    max_latency_seconds: float | None = None
    """The duration of the whole run."""
    max_tokens: int | None = None
    """Input and output tokens together."""
    max_input_tokens: int | None = None
    """Tokens sent to models."""
    max_output_tokens: int | None = None
    """Tokens that models wrote."""
    max_steps: int | None = None
    """Tool calls."""

    def __post_init__(self) -> None:
        limits = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        if all(limit is None for limit in limits.values()):
            raise ValueError(f"a budget needs at least one of {', '.join(limits)}")
        for name, limit in limits.items():
            if limit is not None and not limit >= 0:
                raise ValueError(f"{name} must be 0 or more")

    def __call__(self, interaction: Interaction) -> Score:
        counts = [n for n in (interaction.input_tokens, interaction.output_tokens) if n is not None]
        spending = [
            (what, used, limit)
            for what, used, limit in (
                ("seconds", interaction.latency_seconds, self.max_latency_seconds),
                ("tokens", sum(counts) if counts else None, self.max_tokens),
                ("input tokens", interaction.input_tokens, self.max_input_tokens),
                ("output tokens", interaction.output_tokens, self.max_output_tokens),
                ("steps", len(interaction.tool_calls), self.max_steps),
            )
            if limit is not None
        ]
        known = [(what, used, limit) for what, used, limit in spending if used is not None]
        if not known:
            return Score.skipped("the run does not record what the budget limits")
        score = min(limit / used if used > limit else 1.0 for _, used, limit in known)
        notes = [
            f"{what}: {used:,.10g}, {'over' if used > limit else 'within'} {limit:,.10g}"
            for what, used, limit in known
        ]
        notes += [f"{what}: not recorded" for what, used, _ in spending if used is None]
        return Score(score, "; ".join(notes))
