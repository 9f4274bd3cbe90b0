"""The stored cases that an export holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from monitor.cases.export import Writes, can_be_replayed, with_passes
from monitor.cases.seen_writes import writes_of
from monitor.store import Store, cases, seen_writes
from monitor.store.cases import Case


class ExportedCases:
    """Those of these cases that can be tests, oldest first. Only a few are in memory at a time."""

    def __init__(self, store: Store, ids: Sequence[str]) -> None:
        self._store = store
        self.rejected: list[str] = []
        self.without_question: list[str] = []
        order, writes = [], defaultdict[str, set[str]](set)
        for piece in cases.read_in_pieces(store, ids):
            for case in piece:
                if case.status == "rejected":
                    self.rejected.append(case.id)
                elif not can_be_replayed(case):
                    self.without_question.append(case.id)
                else:
                    order.append((case.first_seen, case.id))
                    # Their own calls count too, for traffic from before writes were noted.
                    writes[case.agent] |= writes_of(case.interaction)
        with store.read() as conn:
            noted = seen_writes.of_agents(conn, writes.keys())
        self.ids = [case_id for _, case_id in sorted(order)]
        self.writes: Writes = {
            agent: {*own, *noted.get(agent, ())} for agent, own in writes.items()
        }

    def __iter__(self) -> Iterator[Case]:
        """Each with what its result passed. One that was rejected or erased since is left out."""
        for piece in cases.read_in_pieces(self._store, self.ids):
            with self._store.read() as conn:
                complete = [
                    case if case.status == "accepted" else with_passes(conn, case)
                    for case in piece
                    if case.status != "rejected"
                ]
            yield from complete
