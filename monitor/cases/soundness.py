"""Tells whether a case makes a test: one that its failure fails, and that an agent can pass."""

from monitor.cases.export import as_eval_case, can_be_replayed
from monitor.config import Config
from monitor.regression.evalsets.model import EvalCase
from monitor.regression.grading import Attempt, Exchange, grade
from monitor.regression.job import check_job
from monitor.regression.plan import Checks, Planner
from monitor.regression.replay.writes import with_tool_kinds
from monitor.regression.targets.base import Reply, run_to_end
from monitor.store.cases import Case
from scorers import Dimension
from scorers.dimension import BuiltinScorer

_NEEDS_A_CORRECTION = (
    "no agent could pass it, since no scorer can repeat its verdict: say what the answer "
    "or the tool calls should have been"
)
_FAILURE_PASSES = (
    "the run that failed would pass it as a test: give an answer or tool calls that differ from "
    "that run's, or reject it"
)


def objection_to(case: Case, config: Config, planner: Planner) -> str | None:
    if not can_be_replayed(case):  # it is never exported
        return None
    test = with_tool_kinds(as_eval_case(case, config), config)
    checks = planner.plan(test)[-1]
    if checks.needs_correction:
        return _NEEDS_A_CORRECTION
    is_meant_to_pass = set(case.failed_dimensions) <= set(case.allow)
    # A judge or a user's scorer has failed this very run, and is not asked again here.
    is_sure_to_fail = checks.impossible or not all(map(_is_quick, checks.asserted.values()))
    if is_meant_to_pass or is_sure_to_fail or case.interaction.error:
        return None
    attempt = _recorded_run(case, test, checks, config)
    return None if attempt.failures or attempt.excused else _FAILURE_PASSES


def _recorded_run(case: Case, test: EvalCase, checks: Checks, config: Config) -> Attempt:
    turn, run = test.turns[-1], case.interaction
    guards = {name: guard for name, guard in checks.guards.items() if _is_quick(guard)}
    checks = Checks(checks.asserted, guards, criteria=checks.criteria)
    reply = Reply(
        test.failed_output, turn.tool_results, turn.context, test.instructions,
        input_tokens=run.input_tokens, output_tokens=run.output_tokens,
    )  # fmt: skip
    exchange = Exchange(1, turn, checks, test.history, reply, run.latency_seconds or 0)
    attempt = Attempt()
    run_to_end(grade(test, exchange, None, attempt))
    if not attempt.failures:
        check_job(test, [exchange], config, attempt)
    return attempt


def _is_quick(dimension: Dimension) -> bool:
    scorer = dimension.scorer
    return isinstance(scorer, BuiltinScorer) and not (scorer.slow or dimension.is_judged)
