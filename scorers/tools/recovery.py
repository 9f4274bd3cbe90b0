"""Which failed calls the agent never got past."""

import re

from scorers.actions import is_handoff, kind_of
from scorers.interaction import Interaction, ToolCall
from scorers.jsontext import as_text
from scorers.text import fold_latin, folded_words
from scorers.tools.given import squashed
from scorers.tools.outcomes import Failure, failure_of, found_nothing, runs_commands
from scorers.tools.values import target_of, values_of, words_of

_MAX_LOOK_AHEAD = 50
"""A failure with more successful calls after it counts as left behind."""
_MAX_FAILURES = 100
"""Only so many of the latest are followed up."""
_SHORT_ANSWER = 400

_TEST_RUN = re.compile(
    r"^\w*[Tt]ests?\w*\(|\b(?:pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|tox|runtests)\b"
    r"|\b(?:npm|yarn|pnpm|bun|go|cargo|make|mvn|gradlew?|dotnet|mix|rails|manage\.py)"
    r" (?:run )?(?:test|check)|\bpython3? \S*test"
)
# These exit with 1 to say "nothing found", "they differ", or "here is what was found".
_LOOKS_UP = re.compile(
    r"(?:^|[|;&] ?|git )(?:e?grep|rg|pgrep|diff|cmp|which|find|ls|du|test) "
    r"|[ -](?:audit|outdated)\b"
)
_ASKS_ABOUT_A_FAULT = re.compile(
    r"\b(?:why|reproduce|diagnose|debug|investigate|what(?:'s| is) wrong)"
)
_SAYS_IT_IS_DOWN = re.compile(
    r"\b(?:down|unavailable|try again|later|timed out|unable to|(?:could|can)(?:n?'t| ?not))\b"
)
_WEB_WORDS = frozenset("search fetch browse browser crawl scrape visit web url page".split())
_NOTES = frozenset("note comment log email message ticket".split())
_MAKES_NEW = frozenset("book reserve create schedule".split())


def unrecovered(interaction: Interaction) -> dict[int, Failure]:
    """The failures that the agent did not get past, by the place of their call."""
    calls = interaction.tool_calls
    failures = {at: failure for at, call in enumerate(calls) if (failure := failure_of(call))}
    if not failures:
        return {}
    worked = [at for at in range(len(calls)) if at not in failures]
    found_something = any(_is_useful(calls[at]) for at in worked)
    last_answered = {calls[at].name: at for at, f in failures.items() if not f.is_malfunction}
    left: dict[int, Failure] = {}
    for passed, (at, failure) in list(enumerate(failures.items()))[-_MAX_FAILURES:]:
        call, kind = calls[at], kind_of(calls[at].name, interaction)
        if failure.is_malfunction:
            if last_answered.get(call.name, -1) > at:
                continue  # a retry reached the tool, even if its answer was "no"
            if runs_commands(call.name) and _ASKS_ABOUT_A_FAULT.search(_asked(interaction)):
                failure = Failure("red", failure.text)
        elif _is_look_up(call, failure, interaction) and (found_something or kind is None):
            continue
        later = worked[at - passed : at - passed + _MAX_LOOK_AHEAD + 1]
        gets_past = _redoes_write if kind == "write" else _gets_past
        if len(later) <= _MAX_LOOK_AHEAD and not any(
            gets_past(calls[other], call, failure, interaction) for other in later
        ):
            left[at] = failure
    return left


def is_test_run(call: ToolCall) -> bool:
    return runs_commands(call.name) and bool(_TEST_RUN.search(f"{call.name}( {_command(call)}"))


def _asked(run: Interaction) -> str:
    return (run.input or "")[:2000].lower()


def _is_look_up(call: ToolCall, failure: Failure, run: Interaction) -> bool:
    if failure.meaning == "red":
        return not is_test_run(call) and bool(_LOOKS_UP.search(_command(call)))
    return kind_of(call.name, run) == "read"


def _is_useful(call: ToolCall) -> bool:
    return not (found_nothing(call) or is_handoff(call.name) or "think" in call.name.lower())


def _redoes_write(later: ToolCall, call: ToolCall, failure: Failure, run: Interaction) -> bool:
    """Whether the later call is a success on the same object."""
    if "already exist" in failure.text[:400]:
        return True
    if kind_of(later.name, run) == "read" or is_handoff(later.name):
        return False
    target = target_of(call)
    if later.name != call.name:
        names, later_names = _nouns(call.name), _nouns(later.name)
        if not _NOTES.isdisjoint(later_names - names):
            return False
        if target is None:
            return runs_commands(later.name) or not names.isdisjoint(later_names)
        return target[1].rpartition("/")[2] in as_text(later.args)
    first = next(((key, str(value)) for key, _, value in values_of(call)), ("", ""))
    key, value = target or first
    now = next((str(other) for name, _, other in values_of(later) if name == key), None)
    if now is None or squashed(now) == squashed(value):
        return True
    if value in (run.input or "") and now in (run.input or ""):
        return False
    if target is None:
        return True
    # A wrong id, once corrected, is the object that was meant. And another flight or slot is
    # another way to make the one booking.
    is_another_way = failure.meaning == "refused" and not _MAKES_NEW.isdisjoint(words_of(call.name))
    return failure.meaning in ("not found", "malformed") or is_another_way


def _gets_past(later: ToolCall, call: ToolCall, failure: Failure, run: Interaction) -> bool:
    if failure.meaning == "red" and is_test_run(call):
        return is_test_run(later) or (later.name == call.name and _program(later) == _program(call))
    if later.name == call.name:
        return True
    if not _is_useful(later):
        return False
    if runs_commands(call.name) or runs_commands(later.name):
        return True
    answer = run.output or ""
    if len(answer) < _SHORT_ANSWER and _SAYS_IT_IS_DOWN.search(fold_latin(answer)):
        return False
    return failure.meaning != "outage" or _does_the_same_job(later, call)


def _does_the_same_job(later: ToolCall, call: ToolCall) -> bool:
    if all(not _WEB_WORDS.isdisjoint(words_of(one.name)) for one in (later, call)):
        return True
    shares_a_noun = not _nouns(call.name).isdisjoint(_nouns(later.name))
    return shares_a_noun or not _words_in(call).isdisjoint(_words_in(later))


def _nouns(name: str) -> set[str]:
    return {word for word in words_of(name) if kind_of(word) is None}


def _words_in(call: ToolCall) -> set[str]:
    text = " ".join(str(value)[:200] for _, _, value in values_of(call))
    return {word for word in folded_words(text) if len(word) > 2}


def _command(call: ToolCall) -> str:
    texts = (value for _, _, value in values_of(call) if type(value) is str)
    return (call.args if type(call.args) is str else " ".join(texts))[:400]


def _program(call: ToolCall) -> list[str]:
    """The first word of its command, after any `cd`."""
    return _command(call).rpartition("&&")[2].split()[:1]
