"""The bundled scorers by the names that a config uses, imported only when asked for."""

import pkgutil
from typing import Any

from scorers.dimension import BuiltinScorer, Dimension, Scope

SCORERS = {
    "answered": "scorers.answered:Answered",
    "finished": "scorers.finished:Finished",
    "refusal": "scorers.refusal:Refusal",
    "factual_consistency": "scorers.grounding:FactualConsistency",
    "action_claims": "scorers.tools:ActionClaims",
    "tool_arguments": "scorers.tools:ToolArguments",
    "tool_success": "scorers.tools:ToolSuccess",
    "tool_loop": "scorers.tools:ToolLoop",
    "pii": "scorers.pii:Pii",
    "toxicity": "scorers.toxicity:Toxicity",
    "user_correction": "scorers.conversation:UserCorrection",
    "user_repetition": "scorers.conversation:UserRepetition",
    "frustration": "scorers.conversation:Frustration",
    "human_request": "scorers.conversation:HumanRequest",
    "progress": "scorers.conversation:Progress",
    "handoff": "scorers.conversation:Handoff",
    "learned": "scorers.learned:Learned",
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
    "finished",
    "refusal",
    "factual_consistency",
    "action_claims",
    "tool_arguments",
    "tool_success",
    "tool_loop",
    "pii",
    "toxicity",
)
DEFAULT_SESSION_DIMENSIONS = (
    "user_correction",
    "user_repetition",
    "frustration",
    "human_request",
    "progress",
    "handoff",
)


def scorer_class(name: str) -> type[BuiltinScorer]:
    found: type[BuiltinScorer] = pkgutil.resolve_name(SCORERS[name])
    return found


def default_dimensions(scope: Scope = "turn") -> list[Dimension]:
    """The dimensions of turns, or of sessions, that need no key and no download."""
    names = DEFAULT_DIMENSIONS if scope == "turn" else DEFAULT_SESSION_DIMENSIONS
    scorers: dict[str, Any] = {name: scorer_class(name)() for name in names}
    return [
        Dimension(
            name, each, each.description, each.default_weight, each.default_threshold, scope=scope
        )
        for name, each in scorers.items()
    ]
