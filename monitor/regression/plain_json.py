"""Turns what an agent hands over into JSON values."""

import json
from typing import Any

import msgspec

from scorers.jsontext import loads


def as_plain_json(value: Any) -> Any:
    """As it would be in a trace, and safe from the agent's later changes to it."""
    return loads(json.dumps(value, default=_builtin))


def _builtin(value: Any) -> Any:
    if hasattr(value, "model_dump"):  # pydantic, as in OpenAI's and Google's clients
        return value.model_dump(mode="json")
    return msgspec.to_builtins(value, enc_hook=str)
