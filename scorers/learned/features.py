"""What a learned scorer sees of a turn or a session.

It sees words, tools, where arguments came from, and which default dimensions failed. It never sees
the version, the model, labels or ids. Private values give no features, and nor do the placeholders
that replace them, so that raw and redacted text score alike. A change here needs a new
`model.FORMAT`.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from scorers.actions import ending_of, kind_of
from scorers.interaction import Interaction, ToolCall
from scorers.jsontext import as_text
from scorers.session import Session, Turn, turn_of
from scorers.text import folded_words, latin_words
from scorers.tools import error_of


class BlockKind(NamedTuple):
    scale: float
    """How far the fit trusts it: a feature's weight is penalized by the inverse square."""
    normalized: bool
    wording: str = "{}"


BLOCKS = {
    "request": BlockKind(0.4, True, 'the user says "{}"'),
    "request_changed": BlockKind(0.5, True, 'the user says "{}", and something was changed'),
    "request_unchanged": BlockKind(0.5, True, 'the user says "{}", and nothing was changed'),
    "answer": BlockKind(1.2, True, 'the agent says "{}"'),
    "read_result": BlockKind(0.6, True, 'the result of a read says "{}"'),
    "write_result": BlockKind(0.8, True, 'the result of a write says "{}"'),
    "passed": BlockKind(0.8, True, 'a call is given "{}"'),
    "tools": BlockKind(0.7, True),
    "arguments": BlockKind(0.7, True),
    "sources": BlockKind(0.9, False),
    "conduct": BlockKind(0.5, False),
    "size": BlockKind(0.15, False),
}
WORD_BLOCKS = [name for name, kind in BLOCKS.items() if kind.wording != "{}"]

TEXT_CHARS = 4000
RESULT_CHARS = 120
SOURCE_CHARS = 20_000
LAST_CALLS = 100
MAX_ARGUMENTS = 30
"""These five bound the work on a long run."""

_PLACEHOLDER = re.compile(r"<[A-Z][A-Z_]*_\d+>")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_WORDS = re.compile(r"(?:[^\W\d]++|[ '-]|<NAME_\d+>)++")
_DIGIT = re.compile(r"\d")
_REJECTION = re.compile(r"not (?:found|valid|provided|allowed|a valid)|invalid|must be")
_NOTHING_FOUND = re.compile(r"(?:\[\]|\{\}|)$|no \w+ (?:were |was )?found")
_CONDITIONS = frozenset((b"if", b"unless", b"whether"))


