"""Examples from the store, each weighted by the chance with which its text was kept."""

from monitor.config.root import HUMAN
from monitor.errors import InputError
from monitor.ratings.labels import Labelled, labelled, scope_of
from monitor.results.sessions import load_session
from monitor.scoring.learning.examples import Example, Examples, features_from, group_of
from monitor.store import Connection, outcome_names, samples
from scorers import Interaction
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
    if not found:
        names = ", ".join([*outcome_names.last_used(conn), HUMAN])
        raise InputError(
            f"no stored {examples.scope} has a score for {label}; send outcomes to /v1/feedback, "
            f"or name a judge's dimension or one of: {names}"
        )
    for each in found:
        run, weight = each.interaction, each.weight
        if examples.scope == "session":
            run, weight = _session(conn, each)
        if run is None:
            examples.left_out["whose text was not kept"] += 1
            continue
        # A default dimension as the label would be its own best feature.
        is_check = label in available_checks()
        features = features_of(run, ()) if is_check else features_from(run, each.scores)
        examples.kept.append(Example(features, each.good, group_of(run, group), weight))
    return examples


def _session(conn: Connection, each: Labelled) -> tuple[Interaction | None, float]:
    loaded = load_session(conn, each.agent, each.id)
    if not loaded.is_whole:
        return None, 0
    return loaded.session, max(samples.weights(conn, loaded.turns))
