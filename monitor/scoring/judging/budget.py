"""How many calls each lane may start now. All of it follows from the ledger and the queue.

A lane whose traffic fits the limits is judged as it comes. Otherwise it is paced: it gets the
highest even rate of calls that no later hour or day would have to pay for with silence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from monitor.config.judge import JudgeConfig
from monitor.store import Connection, judge_ledger
from monitor.store.judge_ledger import Period, Sums
from monitor.store.judge_queue import Census, Lane

HOUR, DAY = 3600, 86_400
START_SECONDS = 5
"""A call reaches the judge a moment after it is booked, so it stays in the window that longer."""
UNQUESTIONED_SHARE = 0.1
"""So much of a limit may go at any speed: fewer arrivals are no evidence of a rate."""
LULL_SECONDS = 6
"""Longer than the 5 s between the batches of an OpenTelemetry SDK."""
BURST_OVER_SECONDS = 60
SAVED_SECONDS = 300
"""How much of its pace an idle lane can save up."""


class Allowance(NamedTuple):
    calls: int
    pace: float | None
    """Calls a second, or None while the traffic fits the limits."""
    paced_from: float
    share: float
    """Of the traffic that is to be expected, what the lane can afford."""
    share_so_far: float
    """The same, had no more come than has."""

    def paced_to(self, calls: int, now: float) -> float:
        return self.paced_from + calls / self.pace if self.pace else now


@dataclass
class _Limit:
    amount: float
    window: float
    periods: Sequence[Period]
    per_call: float
    measure: str
    """The field of the ledger that counts against it."""

    def of(self, lane: Lane) -> list[Period]:
        return [period for period in self.periods if period.lane == lane]

    def used(self, lane: Lane) -> float:
        return float(sum(getattr(period.sums, self.measure) for period in self.of(lane)))

    def demand(self, lane: Lane, now: float) -> float:
        """What a whole window of the lane's traffic would take, by its busiest recent stretch."""
        offered = burst = 0
        expected, newest, later = 0.0, None, Period(math.inf, lane, Sums())
        for period in self.of(lane):
            sums = period.sums
            if sums.first_offer is None or sums.last_offer is None:
                continue
            offered += sums.offered
            newest = newest or sums.last_offer
            if now - period.end > BURST_OVER_SECONDS:  # one past burst is not a rate
                straddles = (later.sums.first_offer or math.inf) - sums.last_offer < LULL_SECONDS
                burst, later = max(burst, sums.offered + straddles * later.sums.offered), period
            has_ended = now - newest >= max(LULL_SECONDS, newest - sums.first_offer)
            if not has_ended and offered * self.per_call > UNQUESTIONED_SHARE * self.amount:
                rate = (offered - burst) / max(now - sums.first_offer, 1)
                expected = max(expected, burst + rate * self.window)
        return max(expected, offered) * self.per_call

    def mean_demand(self, lane: Lane, now: float) -> float:
        """The same at the lane's mean rate, which no single batch can swing."""
        sums = [period.sums for period in self.of(lane)]
        first = min((each.first_offer or now for each in sums), default=now)
        seconds = min(max(now - first, BURST_OVER_SECONDS), self.window)
        return sum(each.offered for each in sums) * self.per_call * self.window / seconds

    def pace(self, lane: Lane, amount: float, now: float) -> float:
        """The calls a second that can be kept up until all that was spent has left the window."""
        left, pace = amount, amount / self.window
        for period in self.of(lane):
            left -= getattr(period.sums, self.measure)
            pace = min(pace, left / (period.end + self.window + START_SECONDS - now))
        return max(pace, 0) / self.per_call


class Budget:
    """`worst_cost` is the most that one call can cost."""

    def __init__(
        self, conn: Connection, config: JudgeConfig, census: Census, worst_cost: float, now: float
    ) -> None:
        self._census, self._now, self._suspect_share = census, now, config.suspect_share
        hour = judge_ledger.since(conn, now - HOUR - START_SECONDS, minutes=1)
        self._hour = _Limit(config.max_calls_per_hour, HOUR, hour, 1, "calls")
        self._limits = [self._hour]
        self.room = {"budget_calls": config.max_calls_per_hour - sum(p.sums.calls for p in hour)}
        """The calls that each limit still allows, over both lanes."""
        if config.max_spend_per_day is not None and worst_cost:
            day = judge_ledger.since(conn, now - DAY - START_SECONDS, minutes=15)
            spend = sum(period.sums.spend for period in day)
            if spend:
                mean = spend / sum(period.sums.paid_calls for period in day)
                self._limits.append(_Limit(config.max_spend_per_day, DAY, day, mean, "spend"))
            left = config.max_spend_per_day - spend - sum(period.sums.reserved for period in day)
            dearest = max((period.sums.dearest_call or 0 for period in day), default=0)
            # Calls cost far less than their worst, so the remainder goes one call at a time.
            one_more = not census.in_flight and left > 0 and left >= dearest * (1 - 1e-9)
            self.room["budget_spend"] = max(int(left / worst_cost), int(one_more))

    def allowance(self, lane: Lane) -> Allowance:
        now, calls = self._now, max(min(self.room.values()), 0)
        paces, share, share_so_far = [], 1.0, math.inf
        for limit in self._limits:
            at_most = amount = limit.amount * self._suspect_share
            if lane == "uniform":  # it gets whatever the suspects leave
                at_most = limit.amount - limit.used("suspect")
                amount = limit.amount - min(amount, limit.demand("suspect", now))
            waiting = self._census.waiting[lane] * limit.per_call
            demand = max(limit.demand(lane, now), waiting)
            if demand > at_most:
                paces.append(limit.pace(lane, amount, now))
                share = min(share, amount / max(limit.mean_demand(lane, now), waiting))
            elif lane == "suspect":
                calls = min(calls, max(int((at_most - limit.used(lane)) / limit.per_call), 0))
            if offered := sum(period.sums.offered for period in limit.of(lane)):
                share_so_far = min(share_so_far, at_most / limit.per_call / offered)
        if not paces:
            return Allowance(calls, None, now, share, share_so_far)
        if not (pace := min(paces)):
            return Allowance(0, pace, now, share, share_so_far)
        marks = [p.sums.paced_to or 0 for limit in self._limits for p in limit.of(lane)]
        paced_from = max([now - max(SAVED_SECONDS, 1 / pace), *marks])
        earned = max(int((now - paced_from) * pace + 1e-3), 0)
        return Allowance(min(calls, earned), pace, paced_from, share, share_so_far)
