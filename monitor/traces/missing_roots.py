"""Tells a run that was cut off before its root from a run of an emitter that sends no roots.

Their spans look alike, so the evidence is what the same agent's other runs have had.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from cachetools import FIFOCache

from monitor.formats.outcome import NotScored, Run, RunOrReason, is_provisional
from scorers import Interaction

CUT_OFF = (
    "its root span has not come, though this agent's runs normally have one: its process may "
    "have been killed, so its last reply is not taken for its answer"
)
REMEMBERED_MINUTES = 60
_MAX_AGENTS, _MAX_ROOTLESS_TRACES = 1000, 10_000

EarlierRuns = Callable[[str], Iterable[tuple[float, bool]]]
"""When some of an agent's runs ended, oldest first, and whether each had its root."""


@dataclass(slots=True)
class _Minute:
    rooted: int = 0
    rootless: int = 0


class RootHistory:
    """Counts each agent's runs with and without a root, in its latest minutes of traffic."""

    def __init__(self) -> None:
        self._agents: FIFOCache[str, dict[int, _Minute]] = FIFOCache(_MAX_AGENTS)
        self._rootless: FIFOCache[tuple[str, str | None], _Minute] = FIFOCache(_MAX_ROOTLESS_TRACES)
        self._recalled: FIFOCache[str, None] = FIFOCache(_MAX_AGENTS)

    def without_cut_off_runs(
        self, outcomes: Sequence[RunOrReason], earlier: EarlierRuns = lambda agent: ()
    ) -> list[RunOrReason]:
        """The same outcomes, with `incomplete` in place of each run that lacks its usual root."""
        checked, rootless = list(outcomes), []
        for place, run in enumerate(outcomes):
            if isinstance(run, Run) and run.first_step:
                if run.has_own_root:
                    self._note_root(run.interaction)
                elif is_provisional(run.interaction):
                    rootless.append((place, run.interaction))
        for place, one in rootless:
            self._recall(one.agent, earlier)
            start, end = _period(one)
            if self._normally_has_roots(one.agent, end):
                checked[place] = NotScored(one.trace_id, "incomplete", CUT_OFF, (start, end))
            if (one.agent, one.trace_id) not in self._rootless:
                minute = self._rootless[one.agent, one.trace_id] = self._minute(one.agent, end)
                minute.rootless += 1
        return checked

    def _note_root(self, run: Interaction) -> None:
        self._minute(run.agent, _period(run)[1]).rooted += 1
        if self._rootless and (minute := self._rootless.pop((run.agent, run.trace_id), None)):
            minute.rootless -= 1  # its root was only late

    def _recall(self, agent: str, earlier: EarlierRuns) -> None:
        """A process that has seen no root of this agent may only just have started."""
        minutes = self._agents.get(agent, {}).values()
        if agent not in self._recalled and not any(minute.rooted for minute in minutes):
            for end, has_root in earlier(agent):
                minute = self._minute(agent, end)
                minute.rooted += has_root
                minute.rootless += not has_root
            self._recalled[agent] = None

    def _normally_has_roots(self, agent: str, time: float) -> bool:
        """One kill cuts off many runs at once, so each minute counts once, and the other rootless
        runs of this one's minute do not count."""
        shares = [
            1 if number == time // 60 else minute.rooted / (minute.rooted + minute.rootless)
            for number, minute in self._agents.get(agent, {}).items()
            if minute.rooted or (minute.rootless and number != time // 60)
        ]
        return bool(shares) and sum(shares) >= len(shares) / 2

    def _minute(self, agent: str, time: float) -> _Minute:
        minutes, number = self._agents.setdefault(agent, {}), int(time // 60)
        if number not in minutes:
            if len(minutes) >= REMEMBERED_MINUTES:
                del minutes[next(iter(minutes))]
            minutes[number] = _Minute()
        return minutes[number]


def _period(run: Interaction) -> tuple[float, float]:
    start = run.timestamp.timestamp() if run.timestamp else 0
    return start, start + (run.latency_seconds or 0)
