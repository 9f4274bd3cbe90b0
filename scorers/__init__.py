"""Scores an agent's interactions. Usable alone: it imports nothing from the service."""

from scorers.dimension import Dimension, Scorer
from scorers.evaluator import Evaluator
from scorers.interaction import Interaction, Message, Tool, ToolCall
from scorers.registry import default_dimensions
from scorers.score import Result, Score

__all__ = [
    "Dimension",
    "Evaluator",
    "Interaction",
    "Message",
    "Result",
    "Score",
    "Scorer",
    "Tool",
    "ToolCall",
    "default_dimensions",
]
