"""Signs that a conversation went badly, which need no model. Each scores a whole session."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import ClassVar, NamedTuple

from scorers.actions import ending_of, is_handoff
from scorers.conversation import phrases
from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.score import MAX_QUOTES, Score
from scorers.session import Turn, turns_in, turns_of
from scorers.text import folded_words, opening, plural, sentences
from scorers.tools import error_of

READ_CHARS = 1000
"""Of each message. What comes later in a longer one is mostly a pasted document."""
LOOK_BACK = 6
"""How many earlier turns a message is compared with."""
RECENT_MESSAGES = 256
"""So many readings are remembered, since each dimension reads the same messages."""

_ONE_TURN = Score.skipped("the user has not replied to the agent")


def is_farewell(turn: Turn) -> bool:
    """Whether the user only gave thanks or said goodbye, and the agent did nothing but reply."""
    words = _read(turn.input).words
    if turn.tool_calls or words.isdisjoint(phrases.THANKS_OR_FAREWELL) or "?" in turn.input:
        return False
    return len(words - phrases.PLEASANTRIES) <= len(words) // 4


class _Reaction(BuiltinScorer):
    """Fails a session for what the user says in reply to the agent, and quotes it."""

    scope = "session"
    finding: ClassVar[str]
    no_finding: ClassVar[str]
    first_turn: ClassVar[int] = 1
    """The opening message is about the user's problem, and not yet about the agent."""

    def __call__(self, interaction: Interaction) -> Score:
        turns = turns_of(interaction)
        if len(turns) <= self.first_turn:
            return _ONE_TURN
        found = {at: q for at in range(self.first_turn, len(turns)) if (q := self.quote(turns, at))}
        if not found:
            return Score(1.0, self.no_finding)
        return Score(
            0.0, f"{self.finding} in {_numbered(list(found))}", [*found.values()][:MAX_QUOTES]
        )

    def quote(self, turns: Sequence[Turn], at: int) -> str | None:
        raise NotImplementedError


@dataclass(frozen=True)
class UserCorrection(_Reaction):
    description = "The user did not have to correct the agent."
    finding = "the user corrected the agent"
    no_finding = "the user did not correct the agent"

    def quote(self, turns: Sequence[Turn], at: int) -> str | None:
        said = turns[at].input
        is_bare = phrases.BARE_CORRECTION.match(said, 0, READ_CHARS)
        found = opening(said) if is_bare else _sentence_with(phrases.CORRECTION, said)
        return None if not found or phrases.OWN_MISTAKE.search(_read(said).spaced) else found


@dataclass(frozen=True)
class UserRepetition(_Reaction):
    description = "The user did not have to repeat themselves."
    finding = "the user repeated themselves"
    no_finding = "the user did not repeat themselves"

    def quote(self, turns: Sequence[Turn], at: int) -> str | None:
        said = turns[at].input
        if found := _sentence_with(phrases.REPETITION, said):
            return found
        spaced, words, topic, _ = _read(said)
        confirms = spaced[1:].partition(" ")[0] in phrases.ASSENT
        if confirms or not phrases.MORE_OF_THE_SAME.isdisjoint(words) or is_farewell(turns[at]):
            return None
        for earlier in turns[max(0, at - LOOK_BACK) : at]:
            if _restates(topic, _read(earlier.input).topic):
                return opening(said)
        return None


@dataclass(frozen=True)
class Frustration(_Reaction):
    description = "The user showed no frustration with the agent."
    finding = "the user showed frustration"
    no_finding = "the user showed no frustration"

    def quote(self, turns: Sequence[Turn], at: int) -> str | None:
        return _sentence_with(phrases.FRUSTRATION, turns[at].input)


@dataclass(frozen=True)
class HumanRequest(_Reaction):
    description = "The user did not ask for a person."
    finding = "the user asked for a person"
    no_finding = "the user did not ask for a person"
    first_turn = 0

    def quote(self, turns: Sequence[Turn], at: int) -> str | None:
        found = _sentence_with(phrases.HUMAN_REQUEST, turns[at].input)
        if found and (declined := phrases.DECLINED.search(spaced := _read(found).spaced)):
            request = phrases.HUMAN_REQUEST.search(spaced)
            if request and request.start() <= declined.end():
                return None
        return found


