"""The bundled scorers by the names that a config uses, imported only when asked for."""

import pkgutil
from typing import Any

from scorers.dimension import BuiltinScorer, Dimension

SCORERS = {
    "answered": "scorers.answered:Answered",
    "refusal": "scorers.refusal:Refusal",
    "factual_consistency": "scorers.grounding:FactualConsistency",
    "tool_success": "scorers.tools:ToolSuccess",
    "tool_loop": "scorers.tools:ToolLoop",
    "pii": "scorers.pii:Pii",
    "toxicity": "scorers.toxicity:Toxicity",
    "format": "scorers.format:Format",
    "budget": "scorers.budget:Budget",
    "similarity": "scorers.similarity:Similarity",
    "trajectory": "scorers.trajectory:Trajectory",
    "entailment": "scorers.models.entailment:Entailment",
    "classifier": "scorers.models.classifier:Classifier",
    "judge": "scorers.judge.questions:Criteria",
    "rubric": "scorers.judge.questions:Rubric",
    "semantic_match": "scorers.judge.questions:SemanticMatch",
    "safety": "scorers.judge.questions:Safety",
    "hallucination": "scorers.judge.questions:Hallucination",
    "helpfulness": "scorers.judge.questions:Helpfulness",
    "task_completion": "scorers.judge.questions:TaskCompletion",
    "user_frustration": "scorers.judge.questions:UserFrustration",
}

DEFAULT_DIMENSIONS = (
    "answered",
    "refusal",
    "factual_consistency",
    "tool_success",
    "tool_loop",
    "pii",
    "toxicity",
)


def scorer_class(name: str) -> type[BuiltinScorer]:
    found: type[BuiltinScorer] = pkgutil.resolve_name(SCORERS[name])
    return found


def default_dimensions() -> list[Dimension]:
    """The seven dimensions that need no key and no download."""
    scorers: dict[str, Any] = {name: scorer_class(name)() for name in DEFAULT_DIMENSIONS}
    return [
        Dimension(name, scorer, scorer.description, threshold=scorer.default_threshold)
        for name, scorer in scorers.items()
    ]
