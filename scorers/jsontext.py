"""The one way JSON is read, so that every source treats odd documents alike."""

import json
from typing import Any

import msgspec

MAX_NESTING = 100
MAX_VALUES = 5_000_000
"""Counted as commas and opening brackets. Decoded, `{},` takes twenty times its size."""


class TooManyValuesError(ValueError):
    pass


_MCP_KEYS = {"content", "structuredContent", "isError", "is_error", "meta", "_meta"}
_BLOCK_KEYS = {"type", "text", "annotations", "meta", "_meta", "id"}
_decode = msgspec.json.Decoder().decode


def loads(document: bytes | str) -> Any:
    """Decode JSON, raising ValueError with the cause.

    Half an emoji becomes U+FFFD and NaN becomes None: Python and JavaScript both write them.
    """
    refuse_if_crowded(document)
    try:
        try:
            value = _decode(document)
        except (msgspec.DecodeError, UnicodeError):
            lenient = json.loads(document, parse_constant=lambda _: None, strict=False)
            value = json.loads(whole_characters(json.dumps(lenient, ensure_ascii=False)))
    except RecursionError:
        raise ValueError(f"JSON is nested more than {MAX_NESTING} levels deep") from None
    if (
        len(document) > 2 * MAX_NESTING
        and _count(document, "{[") > MAX_NESTING
        and is_too_deep(value)
    ):
        raise ValueError(f"JSON is nested more than {MAX_NESTING} levels deep")
    return value


def decoded(value: Any) -> Any:
    """The object or array that a string holds; anything else unchanged."""
    if type(value) is str and value.lstrip()[:1] in ("{", "["):
        try:
            return loads(value)
        except ValueError:
            pass
    return value


def as_text(value: Any) -> str:
    """A string as it is, nothing for None, and anything else as JSON."""
    if isinstance(value, str):
        return value
    return "" if value is None else msgspec.json.encode(value, enc_hook=str).decode()


def payload_of(result: Any) -> Any:
    """The text within an MCP result's content blocks; any other result unchanged."""
    value = decoded(result) if type(result) is str and '"text"' in result[:100] else result
    is_envelope = type(value) is dict and value.keys() <= _MCP_KEYS
    blocks = value.get("content") if is_envelope else value
    if type(blocks) is not list or not blocks or not all(map(_is_text_block, blocks)):
        return result
    texts = [block["text"] for block in blocks]
    if is_envelope and (structured := value.get("structuredContent")):
        is_repeated = len(texts) == 1 and decoded(texts[0]) == structured
        texts += [] if is_repeated else [as_text(structured)]
    return texts[0] if len(texts) == 1 else list(map(decoded, texts))


def _is_text_block(block: Any) -> bool:
    is_text = type(block) is dict and block.get("type") == "text"
    return is_text and type(block.get("text")) is str and block.keys() <= _BLOCK_KEYS


def whole_characters(text: str) -> str:
    """Replace lone surrogates, which no database or encoder accepts."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nested = [item for item in level if type(item) in (dict, list)]
        if not nested:
            return False
        level = [child for n in nested for child in (n.values() if type(n) is dict else n)]
    return True


def refuse_if_crowded(document: bytes | str) -> None:
    if len(document) > MAX_VALUES and _count(document, "{[,") > MAX_VALUES:
        raise TooManyValuesError(f"the JSON holds more than {MAX_VALUES:,} values")


def _count(document: bytes | str, marks: str) -> int:
    if isinstance(document, str):
        return sum(map(document.count, marks))
    return sum(map(document.count, marks.encode()))
