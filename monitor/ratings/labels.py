"""The store's labels: the turns or sessions that have an outcome, a rating or a verdict."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from monitor.config.root import HUMAN
from monitor.store import Connection, ratings, samples, sessions
from monitor.store.ratings import Rating
from monitor.store.ratings.raters import identity
from monitor.store.search import Filter
from monitor.store.sql import as_key
from scorers import Interaction, Score
from scorers.dimension import Scope


class Labelled(NamedTuple):
    agent: str
    id: str
    good: bool
    scores: Mapping[str, Score]
    interaction: Interaction | None
    """A turn whose text is kept. A session has to be loaded."""
    weight: float = 1.0
    """Among those whose text is kept, for how many it stands."""


def labelled(
    conn: Connection, name: str, scope: Scope, agent: str | None, limit: int
) -> Iterator[Labelled]:
    """The newest that have this label. A session has its own, or else its worst turn's.

    Their texts may not fit in memory together, so keep none.
    """
    wanted = Filter(agent, dimension=as_key(name))
    if scope == "turn":
        found = _rated(conn, agent) if name == HUMAN else _turns(conn, wanted, name)
        return islice(found, limit)
    return (
        Labelled(each.agent, each.session_id, bool(label.passed), each.all_scores, None)
        for each in sessions.listing(conn, wanted, "newest", limit, 0)
        if (label := each.all_scores[name]).score is not None
    )


def scope_of(conn: Connection, name: str, agent: str | None) -> Scope:
    """`session` if most of the latest sessions that have this label have it as their own."""
    latest = sessions.listing(conn, Filter(agent, dimension=as_key(name)), "newest", 50, 0)
    return "session" if 2 * sum(name in each.scores for each in latest) > len(latest) else "turn"


def _turns(conn: Connection, wanted: Filter, name: str) -> Iterator[Labelled]:
    for page in samples.turns(conn, wanted):
        for entry, weight in zip(page, samples.weights(conn, page), strict=True):
            run, scores = entry.result.interaction, entry.result.scores
            if scores[name].score is not None:
                text = run if entry.text_kept else None
                yield Labelled(run.agent, run.id, bool(scores[name].passed), scores, text, weight)


def _rated(conn: Connection, agent: str | None) -> Iterator[Labelled]:
    """People fail an interaction when at least half of its raters do."""
    by_rater: defaultdict[tuple[str, str], dict[str, Rating]] = defaultdict(dict)
    for rating in sorted(ratings.listing(conn, agent=agent), key=lambda one: one.completed_at):
        by_rater[rating.agent, rating.interaction_id][identity(rating.rater)] = rating
    by_first_task = {
        next(iter(given.values())).task_id: list(given.values())
        for given in reversed(by_rater.values())
    }
    for task_id, interaction in ratings.interactions(conn, list(by_first_task)):
        given = by_first_task[task_id]
        first, against = given[0], sum(bool(one.low) for one in given)
        good = 2 * against < len(given)
        yield Labelled(first.agent, first.interaction_id, good, first.automated, interaction)
