"""A dimension: a named scorer with the threshold it must reach and its weight."""

import dataclasses
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, SupportsFloat, get_args

from scorers.fingerprint import definition_of, fingerprint_of
from scorers.interaction import Interaction
from scorers.jsontext import whole_characters
from scorers.score import Outcome, Score

Verdict = Score | float | bool | None
"""What a scorer may return. None means that it does not apply."""

Scorer = Callable[[Interaction], Verdict | Awaitable[Verdict]]

Need = Literal["expected_output", "expected_tool_calls", "tool_calls", "actual_sources"]
"""What a scorer must be given in a test. With `actual_sources`, it sees only what the agent was
given in this run, and the case's recording does not stand in."""

Scope = Literal["turn", "session"]
"""What a scorer is given: each interaction, or a whole `Session`."""

DEFAULT_THRESHOLD = 0.5


class BuiltinScorer:
    """Base of the bundled scorers: frozen dataclasses whose fields are their settings."""

    description: ClassVar[str]
    default_threshold: ClassVar[float] = DEFAULT_THRESHOLD
    default_weight: ClassVar[float] = 1.0
    scope: ClassVar[Scope | None] = None
    """The only scope in which it works, if there is one."""
    revision: ClassVar[int] = 1
    """Raised when the scorer's behaviour changes, so that alerts start a new baseline."""
    needs: ClassVar[tuple[Need, ...]] = ()
    slow: ClassVar[bool] = False
    """In `serve`, slow scorers run on a sample, beside the pipeline."""

    def definition(self) -> str:
        """What its fingerprint is made from."""
        scorer: Any = self
        # Defaults are left out, so that a release that adds a setting keeps the baselines.
        settings = [
            (setting.name, getattr(self, setting.name))
            for setting in dataclasses.fields(scorer)
            if setting.init and getattr(self, setting.name) != setting.default
        ]
        return f"{type(self).__name__} {self.revision} {settings}"


class JudgeScorer(BuiltinScorer):
    """Base of the scorers that a language model rates, all in one call."""


class CombiningScorer(BuiltinScorer):
    """Base of the scorers that also read the other dimensions' scores, and so run last."""

    def __call__(self, interaction: Interaction) -> Score:
        return self.combine(interaction, {})

    def combine(self, interaction: Interaction, scores: Mapping[str, Score]) -> Score:
        raise NotImplementedError


@dataclass(frozen=True)
class Dimension:
    name: str
    scorer: Scorer | JudgeScorer
    description: str = ""
    weight: float = 1.0
    threshold: float = DEFAULT_THRESHOLD
    agents: frozenset[str] | None = None
    """The agents that it applies to; None for all."""
    fingerprint: str = field(default="", compare=False)
    """Changes when the scorer or its settings do; threshold and weight change no score."""
    scope: Scope = "turn"

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"the threshold of {self.name} must be from 0 to 1")
        if not self.weight >= 0:
            raise ValueError(f"the weight of {self.name} must not be negative")
        if not set(self.needs) <= set(get_args(Need)):
            raise ValueError(f"the needs of {self.name} must be among {', '.join(get_args(Need))}")
        if not self.fingerprint:
            object.__setattr__(self, "fingerprint", fingerprint_of(definition_of(self.scorer)))

    @property
    def needs(self) -> tuple[Need, ...]:
        """What the scorer declares in its own `needs` attribute."""
        return tuple(getattr(self.scorer, "needs", ()))

    @property
    def is_judged(self) -> bool:
        return isinstance(self.scorer, JudgeScorer)

    def applies_to(self, agent: str) -> bool:
        return self.agents is None or agent in self.agents

    def grade(self, verdict: Verdict) -> Score:
        """Turn whatever the scorer returned into a Score that knows whether it passed."""
        if type(verdict) is not Score or not isinstance(self.scorer, BuiltinScorer):
            verdict = _well_formed(verdict)
        value, outcome, model = verdict.score, verdict.outcome, verdict.model
        if outcome != "scored":
            return Score(
                None, verdict.reasoning, verdict.evidence, outcome, None, model, self.fingerprint
            )
        if value is None or not 0 <= value <= 1:
            return self.grade(Score.error(f"the scorer returned {value}, not a score from 0 to 1"))
        passed = value >= self.threshold
        return Score(
            float(value), verdict.reasoning, verdict.evidence, outcome, passed, model,
            self.fingerprint,
        )  # fmt: skip


def _well_formed(verdict: Verdict) -> Score:
    """A user's scorer may put anything in a Score; all that comes after relies on its types."""
    if verdict is None:
        return Score.skipped("does not apply")
    score = verdict if isinstance(verdict, Score) else Score(verdict)
    value: object = score.score
    if not isinstance(value, SupportsFloat | None):
        return Score.error(f"the scorer returned a {type(value).__name__}, not a score from 0 to 1")
    quotes: object = score.evidence or ()
    return Score(
        None if value is None else float(value),
        _text(score.reasoning),
        tuple(map(_text, quotes if isinstance(quotes, list | tuple | set) else [quotes])),
        score.outcome if score.outcome in get_args(Outcome) else "error",
        model=score.model and _text(score.model),
    )


def _text(value: object) -> str:
    return whole_characters("" if value is None else str(value))
