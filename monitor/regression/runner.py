"""Runs cases against an agent."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence

from monitor.config import Config
from monitor.errors import InputError
from monitor.regression.evalsets.model import EvalCase
from monitor.regression.grading import Attempt, Exchange, grade
from monitor.regression.job import check_job
from monitor.regression.plan import Checks, Planner
from monitor.regression.real_values import with_made_up_values
from monitor.regression.replay.writes import with_tool_kinds
from monitor.regression.replay_policy import ReplayPolicy
from monitor.regression.report import CaseResult, Failure, Report
from monitor.regression.targets.base import AgentError, Target
from monitor.regression.totals import Totals
from scorers import Message, Score

DEFAULT_PARALLEL = 4
DEFAULT_TIMEOUT = 120.0

_NOTHING_TO_CHECK = (
    "the case has nothing to check: give it an expected answer, tool calls or rubrics that its "
    "criteria cover, or name a dimension in test_config.json or the config"
)


class Runner:
    def __init__(
        self,
        target: Target,
        config: Config,
        *,
        parallel: int = DEFAULT_PARALLEL,
        repeat: int = 1,
        timeout: float = DEFAULT_TIMEOUT,
        tools: str | None = None,
        mcp_port: int | None = None,
    ) -> None:
        if parallel < 1 or repeat < 1 or not 0 < timeout < math.inf:
            raise InputError("parallel, repeat and timeout must be numbers above 0")
        self.timed_out = False
        """Some call of the agent was abandoned, and may still be running."""
        self._target, self._config = target, config
        self._parallel, self._repeat, self._timeout = parallel, repeat, timeout
        self._planner = Planner(config)
        self._replay = ReplayPolicy(target, config, tools, mcp_port)
        if mcp_port is not None:
            self._parallel = 1
        self._judge = config.evaluator().judge

    def prepare(self, cases: Sequence[EvalCase]) -> None:
        """Raise InputError, before the first call, if these cases cannot be run, or not safely."""
        for case in {case.criteria: case for case in cases if case.turns}.values():
            self._planner.plan(case)
        self._replay.prepare(cases)

    async def run(
        self, cases: Sequence[EvalCase], on_result: Callable[[CaseResult], None] | None = None
    ) -> Report:
        if not cases:
            raise InputError("there are no cases, so nothing was evaluated")
        self.prepare(cases)
        started, totals = time.perf_counter(), Totals(self._config.redactor)
        jobs = ((index, case) for index, case in enumerate(cases) for _ in range(self._repeat))
        unfinished: dict[int, list[tuple[Attempt, float]]] = {}
        results: dict[int, CaseResult] = {}

        async def work() -> None:
            for index, case in jobs:
                began = time.perf_counter()
                attempt = await self._attempt(case)
                unfinished.setdefault(index, []).append((attempt, time.perf_counter() - began))
                if len(unfinished[index]) == self._repeat:
                    attempts, seconds = zip(*unfinished.pop(index), strict=True)
                    results[index] = totals.add(case, list(attempts), sum(seconds))
                    if on_result:
                        on_result(results[index])

        try:
            async with self._target.running(), self._replay.running():
                workers = min(self._parallel, len(cases) * self._repeat)
                await asyncio.gather(*(work() for _ in range(workers)))
        finally:
            if self._judge is not None:
                await self._judge.aclose()
        in_order = [results[index] for index in range(len(cases))]
        return totals.report(self._target.name, in_order, time.perf_counter() - started)

    async def _attempt(self, case: EvalCase) -> Attempt:
        if case.unrunnable:
            return Attempt([Failure("case", f"it cannot be run: {case.unrunnable}")])
        if reason := self._replay.reason_to_stop:
            return Attempt([Failure("replay", f"it was not run, since {reason}")])
        case = with_tool_kinds(case, self._config)
        attempt, plan = Attempt(), self._planner.plan(case)
        for number, checks in enumerate(plan, 1):
            for name, reason in checks.impossible.items():
                attempt.failures.append(
                    Failure(name, f"could not be scored: {reason}", turn=number)
                )
        exchanges: list[Exchange] = []
        stopped = await self._converse(case, plan, exchanges) if plan else None
        made = [call for exchange in exchanges for call in exchange.reply.tool_calls or ()]
        case = with_tool_kinds(case, self._config, made)
        for exchange in exchanges:
            await grade(case, exchange, self._judge, attempt)
        if exchanges and not stopped and (case.is_harvested or self._replay.applies_to(case)):
            check_job(case, exchanges, self._config, attempt)
        if stopped:
            attempt.failures.append(stopped)
            answered = self._planner.answered
            attempt.scores.append((answered, answered.grade(Score(0.0))))
        elif not attempt.checked and not attempt.failures:
            attempt.failures.append(Failure("case", _NOTHING_TO_CHECK))
        return attempt

    async def _converse(
        self, case: EvalCase, plan: list[Checks], exchanges: list[Exchange]
    ) -> Failure | None:
        """Run the turns in one session, into `exchanges`; returns what cut them short."""
        steps = list(enumerate(zip(case.turns, plan, strict=True), 1))
        history: list[Message] = []
        if self._target.takes_history and _history_stands(case):
            steps, history = steps[-1:], case.history
        number = steps[0][0]
        try:
            async with asyncio.timeout(self._timeout), self._target.session(case) as ask:
                for number, (turn, checks) in steps:
                    began = time.perf_counter()
                    with self._replay.for_turn(case, history, turn) as replay:
                        reply = await ask(history, turn, replay)
                    if replay is not None and (fault := self._replay.settle(case, replay, reply)):
                        return Failure("replay", fault, turn=number)
                    if reply.error:
                        raise AgentError(f"the run failed: {reply.error}")
                    seconds = time.perf_counter() - began
                    reply = with_made_up_values(reply, case.real_values)
                    steps_within = replay.live if replay else set()
                    exchanges.append(
                        Exchange(number, turn, checks, history, reply, seconds, steps_within)
                    )
                    said = [
                        Message("user", turn.input),
                        Message("assistant", reply.output or "", reply.tool_calls or []),
                    ]
                    history = history + said
        except AgentError as error:
            return Failure("agent", str(error), turn=number)
        except TimeoutError:
            self.timed_out = True
            return Failure("agent", f"it timed out after {self._timeout:g} s", turn=number)
        return None


def _history_stands(case: EvalCase) -> bool:
    """Whether the recorded history can take the place of the earlier turns: nobody edited them."""
    earlier = case.turns[:-1]
    asked = [said.content for said in case.history if said.role == "user"]
    unchanged = [turn.input for turn in earlier] == asked
    return unchanged and not any(turn.has_expectation for turn in earlier)
