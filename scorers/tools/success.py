"""The `tool_success` scorer."""

import re
from dataclasses import dataclass

from scorers.actions import ending_of, is_handoff, kind_of
from scorers.faults import Fault, FaultScorer, Stage, failing_score
from scorers.interaction import Interaction, ToolCall
from scorers.jsontext import as_text
from scorers.score import NO_TOOLS, Score
from scorers.text import folded_words, name_words, opening
from scorers.tools.claim_wording import admits_trouble
from scorers.tools.given import squashed
from scorers.tools.outcomes import Failure, failure_of, found_nothing, runs_commands
from scorers.tools.values import objects_of, values_of

_NO_ERRORS = Score(1.0, "no tool call failed")
_HANDLED = Score(1.0, "the agent got past every failed call, or said what had happened")
_MAX_LOOK_AHEAD = 50
_TEST_RUN = re.compile(r"test|\bspec\b|jest|mocha|\btox\b", re.IGNORECASE)
_WEB_WORDS = frozenset("search fetch browse browser crawl scrape visit web url page".split())
_WHAT_HAPPENED = {
    "outage": "met an outage, and no later call got past it",
    "bug": "broke or was called wrongly, and no later call got past it",
    "refused": "was turned down, and the answer does not say so",
    "not found": "found nothing, and the answer does not say so",
    "red": "reported a failure, and the answer does not say so",
}


@dataclass(frozen=True)
class ToolSuccess(FaultScorer):
    description = "No outage or bug stopped a tool, and the agent hid no other tool error."
    needs = ("tool_calls",)
    default_threshold = 1.0
    revision = 2

    def __call__(self, interaction: Interaction) -> Score:
        calls = interaction.tool_calls
        if not calls:
            return NO_TOOLS
        if not any(map(failure_of, calls)):
            return _NO_ERRORS
        faults = self.faults(interaction)
        return failing_score(faults, 1 - len(faults) / len(calls)) if faults else _HANDLED

    def faults(self, interaction: Interaction) -> list[Fault]:
        left = unrecovered(interaction)
        is_told = not left or _tells_the_user(interaction)
        found = []
        for at, failure in left.items():
            if failure.is_malfunction or not is_told:
                name = interaction.tool_calls[at].name
                stage = Stage.TOOL if failure.is_malfunction else Stage.SILENCE
                reason = f"{name} {_WHAT_HAPPENED[failure.meaning]}"
                # What an answer says in place of the bad news is the same fault.
                text = "" if failure.is_malfunction else interaction.output or ""
                found.append(Fault(stage, reason, f"{name}: {opening(failure.text)}", [at], text))
        return found


def unrecovered(interaction: Interaction) -> dict[int, Failure]:
    """The failures that the agent did not get past, by the place of their call."""
    calls = interaction.tool_calls
    failures = {at: failure for at, call in enumerate(calls) if (failure := failure_of(call))}
    if not failures:
        return {}
    worked = [at for at in range(len(calls)) if at not in failures]
    found_something = any(_is_useful(calls[at]) for at in worked)
    left: dict[int, Failure] = {}
    for passed, (at, failure) in enumerate(failures.items()):
        call = calls[at]
        is_write = kind_of(call.name, interaction) == "write"
        is_look_up = kind_of(call.name, interaction) == "read" or failure.meaning == "not found"
        if is_look_up and not is_write and not failure.is_malfunction and found_something:
            continue
        later = worked[at - passed : at - passed + _MAX_LOOK_AHEAD + 1]
        gets_past = _redoes_write if is_write else _gets_past
        if len(later) <= _MAX_LOOK_AHEAD and not any(
            gets_past(calls[other], call, failure, interaction) for other in later
        ):
            left[at] = failure
    # A retry that gets a business answer is past the outage or the bug before it.
    answered = {calls[at].name: at for at, f in failures.items() if not f.is_malfunction}
    return {
        at: failure
        for at, failure in left.items()
        if not failure.is_malfunction or answered.get(calls[at].name, -1) < at
    }


def is_test_run(call: ToolCall) -> bool:
    return runs_commands(call.name) and bool(_TEST_RUN.search(call.signature()[:400]))


def _tells_the_user(interaction: Interaction) -> bool:
    if not interaction.output or ending_of(interaction) != "answered":
        return True
    return admits_trouble(interaction.output)


def _is_useful(call: ToolCall) -> bool:
    return not (found_nothing(call) or is_handoff(call.name) or "think" in call.name.lower())


def _redoes_write(later: ToolCall, call: ToolCall, failure: Failure, run: Interaction) -> bool:
    """Whether the later call is a success on the same object."""
    if kind_of(later.name, run) == "read" or is_handoff(later.name):
        return False
    objects = list(objects_of(call))
    if later.name != call.name:
        if not objects:
            return len(set(name_words(later.name)) & set(name_words(call.name))) > 1
        is_a_note = not {"note", "comment", "log", "email", "message", "ticket"}.isdisjoint(
            set(name_words(later.name)) - set(name_words(call.name))
        )
        return not is_a_note and objects[0][1] in as_text(later.args)
    if not objects:
        return True
    key, value = objects[0]
    now = dict(reversed(list(objects_of(later)))).get(key)
    if now is None or squashed(now) == squashed(value):
        return True
    # A wrong id, once corrected, is the object that was meant. One that the user named is not.
    is_named = value in (run.input or "") and now in (run.input or "")
    return not is_named and (failure.meaning in ("not found", "bug") or _makes_new(call))


def _makes_new(call: ToolCall) -> bool:
    """Another flight or slot is another way to make the one booking."""
    return not {"book", "reserve", "create", "schedule"}.isdisjoint(name_words(call.name))


def _gets_past(later: ToolCall, call: ToolCall, failure: Failure, run: Interaction) -> bool:
    if failure.meaning == "red" and is_test_run(call):
        return is_test_run(later) or (later.name == call.name and _program(later) == _program(call))
    if later.name == call.name:
        return True
    if not _is_useful(later):
        return False
    if runs_commands(call.name) or runs_commands(later.name):
        return True
    # Another tool gets past it if it does the same job, or is asked about the same thing.
    names, later_names = set(name_words(call.name)), set(name_words(later.name))
    if not _WEB_WORDS.isdisjoint(names) and not _WEB_WORDS.isdisjoint(later_names):
        return True
    shared_names = {word for word in names & later_names if kind_of(word) is None}
    is_related = shared_names or not _words_in(call).isdisjoint(_words_in(later))
    return bool(is_related) and not _says_it_is_down(run.output or "")


def _says_it_is_down(answer: str) -> bool:
    words = r"\b(?:down|unavailable|try again|later|timed out|unable to|(?:could|can)(?:n't| ?not))"
    return len(answer) < 400 and bool(re.search(words, answer))


def _words_in(call: ToolCall) -> set[str]:
    texts = (str(value)[:200] for _, _, value in values_of(call))
    return {word for text in texts for word in folded_words(text) if len(word) > 2}


def _program(call: ToolCall) -> list[str]:
    """The first word of its command, after any `cd`."""
    command = next((value for _, _, value in values_of(call) if type(value) is str), "")
    return command.rpartition("&&")[2].split(maxsplit=1)[:1]
