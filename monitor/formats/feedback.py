"""Reads ratings and outcomes, singly or as a batch, in the spellings that senders use."""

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

from monitor.config.root import FEEDBACK
from monitor.errors import InputError, TooLargeError
from monitor.formats.values import identifier
from scorers.jsontext import loads
from scorers.text import fold_name

MAX_RATING_BYTES = 64 * 2**10
MAX_BATCH_BYTES = 4 * 2**20
MAX_BATCH = 10_000

_GOOD = ("up", "thumbsup", "👍", "good", "like", "positive", "yes", "true")
_BAD = ("down", "thumbsdown", "👎", "bad", "dislike", "negative", "no", "false")
_TRACE_ID = re.compile("[0-9a-fA-F]{32}")
_NAME = re.compile("[a-z][a-z0-9_]{0,39}")
_GIVE_AN_ID = "give the interaction's trace_id or id, or a session_id, as text"
_GIVE_A_NAME = "a name has up to 40 small letters, digits and _, and begins with a letter"
_GIVE_A_SCORE = "give a score (0 to 1, true or false) or a rating (up, down or 1 to 5)"


class UserRating(NamedTuple):
    key: str
    """An interaction's id or a trace id; with `of_session`, a session id."""
    score: float
    comment: str
    agent: str | None = None
    name: str = FEEDBACK
    of_session: bool = False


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
    sessionid: Any = None
    name: StrictStr = FEEDBACK
    score: _Share | None = None
    value: _Share | None = None
    rating: _Stars | None = None
    stars: _Stars | None = None
    thumbs: _Stars | None = None
    agent: Any = None
    comment: str = Field("", validation_alias=AliasChoices("comment", "text", "reason"))


def read_feedback(body: bytes) -> UserRating | list[UserRating | InputError]:
    """One rating, or for an array, each item's rating or fault.

    Keys and comments are raw. Errors never quote the body.
    """
    try:
        document: Any = loads(body)
    except ValueError:
        document = None
    if not isinstance(document, list):
        if len(body) > MAX_RATING_BYTES:
            raise TooLargeError(f"one rating has at most {MAX_RATING_BYTES // 2**10} KiB")
        return _rating(document)
    if len(document) > MAX_BATCH:
        raise TooLargeError(f"a batch has at most {MAX_BATCH:,} ratings")
    return list(map(_rating_or_fault, document))


def _rating_or_fault(item: object) -> UserRating | InputError:
    try:
        return _rating(item)
    except InputError as error:
        return error


def _rating(document: object) -> UserRating:
    given = _validated(document)
    of_session = given.id is None and given.traceid is None
    key = str(given.traceid if given.id is None else given.id)
    if of_session:
        if type(given.sessionid) not in (str, int):
            raise InputError(_GIVE_AN_ID)
        key = identifier(given.sessionid, "session_id") or ""
    elif given.id is None and _TRACE_ID.fullmatch(key):
        key = key.lower()
    if not _NAME.fullmatch(given.name):
        raise InputError(_GIVE_A_NAME)
    scores = {share for share in (given.score, given.value) if share is not None}
    scores |= {(stars - 1) / 4 for stars in (given.rating, given.stars, given.thumbs) if stars}
    if len(scores) != 1:
        raise InputError("score and rating disagree: give one of them" if scores else _GIVE_A_SCORE)
    return UserRating(
        key,
        scores.pop(),
        given.comment.strip(),
        identifier(given.agent, "agent") if type(given.agent) in (str, int) else None,
        given.name,
        of_session,
    )


def _validated(document: object) -> _Body:
    if not isinstance(document, dict):
        example = '{"trace_id": "…", "score": 0}'
        raise InputError(f"the body must be one JSON object, such as {example}, or a list of them")
    fields = {fold_name(name[:100]): v for name, v in document.items() if v not in (None, "")}
    try:
        return _Body.model_validate(fields)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        if name in ("comment", "text", "reason"):
            raise InputError("comment must be text") from None
        if name == "name":
            raise InputError(_GIVE_A_NAME) from None
        raise InputError(_GIVE_AN_ID if name.endswith("id") else _GIVE_A_SCORE) from None
