"""Checks that a run still does the case's job: the expected writes, no others, an answer."""

from monitor.config import Config
from monitor.regression.evalsets.model import EvalCase
from monitor.regression.grading import UNREPORTED, Attempt, Exchange, listed
from monitor.regression.replay.approval import approval_command
from monitor.regression.replay.writes import (
    difference,
    expected_writes,
    writes_among,
    writes_of_agent,
)
from monitor.regression.report import Failure
from monitor.regression.substance import lack_of_substance
from scorers import ToolCall

WRITES, SUBSTANCE = "writes", "substance"


def check_job(case: EvalCase, exchanges: list[Exchange], config: Config, into: Attempt) -> None:
    last = exchanges[-1]
    writes = _check_writes(case, exchanges, config, into)
    if not case.is_harvested:
        return
    into.checked = True
    is_checked_elsewhere = last.turn.expected_output is not None or not last.reply.output
    if SUBSTANCE in case.allow or is_checked_elsewhere or into.failures:
        return
    if fault := lack_of_substance(case, last, writes):
        wanted = (
            f"an answer to the question (if this is one, correct the case or allow {SUBSTANCE})"
        )
        into.failures.append(Failure(SUBSTANCE, fault, wanted, last.reply.output, last.number, 0))


def _check_writes(
    case: EvalCase, exchanges: list[Exchange], config: Config, into: Attempt
) -> list[ToolCall]:
    """Returns the expected writes if the agent made just those, and else none."""
    last = exchanges[-1]
    inner = {*config.replay.live, *(name for each in exchanges for name in each.inner_steps)}

    def outer(calls: list[ToolCall]) -> list[ToolCall]:
        return [call for call in calls if call.name not in inner]

    expected = expected_writes(case, [exchange.turn for exchange in exchanges], config)
    expected = expected._replace(required=outer(expected.required))
    calls = [call for exchange in exchanges for call in exchange.reply.tool_calls or ()]
    made = outer(writes_among(calls, case, config))
    if last.reply.was_handed_results and case.approved_writes is None:
        return expected.required
    if WRITES in case.allow:
        return made
    wanted = listed(expected.required) if expected.required else "no write"
    if hidden := UNREPORTED if last.reply.tool_calls is None else last.reply.blind_spot:
        # Making no write is an expectation too, of an agent that is known to make them.
        if expected.required or made or writes_of_agent(case, config):
            into.failures.append(Failure(WRITES, f"could not be checked: {hidden}", wanted))
        return []
    has_own_rule = case.criteria is not None or not case.is_harvested
    by_name = has_own_rule and case.approved_writes is None and _checks_calls(last)
    missing, unexpected = difference(expected, made, by_name=by_name)
    if not missing and not unexpected:
        return expected.required
    faults = [f"it made a write that the case does not expect: {listed(unexpected)}"] * bool(
        unexpected
    ) + [f"it left out {listed(missing)}"] * bool(missing)
    failure = Failure(WRITES, "; ".join(faults), wanted, listed(made), last.number, 0)
    if unexpected:
        superseded = [call for call in missing if any(call.name == new.name for new in unexpected)]
        kept = [call for call in expected.required if call not in superseded]
        failure.approve = approval_command(case, [*kept, *unexpected], config.redactor)
    into.failures.append(failure)
    return []


def _checks_calls(exchange: Exchange) -> bool:
    return any("expected_tool_calls" in each.needs for each in exchange.checks.asserted.values())
