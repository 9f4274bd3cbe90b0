"""Reads a stream that was recorded in place of its answer: server-sent events, JSON Lines, or a
list of chunks."""

import json
import re
from typing import Any

from msgspec import Struct

from monitor.formats.literals import collection
from monitor.formats.values import error_message
from scorers.jsontext import decoded, loads

_STREAM_START = re.compile(
    # A client that reads lines drops the empty ones between events.
    r"(?P<events>(?:(?:event|id|retry)?: ?[^\n]*\n+){0,4}"
    r"data: ?(?:[^\n]*\n\r?\n|\{\"[^\n]*\n(?:data|event):))"
    r"|\s*+(?P<lines>\{\"[^\n]*\}\r?\n\s*\{\")|\s*+\[\s*+[{\"']"
)
_EVENT_FIELDS = ("data:", "event:", "id:", "retry:", ":")
_PIECE_KEYS = ("choices", "candidates", "delta", "token", "content", "parts", "text", "chunk")
_CHUNK_KEYS = frozenset({*_PIECE_KEYS, "type", "event", "id", "index", "done", "error"})
_FINISH_KEYS = ("finishReason", "finish_reason")
_NOT_ANSWER = re.compile(
    "reason|think|thought|tool|function|argument|input_json|status|progress|error"
)
_FAILURE = re.compile(r"(?:(?:run|stream|response)[._-]?)?(?:error|failed)", re.IGNORECASE)
_MAX_DEPTH = 6
_CUT = {"type": "cut.chunk"}
"""Stands for a last line that a length limit or a lost connection cut off."""
CUT_OFF = "its answer is a stream that was cut off in the middle of a chunk"


class Stream(Struct, gc=False):
    text: str
    closing: list[Any]
    """The last chunk with text and those after it, which tell how it ended."""

    @property
    def is_cut(self) -> bool:
        return self.closing[-1] is _CUT

    @property
    def error(self) -> str | None:
        """The message of an error event that no text follows."""
        return next(filter(None, map(_error_in, self.closing)), None)


def read_stream(value: Any) -> Stream | None:
    """None for a text or a list that is no stream, such as an answer in JSON."""
    if not (chunks := _chunks(value)):
        return None
    pieces = [_piece(chunk) for chunk in chunks]
    last = max((place for place, piece in enumerate(pieces) if piece), default=0)
    return Stream("".join(pieces), chunks[last:])


def _chunks(value: Any) -> list[Any] | None:
    if type(value) is str:
        if not (start := _STREAM_START.match(value)):
            return None
        if start["events"]:
            return _events(value)
        lines = value.split("\n") if start["lines"] else ()
        value = [decoded(line) for line in lines if line.strip()] or _listed(value)
        if lines and type(last := value[-1]) is str and last.lstrip().startswith("{"):
            value[-1] = _CUT
    if type(value) is not list or not value:
        return None
    if all(type(item) is str for item in value):
        text = "".join(value)
        # Parts of a list that is an answer may each be a list, and so on without end.
        framed = None if text.startswith("[") else _chunks(text)
        return framed or (value if _were_cut(value) else None)
    if all(map(_is_providers_chunk, value)) or _are_applications_chunks(value):
        return value
    return value if len(value) > 1 and _is_unfinished(value[0]) else None


def _listed(text: str) -> Any:
    """A list in JSON or as Python prints it. Of one that was cut off, only the first item."""
    if type(whole := collection(text)) is not str:
        return whole
    try:
        item, end = json.JSONDecoder().raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return None
    return [item, _CUT] if text.startswith(",", end) else None


def _were_cut(texts: list[str]) -> bool:
    """Whether a space at a seam shows that these were cut from one text."""
    return len(texts) > 1 and any(text != text.strip(" ") for text in texts)


