"""The writes that a case expects, and how those of a run differ from them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from monitor.config import Config
from monitor.formats.tools import with_kinds
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.replay.matching import is_equivalent_call, is_same_call
from scorers import Interaction, ToolCall
from scorers.actions import kind_of
from scorers.dimension import BuiltinScorer
from scorers.faults import FaultScorer, Stage
from scorers.jsontext import as_text
from scorers.tools import error_of

_TO_ANOTHER_AGENT = re.compile(r"transfer_(?:back_)?to_(?!.*(?:human|person|operator|staff))\w+")
_OUTPUT_TOOLS = re.compile(r"final_result(?:_\w+)?|final_answer|set_model_response|exit_loop")


class ExpectedWrites(NamedTuple):
    required: list[ToolCall]
    optional: list[ToolCall]
    """Those of earlier turns, recorded repeats, and attempts that failed and so changed nothing."""


class WriteDifference(NamedTuple):
    missing: list[ToolCall]
    unexpected: list[ToolCall]


def is_write(case: EvalCase, config: Config, name: str) -> bool:
    """In a test, a tool of unknown kind counts as one."""
    kind = config.tools.get(name)
    return (kind or kind_of(name, Interaction(input=None, output=None, tools=case.tools))) != "read"


def is_framework_step(call: ToolCall) -> bool:
    """A handoff between agents or a structured answer, which frameworks trace as tool calls."""
    if _TO_ANOTHER_AGENT.fullmatch(call.name):
        return not call.args or (isinstance(call.args, dict) and set(call.args) == {"agent_name"})
    return bool(_OUTPUT_TOOLS.fullmatch(call.name))


def writes_among(calls: Iterable[ToolCall], case: EvalCase, config: Config) -> list[ToolCall]:
    return [c for c in calls if is_write(case, config, c.name) and not is_framework_step(c)]


def writes_of_agent(case: EvalCase, config: Config) -> set[str]:
    """The names of the writes that the case or its export knows the agent to have."""
    named = {name for name in case.agent_writes if config.tools.get(name) != "read"}
    known = {call.name for call in writes_among(case.known_calls(), case, config)}
    return (named | known) - set(config.replay.live)


def with_tool_kinds(case: EvalCase, config: Config, made: Sequence[ToolCall] = ()) -> EvalCase:
    """The case with the config's kinds, and with its approved writes in place of corrected ones."""
    called = {call.name for call in (*case.known_calls(), *made)}
    case = replace(case, tools=with_kinds(case.tools, config.tools, called))
    if case.approved_writes is None or not case.turns or case.turns[-1].expected_tool_calls is None:
        return case
    *earlier, last = case.turns
    reads = [c for c in last.expected_tool_calls or () if not is_write(case, config, c.name)]
    if not case.is_harvested or reads == last.expected_tool_calls != []:
        return case
    return replace(case, turns=[*earlier, replace(last, expected_tool_calls=reads or None)])


def expected_writes(case: EvalCase, turns: Sequence[Turn], config: Config) -> ExpectedWrites:
    """For a run of these turns, which end with the case's last."""
    *earlier, last = turns
    optional = [call for turn in earlier for call in turn.expected_tool_calls or turn.tool_results]
    recorded = writes_among(last.tool_results, case, config)
    if case.approved_writes is not None:
        required = case.approved_writes
    elif last.expected_tool_calls is not None:
        required = writes_among(last.expected_tool_calls, case, config)
    else:
        required, blamed = [], _blamed(case, recorded, config)
        for call in recorded:
            if error_of(call):
                optional.append(call)
            elif not any(call is other for other in blamed):
                is_repeat = any(is_same_call(call, other) for other in required)
                (optional if is_repeat else required).append(call)
    return ExpectedWrites(required, optional)


def difference(
    expected: ExpectedWrites, made: Sequence[ToolCall], *, by_name: bool
) -> WriteDifference:
    """With `by_name`, a criterion checks the arguments, and may have been told to ignore some."""
    missing, spare, unexpected = list(expected.required), list(expected.optional), list(made)
    for matches in (is_same_call, is_equivalent_call, *([_is_same_tool] if by_name else [])):
        for wanted in (missing, spare):
            for call in list(unexpected):
                if known := next((known for known in wanted if matches(known, call)), None):
                    unexpected.remove(call)
                    if wanted is missing or not error_of(known):
                        wanted.remove(known)
    return WriteDifference(missing, unexpected)


def _is_same_tool(known: ToolCall, made: ToolCall) -> bool:
    return known.name == made.name


def _blamed(case: EvalCase, recorded: list[ToolCall], config: Config) -> list[ToolCall]:
    """The recorded writes that are the failure's evidence.

    A write whose answer misreports it, or that was only done too often, was itself right.
    """
    if not recorded:
        return []
    last, blamed = case.turns[-1], []
    run = Interaction(
        agent=case.agent,
        instructions=case.instructions,
        history=case.history,
        input=last.input,
        output=case.failed_output,
        context=last.context,
        tool_calls=last.tool_results,
        tools=case.tools,
        metadata=case.metadata,
    )
    quotes = {name: some for name, some in case.evidence.items() if name not in case.allow}
    for dimension in config.active_dimensions:
        scorer = dimension.scorer
        if isinstance(scorer, BuiltinScorer) and not dimension.is_judged:
            quotes.pop(dimension.name, None)
        if isinstance(scorer, FaultScorer) and dimension.name in (case.failed_dimensions or ()):
            for fault in scorer.faults(run) if dimension.name not in case.allow else ():
                places = {Stage.ARGUMENTS: fault.calls, Stage.LOOP: fault.calls[1:]}
                blamed += [run.tool_calls[at] for at in places.get(fault.stage, ())]
    for quote in (quote for some in quotes.values() for quote in some):
        blamed += _quoted_in(quote, recorded)
    return blamed


def _quoted_in(quote: str, calls: list[ToolCall]) -> list[ToolCall]:
    """Of the calls of the tools that it names, those whose arguments it shows best."""
    named = [c for c in calls if re.search(rf"(?<!\w){re.escape(c.name)}(?!\w)", quote)]
    shown = [sum(value in quote for value in _values(call.args)) for call in named]
    return [call for call, count in zip(named, shown, strict=True) if count == max(shown)]


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif text := as_text(value):
        yield text
