"""Checks of what the agent did with its tools, and of what it says that it did."""

from scorers.tools.arguments import ToolArguments
from scorers.tools.claims import ActionClaims
from scorers.tools.loop import ToolLoop
from scorers.tools.outcomes import error_of
from scorers.tools.success import ToolSuccess

__all__ = ["ActionClaims", "ToolArguments", "ToolLoop", "ToolSuccess", "error_of"]
