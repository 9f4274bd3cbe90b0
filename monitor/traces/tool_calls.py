"""Lists each tool call of a run once.

A call shows in the model's reply, as a span, and in every later prompt. The reply gives the order
and the named arguments, the span the result and the error, and the prompts whatever is left.
"""

from collections import defaultdict, deque
from typing import Any

from monitor.traces.messages import Call, Turn, read_result
from monitor.traces.payloads import is_cut, question_index
from monitor.traces.steps import ModelCall, Step
from scorers import ToolCall
from scorers.jsontext import as_text, decoded

_WRAPPED_ARGUMENTS = frozenset({"args", "kwargs"})


def read_tool_calls(
    steps: list[Step], calls: list[ModelCall], answering: ModelCall | None
) -> tuple[list[ToolCall], bool]:
    """The run's tool calls in the order asked for, and whether a result is missing."""
    executed = _executed(steps)
    by_id = {as_text(call.id): call for _, call in executed if call.id}
    waiting = dict.fromkeys(map(id, (call for _, call in executed)))
    by_name: dict[str, deque[tuple[int, Call]]] = defaultdict(deque)
    for started, call in executed:
        by_name[call.name].append((started, call))

    timeline: list[tuple[int, Call]] = []
    missing = False
    for index, model in enumerate(calls):
        unanswered = []
        for asked in model.reply.calls if model.reply else ():
            call = Call(asked.id, as_text(asked.name), _arguments(asked.args))
            done = by_id.get(as_text(call.id))
            if done is None or id(done) not in waiting or done.name != call.name:
                done = _match(call, by_name[call.name], waiting, model.span.start)
            if done is None:
                unanswered.append(call)
            else:
                del waiting[id(done)]
                call.result, call.error = done.result, done.error
                if call.args is None or is_cut(call.args):
                    call.args = done.args
                if call.result is None or is_cut(call.result):
                    _fill_from_prompts([call], calls, index)
            timeline.append((model.span.start, call))
        if unanswered and not _fill_from_prompts(unanswered, calls, index):
            missing = True
    if waiting:
        timeline += [(started, call) for started, call in executed if id(call) in waiting]
        timeline.sort(key=lambda entry: entry[0])
    found = [call for _, call in timeline]
    if answering:
        found[:0] = _only_in_prompt(answering.prompt, found)
    return [
        ToolCall(call.name, {} if call.args is None else call.args, call.result, call.error)
        for call in found
    ], missing


def _executed(steps: list[Step]) -> list[tuple[int, Call]]:
    executed: list[tuple[int, Call]] = []
    read: dict[Step, Call] = {}
    previous: Step | None = None
    for step in steps:
        if step.kind != "tool":
            continue
        call = step.dialect.tool(step.span)
        call.name, call.args = as_text(call.name), _arguments(call.args)
        call.error = step.error or call.error
        twin = read.get(step.wrapper) if step.wrapper else None
        if twin is None and previous and _side_by_side(previous, step):
            twin = read[previous]
        if twin and twin.name == call.name:
            twin.id, twin.args = twin.id or call.id, twin.args or call.args
            twin.error = twin.error or call.error
            twin.result = call.result if twin.result is None else twin.result
            call = twin
        else:
            executed.append((step.span.start, call))
        read[step], previous = call, step
    return executed


def _side_by_side(one: Step, other: Step) -> bool:
    return other.span.start < one.span.end and one.span.origin.scope != other.span.origin.scope


def _arguments(value: Any) -> Any:
    value = decoded(value)
    if type(value) is dict and "kwargs" in value and value.keys() <= _WRAPPED_ARGUMENTS:
        positional, named = value.get("args"), value["kwargs"]
        if type(named) is dict:
            return {"args": positional, **named} if positional else named
    return None if value == "" else value


def _match(
    asked: Call, spans: deque[tuple[int, Call]], waiting: dict[int, None], not_before: int
) -> Call | None:
    """The span of a call that has no id to go by. Parallel calls may start in any order."""
    while spans and (id(spans[0][1]) not in waiting or spans[0][0] < not_before):
        spans.popleft()
    values = list(asked.args.values()) if type(asked.args) is dict else []
    forms = (asked.args, {"args": values}, *values[:1])
    fallback = None
    for _, (_, call) in zip(range(64), spans, strict=False):
        if id(call) in waiting:
            if call.args in forms:
                return call
            fallback = fallback or call
    return fallback


def _latest_results(prompt: list[Turn]) -> list[Call]:
    """The results after the last request for tools in a prompt."""
    results: list[Call] = []
    for turn in reversed(prompt):
        results[:0] = turn.results
        if turn.calls:
            break
    return results


def _fill_from_prompts(asked: list[Call], calls: list[ModelCall], index: int) -> bool:
    """Take results from the next prompts (a sub-agent's calls may come between)."""
    for later in calls[index + 1 : index + 50]:
        results = _latest_results(later.prompt)
        by_id = {as_text(result.id): result for result in results if result.id}
        unnamed = [result for result in results if not result.id]
        left = []
        for call in asked:
            result = by_id.get(as_text(call.id))
            if result is None:
                pool = unnamed if call.id else results
                result = next((r for r in pool if r.name in (None, call.name)), None)
                if result is not None:
                    pool.remove(result)
            if result is None:
                left.append(call)
            else:
                _take_result(call, result)
        if not (asked := left):
            return True
    return False


def _take_result(call: Call, result: Call) -> None:
    read = read_result(result.result)
    call.result = call.result if read.result is None else read.result
    call.error = call.error or result.error or read.error


def _only_in_prompt(prompt: list[Turn], known: list[Call]) -> list[Call]:
    """Calls since the question that this trace did not record, as when each model call is a
    trace of its own."""
    turns = prompt[question_index(prompt) + 1 :]
    asked = [call for turn in turns for call in turn.calls]
    if len(asked) <= len(known):
        return []
    ids = {as_text(call.id) for call in known if call.id}
    asked = [call for call in asked if as_text(call.id) not in ids][: len(asked) - len(known)]
    results = [result for turn in turns for result in turn.results]
    by_id = {as_text(result.id): result for result in results if result.id}
    found = []
    for index, request in enumerate(asked):
        call = Call(request.id, as_text(request.name), _arguments(request.args))
        in_order = results[index] if index < len(results) and not by_id else None
        if result := by_id.get(as_text(call.id), in_order):
            _take_result(call, result)
        found.append(call)
    return found
