"""Notes which agents call writes, from passing runs too, since a failure may have none."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from cachetools import LRUCache

from monitor.regression.replay.writes import is_framework_step
from monitor.store import Connection, seen_writes
from scorers import Interaction
from scorers.actions import kind_of

_REMEMBERED = 10_000


def writes_of(interaction: Interaction) -> set[str]:
    """A tool of unknown kind counts as one."""
    return {
        call.name
        for call in (*interaction.earlier_calls, *interaction.tool_calls)
        if kind_of(call.name, interaction) != "read" and not is_framework_step(call)
    }


class SeenWrites:
    """Remembers what is stored, so that ordinary traffic costs no query."""

    def __init__(self, stored_as: Callable[[str], str]) -> None:
        self._stored_as = stored_as
        self._stored: LRUCache[tuple[str, str], bool] = LRUCache(_REMEMBERED)

    def note(self, conn: Connection, raw: Iterable[Interaction]) -> Callable[[], None]:
        """Store the writes that are new; returns what to call once that is committed."""
        seen = {(run.agent, tool) for run in raw for tool in writes_of(run)}
        new = [pair for pair in seen if pair not in self._stored]
        by_agent = defaultdict(set)
        for agent, tool in new:
            by_agent[self._stored_as(agent)].add(self._stored_as(tool))
        for agent, tools in sorted(by_agent.items()):
            seen_writes.add(conn, agent, tools)
        return lambda: self._stored.update(dict.fromkeys(new, True))
