"""Finds the judge's own ratings in its reply. Whatever is in doubt is no rating."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from scorers.jsontext import whole_characters

MAX_REPLY_CHARS = 200_000
MAX_OBJECTS = 50
MAX_WRAPPERS = 3

_LANDMARK = re.compile(r'\{\s*+"|<(/?)(?:think|thinking|thought|reasoning)>', re.IGNORECASE)
_STRING_OR_LAST_COMMA = re.compile(r'("(?>(?:[^"\\]++|\\.?)*)"?)|,(?=\s*+[}\]])', re.DOTALL)
_NUMBER = re.compile(r"([1-5])(?:\.0+)?(?: ?(?:/|out of) ?5)?")
_NOT_LETTERS = re.compile(r"\\[nrt]|[\W_]")


class JudgeRating(NamedTuple):
    value: int | None
    """From 1 to 5, or None, and then `reasoning` says why."""
    reasoning: str


class _Object(tuple[tuple[str, Any], ...]):
    """A JSON object with its repeated keys, all but one of which a dict would drop in silence."""


_decode = json.JSONDecoder(object_pairs_hook=_Object, strict=False).raw_decode


def read_ratings(reply: str, keys: Sequence[str], shown: str) -> dict[str, JudgeRating]:
    """A JudgeRating for each key. `shown` is what the judge was shown, which it may be quoting."""
    if len(reply) > MAX_REPLY_CHARS:
        return dict.fromkeys(keys, JudgeRating(None, "the judge's reply is too long"))
    quotes = _Quotes(shown, keys)
    names = {letters(key): key for key in keys}
    if len(names) < len(keys):
        names = {}
    found: dict[str, list[JudgeRating]] = {key: [] for key in keys}
    objects = _objects(reply)
    garbled = False
    for text, value in objects:
        if text in shown:
            continue
        if value is None:
            if any(letters(key) in letters(text) for key in keys):
                # The verdict itself is broken: what came before it was a draft or a quotation.
                found, garbled = {key: [] for key in keys}, True
            continue
        entries = list(_entries(value, found, names, MAX_WRAPPERS))
        if not entries and len(keys) == len(objects) == 1 and _values(value, "score"):
            entries = [(keys[0], value)] if len(value) <= 2 else []
        for key, entry in entries:
            rating = _rating(entry)
            if not quotes.may_hold(rating, whatever_its_reasoning=garbled):
                found[key].append(rating)
    return {key: _agreed(ratings) for key, ratings in found.items()}


def letters(text: str) -> str:
    """What stays the same when a text is quoted with other spacing, escapes or letter case."""
    return _NOT_LETTERS.sub("", text).casefold()


class _Quotes:
    """The ratings that the agent or its user wrote into the record."""

    def __init__(self, shown: str, keys: Sequence[str]) -> None:
        self._shown = shown
        labels = ("score", *map(letters, keys))
        self._values = {
            int(found[1])
            for found in re.finditer(r"""[:=][\s\\"']*+([1-5])""", shown)
            if letters(shown[max(found.start() - 100, 0) : found.start()]).endswith(labels)
        }

    @cached_property
    def _letters(self) -> str:
        return letters(self._shown)

    def may_hold(self, rating: JudgeRating, *, whatever_its_reasoning: bool) -> bool:
        return rating.value in self._values and (
            whatever_its_reasoning or letters(rating.reasoning) in self._letters
        )


def _objects(reply: str) -> list[tuple[str, _Object | None]]:
    """The outermost objects with their text, but for those in a model's thinking. None: broken."""
    objects: list[tuple[str, _Object | None]] = []
    position, thinking = 0, False
    for _ in range(MAX_OBJECTS):
        landmark = _LANDMARK.search(reply, position)
        if landmark is None:
            return objects
        position = landmark.end()
        if landmark[1] is None:
            value, length = _object_at(reply[landmark.start() :])
            position = max(position, landmark.start() + length)
            objects.append((reply[landmark.start() : position], value))
        elif not landmark[1]:
            closing = re.compile(f"</{landmark[0][1:]}", re.IGNORECASE).search(reply, position)
            position, thinking = closing.end() if closing else len(reply), True
        elif not thinking:  # some chat templates write the opening tag into the prompt
            objects, thinking = [], True
    return []


def _object_at(text: str) -> tuple[_Object | None, int]:
    try:
        try:
            return _decode(text)
        except json.JSONDecodeError:
            return _decode(_STRING_OR_LAST_COMMA.sub(lambda found: found[1] or " ", text))
    except json.JSONDecodeError as error:
        return None, error.pos
    except (ValueError, RecursionError):
        return None, len(text)


def _entries(
    value: _Object, keys: dict[str, Any], names: dict[str, str], depth: int
) -> Iterator[tuple[str, Any]]:
    for name, entry in value:
        if key := name if name in keys else names.get(letters(name)):
            yield key, entry
        elif depth and isinstance(entry, _Object):
            yield from _entries(entry, keys, names, depth - 1)


def _values(entry: _Object, name: str) -> list[Any]:
    return [value for key, value in entry if key.casefold() == name]


def _rating(entry: Any) -> JudgeRating:
    if not isinstance(entry, _Object):
        entry = _Object([("score", entry)])
    scores = _values(entry, "score")
    if len(scores) != 1:
        return JudgeRating(None, f"the judge gave {'several scores' if scores else 'no score'}")
    number = isinstance(scores[0], str | int | float) and _NUMBER.fullmatch(str(scores[0]).strip())
    if not number:
        return JudgeRating(None, "the judge's score is not a whole number from 1 to 5")
    reasons = [*_values(entry, "reasoning"), *_values(entry, "reason")]
    reasoning = next((reason for reason in reasons if isinstance(reason, str)), "")
    return JudgeRating(int(number[1]), whole_characters(reasoning))


def _agreed(ratings: list[JudgeRating]) -> JudgeRating:
    if not ratings:
        return JudgeRating(None, "the judge's reply holds no verdict of its own")
    if len({rating.value for rating in ratings}) > 1:
        return JudgeRating(None, "the judge gave verdicts that disagree")
    return ratings[-1]
