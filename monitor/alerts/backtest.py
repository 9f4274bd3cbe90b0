"""The alerts that past scores would have raised."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from monitor.alerts.detector import Detector, Drop
from monitor.alerts.series_state import DEFINITION, minutes_of
from monitor.series import Minute
from monitor.store import Connection, series
from monitor.usage import as_shown

Minutes = tuple[str, str, Sequence[Minute]]
"""An agent, a dimension, and its minutes in the order of time."""


class PastAlert(NamedTuple):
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
            "baseline": as_shown(self.dimension, drop.baseline.mean),
            "mean": as_shown(self.dimension, drop.mean),
            "scored": drop.scored,
        }


def replay(histories: Iterable[Minutes]) -> list[PastAlert]:
    """In the order of firing."""
    found = []
    for agent, dimension, sums in histories:
        add = Detector().add
        found += [PastAlert(agent, dimension, drop) for minute in sums if (drop := add(*minute))]
    return sorted(found, key=lambda one: (one.drop.started, one.agent, one.dimension))


def replay_store(conn: Connection) -> list[PastAlert]:
    """Each definition of a dimension is a series of its own. Nothing counts as accepted."""
    keys = [row.key for row in series.query(conn, {}, DEFINITION, with_usage=True)]
    return replay((key.agent, key.dimension, minutes_of(conn, key)) for key in keys)
