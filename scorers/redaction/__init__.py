"""Replaces private values with placeholders, using the detectors of the `pii` scorer."""

from scorers.redaction.examples import made_up
from scorers.redaction.redactor import Redaction, Redactor, UnknownKindError

__all__ = ["Redaction", "Redactor", "UnknownKindError", "made_up"]
