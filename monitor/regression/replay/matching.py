"""Tells whether a call is one that a case recorded or expects."""

import json
import re
from hashlib import sha256
from typing import Any

from monitor.regression.correction import differences
from scorers import ToolCall
from scorers.actions import is_handoff
from scorers.jsontext import as_text, decoded
from scorers.text import folded_words

PROSE_WORDS = 8
"""From this length a text is taken for the model's own wording, which differs on every run."""
MIN_SHARED_WORDS = 0.5

_DIGEST_PREFIX = "sha256:"
_DIGEST_LENGTH = 6  # enough to tell a wrong value, and too short to give a private one away
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,30})?")


def is_same_call(known: ToolCall, made: ToolCall) -> bool:
    return known.name == made.name and _arguments(known) == _arguments(made)


def key_of(call: ToolCall) -> tuple[str, str]:
    """Calls with one key are the same, so that a long turn's need not all be compared."""
    return call.name, json.dumps(_arguments(call), sort_keys=True, default=str)


def is_equivalent_call(known: ToolCall, made: ToolCall) -> bool:
    """The same but for a number written as text, or for prose that is reworded."""
    if known.name != made.name:
        return False
    return _is_equivalent(_arguments(known), _arguments(made), any_prose=is_handoff(known.name))


def digest_of(value: Any) -> str:
    """Stands for a value that must not be written down, and matches only that value."""
    digest = sha256(as_text(value).encode(errors="replace")).hexdigest()
    return _DIGEST_PREFIX + digest[:_DIGEST_LENGTH]


def _arguments(call: ToolCall) -> Any:
    """Without nulls, which some frameworks fill in for the arguments that a model left out."""
    args = decoded(call.args) or {}
    if not isinstance(args, dict):
        return args
    return {name: value for name, value in args.items() if value is not None}


def _is_equivalent(known: Any, made: Any, *, any_prose: bool) -> bool:
    if isinstance(known, dict) and isinstance(made, dict):
        return known.keys() == made.keys() and all(
            _is_equivalent(value, made[name], any_prose=any_prose) for name, value in known.items()
        )
    if isinstance(known, list) and isinstance(made, list):
        return len(known) == len(made) and all(
            _is_equivalent(*pair, any_prose=any_prose) for pair in zip(known, made, strict=True)
        )
    if isinstance(known, str) and known.startswith(_DIGEST_PREFIX) and known == digest_of(made):
        return True
    if isinstance(known, str) and isinstance(made, str):
        return known == made or _is_reworded(known, made, any_prose)
    return bool(_as_number(known) == _as_number(made))


def _as_number(value: Any) -> Any:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return float(value) if "." in value else int(value)
    return value


def _is_reworded(known: str, made: str, any_prose: bool) -> bool:
    if len(known.split(maxsplit=PROSE_WORDS)) < PROSE_WORDS:
        return False
    if any_prose:
        return True
    if re.search(r"[=;{}|<>*\\]|--|\A\s*[A-Z]{4,} ", known + made):  # SQL, a command or code
        return False
    old, new = set(folded_words(known)), set(folded_words(made))
    shares_enough = len(old & new) >= MIN_SHARED_WORDS * max(len(old), len(new))
    return shares_enough and not differences(known, made) and not differences(made, known)