def _events(text: str) -> list[Any] | None:
    """The data of server-sent events, or None if the text holds anything else."""
    events: list[Any] = []
    name = ""
    lines = list(filter(None, text.replace("\r\n", "\n").split("\n")))
    for number, line in enumerate(lines, 1):
        is_last_of_json = number == len(lines) and events and type(events[0]) is dict
        if is_last_of_json and _is_half_a_line(line, has_end=text.endswith("\n")):
            return [*events, _CUT]
        if not line.startswith(_EVENT_FIELDS):
            return None
        field, _, value = line.partition(":")
        if field == "event":
            name = value.strip()
        elif field == "data" and value.strip() != "[DONE]":
            data = _event_data(value.removeprefix(" "))
            is_aside = _NOT_ANSWER.search(name) or _FAILURE.fullmatch(name)
            events.append({"type": name, "data": data} if is_aside else data)
            name = ""
    return events


def _is_half_a_line(line: str, has_end: bool) -> bool:
    """A logger may add a line end, but a closing event with no data has one too."""
    field, _, value = line.partition(":")
    if field == "data" and (value := value.strip()):
        return value[0] == "{" and type(decoded(value)) is str
    return not has_end and bool(field) and ("data".startswith(field) or "event".startswith(field))


def _event_data(data: str) -> Any:
    try:
        return loads(data) if data.startswith('"') else decoded(data)
    except ValueError:
        return data


def _is_providers_chunk(item: Any) -> bool:
    if type(item) is not dict:
        return False
    kind = str(item.get("object") or item.get("type"))
    return (
        kind.endswith((".chunk", "MessageChunk"))
        or kind.startswith(("response.", "content_block_", "message_"))
        or (kind in ("ping", "error") and item.keys() <= {"type", "error"})
    )


def _are_applications_chunks(items: list[Any]) -> bool:
    """Rows of an answer in JSON may have a `text` too, but each is whole."""
    if len(items) < 2 or any(type(item) is not dict or "role" in item for item in items):
        return False
    with_text = [item for item in items if _piece(item)]
    if not with_text or not all(item.keys() <= _CHUNK_KEYS for item in with_text):
        return False
    is_named = all(not item.keys().isdisjoint(("token", "delta")) for item in with_text)
    # A row of a to-do list may be `done` too, but it has a text.
    end = items[-1]
    has_end = not _piece(end) and bool(end.get("done") or _kind(end) == "done" or _error_in(end))
    return is_named or has_end or _were_cut(list(map(_piece, with_text)))


def _is_unfinished(response: Any) -> bool:
    """The chunks of Gemini, Ollama and some gateways look like responses that have not ended."""
    if type(response) is not dict:
        return False
    choices = response.get("choices") or response.get("candidates")
    if not choices or type(choices) is not list or type(choice := choices[0]) is not dict:
        return response.get("done") is False and ("message" in response or "response" in response)
    is_geminis = type(choice.get("content")) is dict and "parts" in choice["content"]
    return "delta" in choice or (is_geminis and not any(map(choice.get, _FINISH_KEYS)))


def _piece(chunk: Any, depth: int = 0) -> str:
    """The new text in one chunk, in any provider's or application's shape."""
    if type(chunk) is str:
        return chunk
    if type(chunk) is list and depth < _MAX_DEPTH:
        return "".join(_piece(part, depth + 1) for part in chunk)
    if type(chunk) is not dict or depth >= _MAX_DEPTH or chunk.get("thought"):
        return ""
    kind = _kind(chunk)
    # A closing event repeats the whole text.
    if _NOT_ANSWER.search(kind) or kind.endswith(("done", "complete", "completed", "final", "end")):
        return ""
    keys = ("message", "response", *_PIECE_KEYS) if "done" in chunk else _PIECE_KEYS  # Ollama's
    inner = next((chunk[key] for key in keys if chunk.get(key) is not None), None)
    return _piece(inner, depth + 1)


def _kind(chunk: dict[str, Any]) -> str:
    return str(chunk.get("type") or chunk.get("event") or "").lower()


def _error_in(chunk: Any) -> str | None:
    if type(chunk) is not dict:
        return None
    if not _FAILURE.fullmatch(kind := _kind(chunk)):
        return None if "tool" in kind else error_message(chunk.get("error"))
    for key in ("data", "response", "error", "errorText", "message", "content"):
        if type(chunk) is dict and chunk.get(key):
            chunk = chunk[key]
    return error_message(chunk) or "error"
