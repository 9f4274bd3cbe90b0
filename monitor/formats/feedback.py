"""Reads an end user's rating in the spellings that senders use."""

import re
from typing import Annotated, Any, NamedTuple

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    StrictInt,
    StrictStr,
    ValidationError,
)

from monitor.errors import InputError
from monitor.formats.values import identifier
from scorers.jsontext import loads
from scorers.text import fold_name

_GOOD = ("up", "thumbsup", "👍", "good", "like", "positive", "yes", "true")
_BAD = ("down", "thumbsdown", "👎", "bad", "dislike", "negative", "no", "false")
_TRACE_ID = re.compile("[0-9a-fA-F]{32}")
_GIVE_AN_ID = "give the interaction's trace_id or id, as text"
_GIVE_A_SCORE = "give a score (0 to 1, true or false) or a rating (up, down or 1 to 5)"


class UserRating(NamedTuple):
    key: str
    """An interaction's id or a trace id."""
    score: float
    comment: str
    agent: str | None = None


def _words_as(worst: int, best: int) -> BeforeValidator:
    points = dict.fromkeys(_BAD, worst) | dict.fromkeys(_GOOD, best)
    return BeforeValidator(lambda value: points.get(fold_name(str(value)[:100]), value))


_Share = Annotated[float, Field(ge=0, le=1), _words_as(0, 1)]
_Stars = Annotated[float, Field(ge=1, le=5), _words_as(1, 5)]


class _Body(BaseModel):
    """Its names are as `fold_name` gives them."""

    id: StrictStr | StrictInt | None = Field(
        None, validation_alias=AliasChoices("interactionid", "id")
    )
    traceid: StrictStr | StrictInt | None = None
    score: _Share | None = None
    value: _Share | None = None
    rating: _Stars | None = None
    stars: _Stars | None = None
    thumbs: _Stars | None = None
    agent: Any = None
    comment: str = Field("", validation_alias=AliasChoices("comment", "text", "reason"))


def read_rating(body: bytes) -> UserRating:
    """Its key and comment are raw. Errors never quote the body."""
    given = _validated(body)
    key = str(given.traceid if given.id is None else given.id)
    if given.id is None and given.traceid is None:
        raise InputError(_GIVE_AN_ID)
    if given.id is None and _TRACE_ID.fullmatch(key):
        key = key.lower()
    scores = {share for share in (given.score, given.value) if share is not None}
    scores |= {(stars - 1) / 4 for stars in (given.rating, given.stars, given.thumbs) if stars}
    if len(scores) != 1:
        raise InputError("score and rating disagree: give one of them" if scores else _GIVE_A_SCORE)
    return UserRating(
        key,
        scores.pop(),
        given.comment.strip(),
        identifier(given.agent, "agent") if type(given.agent) in (str, int) else None,
    )


def _validated(body: bytes) -> _Body:
    try:
        document: Any = loads(body)
    except ValueError:
        document = None
    if not isinstance(document, dict):
        raise InputError('the body must be one JSON object, such as {"trace_id": "…", "score": 0}')
    fields = {fold_name(name[:100]): v for name, v in document.items() if v not in (None, "")}
    try:
        return _Body.model_validate(fields)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        if name in ("comment", "text", "reason"):
            raise InputError("comment must be text") from None
        raise InputError(_GIVE_AN_ID if name.endswith("id") else _GIVE_A_SCORE) from None
