"""Finds the question and the answer in whatever an agent's own span recorded.

That may be a text, messages, a function's arguments or a graph's whole state.
"""

import re
from collections.abc import Iterator
from typing import Any

from monitor.formats.messages import (
    ChatMessage,
    first,
    read_message,
    read_prompt,
    read_reply,
    shown,
)
from scorers.jsontext import as_text, decoded

_QUESTION_KEYS = (
    "question", "user_msg", "user_message", "user_input", "user_query", "user_prompt", "query",
    "query_str", "input", "inputs", "message", "prompt", "request", "task", "text", "kwargs",
)  # fmt: skip
_ANSWER_KEYS = (
    "answer", "final_answer", "final_output", "output", "outputs", "output_text", "response",
    "reply", "generation", "messages",
)  # fmt: skip
_VAGUE_KEYS = ("result", "content", "text", "message")  # these may as well hold a status
# Frameworks speak in the user's role to pass on other agents' words and tools' results.
_NOT_THE_USER = ("For context:", "Observation:")
_OBJECT_REPR = re.compile(
    r"<[\w.<> ]+ (object|at 0x)[^\n]*>|<\w*[gG]enerator>|[A-Z]\w+\(\w+=.*\)", re.S
)
_CUT_JSON = re.compile(r'\[*\{\s*"')


def question_index(turns: list[ChatMessage]) -> int:
    """Where the user last spoke, or -1."""
    for index in range(len(turns) - 1, -1, -1):
        if is_from_user(turns[index]):
            return index
    return -1


def is_from_user(turn: ChatMessage) -> bool:
    if turn.role != "user" or (turn.results and not turn.text):
        return False
    return not (turn.text or "").startswith(_NOT_THE_USER)


def question_in(turns: list[ChatMessage]) -> str | None:
    index = question_index(turns)
    if index < 0:  # a person may begin a message as the frameworks do
        return next((t.text for t in reversed(turns) if t.role == "user" and t.text), None)
    return shown(turns[index])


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
        return None if is_cut(value) or _OBJECT_REPR.fullmatch(value) else value
    if type(value) is list:
        if turns := read_prompt(value):
            return question_in(turns)
    elif type(value) is not dict:
        return None
    elif turn := read_message(value):
        return question_in([turn])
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
        return None if is_cut(value) or _OBJECT_REPR.fullmatch(value) else value
    if type(value) is list:
        turns = read_prompt(value)
        if turns and turns[-1].role == "assistant" and not turns[-1].calls:
            return shown(turns[-1])
        return None
    if type(value) is not dict:
        return None
    if replied and decoded(replied) == value:
        return replied
    if "messages" not in value and (turn := read_reply(value)):
        return None if turn.calls else shown(turn)
    if found := _answer_under(_ANSWER_KEYS, value, replied):
        return found
    if replied and replied in _texts(value):
        return replied
    return _answer_under(_VAGUE_KEYS, value, replied)


def _answer_under(keys: tuple[str, ...], value: dict[str, Any], replied: str | None) -> str | None:
    return next(filter(None, (find_answer(value[k], replied) for k in keys if k in value)), None)


def is_data(value: Any) -> bool:
    """Whether a value is the application's own data rather than messages."""
    if type(value) is dict and ("messages" in value or read_reply(value)):
        return False
    return type(value) in (dict, list) and bool(value) and not read_prompt(value)


def find_documents(value: Any) -> list[str]:
    """The texts in a retriever's decoded output."""
    if type(value) is dict:
        inner = first(value, ("documents", "docs", "nodes", "results", "output", "outputs"))
        value = inner if type(inner) is list else [value]
    items = value if type(value) is list else [value]
    return [text for item in items if (text := _document_text(item))]


def _document_text(item: Any) -> str:
    if type(item) is list and item:
        item = item[0]  # a document and its score
    if type(item) is not dict:
        return as_text(item)
    text = first(item, ("content", "page_content", "pageContent", "text", "document"))
    if type(text) is str:
        return text
    inner = text or first(item, ("node", "kwargs", "text_resource"))
    if inner:
        return _document_text(inner)
    return "" if item.keys() <= {"id", "score", "metadata"} else as_text(item)


def _texts(value: Any) -> Iterator[str]:
    if type(value) is str:
        yield value
    elif type(value) in (dict, list):
        for item in value.values() if type(value) is dict else value:
            yield from _texts(item)
