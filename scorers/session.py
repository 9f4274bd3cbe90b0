"""A session: the turns of one conversation, joined into one interaction."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec import structs

from scorers.interaction import SOURCES_MISSING, Interaction, Message, ToolCall
from scorers.score import Result, Score

ERROR_ROLE = "error"
"""The role of the message that holds an earlier turn's error."""


class Turn(NamedTuple):
    """What the user said, and what the agent did and said in reply."""

    input: str
    output: str
    tool_calls: list[ToolCall]
    error: str | None = None


class Session(Interaction, kw_only=True, gc=False):
    """Reads as its last turn, with all the earlier ones in `history`, and lists them in `turns`."""

    turn_scores: dict[str, Score] = {}
    """For each dimension of turns, the score of the turn that did worst on it."""

    @property
    def turns(self) -> list[Turn]:
        return turns_of(self)


def turns_of(run: Interaction) -> list[Turn]:
    return [*turns_in(run.history), turn_of(run)]


def turn_of(run: Interaction) -> Turn:
    return Turn(run.input or "", run.output or "", run.tool_calls, run.error)


def turns_in(history: Sequence[Message]) -> list[Turn]:
    """Each message of the user's starts a turn."""
    parts: list[tuple[str, list[str], list[ToolCall], list[str]]] = []
    answers: list[str]
    calls: list[ToolCall]
    errors: list[str]
    for message in history:
        role = message.role
        if role == "user" or (not parts and role == "assistant"):
            answers, calls, errors = [], [], []
            parts.append((message.content if role == "user" else "", answers, calls, errors))
        elif not parts:
            continue
        calls += message.tool_calls
        if message.content and role == "assistant":
            answers.append(message.content)
        elif message.content and role == ERROR_ROLE:
            errors.append(message.content)
    return [
        Turn(said or "", "\n".join(answers), calls, "\n".join(errors) or None)
        for said, answers, calls, errors in parts
    ]


def in_order(runs: Sequence[Interaction]) -> list[Interaction]:
    """By their histories if each continues the one before, else by time, else as they came."""
    by_history = sorted(runs, key=lambda run: len(run.history))
    if all(_continues(later, earlier) for earlier, later in pairwise(by_history)):
        return by_history
    if all(run.timestamp for run in runs):
        return sorted(runs, key=lambda run: run.timestamp.timestamp() if run.timestamp else 0)
    return list(runs)


def conversation(runs: Sequence[Interaction]) -> list[Turn]:
    """The turns of runs that are in order, and those that only their histories tell of."""
    turns: list[Turn] = []
    for run in runs:
        turns += unseen_turns(run.history, turns)
        turns.append(turn_of(run))
    return turns


def by_session_id(results: Iterable[Result]) -> Iterator[list[Result]]:
    """The turns of each agent's sessions. One that came twice is taken once."""
    sessions: dict[tuple[str, str | None], dict[str | int, Result]] = {}
    for at, result in enumerate(results):
        run = result.interaction
        turns = sessions.setdefault((run.agent, run.session_id), {})
        if turns:
            share_repeated_text(run, next(reversed(turns.values())).interaction)
        turns.setdefault(result.id or at, result)
    yield from (list(turns.values()) for turns in sessions.values())


def session_of(turns: Sequence[Interaction | Result]) -> Session:
    """A session's turns, scored or not and in any order, as one interaction with its id."""
    runs = in_order([turn.interaction if isinstance(turn, Result) else turn for turn in turns])
    last = runs[-1]
    lost = {SOURCES_MISSING: True} if any(r.metadata.get(SOURCES_MISSING) for r in runs) else {}
    joined: dict[str, Any] = {
        "id": last.session_id or last.id,
        "instructions": next((r.instructions for r in reversed(runs) if r.instructions), None),
        "history": [message for turn in conversation(runs)[:-1] for message in _messages(turn)],
        "context": list(dict.fromkeys(text for run in runs for text in run.context)),
        "tools": list({tool.name: tool for run in runs for tool in run.tools}.values()),
        "latency_seconds": _total([run.latency_seconds for run in runs]),
        "input_tokens": _total([run.input_tokens for run in runs]),
        "output_tokens": _total([run.output_tokens for run in runs]),
        "metadata": {key: value for run in runs for key, value in run.metadata.items()} | lost,
        "labels": {key: value for run in runs for key, value in run.labels.items()},
    }
    scored = [turn.scores for turn in turns if isinstance(turn, Result)]
    return Session(**structs.asdict(last) | joined, turn_scores=worst_scores(scored))


def turns_as_runs(session: Interaction) -> Iterator[Interaction]:
    """Each turn as an interaction again, with the history that it had."""
    history: list[Message] = []
    for turn in turns_in(session.history):
        yield Interaction(
            agent=session.agent,
            instructions=session.instructions,
            history=list(history),
            input=turn.input,
            output=turn.output or None,
            context=session.context,
            tool_calls=turn.tool_calls,
            tools=session.tools,
            error=turn.error,
        )
        history += _messages(turn)
    yield Interaction(**{name: getattr(session, name) for name in Interaction.__struct_fields__})


def worst_scores(turns: Iterable[Mapping[str, Score]]) -> dict[str, Score]:
    """For each dimension, the score of the turn that did worst on it."""
    worst: dict[str, Score] = {}
    for turn in turns:
        for name, score in turn.items():
            other = worst.get(name)
            if other is None:
                worst[name] = score
            elif score.score != other.score or score.outcome == "error" or score.passed is False:
                worst[name] = min(other, score, key=_rank)
    return worst


def share_repeated_text(run: Interaction, other: Interaction) -> Interaction:
    """Have it use another turn's copy of what both hold. Returns what is left as its own.

    Each turn repeats the ones before it, so memory would grow with the square of their count.
    """
    own = copy(run)
    if run.instructions == other.instructions:
        run.instructions, own.instructions = other.instructions, None
    if run.tools == other.tools:
        run.tools, own.tools = other.tools, []
    common = other.history[: len(run.history)]
    if run.history[: len(common)] == common:
        own.history = run.history[len(common) :]
        run.history = common + own.history
    return own


def _rank(score: Score) -> tuple[int, float]:
    if score.score is None:
        return (1 if score.outcome == "error" else 3), 0
    return (2 if score.passed else 0), score.score


def _continues(later: Interaction, earlier: Interaction) -> bool:
    added = later.history[len(earlier.history) :]
    return any(message.content == earlier.input for message in added)


def unseen_turns(history: Sequence[Message], seen: list[Turn]) -> list[Turn]:
    """The turns of a history that come after the last one seen."""
    if not seen:
        return turns_in(history)
    for at in range(len(history) - 1, -1, -1):
        if history[at].role == "user" and history[at].content == seen[-1].input:
            return turns_in(history[at:])[1:]
    return []


def _messages(turn: Turn) -> Iterator[Message]:
    yield Message("user", turn.input)
    yield Message("assistant", turn.output, turn.tool_calls)
    if turn.error:
        yield Message(ERROR_ROLE, turn.error)


def _total(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
