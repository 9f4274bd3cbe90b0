"""One turn at the store: records the calls that have ended, and books the next ones."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from monitor.config import Config
from monitor.exporters.prometheus import judge as metrics
from monitor.logs import should_log
from monitor.results.recording import Recorder, Transaction
from monitor.scoring.judging.budget import Allowance, Budget
from monitor.scoring.judging.calls import Call
from monitor.scoring.judging.intake import Intake
from monitor.store import judge_ledger, judge_queue, results
from monitor.store.judge_ledger import Sums
from monitor.store.judge_queue import Census, Lane
from monitor.store.sql import lock
from scorers import Score
from scorers.judge.client import Judge

log = logging.getLogger(__name__)

LANES: tuple[Lane, ...] = ("uniform", "suspect")
LEASE_SECONDS = 12
"""Renewed while the call runs, so a killed process holds its interactions no longer than this."""
SPARE = 3
"""The queue admits this many times what the budget pays for, so that a lane has a choice."""


class Turn(NamedTuple):
    booked: list[Call]
    waiting: int
    """The interactions left in the queue."""
    is_paced: bool


class Dispatcher:
    """Blocks, and raises UnavailableError while the store is unavailable."""

    def __init__(
        self,
        config: Config,
        recorder: Recorder,
        intake: Intake,
        judge: Judge,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._config, self._recorder = config.judge, recorder
        self._intake, self._judge, self._clock = intake, judge, clock
        self._renewed_at, self._was_over_budget = 0.0, False
        prices, read = config.judge.prices, judge.longest_prompt(config.judged_dimensions)
        # No usual text takes more than a token for each character.
        self._worst_cost = prices.of(read, config.judge.max_output_tokens) if prices else 0

    def settle(self, ended: Sequence[Call]) -> None:
        with self._recorder.transaction() as transaction:
            lock(transaction.conn, "judge")
            self._record(transaction, ended)
            self._pay(transaction, ended)

    def turn(self, in_flight: Sequence[Call], slots: int) -> Turn:
        """Book up to `slots` calls, which count against the budget before they are made."""
        with self._recorder.transaction() as transaction:
            conn = transaction.conn
            lock(conn, "judge")
            now = self._clock()
            if not self._renewed_at and self._recorder.store.is_sqlite:
                judge_queue.end_leases(conn)  # there is no other process that could hold one
            if not 0 <= now - self._renewed_at < LEASE_SECONDS / 4:
                judge_queue.lease(conn, [c.interaction.id for c in in_flight], now + LEASE_SECONDS)
                self._renewed_at = now
            for lane, count in self._intake.take_offered().items():
                judge_ledger.add(conn, now, lane, Sums(count, first_offer=now, last_offer=now))
            census = judge_queue.census(conn, now)
            budget = Budget(conn, self._config, census, self._worst_cost, now)
            allowed = {lane: budget.allowance(lane) for lane in LANES}
            self._bound(transaction, census, allowed, now)
            slots = max(min(slots, *budget.room.values()), 0)
            # While the uniform lane keeps up, it reaches the suspects that it holds by itself.
            is_paced = allowed["uniform"].pace is not None
            booked: list[Call] = []
            for lane in reversed(LANES):
                fair = (
                    slots if lane == "uniform" or not census.waiting["uniform"] else -(-slots // 2)
                )
                count = min(fair, slots - len(booked), allowed[lane].calls, census.waiting[lane])
                if count:
                    only = lane == "suspect" and not is_paced
                    due = judge_queue.first_due(conn, lane, count, now, suspects_only=only)
                    booked += self._book(transaction, lane, due, allowed[lane], now)
        self._report(census, budget, allowed, booked)
        return Turn(booked, sum(census.waiting.values()) + census.in_flight, is_paced)

    def _book(
        self,
        transaction: Transaction,
        lane: Lane,
        due: dict[str, int],
        allowed: Allowance,
        now: float,
    ) -> list[Call]:
        conn, booked, done = transaction.conn, [], []
        for result_id, failures in due.items():
            entry = results.get(conn, result_id)
            if entry is None or not entry.text_kept:
                transaction.after_commit.append(metrics.DROPPED.labels("text_gone").inc)
                done.append(result_id)
                continue
            interaction, scores = entry.result.interaction, entry.result.scores
            dimensions = self._intake.dimensions_of(interaction)
            unjudged = [d for d in dimensions if d.name not in scores]
            try:
                request = self._judge.prepare(interaction, unjudged)
            except Exception as error:  # it would otherwise end the process again at each start
                log.exception("could not make a prompt for the judge")
                fault = Score.error(f"making the prompt raised {type(error).__name__}")
                errors = {d.name: d.grade(fault) for d in unjudged}
                transaction.add_late(result_id, errors, counted=lane == "uniform")
                done.append(result_id)
                continue
            if request.prompt is not None:
                booked.append(Call(interaction, lane, unjudged, request, now, failures))
                continue
            done.append(result_id)
            if lane == "uniform":
                # Judged as a suspect before its turn came. To leave it out would flatter the mean.
                judged = {d.name: scores[d.name] for d in dimensions if d.name in scores}
                transaction.tally.add(interaction, judged)
        judge_queue.finish(conn, lane, done)
        if booked:
            judge_queue.lease(conn, [call.interaction.id for call in booked], now + LEASE_SECONDS)
            count = len(booked)
            reserved, paced_to = count * self._worst_cost, allowed.paced_to(count, now)
            judge_ledger.add(
                conn, now, lane, Sums(calls=count, reserved=reserved, paced_to=paced_to)
            )
        return booked

    def _record(self, transaction: Transaction, ended: Sequence[Call]) -> None:
        conn, now = transaction.conn, self._clock()
        verdicts = {call: call.scores(self._config.max_retries) for call in ended}
        for call, scores in verdicts.items():
            if scores is None:
                failures = call.failures + call.used_a_try
                judge_queue.put_back(conn, call.interaction.id, now + call.retry_seconds, failures)
            else:
                transaction.add_late(call.interaction.id, scores, counted=False)
            if call.reply and scores:
                causes = [s.reasoning for s in scores.values() if s.outcome == "error"]
                outcome = "bad_reply" if causes else "ok"
                transaction.after_commit.append(metrics.CALLS.labels(call.lane, outcome).inc)
                if causes and should_log("judge bad_reply"):
                    log.warning("%s", causes[0])
        for lane in LANES:
            judged = {c.interaction.id: (c, s) for c, s in verdicts.items() if s and c.lane == lane}
            # Only whoever takes it out of the queue counts it, should two replicas have judged it.
            left = judge_queue.finish(conn, lane, list(judged))
            for call, scores in map(judged.__getitem__, left if lane == "uniform" else ()):
                transaction.tally.add(call.interaction, scores)

    def _pay(self, transaction: Transaction, ended: Sequence[Call]) -> None:
        batches: defaultdict[tuple[float, Lane], list[Call]] = defaultdict(list)
        for call in ended:
            batches[call.booked_at // 60 * 60, call.lane].append(call)
        for (minute, lane), calls in batches.items():
            costs = [cost for call in calls if (cost := call.cost(self._config))]
            answered = [call.cost(self._config) for call in calls if call.reply]
            sums = Sums(
                calls=-sum(not call.was_sent for call in calls),
                paid_calls=len(costs),
                spend=sum(costs),
                reserved=-len(calls) * self._worst_cost,
                dearest_call=max(answered, default=None),
            )
            if sums.calls or sums.reserved:
                judge_ledger.add(transaction.conn, minute, lane, sums)
                transaction.after_commit.append(partial(metrics.COST.inc, sums.spend))

    def _bound(
        self, transaction: Transaction, census: Census, allowed: dict[Lane, Allowance], now: float
    ) -> None:
        is_paced = any(allowance.pace is not None for allowance in allowed.values())
        dropped = []
        if census.oldest is not None and census.oldest < now - judge_queue.MAX_WAIT_SECONDS:
            dropped.append(("expired", judge_queue.drop_overdue(transaction.conn, now)))
            census = judge_queue.census(transaction.conn, now)
        for lane, waiting in census.waiting.items():
            if (excess := waiting - self._config.max_backlog) > 0:
                trimmed = judge_queue.trim(transaction.conn, lane, excess, now)
                dropped.append(("backlog_full", trimmed))
        for reason, count in dropped:
            counter = metrics.DROPPED.labels("budget" if is_paced else reason)
            transaction.after_commit.append(partial(counter.inc, count))

    def _report(
        self, census: Census, budget: Budget, allowed: dict[Lane, Allowance], booked: list[Call]
    ) -> None:
        for lane, allowance in allowed.items():
            self._intake.admitted[lane] = min(SPARE * allowance.share_so_far, 1)
            payable = min(census.waiting[lane], allowance.calls)
            metrics.BACKLOG.labels(lane).set(payable - sum(call.lane == lane for call in booked))
            metrics.HELD_BACK.labels(lane).set(census.waiting[lane] - payable)
        metrics.UNIFORM_RATE.set(self._config.rate * allowed["uniform"].share)
        if allowed["uniform"].share_so_far < 1 and not self._was_over_budget:
            log.info("traffic exceeds the judge's budget: a smaller share of it is judged")
        self._was_over_budget = allowed["uniform"].share_so_far < 1
        for reason, room in budget.room.items():
            metrics.PAUSED.labels(reason).set(room <= 0 and not census.in_flight)
