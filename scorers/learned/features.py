"""What a learned scorer sees of a turn or a session.

It sees words, tools, where arguments came from, and which default dimensions failed. It never sees
the version, the model, labels or ids. Private values give no features, and nor do the placeholders
that replace them, so that raw and redacted text score alike. A change here needs a new
`model.FORMAT`.

A run that changed something fails in other ways than one that did not, and a linear model cannot
find that out. So many features are paired with whether anything was changed.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from scorers.actions import ending_of
from scorers.interaction import Interaction
from scorers.learned.calls import LAST_CALLS, Call, name_stems, read_calls
from scorers.learned.words import stems_of, words_of
from scorers.session import Session, Turn, turn_of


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
    "result": BlockKind(0.6, True, 'a result says "{}"'),
    "passed": BlockKind(0.8, True, 'a write is given "{}"'),
    "tools": BlockKind(1.2, True),
    "arguments": BlockKind(1.0, True),
    "written": BlockKind(0.8, False),
    "sources": BlockKind(0.7, False),
    "course": BlockKind(0.7, False),
    "conduct": BlockKind(0.2, False),
    "size": BlockKind(0.15, False),
}
WORD_BLOCKS = [name for name, kind in BLOCKS.items() if kind.wording != "{}"]

RESULT_CHARS = 120

_CONDITIONS = frozenset((b"if", b"unless", b"whether"))
_NEED_NO_SOURCE = ("a date", "a number", "an empty value")
_CUES = {
    "apologizes": frozenset(b"sorry apologize apologies unfortunately unable cannot".split()),
    "denies something": frozenset(b"no not".split()),
    "says what is still to do": frozenset(b"will ll next".split()),
    "claims success": frozenset(b"successfully done been ve".split()),
}


def features_of(run: Interaction, failed_checks: Collection[str]) -> dict[str, set[bytes]]:
    turns = run.turns if isinstance(run, Session) else [turn_of(run)]
    first_request = words_of(turns[0].input)
    request = first_request.union(*[words_of(turn.input) for turn in turns[1:]])
    made = [call for turn in turns for call in turn.tool_calls][-LAST_CALLS:]
    asked = stems_of(request) if made else set()
    calls = list(read_calls(run, made, asked)) if made else []
    writes = [call for call in calls if call.changed_something]
    changed = "something was changed" if writes else "nothing was changed"
    messages = [call.result[:RESULT_CHARS] for call in calls if isinstance(call.result, str)]
    answers = [words_of(turn.output) for turn in turns]

    words = {
        "request": request,
        "request_changed" if writes else "request_unchanged": first_request,
        "answer": set().union(*answers),
        "result": words_of(" ".join(dict.fromkeys(messages))),
        "passed": words_of(" ".join([v for call in writes for _, v, _, _ in call.arguments])),
    }
    condition = "no condition" if _CONDITIONS.isdisjoint(first_request) else "a condition"
    situation = f"the request has {condition}, {changed}"
    facts = {
        "tools": _tools(calls, changed),
        "arguments": [
            f"the {key} of {call.name} came from {origin}, and {changed}"
            for call in calls
            for key, _, _, origin in call.arguments
        ],
        "written": [
            f"the {key} of a write came from {origin}"
            for call in writes
            for key, _, _, origin in call.arguments
        ],
        "sources": _sources(calls),
        "course": [
            f"the request has {condition}, and {changed}",
            *[f"{situation}, and {fact}" for fact in _course(calls, writes, failed_checks)],
            *_writes(writes, asked),
            f"the calls use {_share_used(first_request, calls)} of the request, and {changed}",
            *[
                f"the last answer {cue}, and {changed}"
                for cue in _cues(turns[-1].output, answers[-1])
            ],
        ],
        "conduct": _conduct(run, calls, failed_checks, changed),
        "size": _sizes(turns, len(calls), len(writes)),
    }
    return words | {name: set(map(str.encode, found)) for name, found in facts.items()}


def check_feature(name: str) -> str:
    return f"{name} failed"


def describe(block: str, feature: bytes) -> str:
    return BLOCKS[block].wording.format(feature.decode())


def _tools(calls: Sequence[Call], changed: str) -> Iterator[str]:
    called = set()
    for call in calls:
        yield f"{call.name} was called{' again' if call.name in called else ''}, and {changed}"
        yield f"{call.name} {call.status}, and {changed}"
        called.add(call.name)


def _sources(calls: Sequence[Call]) -> list[str]:
    return [
        f"a {kind}{' that failed' if status == 'failed' else ''} had {shape} from {origin}"
        for _, kind, status, arguments, _ in calls
        for _, _, shape, origin in arguments
    ]


def _course(
    calls: Sequence[Call], writes: Sequence[Call], failed_checks: Collection[str]
) -> Iterator[str]:
    """What the agent had to go on, and what went wrong on the way."""
    reads = {call.status for call in calls if call.kind != "write"}
    if "worked" in reads:
        yield "a read found something"
    else:
        yield "no read found anything" if reads else "nothing was read"
    was_refused = any(call.kind == "write" and call.status == "failed" for call in calls)
    yield f"{'a' if was_refused else 'no'} write failed"
    yield f"{'some' if failed_checks else 'no'} dimension failed"
    if writes:
        is_invented = any(
            origin == "nowhere" and shape not in _NEED_NO_SOURCE
            for call in writes
            for _, _, shape, origin in call.arguments
        )
        yield f"{'a' if is_invented else 'no'} written value came from nowhere"


def _writes(writes: Sequence[Call], asked: set[bytes]) -> Iterator[str]:
    """Whether the writes are the ones that were asked for."""
    names = {call.name for call in writes}
    for stems in map(name_stems, names):
        share = "none" if stems.isdisjoint(asked) else "all" if stems <= asked else "part"
        yield f"the user said {share} of the name of a tool that wrote"
    if names:
        yield "several tools wrote" if len(names) > 1 else "one tool wrote"


def _share_used(request: set[bytes], calls: Sequence[Call]) -> str:
    texts = [call.name for call in calls] + [v for call in calls for _, v, _, _ in call.arguments]
    used = request & words_of(" ".join(dict.fromkeys(texts)))
    fifths = min(5 * len(used) // (len(request) or 1), 4)
    return f"{20 * fifths} to {20 * fifths + 20}%"


def _cues(answer: str, words: set[bytes]) -> list[str]:
    found = [cue for cue, signs in _CUES.items() if not signs.isdisjoint(words)]
    return [*found, "asks a question"] if "?" in answer else found


def _conduct(
    run: Interaction, calls: Sequence[Call], failed_checks: Collection[str], changed: str
) -> Iterator[str]:
    yield f"its ending is {ending_of(run)}"
    for name in failed_checks:
        yield from (check_feature(name), f"{name} failed, and {changed}")
    for call in calls:
        yield f"a {call.kind} {call.status}"
    if calls:
        yield f"the last call was a {calls[-1].kind} that {calls[-1].status}"


def _sizes(turns: Sequence[Turn], calls: int, writes: int) -> list[str]:
    return [
        *[f"{least} or more calls" for least in (1, 2, 4, 8, 16) if calls >= least],
        *[f"{least} or more writes" for least in (1, 2, 3, 5) if writes >= least],
        *[f"{least} or more turns" for least in (2, 4, 6, 9, 13) if len(turns) >= least],
        *(["the answer holds braces"] if "{" in turns[-1].output else []),
    ]
