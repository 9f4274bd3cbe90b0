"""Puts results with chosen scores straight into a store."""

import itertools
from datetime import UTC, datetime

from monitor.config import load_config
from monitor.store import results
from monitor.store.results import Stored
from scorers import Dimension, Interaction, Score
from scorers.evaluator import summarize

_numbers = itertools.count()
_DEFAULTS = {dimension.name: dimension for dimension in load_config().active_dimensions}


def entry(scores, *, time=1_800_000_000, text_kept=True, **fields):
    """`scores` maps each dimension to a number, None for skipped, or "error"."""
    fields = {"id": f"i{next(_numbers)}", "input": "A question?", "output": "An answer."} | fields
    graded = {
        name: (_DEFAULTS.get(name) or Dimension(name, print)).grade(
            Score.error("it broke") if value == "error" else value
        )
        for name, value in scores.items()
    }
    interaction = Interaction(timestamp=datetime.fromtimestamp(time, UTC), **fields)
    return Stored(summarize(interaction, graded, {}), text_kept)


def put(store, entries):
    with store.write() as conn:
        return list(results.insert(conn, entries).values())
