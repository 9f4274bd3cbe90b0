"""Examples from the store, each weighted by the chance with which its text was kept."""

from collections.abc import Iterator, Sequence
from itertools import chain

from monitor.config.root import HUMAN
from monitor.errors import InputError
from monitor.ratings.labels import Labelled, labelled, scope_of
from monitor.results.sessions import load_in_batches
from monitor.scoring.learning.examples import Example, Examples, features_from, group_of
from monitor.store import Connection, outcome_names, samples, sessions
from scorers.dimension import Scope
from scorers.learned.checks import available_checks
from scorers.learned.features import features_of

MAX_EXAMPLES = 50_000


def from_store(
    conn: Connection, label: str, group: str | None, scope: Scope | None, agent: str | None
) -> Examples:
    """Without a scope, it is the one in which the label was given."""
    examples = Examples(label, scope or scope_of(conn, label, agent))
    found = labelled(conn, label, examples.scope, agent, MAX_EXAMPLES)
    if (first := next(found, None)) is None:
        names = ", ".join([*outcome_names.last_used(conn), HUMAN])
        raise InputError(
            f"no stored {examples.scope} has a score for {label}; send outcomes to /v1/feedback, "
            f"or name a judge's dimension or one of: {names}"
        )
    found = chain([first], found)
    for each in _with_sessions(conn, list(found)) if examples.scope == "session" else found:
        if (run := each.interaction) is None:
            examples.left_out["whose text was not kept"] += 1
            continue
        # A default dimension as the label would be its own best feature.
        is_check = label in available_checks()
        features = features_of(run, ()) if is_check else features_from(run, each.scores)
        examples.add(Example(features, each.good, group_of(run, group), each.weight))
    return examples


def _with_sessions(conn: Connection, found: Sequence[Labelled]) -> Iterator[Labelled]:
    stored = sessions.with_ids(conn, [each.id for each in found])
    by_key = {key: each for each in found if (key := (each.agent, each.id)) in stored}
    for one, loaded in load_in_batches(conn, [stored[key] for key in by_key]):
        each = by_key[one.agent, one.session_id]
        if loaded.is_whole:
            weight = max(samples.weights(conn, loaded.turns))
            each = each._replace(interaction=loaded.session, weight=weight)
        yield each
