"""The criteria of a test_config.json, as dimensions."""

import dataclasses
import difflib
import re
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from monitor.config import Config
from monitor.config.dimensions import DimensionConfig, SettingError, build_dimension
from monitor.errors import InputError
from monitor.regression.evalsets import rust, schema
from monitor.regression.evalsets.adk import read_rubric
from monitor.regression.evalsets.model import CaseRubric, CriteriaSettings, Turn
from scorers import Dimension
from scorers.judge import questions
from scorers.registry import SCORERS

DEFAULT_CRITERIA = CriteriaSettings(
    {"tool_trajectory_avg_score": 1.0, "response_match_score": 0.8, "rubric": 0.75}
)
"""google-adk's two, and the case's own rubrics."""
HARVESTED_CRITERIA = CriteriaSettings(
    DEFAULT_CRITERIA.entries
    | {"tool_trajectory_avg_score": {"threshold": 1.0, "match_type": "IN_ORDER"}}
)
"""A reviewer names the calls that matter. Other reads are free, and writes have their own check."""
NAMED_TOOLS_CRITERIA = CriteriaSettings(
    DEFAULT_CRITERIA.entries
    | {"tool_trajectory_avg_score": {"threshold": 1.0, "strict_args": False}}
)
"""A call may have any arguments beyond those that the case gives."""

_FOREIGN_NAMES: dict[str, dict[str, Any]] = {
    # google-adk
    "tool_trajectory_avg_score": {
        "scorer": "trajectory",
        "strict_args": True,
        "partial_credit": False,
    },
    "response_match_score": {"scorer": "similarity"},
    "final_response_match_v2": {"scorer": "semantic_match"},
    "safety_v1": {"scorer": "safety"},
    "hallucinations_v1": {"scorer": "hallucination"},
    # adk-rust
    "tool_trajectory_score": {"scorer": "trajectory", "strict_types": True},
    "response_similarity": {"scorer": "similarity", "algorithm": "jaccard"},
    "semantic_match_score": {"scorer": "semantic_match"},
    "safety_score": {"scorer": "safety"},
    "hallucination_score": {"scorer": "hallucination"},
}
_RUBRIC_TYPES = {
    "rubric": None,
    "rubric_quality_score": None,
    "rubric_based_final_response_quality_v1": "FINAL_RESPONSE_QUALITY",
    "rubric_based_tool_use_quality_v1": "TOOL_USE_QUALITY",
    "rubric_based_multi_turn_trajectory_quality_v1": "TRAJECTORY_QUALITY",
}
# Each case has rubrics of its own, so only the wording around them is the definition.
_RUBRIC_FINGERPRINT = Dimension("rubric", questions.Rubric(("any",))).fingerprint
_MATCH_TYPES: dict[str, dict[str, bool]] = {
    "EXACT": {},
    "IN_ORDER": {"allow_extra_calls": True},
    "ANY_ORDER": {"allow_extra_calls": True, "strict_order": False},
}
_FOR_ADK_ALONE = (
    "judge_model_options",
    "evaluate_intermediate_nl_responses",
    "include_intermediate_responses_in_final",
)


@dataclass(frozen=True)
class ScorerCriterion:
    dimension: Dimension

    def for_turn(self, turn: Turn) -> Dimension | None:
        """None where the turn lacks the expectation that the scorer compares with."""
        lacking = ("expected_output" in self.dimension.needs and turn.expected_output is None) or (
            "expected_tool_calls" in self.dimension.needs and turn.expected_tool_calls is None
        )
        return None if lacking else self.dimension


@dataclass(frozen=True)
class RubricCriterion:
    """Its own rubrics, and those of the turn that have its type or none."""

    name: str
    threshold: float
    type: str | None
    parts: tuple[questions.Part, ...]

    def for_turn(self, turn: Turn) -> Dimension | None:
        own = [r for r in turn.rubrics if self.type is None or r.type in (None, self.type)]
        if not own and not self.parts:
            return None
        parts = [*self.parts, *map(_part, own)]
        if len({part.name for part in parts}) < len(parts):
            parts = [dataclasses.replace(part, name="") for part in parts]
        scorer = questions.Rubric(tuple(parts))
        return Dimension(
            self.name, scorer, threshold=self.threshold, fingerprint=_RUBRIC_FINGERPRINT
        )


Criterion = ScorerCriterion | RubricCriterion


def build_criteria(criteria: CriteriaSettings, config: Config) -> list[Criterion]:
    built = []
    try:
        for name, entry in rust.with_settings_in_place(criteria.entries).items():
            written = entry if isinstance(entry, dict) else {"threshold": entry}
            built.append(
                _criterion(name, schema.validated(schema.Criterion, written, name), config)
            )
    except SettingError as error:
        key = ".".join(map(str, error.location[1:]))
        raise InputError(f"{criteria.source}: {key}: {error}") from None
    except (InputError, ValueError) as error:
        raise InputError(f"{criteria.source}: {error}") from None
    return built


def _criterion(name: str, written: schema.Criterion, config: Config) -> Criterion:
    threshold = written.threshold
    if type(threshold) not in (int, float) or not 0 <= threshold <= 1:
        raise InputError(f"{name} needs a threshold: a number from 0 to 1")
    settings = {
        key: value
        for key, value in (written.model_extra or {}).items()
        if key not in _FOR_ADK_ALONE
    }
    configured = {dimension.name: dimension for dimension in config.active_dimensions}
    if name in configured and not settings:
        held = dataclasses.replace(configured[name], threshold=threshold, agents=None)
        return ScorerCriterion(held)
    if name in _RUBRIC_TYPES:
        for key in settings.keys() - {"rubrics"}:
            raise InputError(f"{name} has the unknown key `{key}`")
        rubrics = schema.validated(schema.RubricList, settings, name).rubrics
        parts = tuple(_part(read_rubric(rubric), rubric.weight) for rubric in rubrics)
        return RubricCriterion(name, threshold, _RUBRIC_TYPES[name], parts)
    if name not in _FOREIGN_NAMES and name not in SCORERS and "scorer" not in settings:
        known = [*_FOREIGN_NAMES, *_RUBRIC_TYPES, *SCORERS, *configured]
        near = difflib.get_close_matches(name, known, 1, 0.85)
        hint = f"did you mean {near[0]}?" if near else "docs/testing.md lists those that it can"
        raise InputError(f"{name} is not a criterion that agent-monitor can score; {hint}")
    if "match_type" in settings:
        settings |= _match_settings(settings.pop("match_type"), name)
    try:
        entry = DimensionConfig.model_validate(
            _FOREIGN_NAMES.get(name, {}) | settings | {"threshold": threshold}
        )
    except ValidationError as error:
        raise SettingError.first_of(error, ("criteria", name)) from None
    return ScorerCriterion(build_dimension(name, entry, config.folder, config.privacy.patterns))


def _match_settings(match_type: Any, name: str) -> dict[str, bool]:
    """By name in any spelling, or by the number that ADK saves."""
    numbered = {str(number): settings for number, settings in enumerate(_MATCH_TYPES.values())}
    found = (_MATCH_TYPES | numbered).get(re.sub("[- ]", "_", str(match_type).strip().upper()))
    if found is None:
        raise InputError(f"{name} must have a match_type of {', '.join(_MATCH_TYPES)}")
    return found


def _part(rubric: CaseRubric, weight: float = 1) -> questions.Part:
    """The id becomes a key in the judge's reply, where it suits one."""
    name = rubric.id if re.fullmatch(r"[A-Za-z][\w-]{0,63}", rubric.id) else ""
    return questions.Part(rubric.text, name, weight)