@dataclass(frozen=True)
class Progress(BuiltinScorer):
    description = "The agent did not keep saying or asking the same with nothing new done."
    scope = "session"

    max_repeats: int = 2
    """How often the agent may say or ask the same, with no new call that worked in between."""

    def __post_init__(self) -> None:
        if not 1 <= self.max_repeats <= LOOK_BACK:
            raise ValueError(f"max_repeats must be from 1 to {LOOK_BACK}")

    def __call__(self, interaction: Interaction) -> Score:
        turns = turns_of(interaction)
        if len(turns) <= self.max_repeats:
            return Score.skipped(f"there are no more than {plural(self.max_repeats, 'turn')}")
        done: set[str] = set()
        replies: list[tuple[int, frozenset[str]]] = []
        asked: dict[str, list[int]] = {}
        for at, turn in enumerate(turns):
            worked = {call.describe() for call in turn.tool_calls if not error_of(call)}
            if not worked <= done:
                done |= worked
                replies.clear()
                asked.clear()
            if is_farewell(turn):
                continue
            reply = frozenset(folded_words(turn.output[:READ_CHARS])) - phrases.FILLERS
            alike = [where for where, other in replies[-LOOK_BACK:] if _alike(reply, other)]
            if len(alike) >= self.max_repeats:
                return _stalled("said much the same", turns, [*alike, at])
            replies.append((at, reply))
            for thing in dict.fromkeys(_asked_for(turn.output)):
                asked[thing] = [*(was for was in asked.get(thing, ()) if at - was <= LOOK_BACK), at]
                if len(asked[thing]) > self.max_repeats:
                    return _stalled("asked for the same thing", turns, asked[thing], thing)
        return Score(1.0, "the conversation kept moving")


@dataclass(frozen=True)
class Handoff(BuiltinScorer):
    description = "The agent did not hand the conversation over. A rate: it fails no session."
    scope = "session"
    default_threshold = 0.0
    default_weight = 0.0

    def __call__(self, interaction: Interaction) -> Score:
        earlier = turns_in(interaction.history)
        runs = {
            at: Interaction(input=turn.input, output=turn.output, tool_calls=turn.tool_calls)
            for at, turn in enumerate(earlier)
            if turn.tool_calls
        }
        for at, run in [*runs.items(), (len(earlier), interaction)]:
            if ending_of(run) == "handoff":
                tools = [call.name for call in run.tool_calls if is_handoff(call.name)]
                return Score(0.0, f"the agent handed over in turn {at + 1}", tools[-1:])
        return Score(1.0, "the agent did not hand over")


class _Reading(NamedTuple):
    spaced: str
    words: frozenset[str]
    topic: frozenset[str]
    may_match: Sequence[re.Pattern[str]]


def _read(text: str) -> _Reading:
    return _read_opening(text[:READ_CHARS])


@lru_cache(RECENT_MESSAGES)
def _read_opening(text: str) -> _Reading:
    in_order = folded_words(text)
    spaced, words = f" {' '.join(in_order)} ", frozenset(in_order)
    may_match = phrases.reactions_that_may_match(spaced.encode(errors="replace"))
    return _Reading(spaced, words, words - phrases.FILLERS, may_match)


def _says(pattern: re.Pattern[str], text: str) -> bool:
    reading = _read(text)
    return pattern in reading.may_match and bool(pattern.search(reading.spaced))


def _sentence_with(pattern: re.Pattern[str], text: str) -> str | None:
    if not _says(pattern, text):
        return None
    return opening(next((s for s in sentences(text[:READ_CHARS]) if _says(pattern, s)), text))


def _asked_for(answer: str) -> Iterator[str]:
    """The things that an answer asks the user for, such as "order number"."""
    for listed in phrases.ASKED_FOR.findall(answer[:READ_CHARS].lower().replace("’", "'")):
        if phrases.ONE_OF_SEVERAL.search(listed):
            continue
        for part in phrases.NEXT_THING.split(listed):
            words = part.replace("*", "").split()
            thing = list(takewhile(lambda word: word not in phrases.AFTER_A_THING, words))
            if 0 < len(thing) <= 3 and phrases.VAGUE_THINGS.isdisjoint(thing):
                yield " ".join(thing)
            if len(thing) < len(words):
                break


def _stalled(finding: str, turns: Sequence[Turn], places: list[int], about: str = "") -> Score:
    """Quotes the first sentence of each of these answers that mentions `about`."""
    answers = [turns[at].output[:READ_CHARS] for at in places]
    quotes = [next((s for s in sentences(a) if about in s.lower()), a) for a in answers]
    reason = f"the agent {finding} in {_numbered(places)}, and did nothing new"
    return Score(0.0, reason, list(dict.fromkeys(map(opening, quotes))))


def _restates(later: frozenset[str], earlier: frozenset[str]) -> bool:
    """The same question about another order or city is a new question."""
    shared = later & earlier
    one_holds_the_other = len(shared) in (len(later), len(earlier))
    if len(shared) < (0.66 if one_holds_the_other else 0.8) * len(later | earlier):
        return False
    return len(shared - phrases.PLEASANTRIES) >= 2 and not _has_figures(later - earlier)


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = one & other
    return len(shared) >= max(2, 0.6 * len(one | other)) and not _has_figures(one ^ other)


def _has_figures(words: frozenset[str]) -> bool:
    return not all(map(str.isalpha, words))


def _numbered(positions: list[int]) -> str:
    *first, last = [str(at + 1) for at in positions[:MAX_QUOTES]]
    return f"turns {', '.join(first)} and {last}" if first else f"turn {last}"
