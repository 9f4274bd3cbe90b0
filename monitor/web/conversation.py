"""A session as its page shows it: one conversation, in order, with its gaps."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from monitor.store.results import Stored
from monitor.store.session_turns import has_text
from scorers import Interaction, Score, Turn
from scorers.session import turn_of, unseen_turns


class ShownTurn(NamedTuple):
    interaction: Interaction
    stored: Stored | None
    """None for a turn that has no result, and is known only from a later turn's history."""
    scores: Mapping[str, Score]
    """Whose evidence is to be marked in it: its own, and the session's."""
    has_text: bool = True


def shown_turns(
    turns: Sequence[Stored], session_scores: Mapping[str, Score], earlier: Stored | None
) -> Iterator[ShownTurn]:
    """`turns` are in order, and `earlier` is the one before them on the previous page."""
    seen = [turn_of(earlier.result.interaction)] if earlier else []
    textless: list[Stored] = []
    for entry in turns:
        if not has_text(entry):
            textless.append(entry)
            continue
        run = entry.result.interaction
        yield from _gap(textless, unseen_turns(run.history, seen), session_scores)
        yield ShownTurn(run, entry, {**entry.result.scores, **session_scores})
        seen, textless = [turn_of(run)], []
    yield from _gap(textless, [], session_scores)


def _gap(
    textless: list[Stored], recalled: list[Turn], scores: Mapping[str, Score]
) -> Iterator[ShownTurn]:
    """A history that has as many turns as lack their text, or more, stands in for them."""
    if len(recalled) < len(textless):
        yield from (ShownTurn(each.result.interaction, each, {}, False) for each in textless)
        return
    unscored: list[Stored | None] = [None] * (len(recalled) - len(textless))
    for turn, entry in zip(recalled, [*unscored, *textless], strict=True):
        run = Interaction(input=turn.input, output=turn.output, tool_calls=turn.tool_calls)
        yield ShownTurn(run, entry, scores)
