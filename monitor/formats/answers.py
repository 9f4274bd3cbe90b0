"""Tells an answer from what surrounds or stands in for it: thinking, a stream's pieces, and the
printed form of an object."""

import re
from typing import Any

from monitor.formats.literals import QUOTED, python_literal
from monitor.formats.streams import Stream, read_stream

# Some chat templates write the opening tag into the prompt, so that only the closing one is sent.
_THINKING = re.compile(
    r"(?:\s*+<((?:\w++:)?(?:think|thinking|thought|reasoning|scratchpad))>.*?(?:</\1>|\Z)"
    r"|\s*+\[THINK\].*?\[/THINK\]|\s*+◁think▷.*?◁/think▷"
    r"|<\|channel\|>analysis.*?<\|channel\|>final<\|message\|>)++\s*+"
    # A closing tag in quotes, or with a space on each side, is only mentioned.
    r"|(?:[^<]++|<(?!/?think>))*+(?<![`\"'])(?!(?<= )</think>[ ,.])</think>\s*+",
    re.DOTALL | re.IGNORECASE,
)
_PRINTED_OBJECT = re.compile(
    r"<(?:[\w.]|<\w+>){1,200} (?:object\b|\[\d{3}\b)[^\n]{0,300}>|<[^\n]{1,300} at 0x[0-9a-fA-F]+>"
    r"|<\w{0,40}[gG]enerator>|RunResult(?:Streaming)?:\n- .*"
    r"|\[object [A-Z]\w{0,40}\]|\[\w{1,40}(?:Block|Message)\(\w{1,40}=.*\)\]"
    r"|\{'messages': \[\w{1,40}Message\(content=.*\}"
    r"|\w{0,40}(?:Response|Completion|Result|Message|Chunk|Output)(?:\[\w+\])?"
    r"\((?:id|content|role|model|output|messages?|choices|raw|response|candidates|sdk_\w+)=.*\)"
    r"|(?P<any_class>[A-Z]\w++\(\w++=.*\))",
    re.DOTALL,
)
_PRINTED_MESSAGE = re.compile(rf"(?:AIMessage\()?content=({QUOTED}),? additional_kwargs=\{{")


def without_thinking(text: str) -> str:
    """The text after the thinking that a model wrote in tags before it."""
    if text[:1] in "<[◁ \n" or "</think>" in text:
        thinking = _THINKING.match(text)
        return text[thinking.end() :] if thinking else text
    return text


def is_printed_object(text: str, *, of_any_class: bool = False) -> bool:
    """Whether a text is what Python or JavaScript prints for an object, such as a stream.

    `Point(x=1)` may as well be an answer, so it counts only with `of_any_class`.
    """
    is_possible = text.endswith((">", ")", "]")) or text.startswith(("RunResult", "{'"))
    printed = _PRINTED_OBJECT.fullmatch(text) if is_possible else None
    return printed is not None and (of_any_class or not printed["any_class"])


def answer_in_text(text: str) -> str | None:
    """The answer that a recorded text holds. None if it only stands in for one."""
    if printed := _PRINTED_MESSAGE.match(text):
        return without_thinking(python_literal(printed[1]))
    if stream := read_stream(text):
        return _answer_in_stream(stream)
    return None if is_printed_object(text) else without_thinking(text)


def answer_in_pieces(items: list[Any]) -> str | None:
    """The answer that a stream's pieces make. None for any other list."""
    stream = read_stream(items)
    return _answer_in_stream(stream) if stream else None


def _answer_in_stream(stream: Stream) -> str | None:
    return None if stream.is_cut else without_thinking(stream.text) or None
