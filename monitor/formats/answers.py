"""Tells an answer from what surrounds or stands in for it: thinking, a stream's pieces, and the
printed form of an object."""

import re
from typing import Any

from monitor.formats.literals import QUOTED, python_literal
from scorers.jsontext import decoded, loads

# Some chat templates write the opening tag into the prompt, so that only the closing one is sent.
_THINKING = re.compile(
    r"(?:\s*+<((?:\w++:)?(?:think|thinking|thought|reasoning|scratchpad))>.*?(?:</\1>|\Z)"
    r"|\s*+\[THINK\].*?\[/THINK\]|\s*+◁think▷.*?◁/think▷"
    r"|<\|channel\|>analysis.*?<\|channel\|>final<\|message\|>)++\s*+"
    # A closing tag in quotes, or with a space on each side, is only mentioned.
    r"|(?:(?!<think>|</think>).)*+(?<![`\"'])(?!(?<= )</think>[ ,.])</think>\s*+",
    re.DOTALL | re.IGNORECASE,
)
_PRINTED_OBJECT = re.compile(
    r"<(?:[\w.]|<\w+>){1,200} (?:object\b|\[\d{3}\b)[^\n]{0,300}>|<[^\n]{1,300} at 0x[0-9a-fA-F]+>"
    r"|<\w{0,40}[gG]enerator>|RunResult(?:Streaming)?:\n- .*"
    r"|\[object [A-Z]\w{0,40}\]|\[\w{1,40}(?:Block|Message)\(\w{1,40}=.*\)\]"
    r"|\{'messages': \[\w{1,40}Message\(content=.*\}"
    r"|\w{0,40}(?:Response|Completion|Result|Message|Chunk|Output)(?:\[\w+\])?"
    r"\((?:id|content|role|model|output|messages?|choices|raw|response|candidates|sdk_\w+)=.*\)",
    re.DOTALL,
)
_PRINTED_MESSAGE = re.compile(rf"(?:AIMessage\()?content=({QUOTED}),? additional_kwargs=\{{")
# A client that reads lines drops the empty ones between events.
_FRAME_START = re.compile(
    r"(?:(?:event|id|retry)?: ?[^\n]*\n+){0,4}"
    r"data: ?(?:[^\n]*\n\r?\n|\{\"[^\n]*\n(?:data|event):)"
)
_FRAME_FIELDS = ("data:", "event:", "id:", "retry:", ":")
_PIECE_KEYS = ("choices", "candidates", "delta", "token", "content", "parts", "text", "chunk")
_FINISH_KEYS = ("finishReason", "finish_reason")
_NOT_ANSWER = re.compile(
    "reason|think|thought|tool|function|argument|input_json|status|progress|error"
)


def without_thinking(text: str) -> str:
    """The text after the thinking that a model wrote in tags before it."""
    if text[:1] in "<[◁ \n" or "</think>" in text:
        thinking = _THINKING.match(text)
        return text[thinking.end() :] if thinking else text
    return text


def is_printed_object(text: str) -> bool:
    """Whether a text is what Python or JavaScript prints for an object, such as a stream."""
    is_possible = text.endswith((">", ")", "]")) or text.startswith(("RunResult", "{'"))
    return is_possible and _PRINTED_OBJECT.fullmatch(text) is not None


def answer_in_text(text: str) -> str | None:
    """The answer that a recorded text holds. None if it only stands in for one."""
    if printed := _PRINTED_MESSAGE.match(text):
        return without_thinking(python_literal(printed[1]))
    if is_framed(text) and (frames := _frames(text)) is not None:
        return without_thinking("".join(map(_piece, frames))) or None
    return None if is_printed_object(text) else without_thinking(text)


def is_framed(text: str) -> bool:
    """Whether a text begins as a stream of server-sent events does."""
    return _FRAME_START.match(text) is not None


def answer_in_pieces(items: list[Any]) -> str | None:
    """The answer that a stream's pieces make. None for any other list.

    A list of texts counts only if a space at a seam shows that they were cut from one.
    """
    if items and all(type(item) is str for item in items):
        text = "".join(items)
        is_cut = len(items) > 1 and any(item != item.strip(" ") for item in items)
        return answer_in_text(text) if is_cut or is_framed(text) else None
    if (items and all(map(_is_chunk, items))) or (len(items) > 1 and _is_unfinished(items[0])):
        return without_thinking("".join(map(_piece, items))) or None
    return None


def _frames(text: str) -> list[Any] | None:
    """The data of server-sent events, or None if the text holds anything else."""
    lines = text.replace("\r\n", "\n").split("\n")
    if not all(line.startswith(_FRAME_FIELDS) for line in lines if line):
        return None
    frames = (line[5:].removeprefix(" ") for line in lines if line.startswith("data:"))
    return [_frame(data) for data in frames if data != "[DONE]"]


def _frame(data: str) -> Any:
    try:
        return loads(data) if data.startswith('"') else decoded(data)
    except ValueError:
        return data


def _is_chunk(item: Any) -> bool:
    if type(item) is not dict:
        return False
    kind = str(item.get("object") or item.get("type"))
    return kind.endswith((".chunk", "MessageChunk")) or kind.startswith(
        ("response.", "content_block_", "message_")
    )


def _is_unfinished(response: Any) -> bool:
    """The chunks of Gemini, Ollama and some gateways look like responses that have not ended."""
    if type(response) is not dict:
        return False
    choices = response.get("choices") or response.get("candidates")
    if type(choices) is not list or type(choice := choices[0]) is not dict:
        return response.get("done") is False and "message" in response
    is_geminis = type(choice.get("content")) is dict and "parts" in choice["content"]
    return "delta" in choice or (is_geminis and not any(map(choice.get, _FINISH_KEYS)))


def _piece(chunk: Any, depth: int = 0) -> str:
    """The new text in one chunk, in any provider's or application's shape."""
    if type(chunk) is str:
        return chunk
    if type(chunk) is list and depth < 6:
        return "".join(_piece(part, depth + 1) for part in chunk)
    if type(chunk) is not dict or depth >= 6 or chunk.get("thought"):
        return ""
    kind = str(chunk.get("type", "")).lower()
    # A closing event repeats the whole text.
    if _NOT_ANSWER.search(kind) or kind.endswith(("done", "complete", "completed", "final", "end")):
        return ""
    keys = ("message", *_PIECE_KEYS) if "done" in chunk else _PIECE_KEYS  # Ollama's
    inner = next((chunk[key] for key in keys if chunk.get(key) is not None), None)
    return _piece(inner, depth + 1)
