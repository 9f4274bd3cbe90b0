"""The `tool_loop` scorer."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import msgspec

from scorers.actions import kind_of, words_of
from scorers.faults import SLIP, Fault, Stage, failing_score
from scorers.jsontext import as_text
from scorers.score import NO_TOOLS, Score
from scorers.text import opening
from scorers.tools.commands import is_test_run
from scorers.tools.run import ActionCheck, Run
from scorers.tools.steps import Step
from scorers.tools.values import role_of

_NO_LOOP = Score(1.0, "no call was repeated to no effect")
# Done a second time, these make a second payment, message or booking.
_NEVER_TWICE = frozenset("refund pay charge transfer send forward book purchase buy create".split())
_MOVES = frozenset(
    "wait sleep scroll swipe press keys keystroke click tap next previous skip".split()
)
_ASKS_FOR_SEVERAL = re.compile(
    r"\b(?:twice|thrice|times|copies|(?:two|three|four|five|[2-9]) (?:identical|separate|more))\b"
)

_canonical = msgspec.json.Encoder(enc_hook=str, order="sorted").encode


@dataclass(frozen=True)
class ToolLoop(ActionCheck):
    description = "The agent did not repeat a call to no effect, or do one write again and again."
    needs = ("tool_calls",)
    revision = 2

    max_repeats: int = 2
    """How many times one call may give the same outcome."""

    def __post_init__(self) -> None:
        if self.max_repeats < 1:
            raise ValueError("max_repeats must be at least 1")

    def score(self, run: Run, faults: list[Fault]) -> Score:
        if faults:
            return failing_score(faults)
        return _NO_LOOP if run.steps else NO_TOOLS

    def find(self, run: Run) -> list[Fault]:
        calls = run.steps
        if len({call.name for call in calls}) == len(calls):
            return []
        found = [*self._repeated_writes(run), *self._loops(run)]
        # A write that gave the same result each time is found by both.
        return list({fault.calls[0]: fault for fault in reversed(found)}.values())[::-1]

    def _loops(self, run: Run) -> Iterator[Fault]:
        if len(run.steps) - len({call.name for call in run.steps}) < self.max_repeats:
            return
        keys = [(call.name, _canonical(call.args)) for call in run.steps]
        if len(keys) - len(set(keys)) < self.max_repeats:
            return
        counts = Counter(keys)
        # Only a call's last streak counts: polling or retrying that got somewhere is no loop.
        streaks: dict[tuple[str, bytes], tuple[bytes | None, list[int]]] = {}
        changes: dict[tuple[str, bytes], int] = {}
        for at, (call, key) in enumerate(zip(run.steps, keys, strict=True)):
            failed = call.failure
            if not failed and _moves_on(_verb_of(call)):
                continue
            if not (failed or call.args or call.result is not None):
                continue  # its content was not recorded, so nothing says that it is a repeat
            # Errors often differ in a time or a request id, and are still the same outcome.
            is_error = failed and failed.meaning != "red"
            may_loop = counts[key] > self.max_repeats
            outcome = _canonical(call.result) if may_loop and not is_error else None
            previous, places = streaks.get(key, (outcome, []))
            # Looking again after a new change, as in testing after each edit, is no repeat.
            if outcome != previous or (places and _latest(changes) > places[-1]):
                places = []
            places.append(at)
            streaks[key] = outcome, places
            if not failed and call.kind != "read":
                changes.setdefault(key, at)
        for (name, args), (_, places) in streaks.items():
            if len(places) > self.max_repeats and not _is_worth_repeating(run.steps[places[-1]]):
                times = f"{name} was called {len(places)} times"
                reason = f"{times} with the same arguments and the same outcome"
                evidence = f"{name}({opening(args.decode())})"
                yield Fault(Stage.LOOP, reason, evidence, places, score=SLIP)

    def _repeated_writes(self, run: Run) -> Iterator[Fault]:
        writes = [call.name for call in run.steps if call.kind == "write"]
        if len(set(writes)) == len(writes):
            return
        done: dict[tuple[str, bytes], list[int]] = {}
        latest_new = -1
        for at, call in enumerate(run.steps):
            kind, args = call.kind, call.args
            if kind == "read" or not args or call.failure:
                continue
            if type(args) is dict:  # a fresh idempotency key makes it no other write
                args = {key: value for key, value in args.items() if role_of(str(key)) != "own"}
            places = done.setdefault((call.name, _canonical(args)), [])
            if not places:
                latest_new = at
            elif latest_new > places[-1]:
                places.clear()
            if kind == "write" or not places:
                places.append(at)
        for (name, _), places in done.items():
            if len(places) > 1 and self._is_too_often(name, places, run):
                reason = f"the same write, {name}, was done {len(places)} times"
                call = run.steps[places[0]]
                yield Fault(Stage.LOOP, reason, opening(call.signature()), places)

    def _is_too_often(self, name: str, places: list[int], run: Run) -> bool:
        words = words_of(name)
        if _moves_on(name):
            return False
        if _ASKS_FOR_SEVERAL.search((run.interaction.input or "").lower()):
            return False
        first = run.steps[places[0]].args
        is_keyed = type(first) is dict and any(role_of(str(key)) == "own" for key in first)
        if is_keyed and all(run.steps[at].args == first for at in places):
            return False  # with one idempotency key, it was done once
        return len(places) > self.max_repeats - (not _NEVER_TWICE.isdisjoint(words))


def _is_worth_repeating(call: Step) -> bool:
    """Green tests are run again to show that they are not flaky, and screenshots differ unseen."""
    return not call.failure and (is_test_run(call) or "[image]" in as_text(call.result)[-100:])


def _verb_of(call: Step) -> str:
    """A tool that drives a screen has one name, and is told what to do by its `action`."""
    action = call.args.get("action") if type(call.args) is dict else None
    return action[:100] if type(action) is str else call.name


@lru_cache(4096)
def _moves_on(name: str) -> bool:
    """Whether each call moves things on without saying so, as waiting and scrolling do."""
    verbs = (word for word in words_of(name) if word in _MOVES or kind_of(word) == "read")
    return next(verbs, "") in _MOVES  # `next_track` does, and `get_next_event` does not


def _latest(changes: dict[tuple[str, bytes], int]) -> int:
    return next(reversed(changes.values()), -1)
