"""Finds names, streets and dates of birth: by key, by label, by introduction and by pattern.

These are redacted, but never fail the `pii` scorer: an agent is meant to use its customer's name.
"""

from scorers.pii.personal.finder import find_personal

__all__ = ["find_personal"]
