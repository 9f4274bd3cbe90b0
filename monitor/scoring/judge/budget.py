"""The judge's budget: a hard cap from the ledger, and the share of traffic that it pays for."""

from collections.abc import Sequence
from dataclasses import dataclass

from monitor.config.judge import JudgeConfig
from monitor.store import Connection, judge_ledger
from monitor.store.deferred import Lane, QueueStats
from monitor.store.judge_ledger import Period

HOUR, DAY = 3600, 86_400
START_SECONDS = 5
"""A call reaches the judge a moment after it is booked, so it stays in the window that longer."""
RECENT = 1 / 6
"""The part of a limit's window over which the rate of traffic is measured."""
BURST_WINDOW, BURST_SHARE = 1 / 20, 1 / 10
"""So that a flood cannot spend it all before the rate falls, a twentieth of a limit's window may
take a tenth of it. A burst that has ended, and fits, is exempt."""
LULL_SECONDS = 6
"""Longer than the 5 s between the batches of an OpenTelemetry SDK."""


@dataclass
class _Limit:
    amount: float
    window: float
    period_seconds: float
    periods: Sequence[Period]
    """Newest first."""
    measure: str
    """The field of the ledger that counts against it."""
    per_call: float

    def of(self, lane: Lane, since: float = 0) -> list[Period]:
        return [period for period in self.periods if period.lane == lane and period.end > since]

    def used(self, lane: Lane, since: float = 0) -> float:
        return float(sum(getattr(period.usage, self.measure) for period in self.of(lane, since)))

    def demand(self, lane: Lane, now: float) -> float:
        """What the lane's recent traffic would take in a second. One burst is not a rate."""
        ended = [period for period in self.of(lane) if period.end <= now and period.usage.offered]
        if not ended:
            return 0
        seconds = min(now - ended[-1].end + self.period_seconds, RECENT * self.window)
        count = int(seconds // self.period_seconds)
        offered = sorted(
            p.usage.offered for p in ended if p.end > now - count * self.period_seconds
        )
        return sum(offered[:-1]) * self.per_call / max(count - 1, 1) / self.period_seconds

    def supply(self, lane: Lane, amount: float, now: float) -> float:
        """What the lane can spend in a second, until all that it has spent has left the window."""
        left, supply = amount, amount / self.window
        for period in self.of(lane):
            left -= getattr(period.usage, self.measure)
            supply = min(supply, left / (period.end + self.window + START_SECONDS - now))
        return max(supply, 0)


class JudgeBudget:
    """As it stands at one moment. `worst_cost` is the most that one call can cost."""

    def __init__(
        self,
        conn: Connection,
        config: JudgeConfig,
        stats: QueueStats,
        worst_cost: float,
        now: float,
    ) -> None:
        self._stats, self._now, self._suspect_share = stats, now, config.suspect_share
        hour = judge_ledger.since(conn, now - HOUR - START_SECONDS, minutes=1)
        self._limits = [_Limit(config.max_calls_per_hour, HOUR, 60, hour, "calls", 1)]
        self.room = {"budget_calls": config.max_calls_per_hour - sum(p.usage.calls for p in hour)}
        """The calls that each limit still allows, over both lanes."""
        if config.max_spend_per_day is not None and worst_cost:
            day = judge_ledger.since(conn, now - DAY - START_SECONDS, minutes=15)
            spend = sum(period.usage.spend for period in day)
            if spend:
                mean = spend / sum(period.usage.paid_calls for period in day)
                self._limits.append(_Limit(config.max_spend_per_day, DAY, 900, day, "spend", mean))
            left = config.max_spend_per_day - spend - sum(period.usage.reserved for period in day)
            dearest = max((period.usage.dearest_call or 0 for period in day), default=0)
            # Calls cost far less than their worst, so the remainder goes one call at a time.
            one_more = not stats.in_flight and left > 0 and left >= dearest * (1 - 1e-9)
            self.room["budget_spend"] = max(int(left / worst_cost), int(one_more))

    def calls(self, lane: Lane) -> int:
        """How many calls the lane may start now."""
        calls = min(self.room.values())
        last_offer = max((p.usage.last_offer or 0 for p in self._limits[0].of(lane)), default=0)
        has_ended = self._now - last_offer >= LULL_SECONDS
        for limit in self._limits:
            amount = limit.amount * (self._suspect_share if lane == "suspect" else 1)
            left = amount - limit.used(lane) - (limit.used("suspect") if lane == "uniform" else 0)
            fits = self._stats.waiting[lane] * limit.per_call <= left + 1e-9
            if lane == "suspect":
                calls = min(calls, int(left / limit.per_call))
            if not (has_ended and fits):
                lately = limit.used(lane, self._now - BURST_WINDOW * limit.window)
                burst = max(BURST_SHARE * amount, limit.per_call)
                calls = min(calls, int((burst - lately) / limit.per_call + 1e-9))
        return max(calls, 0)

    def share(self, lane: Lane) -> float:
        """The share of what the lane is offered that the budget can keep paying for."""
        share, now = 1.0, self._now
        for limit in self._limits:
            amount = limit.amount * self._suspect_share
            if lane == "uniform":  # it gets whatever the suspects leave
                amount = limit.amount - min(amount, limit.demand("suspect", now) * limit.window)
            if demand := limit.demand(lane, now):
                share = min(share, limit.supply(lane, amount, now) / demand)
        return share
