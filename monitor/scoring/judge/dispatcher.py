"""The judge's work at the store: it records the calls that have ended, and books the next ones."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from monitor.config import Config
from monitor.exporters.prometheus import judge as metrics
from monitor.logs import should_log
from monitor.results.recording import Recorder, Transaction
from monitor.scoring.deferred import LeasedJob
from monitor.scoring.judge.budget import JudgeBudget
from monitor.scoring.judge.calls import JudgeCall
from monitor.scoring.judge.sampler import JudgeSampler
from monitor.store import Connection, deferred, judge_ledger
from monitor.store.deferred import Job, Lane, QueueStats
from monitor.store.judge_ledger import Usage
from scorers import Score
from scorers.judge.client import Judge

log = logging.getLogger(__name__)

LANES: tuple[Lane, ...] = ("suspect", "uniform")


class Booking(NamedTuple):
    calls: list[JudgeCall]
    queued: int
    """The interactions left in the queue."""
    is_held_back: bool
    """The budget does not allow all of them now."""


class Dispatcher:
    """Blocks, and raises UnavailableError while the store is unavailable."""

    def __init__(
        self,
        config: Config,
        recorder: Recorder,
        sampler: JudgeSampler,
        judge: Judge,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._config, self._recorder = config.judge, recorder
        self._sampler, self._queue, self._judge, self._clock = sampler, sampler.queue, judge, clock
        self._shares_minute = 0.0
        prices, read = config.judge.prices, judge.longest_prompt(config.judged_dimensions)
        # No usual text takes more than a token for each character.
        self._worst_cost = prices.of(read, config.judge.max_output_tokens) if prices else 0

    def book(self, in_flight: Sequence[JudgeCall], slots: int) -> Booking:
        """Book up to `slots` calls, which count against the budget before they are made."""
        with self._recorder.transaction() as transaction:
            conn, now = transaction.conn, self._clock()
            stats, dropped = self._queue.maintain(conn, [call.job for call in in_flight], now)
            for lane, count in self._sampler.take_offered().items():
                judge_ledger.add(conn, now, lane, Usage(offered=count, last_offer=now))
            budget = JudgeBudget(conn, self._config, stats, self._worst_cost, now)
            if now // 60 != self._shares_minute:
                dropped["budget"] = self._set_shares(conn, budget, now)
                stats.waiting["uniform"] -= dropped["budget"]
            allowed = {lane: min(budget.calls(lane), stats.waiting[lane]) for lane in LANES}
            slots = max(min(slots, *budget.room.values()), 0)
            booked: list[JudgeCall] = []
            for lane in LANES:
                shares_slots = lane == "suspect" and allowed["uniform"]
                free = (slots + 1) // 2 if shares_slots else slots - len(booked)
                if count := min(free, allowed[lane]):
                    claims, gone = self._queue.claim(conn, lane, count, now)
                    dropped["text_gone"] += gone
                    booked += self._prepare(transaction, lane, claims, now)
        self._report(stats, budget, allowed, booked, dropped)
        waiting = sum(stats.waiting.values())
        return Booking(booked, waiting + stats.in_flight, waiting > sum(allowed.values()))

    def record_outcomes(self, ended: Sequence[JudgeCall]) -> None:
        """Store what came of these calls, and what they cost."""
        with self._recorder.transaction() as transaction:
            delays = {call: call.retry_delay(self._config.max_retries) for call in ended}
            done = {call: call.scores() for call, delay in delays.items() if delay is None}
            self._queue.complete(transaction, {call.job: scores for call, scores in done.items()})
            for call, delay in delays.items():
                if delay is not None:
                    job = call.job._replace(failures=call.job.failures + call.used_a_try)
                    deferred.put_back(
                        transaction.conn, self._queue.name, job, self._clock() + delay
                    )
            self._pay(transaction, ended)
        for call, scores in done.items():
            if call.reply:
                causes = [s.reasoning for s in scores.values() if s.outcome == "error"]
                metrics.CALLS.labels(call.job.lane, "bad_reply" if causes else "ok").inc()
                if causes and should_log("judge bad_reply"):
                    log.warning("%s", causes[0])

    def _set_shares(self, conn: Connection, budget: JudgeBudget, now: float) -> int:
        """Set the minute's sampling rates. Returns how many waiting jobs fall outside them."""
        before, self._shares_minute = self._sampler.shares["uniform"], now // 60
        self._sampler.shares = {lane: budget.share(lane) for lane in LANES}
        share = self._sampler.shares["uniform"]
        metrics.UNIFORM_RATE.set(self._config.rate * share)
        if share == 1:
            return 0
        if before == 1:
            log.info("traffic exceeds the judge's budget: a smaller share of it is judged")
        return deferred.drop_from(conn, self._queue.name, "uniform", self._config.rate * share, now)

    def _prepare(
        self, transaction: Transaction, lane: Lane, claims: list[LeasedJob], now: float
    ) -> list[JudgeCall]:
        """Book a call for each claim that has something to ask, and complete the others."""
        booked = []
        done: dict[Job, dict[str, Score]] = {}
        for job, result in claims:
            dimensions = self._sampler.unjudged(result)
            try:
                request = self._judge.prepare(result.interaction, dimensions)
            except Exception as error:  # it would otherwise end the process again at each start
                log.exception("could not make a prompt for the judge")
                fault = Score.error(f"making the prompt raised {type(error).__name__}")
                done[job] = {d.name: d.grade(fault) for d in dimensions}
                continue
            if request.prompt is None:
                done[job] = {}
            else:
                booked.append(JudgeCall(job, dimensions, request, now))
        self._queue.complete(transaction, done)
        if booked:
            usage = Usage(calls=len(booked), reserved=len(booked) * self._worst_cost)
            judge_ledger.add(transaction.conn, now, lane, usage)
        return booked

    def _pay(self, transaction: Transaction, ended: Sequence[JudgeCall]) -> None:
        batches: defaultdict[tuple[float, Lane], list[JudgeCall]] = defaultdict(list)
        for call in ended:
            batches[call.booked_at // 60 * 60, call.job.lane].append(call)
        for (minute, lane), calls in batches.items():
            costs = [cost for call in calls if (cost := call.cost(self._config))]
            answered = [call.cost(self._config) for call in calls if call.reply]
            usage = Usage(
                calls=-sum(not call.was_sent for call in calls),
                paid_calls=len(costs),
                spend=sum(costs),
                reserved=-len(calls) * self._worst_cost,
                dearest_call=max(answered, default=None),
            )
            if usage.calls or usage.reserved:
                judge_ledger.add(transaction.conn, minute, lane, usage)
                transaction.after_commit.append(partial(metrics.COST.inc, usage.spend))

    def _report(
        self,
        stats: QueueStats,
        budget: JudgeBudget,
        allowed: dict[Lane, int],
        booked: list[JudgeCall],
        dropped: Counter[str],
    ) -> None:
        for lane in LANES:
            metrics.BACKLOG.labels(lane).set(
                allowed[lane] - sum(c.job.lane == lane for c in booked)
            )
            metrics.HELD_BACK.labels(lane).set(stats.waiting[lane] - allowed[lane])
        for reason, count in dropped.items():
            metrics.DROPPED.labels(reason).inc(count)
        for reason, room in budget.room.items():
            metrics.PAUSED.labels(reason).set(room <= 0 and not stats.in_flight)
