"""Lists each tool call of a run once.

A call shows in the model's reply, as a span, and in every later prompt. The reply gives the order
and the named arguments, the span the result and the error, and the prompts whatever is left.
"""

from collections import deque
from itertools import islice

from monitor.formats.conversation import (
    MAX_PARALLEL_CALLS,
    as_tool_call,
    complete_call,
    fill_results,
    paired_calls,
    question_index,
    read_arguments,
)
from monitor.formats.messages import ChatMessage, PartialCall
from monitor.traces.payloads import is_cut
from monitor.traces.steps import ModelCall, Step
from scorers import ToolCall
from scorers.jsontext import as_text

_CLOCK_SLACK = 1_000_000  # JavaScript rounds a span's start to the millisecond


def read_tool_calls(
    steps: list[Step], calls: list[ModelCall], answering: ModelCall | None
) -> tuple[list[ToolCall], bool]:
    """The run's tool calls in the order asked for, and whether a result is missing."""
    executed = _Executed(_read_spans(steps))
    timeline: list[tuple[int, PartialCall]] = []
    missing = False
    for index, model in enumerate(calls):
        if model.reply is None or model.steps[0].in_check:
            continue
        started = model.span.start
        for hosted in model.reply.hosted:
            timeline.append((started, call := complete_call(hosted)))
            if (done := executed.take_by_id(hosted)) and call.result is None and not call.error:
                call.result, call.error = done.result, done.error
        unanswered, unrecorded = [], []
        for asked in model.reply.calls:
            call = complete_call(asked)
            timeline.append((started, call))
            if (done := executed.take(call, started)) is None:
                unanswered.append(call)
                continue
            call.result, call.error = done.result, done.error
            if call.args is None or is_cut(call.args):
                call.args = read_arguments(done.args)
            if call.result is None or is_cut(call.result):
                unrecorded.append(call)
        if unrecorded:
            _fill_from_prompts(unrecorded, calls, index)
        if unanswered and not _fill_from_prompts(unanswered, calls, index):
            missing = True
    if executed.left:
        for call in executed.left:
            call.args = read_arguments(call.args)
        timeline += [(started, call) for call, started in executed.left.items()]
        timeline.sort(key=lambda entry: entry[0])
    found = [call for _, call in timeline]
    if answering:
        found = _with_prompt(answering.prompt, found)
    return list(map(as_tool_call, found)), missing


class _Executed:
    """The calls that have spans, until each is matched with the model's request for it."""

    def __init__(self, started: dict[PartialCall, int]) -> None:
        self.left = started
        self._by_id = {call.id: call for call in started if type(call.id) is str}
        self._by_name: dict[str, deque[PartialCall]] = {}

    def take(self, asked: PartialCall, not_before: int) -> PartialCall | None:
        if (done := self.take_by_id(asked)) is None and (
            done := self._without_id(asked, not_before)
        ):
            del self.left[done]
        return done

    def take_by_id(self, asked: PartialCall) -> PartialCall | None:
        done = self._by_id.get(asked.id) if type(asked.id) is str else None
        if done is None or done not in self.left or done.name != asked.name:
            return None
        del self.left[done]
        return done

    def _without_id(self, asked: PartialCall, not_before: int) -> PartialCall | None:
        """Parallel calls of one tool may start in any order, so their arguments decide."""
        left = self.left
        if not self._by_name:
            for call in left:
                self._by_name.setdefault(call.name, deque()).append(call)
        queue = self._by_name.get(asked.name) or self._by_name.get("") or deque()
        while queue and (queue[0] not in left or left[queue[0]] < not_before - _CLOCK_SLACK):
            queue.popleft()
        options = [call for call in islice(queue, MAX_PARALLEL_CALLS) if call in left]
        values = list(asked.args.values()) if type(asked.args) is dict else []
        forms = (asked.args, {"args": values}, *values[:1])
        same = (call for call in options if read_arguments(call.args) in forms)
        if options:
            return next(same, options[0])
        # Some spans are named after a function or a class, not as the model knows the tool.
        later = (call for call in islice(left, MAX_PARALLEL_CALLS) if left[call] >= not_before)
        return next((c for c in later if values and read_arguments(c.args) == asked.args), None)


def _read_spans(steps: list[Step]) -> dict[PartialCall, int]:
    """Each call that has a span, and when it started."""
    executed: dict[PartialCall, int] = {}
    read: dict[Step, PartialCall] = {}
    previous: Step | None = None
    logged: dict[str, PartialCall] = {}
    for step in steps:
        if step.kind == "agent":
            logged |= {as_text(call.id): call for call in step.dialect.logged_calls(step.span)}
        if step.kind != "tool" or step.in_check or step.paused:
            continue
        call = step.dialect.tool(step.span)
        call.name = as_text(call.name)
        call.error = step.error or call.error
        if logged and (known := logged.get(as_text(call.id))):
            call.args, call.error = call.args or known.args, call.error or known.error
        twin = read.get(step.wrapper) if step.wrapper else None
        if twin is None and previous and _side_by_side(previous, step):
            twin = read[previous]
        if twin and twin.name == call.name:
            twin.id, twin.args = twin.id or call.id, twin.args or call.args
            twin.error = twin.error or call.error
            twin.result = call.result if twin.result is None else twin.result
            call = twin
        else:
            executed[call] = step.span.start
        read[step], previous = call, step
    return executed


def _side_by_side(one: Step, other: Step) -> bool:
    return other.span.start < one.span.end and one.span.origin.scope != other.span.origin.scope


def _fill_from_prompts(asked: list[PartialCall], calls: list[ModelCall], index: int) -> bool:
    """Take results from the next prompts (a sub-agent's calls may come between)."""
    for later in calls[index + 1 : index + 50]:
        if not (asked := fill_results(asked, later.latest_results)):
            return True
    return False


def _with_prompt(prompt: list[ChatMessage], known: list[PartialCall]) -> list[PartialCall]:
    """Add what only the last prompt tells of the calls since the question, as when each model
    call is a trace of its own, or the emitter loses streamed replies."""
    turn = prompt[question_index(prompt) + 1 :]
    count = sum(len(m.calls) for m in turn) or sum(len(m.results) for m in turn)
    if count <= len(known) and None not in [call.args for call in known]:
        return known
    recorded = {as_text(call.id): call for call in known if call.id}
    found: list[PartialCall] = []
    for prompted in paired_calls(turn):
        if call := recorded.get(as_text(prompted.id)):
            call.args = prompted.args if call.args is None else call.args
            if call.result is None:
                call.result, call.error = prompted.result, call.error or prompted.error
        elif len(found) + len(known) < count:
            found.append(prompted)
    return found + known
