"""The alerts that past scores would have raised."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from monitor.alerts.detector import Detector, Drop
from monitor.series import Minute
from monitor.store import Connection, minutes

Minutes = tuple[str, str, Sequence[Minute]]
"""An agent, a dimension, and its minutes in the order of time."""


class Found(NamedTuple):
    agent: str
    dimension: str
    drop: Drop

    def public(self) -> dict[str, Any]:
        drop = self.drop
        return {
            "agent": self.agent,
            "dimension": self.dimension,
            "began": drop.began,
            "started": drop.started,
            "ended": drop.ended,
            "baseline": drop.baseline.mean,
            "mean": drop.mean,
            "scored": drop.scored,
        }


def replay(series: Iterable[Minutes]) -> list[Found]:
    """In the order of firing."""
    found = []
    for agent, dimension, sums in series:
        add = Detector().add
        found += [Found(agent, dimension, drop) for minute in sums if (drop := add(*minute))]
    return sorted(found, key=lambda one: (one.drop.started, one.agent, one.dimension))


def replay_store(conn: Connection) -> list[Found]:
    """Each definition of a dimension is a series of its own. Nothing counts as accepted."""
    return replay((*series[:2], sums) for series, sums in minutes.everything(conn))
