"""Finds names, streets, dates of birth and IP addresses: by key, label, introduction and pattern.

These are redacted, but never fail the `pii` scorer: an agent is meant to use its customer's name.
"""

from scorers.pii.personal.finder import Search, find_personal, folded_for_clues, searches_with_clues

__all__ = ["Search", "find_personal", "folded_for_clues", "searches_with_clues"]
