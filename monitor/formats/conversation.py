"""Reads a list of messages as a conversation: its question, its earlier turns and their calls."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from monitor.formats.messages import ChatMessage, PartialCall, read_result, shown
from scorers import Message, ToolCall
from scorers.jsontext import as_text, decoded

MAX_PARALLEL_CALLS = 64
"""How far a result without an id is looked for."""

# Frameworks speak in the user's role to pass on other agents' words and tools' results.
_RELAYED = re.compile(r"For context:\s*(?:\[|below is a transcript|\Z)")
_ACTED = re.compile(r"\b(?:Thought|Action|Calling tools):|<code>")
_PAGE_TEXT = re.compile(r'"(?:data|text|snippet|content)":"')
_WRAPPED_ARGUMENTS = frozenset({"args", "kwargs"})


def is_from_user(messages: Sequence[ChatMessage], index: int) -> bool:
    message = messages[index]
    if message.role != "user" or (message.results and not message.text):
        return False
    if index and (message.text or "").startswith("Observation:"):
        before = messages[index - 1]
        return before.role != "assistant" or not (before.calls or _ACTED.search(before.text or ""))
    return not _RELAYED.match(message.text or "")


def question_index(messages: Sequence[ChatMessage]) -> int:
    """Where the user last spoke, or -1."""
    places = range(len(messages) - 1, -1, -1)
    for index in places:
        if is_from_user(messages, index):
            return index
    # A person may begin a message as the frameworks do.
    return next((i for i in places if messages[i].role == "user" and messages[i].text), -1)


def question_in(messages: Sequence[ChatMessage]) -> str | None:
    index = question_index(messages)
    return None if index < 0 else shown(messages[index])


def direct_answer(state: dict[str, Any], messages: Sequence[ChatMessage]) -> str | None:
    """A finished graph's structured answer, or the result of the tool that ended it."""
    if not messages or not (results := messages[-1].results) or "__interrupt__" in state:
        return None
    if state.get("structured_response") is not None:
        return as_text(state["structured_response"])
    return None if results[-1].error else as_text(read_result(results[-1].result).result) or None


def instructions_in(messages: Sequence[ChatMessage]) -> str | None:
    return "\n\n".join([m.text for m in messages if m.role == "system" and m.text]) or None


def history_before(messages: Sequence[ChatMessage], index: int) -> list[Message]:
    """What was said before this message. Each turn's calls go on its last assistant message."""
    history: list[Message] = []
    start, has_replied = 0, False
    for place in range(index + 1):
        message = messages[place] if place < len(messages) else ChatMessage("user")
        text = shown(message)
        if place == index or is_from_user(messages, place):
            # A user's message may also carry the results that end the turn before it.
            turn = [*messages[start:place], ChatMessage("tool", results=message.results)]
            if calls := tool_calls_in(turn):
                if not has_replied:
                    history.append(Message("assistant", ""))
                history[-1].tool_calls = calls
            if text and place < index:
                history.append(Message("user", text))
            start, has_replied = place + 1, False
        elif text and message.role not in ("user", "system", "tool"):
            history.append(Message(message.role, text))
            has_replied = True
    return history


def tool_calls_in(messages: Sequence[ChatMessage]) -> list[ToolCall]:
    """The calls that these messages ask for, in order, each with its result."""
    return list(map(as_tool_call, paired_calls(messages)))


def withholds_sources(messages: Iterable[ChatMessage]) -> bool:
    """Whether a provider's own tool told the model more than these messages show."""
    for call in (call for message in messages for call in message.hosted if not call.error):
        is_web = "web_" in as_text(call.name)
        if call.result is None or (is_web and not _PAGE_TEXT.search(as_text(call.result))):
            return True
    return False


def paired_calls(messages: Sequence[ChatMessage]) -> list[PartialCall]:
    """As `tool_calls_in`, with their ids. Where all requests were lost, results stand for them."""
    results = [result for message in messages for result in message.results]
    requests = [call for message in messages for call in (*message.hosted, *message.calls)]
    calls = [complete_call(request) for request in requests or results]
    if requests and results:
        fill_results([call for call in calls if call.result is None and not call.error], results)
    return calls


def fill_results(calls: Sequence[PartialCall], results: Sequence[PartialCall]) -> list[PartialCall]:
    """Give each call its result, and return the calls that have none.

    A result belongs to the call with its id or, where either lacks one, to the next of its tool.
    """
    by_id: dict[str, deque[PartialCall]] = {}
    for result in results:
        if result.id:
            by_id.setdefault(as_text(result.id), deque()).append(result)
    matches = {call: same.popleft() for call in calls if (same := by_id.get(as_text(call.id)))}
    taken = set(matches.values())
    spare = deque(result for result in results if result not in taken)
    unanswered = []
    for call in calls:
        if (found := matches.get(call) or _take_next_of_tool(call, spare)) is None:
            unanswered.append(call)
            continue
        read = read_result(found.result)
        call.result = call.result if read.result is None else read.result
        call.error = call.error or found.error or read.error
    return unanswered


def complete_call(call: PartialCall) -> PartialCall:
    """A copy with its arguments decoded, and its result out of any wrapping."""
    copy = PartialCall(call.id, as_text(call.name), read_arguments(call.args), None, call.error)
    if call.result is not None:
        read = read_result(call.result)
        copy.result, copy.error = read.result, call.error or read.error
    return copy


def as_tool_call(call: PartialCall) -> ToolCall:
    args = {} if call.args is None else call.args
    return ToolCall(call.name or "unknown", args, call.result, call.error)


def read_arguments(value: Any) -> Any:
    value = decoded(value)
    if type(value) is dict and "kwargs" in value and value.keys() <= _WRAPPED_ARGUMENTS:
        positional, named = value.get("args"), value["kwargs"]
        if type(named) is dict:
            return {"args": positional, **named} if positional else named
    return None if value == "" else value


def _take_next_of_tool(call: PartialCall, spare: deque[PartialCall]) -> PartialCall | None:
    for result in islice(spare, MAX_PARALLEL_CALLS):
        if not (call.id and result.id) and result.name in (None, call.name):
            spare.remove(result)
            return result
    return None
