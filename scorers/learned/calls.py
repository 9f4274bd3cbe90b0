"""A run's calls as a learned scorer reads them: how each went, and where its arguments are from."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from scorers.actions import kind_of
from scorers.interaction import Interaction, ToolCall
from scorers.jsontext import as_text, decoded
from scorers.learned.words import TEXT_CHARS, stems_of, without_placeholders, words_of
from scorers.session import Session
from scorers.text import name_words
from scorers.tools import error_of

SOURCE_CHARS = 20_000
MESSAGE_CHARS = 240
LAST_CALLS = 100
MAX_ARGUMENTS = 30
"""These four bound the work on a long run."""

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ADDRESS = re.compile(r"[^\s@]+@\S+|<EMAIL_\d+>\S*")
_WORDS = re.compile(r"(?:[^\W\d]++|[ '-]|<NAME_\d+>)++")
_LETTERS = re.compile(r"[a-zA-Z]|[^ -~]")
_REJECTION = re.compile(r"not (?:found|valid|provided|allowed|a valid)|invalid|must be")
_NOTHING_FOUND = re.compile(r"(?:\[\]|\{\}|)$|no \w+ (?:were |was )?found")

Argument = tuple[str, str, str, str]
"""Its key, value, shape and origin."""


class Call(NamedTuple):
    name: str
    kind: str
    status: str
    arguments: list[Argument]
    result: Any

    @property
    def changed_something(self) -> bool:
        return self.kind == "write" and self.status != "failed"


def read_calls(run: Interaction, calls: Sequence[ToolCall], asked: set[bytes]) -> Iterator[Call]:
    """`asked` are the stems of the user's words."""
    told = [run.input, *[message.content for message in run.history if message.role == "user"]]
    said = "\n".join([text[:SOURCE_CHARS] for text in told if text]).lower()
    instructions = _source(run.instructions)
    earlier = [] if isinstance(run, Session) else run.earlier_calls[-LAST_CALLS:]
    fetched = [_source(each) for each in (*run.context, *(call.result for call in earlier))]

    def origin_of(value: str, shape: str) -> str:
        if not value:
            return "nowhere"
        sought = value[:10] if shape == "a date" else value.lower()
        if _holds(said, sought):
            return "the user"
        if _holds(instructions, sought):
            return "the instructions"
        for source in fetched:
            if _holds(source, sought):
                return "a result"
        if not _LETTERS.search(value):  # as in most dates and ids
            return "nowhere"
        stems = stems_of(words_of(value))
        if stems.isdisjoint(asked):
            return "nowhere"
        return "the user's words" if stems <= asked else "some of the user's words"

    for call in calls:
        arguments = []
        for key, value in _arguments(call.args):
            shape = _shape(value)
            arguments.append((key, value, shape, origin_of(value, shape)))
        result = _source(call.result)
        kind = kind_of(call.name, run) or "call"
        yield Call(call.name, kind, _status(call, result), arguments, call.result)
        fetched.append(result)


@lru_cache(1024)
def name_stems(name: str) -> frozenset[bytes]:
    """Of a tool's own name, without its namespace."""
    own = name[:200].replace("__", ".").rpartition(".")[2]
    return frozenset(stems_of(map(str.encode, name_words(own))))


def _source(value: Any) -> str:
    return as_text(value)[:SOURCE_CHARS].lower()


def _holds(source: str, sought: str) -> bool:
    """A placeholder's own number is no source of an amount."""
    return sought in source and (not sought.isdigit() or sought in without_placeholders(source))


def _status(call: ToolCall, result: str) -> str:
    is_message = isinstance(call.result, str)
    if (is_message and _REJECTION.search(result, 0, MESSAGE_CHARS)) or error_of(call):
        return "failed"
    return "gave nothing" if _NOTHING_FOUND.match(result) else "worked"


def _arguments(args: Any) -> list[tuple[str, str]]:
    args = decoded(args)
    items = islice(args.items(), MAX_ARGUMENTS) if isinstance(args, dict) else ()
    return [(key, as_text(value)[:TEXT_CHARS]) for key, value in items if key.isidentifier()]


def _shape(value: str) -> str:
    """A placeholder has the shape of what it stands for."""
    if not value:
        return "an empty value"
    if value[4:5] == "-" and _DATE.match(value):
        return "a date"
    if value.count(" ") > 3:
        return "a text"
    if len(value) < 4:
        return "a number" if value.isdigit() else "a word"
    if value.isalpha() or _WORDS.fullmatch(value):
        return "a word"
    return "an address" if _ADDRESS.fullmatch(value) else "an identifier"
