"""A dimension: a named scorer with the threshold it must reach and its weight."""

import dataclasses
import hashlib
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from scorers.interaction import Interaction
from scorers.score import Score

Verdict = Score | float | bool | None
"""What a scorer may return. None means that it does not apply."""

Scorer = Callable[[Interaction], Verdict | Awaitable[Verdict]]

DEFAULT_THRESHOLD = 0.5


class BuiltinScorer:
    """Base of the bundled scorers: frozen dataclasses whose fields are their settings."""

    description: ClassVar[str]
    default_threshold: ClassVar[float] = DEFAULT_THRESHOLD
    revision: ClassVar[int] = 1
    """Raised when the scorer's behaviour changes, so that alerts start a new baseline."""
    slow: ClassVar[bool] = False
    """In `serve`, slow scorers run on a sample, beside the pipeline."""


class JudgeScorer(BuiltinScorer):
    """Base of the scorers that a language model rates, all in one call."""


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

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"the threshold of {self.name} must be from 0 to 1")
        if not self.weight >= 0:
            raise ValueError(f"the weight of {self.name} must not be negative")
        if not self.fingerprint:
            object.__setattr__(self, "fingerprint", fingerprint_of(_definition(self.scorer)))

    def applies_to(self, agent: str) -> bool:
        return self.agents is None or agent in self.agents

    def grade(self, verdict: Verdict) -> Score:
        """Turn whatever the scorer returned into a Score that knows whether it passed."""
        if not isinstance(verdict, Score):
            verdict = Score.skipped("does not apply") if verdict is None else Score(verdict)
        value, outcome, model = verdict.score, verdict.outcome, verdict.model
        if outcome != "scored":
            return Score(
                None, verdict.reasoning, verdict.evidence, outcome, None, model, self.fingerprint
            )
        if not isinstance(value, float | int) or not 0 <= value <= 1:
            shown = value if isinstance(value, float | int) else f"a {type(value).__name__}"
            return self.grade(Score.error(f"the scorer returned {shown}, not a score from 0 to 1"))
        passed = bool(value >= self.threshold)
        return Score(
            float(value), verdict.reasoning, verdict.evidence, outcome, passed, model,
            self.fingerprint,
        )  # fmt: skip


def fingerprint_of(definition: str) -> str:
    return hashlib.sha256(definition.encode()).hexdigest()[:8]


def _definition(scorer: Any) -> str:
    if isinstance(scorer, BuiltinScorer) and dataclasses.is_dataclass(scorer):
        # Defaults are left out, so that a release that adds a setting keeps the baselines.
        settings = [
            (setting.name, getattr(scorer, setting.name))
            for setting in dataclasses.fields(scorer)
            if setting.init and getattr(scorer, setting.name) != setting.default
        ]
        return f"{type(scorer).__name__} {scorer.revision} {settings}"
    try:
        return inspect.getsource(scorer)
    except (OSError, TypeError):
        return getattr(scorer, "__qualname__", type(scorer).__qualname__)
