"""adk-rust's `EvaluationCriteria`, which keeps a criterion's settings under a key of their own."""

from collections.abc import Mapping
from typing import Any

from monitor.errors import InputError
from monitor.regression.evalsets.schema import Closed, validated

_CRITERION_OF = {
    "tool_trajectory_config": "tool_trajectory_score",
    "response_match_config": "response_similarity",
    "semantic_match_config": "semantic_match_score",
    "rubric_config": "rubric_quality_score",
}
_KEYS = {*_CRITERION_OF, *_CRITERION_OF.values(), "safety_score", "hallucination_score", "custom"}
_ALGORITHMS = {"rouge1": "rouge1_recall", "rouge2": "rouge2_recall"}


class _Level(Closed):
    score: float
    description: str


class _Rubric(Closed):
    name: str
    description: str
    weight: float = 1
    levels: list[_Level] = []


def is_bare_criteria(document: Any) -> bool:
    """The crate's struct as it is serialized, with no `criteria` around it."""
    return isinstance(document, dict) and bool(document) and document.keys() <= _KEYS


def with_settings_in_place(entries: Mapping[str, Any]) -> dict[str, Any]:
    """The criteria that are set, each with its settings beside its threshold."""
    found = {name: e for name, e in entries.items() if e is not None or name not in _KEYS}
    if isinstance(found.get("custom"), list) and found.pop("custom"):
        raise InputError("adk-rust's `custom` criteria cannot be checked: write them as scorers")
    for key, name in _CRITERION_OF.items():
        settings = found.pop(key, {})
        if not isinstance(settings, dict):
            raise InputError(f"{key} must be an object")
        if settings and name in found:
            entry = found[name] if isinstance(found[name], dict) else {"threshold": found[name]}
            found[name] = entry | _in_our_terms(key, dict(settings))
    rubrics = found.get("rubric_quality_score")
    if isinstance(rubrics, dict) and isinstance(rubrics.get("rubrics"), list):
        listed = list(map(_as_adk_rubric, rubrics["rubrics"]))
        found["rubric_quality_score"] = rubrics | {"rubrics": listed}
    return found


def _in_our_terms(key: str, settings: dict[str, Any]) -> dict[str, Any]:
    if key == "semantic_match_config":
        settings.pop("judge_model", None)
        if settings.pop("custom_prompt", None):
            raise InputError(f"{key} has a `custom_prompt`: write it as a `judge` criterion")
    if key == "response_match_config":
        algorithm = str(settings.get("algorithm", "jaccard"))
        settings = {"ignore_punctuation": False, "stem": False} | settings
        settings["algorithm"] = _ALGORITHMS.get(algorithm, algorithm)
        if settings.get("normalize") is False:  # in the crate, that turns the other two off
            settings |= {"ignore_case": False, "ignore_punctuation": False}
    return settings


def _as_adk_rubric(written: Any) -> Any:
    if not isinstance(written, dict) or "name" not in written:
        return written
    rubric = validated(_Rubric, written, "rubric_config.rubrics")
    levels = [f"Worth {level.score:g} of 1: {level.description}" for level in rubric.levels]
    content = {"text_property": "\n".join([rubric.description, *levels])}
    return {"rubric_id": rubric.name, "rubric_content": content, "weight": rubric.weight}
