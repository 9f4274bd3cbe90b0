"""Finds the question and the answer in whatever an agent's own span recorded.

That may be a text, messages, a function's arguments or a graph's whole state.
"""

import re
from collections.abc import Iterator
from typing import Any

from monitor.formats.answers import answer_in_pieces, answer_in_text, is_printed_object
from monitor.formats.conversation import direct_answer, question_in
from monitor.formats.messages import (
    read_message,
    read_prompt,
    read_reply,
    shown,
)
from monitor.formats.streams import read_stream
from scorers.jsontext import decoded

_QUESTION_KEYS = (
    "question", "user_msg", "user_message", "user_input", "user_query", "user_prompt", "query",
    "query_str", "input", "inputs", "message", "prompt", "request", "task", "text", "kwargs",
)  # fmt: skip
_ANSWER_KEYS = (
    "answer", "final_answer", "final_output", "output", "outputs", "output_text", "response",
    "reply", "generation", "messages",
)  # fmt: skip
_VAGUE_KEYS = ("result", "content", "text", "message")  # these may as well hold a status
_CUT_JSON = re.compile(r'\[*\{\s*"')


def is_cut(value: Any) -> bool:
    """Whether a value is JSON that a length limit cut short."""
    return (
        type(value) is str
        and _CUT_JSON.match(value) is not None
        and value.count("{") + value.count("[") > value.count("}") + value.count("]")
        and type(decoded(value)) is str
    )


def find_question(value: Any, prompted: str | None) -> str | None:
    """The question in a decoded input. `prompted` is what the model was asked, if known."""
    if type(value) is str:
        return None if is_cut(value) or is_printed_object(value, of_any_class=True) else value
    if type(value) is list:
        if messages := read_prompt(value):
            return question_in(messages)
    elif type(value) is not dict:
        return None
    elif message := read_message(value):
        return question_in([message])
    if prompted and prompted in _texts(value):
        return prompted
    if type(value) is dict:
        for key in (*_QUESTION_KEYS, "messages", "args"):
            if key in value and (found := find_question(value[key], prompted)):
                return found
        values = [item for item in value.values() if item]
    else:
        values = value
    if prompted:
        quoted = (text for text in _texts(value) if " " in text and text in prompted)
        return max(quoted, key=prompted.rfind, default=None)
    return find_question(values[0], None) if len(values) == 1 else None


def find_answer(value: Any, replied: str | None) -> str | None:
    """The answer in a decoded output. `replied` is the model's last text, if known."""
    if type(value) is str:
        if is_cut(value) or (value != replied and is_printed_object(value, of_any_class=True)):
            return None
        return replied if replied and read_stream(value) else answer_in_text(value)
    if type(value) is list:
        if streamed := answer_in_pieces(value):
            return replied if replied and decoded(replied) == value else streamed
        messages = read_prompt(value)
        if messages and messages[-1].role == "assistant" and not messages[-1].calls:
            # One message may hold all of an agent's steps, with its remarks on them.
            return replied if replied and messages[-1].hosted else shown(messages[-1])
        return None
    if type(value) is not dict:
        return None
    if replied and decoded(replied) == value:
        return replied
    if "messages" not in value and (message := read_reply(value)):
        return None if message.calls else shown(message)
    if found := _answer_under(_ANSWER_KEYS, value, replied):
        return found
    if replied and replied in _texts(value):
        return replied
    return _answer_under(_VAGUE_KEYS, value, replied)


def find_direct_answer(value: Any) -> str | None:
    """The answer of a graph whose state ends with a tool's result."""
    return direct_answer(value, read_prompt(value.get("messages"))) if type(value) is dict else None


def _answer_under(keys: tuple[str, ...], value: dict[str, Any], replied: str | None) -> str | None:
    return next(filter(None, (find_answer(value[k], replied) for k in keys if k in value)), None)


def is_data(value: Any) -> bool:
    """Whether a value is the application's own data rather than messages."""
    if type(value) is dict and ("messages" in value or read_reply(value)):
        return False
    return type(value) in (dict, list) and bool(value) and not read_prompt(value)


def _texts(value: Any) -> Iterator[str]:
    if type(value) is str:
        yield value
    elif type(value) in (dict, list):
        for item in value.values() if type(value) is dict else value:
            yield from _texts(item)
