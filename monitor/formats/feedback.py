"""Reads an end user's rating in the spellings that senders use."""

import re
from typing import Any, NamedTuple

from monitor.errors import InputError
from scorers.jsontext import loads

_IDS = ("interactionid", "id", "traceid")
_SCORES = ("score", "value")
_RATINGS = ("rating", "stars", "thumbs")
_COMMENTS = ("comment", "text", "reason")
_WORDS = {
    **dict.fromkeys(("up", "thumbsup", "👍", "good", "like", "positive", "yes", "true"), 1.0),
    **dict.fromkeys(("down", "thumbsdown", "👎", "bad", "dislike", "negative", "no", "false"), 0.0),
}
_TRACE_ID = re.compile("[0-9a-fA-F]{32}")


class UserRating(NamedTuple):
    key: str
    score: float
    comment: str


def read_rating(body: bytes) -> UserRating:
    """Its key and comment are raw. Errors never quote the body."""
    try:
        document = loads(body)
    except ValueError:
        document = None
    if not isinstance(document, dict):
        raise InputError('the body must be one JSON object, such as {"trace_id": "…", "score": 0}')
    fields = {_plain(name): value for name, value in document.items() if value not in (None, "")}
    comment = next((fields[name] for name in _COMMENTS if name in fields), "")
    if not isinstance(comment, str):
        raise InputError("comment must be text")
    return UserRating(_key(fields), _score(fields), comment.strip())


def _key(fields: dict[str, Any]) -> str:
    name = next((name for name in _IDS if name in fields), "")
    if type(fields.get(name)) not in (str, int):
        raise InputError("give the interaction's trace_id or id, as text")
    key = str(fields[name])
    return key.lower() if name == "traceid" and _TRACE_ID.fullmatch(key) else key


def _score(fields: dict[str, Any]) -> float:
    scores = {_on_scale(fields[name], 0, 1) for name in _SCORES if name in fields}
    scores |= {_on_scale(fields[name], 1, 5) for name in _RATINGS if name in fields}
    if len(scores) > 1 and None not in scores:
        raise InputError("score and rating disagree: give one of them")
    if None in scores or (score := next(iter(scores), None)) is None:
        raise InputError("give a score (0 to 1, true or false) or a rating (up, down or 1 to 5)")
    return score


def _on_scale(value: Any, lowest: int, highest: int) -> float | None:
    word = _plain(str(value))
    if isinstance(value, str | bool) and word in _WORDS:
        return _WORDS[word]
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return (number - lowest) / (highest - lowest) if lowest <= number <= highest else None


def _plain(text: str) -> str:
    return re.sub(r"[\s_-]", "", text).lower()
