"""Checks an answer against what the agent was given."""

from scorers.grounding.consistency import FactualConsistency

__all__ = ["FactualConsistency"]
