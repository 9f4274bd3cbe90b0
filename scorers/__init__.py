"""Scores an agent's interactions. Usable alone: it imports nothing from the service."""

from scorers.dimension import Dimension, Scorer
from scorers.evaluator import Evaluator
from scorers.interaction import Interaction, Message, Tool, ToolCall
from scorers.registry import default_dimensions
from scorers.score import Result, Score
from scorers.session import Session, Turn, session_of

__all__ = [
    "Dimension",
    "Evaluator",
    "Interaction",
    "Message",
    "Result",
    "Score",
    "Scorer",
    "Session",
    "Tool",
    "ToolCall",
    "Turn",
    "default_dimensions",
    "session_of",
]