def features_of(run: Interaction, failed_checks: Collection[str]) -> dict[str, set[bytes]]:
    turns = run.turns if isinstance(run, Session) else [turn_of(run)]
    calls = [call for turn in turns for call in turn.tool_calls][-LAST_CALLS:]
    features: dict[str, set[bytes]] = {"read_result": set(), "write_result": set(), "passed": set()}
    said: dict[str, set[str]] = {
        name: set() for name in ("tools", "arguments", "sources", "conduct")
    }
    writes = _add_calls(run, calls, said, features) if calls else 0

    first_request = words_of(turns[0].input)
    features["request"] = first_request.union(*[words_of(turn.input) for turn in turns[1:]])
    features["request_changed" if writes else "request_unchanged"] = first_request
    features["answer"] = set().union(*[words_of(turn.output) for turn in turns])

    changed = "something was changed" if writes else "nothing was changed"
    condition = "no condition" if _CONDITIONS.isdisjoint(first_request) else "a condition"
    said["sources"].add(f"the request has {condition}, and {changed}")
    used = len(first_request & features["passed"].union(*[_name_words(c.name) for c in calls]))
    fifths = min(5 * used // (len(first_request) or 1), 4)
    said["sources"].add(
        f"the calls use {20 * fifths} to {20 * fifths + 20}% of the request's words, and {changed}"
    )
    said["conduct"].add(f"{'some' if failed_checks else 'no'} dimension failed, and {changed}")
    said["conduct"].add(f"its ending is {ending_of(run)}")
    for name in failed_checks:
        said["conduct"] |= {check_feature(name), f"{name} failed, and {changed}"}
    said["size"] = set(_sizes(turns, len(calls), writes))
    return features | {name: set(map(str.encode, found)) for name, found in said.items()}


def check_feature(name: str) -> str:
    return f"{name} failed"


def describe(block: str, feature: bytes) -> str:
    return BLOCKS[block].wording.format(feature.decode())


def words_of(text: str, limit: int = TEXT_CHARS) -> set[bytes]:
    """The folded words, without figures, email addresses and placeholders."""
    text = text[:limit]
    if "<" in text:
        text = _PLACEHOLDER.sub(" ", text)
    if "@" in text:
        text = _ADDRESS.sub(" ", text)
    if text.isascii():
        return set(filter(bytes.isalpha, latin_words(text)))
    return {word.encode() for word in folded_words(text) if not _DIGIT.search(word)}


def _add_calls(
    run: Interaction,
    calls: Sequence[ToolCall],
    said: dict[str, set[str]],
    features: dict[str, set[bytes]],
) -> int:
    """Add the features of the calls, and return how many writes went through."""
    told = [run.instructions, run.input, *(m.content for m in run.history if m.role == "user")]
    given = "\n".join([text[:SOURCE_CHARS] for text in told if text]).lower()
    earlier = [] if isinstance(run, Session) else run.earlier_calls[-LAST_CALLS:]
    fetched = [_source(each) for each in (*run.context, *(call.result for call in earlier))]
    writes, called, passed = 0, set(), []
    for call in calls:
        name, kind = call.name, kind_of(call.name, run) or "call"
        result = _source(call.result)
        status = _status(call, result)
        writes += kind == "write" and status != "failed"
        said["tools"] |= {f"{name} was called", f"{name} {status}"}
        said["conduct"].add(f"a {kind} {status}")
        if name in called:
            said["tools"].add(f"{name} was called again")
        called.add(name)
        if isinstance(call.result, str):
            block = "write_result" if kind == "write" else "read_result"
            features[block] |= words_of(call.result, RESULT_CHARS)
        failed = " that failed" if status == "failed" else ""
        for key, value in _arguments(call.args):
            passed.append(value)
            origin = _origin(value.lower(), given, fetched)
            said["arguments"].add(f"the {key} of {name} came from {origin}")
            said["sources"].add(f"a {kind}{failed} had {_shape(value)} from {origin}")
        fetched.append(result)
    features["passed"] = words_of(" ".join(passed))
    said["conduct"].add(f"the last call was a {kind} that {status}")
    return writes


@lru_cache(1024)
def _name_words(name: str) -> frozenset[bytes]:
    return frozenset(words_of(name))


def _source(value: Any) -> str:
    return as_text(value)[:SOURCE_CHARS].lower()


def _status(call: ToolCall, result: str) -> str:
    is_message = isinstance(call.result, str)
    if error_of(call) or (is_message and _REJECTION.search(result, 0, 2 * RESULT_CHARS)):
        return "failed"
    return "gave nothing" if _NOTHING_FOUND.match(result) else "worked"


def _arguments(args: Any) -> list[tuple[str, str]]:
    items = list(args.items())[:MAX_ARGUMENTS] if isinstance(args, dict) else []
    return [(key, as_text(value)[:TEXT_CHARS]) for key, value in items if key.isidentifier()]


def _origin(value: str, given: str, fetched: list[str]) -> str:
    if value in given:
        return "the user"
    for source in fetched:
        if value in source:
            return "a result"
    return "nowhere"


def _shape(value: str) -> str:
    """A placeholder has the shape of what it stands for."""
    if _DATE.match(value):
        return "a date"
    if value.count(" ") > 3:
        return "a text"
    return "a word" if len(value) < 4 or _WORDS.fullmatch(value) else "an identifier"


def _sizes(turns: Sequence[Turn], calls: int, writes: int) -> Iterator[str]:
    yield from (f"{least} or more calls" for least in (1, 2, 4, 8, 16) if calls >= least)
    yield from (f"{least} or more writes" for least in (1, 2, 3, 5) if writes >= least)
    yield from (f"{least} or more turns" for least in (2, 4, 6, 9, 13) if len(turns) >= least)
    if "{" in turns[-1].output:
        yield "the answer holds braces"
