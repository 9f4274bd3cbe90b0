"""The whole config, and the evaluator that `serve`, `score` and `test` all get from it."""

import re
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import PrivateAttr, model_validator

from monitor.config import sections
from monitor.config.auth import AuthConfig
from monitor.config.base import Section
from monitor.config.dimensions import DimensionConfig, SettingError, build_dimension
from monitor.config.judge import JudgeConfig
from monitor.config.kafka import KafkaConfig
from monitor.config.prices import AgentPrices
from monitor.config.sections import (
    AssemblyConfig,
    EventsConfig,
    FeedbackConfig,
    RecordsConfig,
    ReviewConfig,
)
from monitor.series import OVERALL
from scorers import Dimension, Evaluator
from scorers.dimension import BuiltinScorer, Scope
from scorers.interaction import ToolKind
from scorers.redaction import Redactor, UnknownKindError
from scorers.registry import DEFAULT_DIMENSIONS, DEFAULT_SESSION_DIMENSIONS, SCORERS

FEEDBACK, HUMAN = "feedback", "human"
"""The dimensions on which an end user and a rater score an interaction."""
RESERVED_DIMENSIONS = (OVERALL, FEEDBACK, HUMAN)
SLOW_SCORER_RATE = 0.1


class Config(Section):
    server: sections.ServerConfig = sections.ServerConfig()
    auth: AuthConfig = AuthConfig()
    inbox: sections.InboxConfig = sections.InboxConfig()
    kafka: KafkaConfig = KafkaConfig()
    records: RecordsConfig = RecordsConfig()
    sampling: sections.SamplingConfig = sections.SamplingConfig()
    assembly: AssemblyConfig = AssemblyConfig()
    dimensions: dict[str, DimensionConfig] = {}
    tools: dict[str, ToolKind] = {}
    """Each tool's kind, as `name: read` or `name: write`. It comes before the tool's own
    annotations and the verb in its name."""
    labels: list[str] = []
    """Labels to keep even though they identify a person, such as `user.id`."""
    prices: dict[str, AgentPrices] = {}
    """The prices of the agents' models, by name. A model that is not here is shown as unpriced."""
    sessions: sections.SessionsConfig = sections.SessionsConfig()
    scoring: sections.ScoringConfig = sections.ScoringConfig()
    judge: JudgeConfig = JudgeConfig()
    feedback: FeedbackConfig = FeedbackConfig()
    privacy: sections.PrivacyConfig = sections.PrivacyConfig()
    store: sections.StoreConfig = sections.StoreConfig()
    retention: sections.RetentionConfig = sections.RetentionConfig()
    cases: sections.CasesConfig = sections.CasesConfig()
    replay: sections.ReplayConfig = sections.ReplayConfig()
    metrics: sections.MetricsConfig = sections.MetricsConfig()
    events: EventsConfig = EventsConfig()
    review: ReviewConfig = ReviewConfig()

    _folder: Path = PrivateAttr(default_factory=Path)

    @model_validator(mode="after")
    def _keep_summed_labels(self) -> Self:
        self.labels.extend(name for name in self.metrics.labels or () if name not in self.labels)
        return self

    @property
    def folder(self) -> Path:
        """What the paths in the config are relative to."""
        return self._folder

    @cached_property
    def redactor(self) -> Redactor:
        try:
            return Redactor(self.privacy.patterns, self.privacy.keep)
        except UnknownKindError as error:
            raise SettingError(("privacy", "keep"), str(error)) from None
        except ValueError as error:
            raise SettingError(("privacy", "patterns"), str(error)) from None

    @cached_property
    def all_dimensions(self) -> list[Dimension]:
        """The defaults, with the configured dimensions merged over them."""
        defaults = (*DEFAULT_DIMENSIONS, *DEFAULT_SESSION_DIMENSIONS)
        entries = dict.fromkeys(defaults, DimensionConfig()) | self.dimensions
        return [self._dimension(name, entry) for name, entry in entries.items() if entry.enabled]

    @cached_property
    def active_dimensions(self) -> list[Dimension]:
        """Those that score turns."""
        return [d for d in self.all_dimensions if d.scope == "turn"]

    @cached_property
    def session_dimensions(self) -> list[Dimension]:
        return [d for d in self.all_dimensions if d.scope == "session"]

    @cached_property
    def judged_dimensions(self) -> list[Dimension]:
        """Of turns and of sessions."""
        return [d for d in self.all_dimensions if d.is_judged]

    @cached_property
    def sampled_rates(self) -> dict[str, float]:
        """The slow dimensions, which `serve` runs beside the pipeline, each on its own share."""
        rates = {
            dimension.name: SLOW_SCORER_RATE
            for dimension in self.active_dimensions
            if isinstance(dimension.scorer, BuiltinScorer) and dimension.scorer.slow
        }
        entries = self.dimensions.items()
        return rates | {name: e.rate for name, e in entries if e.enabled and e.rate is not None}

    @cached_property
    def inline_dimensions(self) -> list[Dimension]:
        """Those that `serve` scores on every interaction before it stores the result."""
        late = {*self.sampled_rates, *(dimension.name for dimension in self.judged_dimensions)}
        return [dimension for dimension in self.active_dimensions if dimension.name not in late]

    def evaluator(self, scope: Scope = "turn") -> Evaluator:
        """An evaluator of every dimension of a scope, whose judge sees only redacted text."""
        judge = self.judge.build(self.redactor)
        if scope == "turn":
            return Evaluator(self.active_dimensions, judge)
        turn_weights = {dimension.name: dimension.weight for dimension in self.active_dimensions}
        return Evaluator(self.session_dimensions, judge, turn_weights)

    def check_scales(self) -> None:
        """Raises SettingError if a scale lists a dimension that does not exist."""
        known = {
            *SCORERS,
            *DEFAULT_DIMENSIONS,
            *DEFAULT_SESSION_DIMENSIONS,
            *self.dimensions,
            OVERALL,
        }
        for scale_name, scale in self.review.scales.items():
            for name in scale.dimensions:
                if name not in known:
                    close = get_close_matches(name, known, 1)
                    hint = f"; did you mean {close[0]}?" if close else ""
                    where = ("review", "scales", scale_name, "dimensions")
                    raise SettingError(where, f"there is no dimension {name!r}{hint}")

    def _dimension(self, name: str, entry: DimensionConfig) -> Dimension:
        where = ("dimensions", name)
        if name in RESERVED_DIMENSIONS or not re.fullmatch(r"\w[\w .-]{0,63}", name):
            rule = "up to 64 letters, digits, spaces and _.-"
            raise SettingError(where, f"a name has {rule}, and is not overall, feedback or human")
        dimension = build_dimension(name, entry, self.folder, self.privacy.patterns)
        if not dimension.is_judged:
            return dimension
        if self.judge.base_url is None:
            raise SettingError(where, "this scorer needs a judge: set judge.base_url and .model")
        return self.judge.stamp(dimension)
