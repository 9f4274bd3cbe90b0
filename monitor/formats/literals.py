"""Reads values that were saved in Python's printed form, as pandas and some emitters do."""

import ast
import json
import re
import warnings
from typing import Any

from scorers.jsontext import decoded, loads

MAX_LITERAL_LENGTH = 100_000

QUOTED = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_QUOTED = re.compile(QUOTED)
# NumPy prints no commas, and Python would read its texts as one.
_TEXTS = re.compile(rf"\s*+\[(?:\s*+(?:{QUOTED})\s*+,?)++\s*+\]\s*+")


def python_literal(value: Any) -> Any:
    """The JSON-like value that a short text prints in Python's syntax, or the text unchanged."""
    if (
        type(value) is not str
        or len(value) > MAX_LITERAL_LENGTH
        or not value.startswith(("{", "(", "[", "'", '"'))
    ):
        return value
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes such as \d
            return loads(json.dumps(ast.literal_eval(value)))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value


def collection(value: Any) -> Any:
    """The list or object that a text holds, in JSON or in Python's syntax; else the value."""
    if type(value := decoded(value)) is not str or not value.lstrip().startswith(("[", "{")):
        return value
    if _TEXTS.fullmatch(value):
        return [python_literal(text) for text in _QUOTED.findall(value)]
    literal = python_literal(value.strip())
    return literal if type(literal) in (list, dict) else value
