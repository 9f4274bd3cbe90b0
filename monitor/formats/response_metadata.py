"""Reads why a model's response ended, and how many tokens it took."""

import re
from typing import Any, NamedTuple

from monitor.formats.messages import first
from scorers.jsontext import as_text, decoded

FILTERED = "the provider's content filter stopped its answer, and what the user was told is unknown"

_FINISH_KEYS = (
    "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason",
    "incomplete_details",
)  # fmt: skip
_HOLD_FINISH = (
    "choices",
    "candidates",
    "generations",
    "generation_info",
    "response_metadata",
    "kwargs",
    "delta",
    "response",
)
_TOKEN_CAP = re.compile(r"length|max_(?:output_)?tokens", re.IGNORECASE)
_FILTER = re.compile(
    r"(?<![^\"'._])(?:content.?filter(?:ed)?|safety|recitation|blocklist|prohibited_content|spii"
    r"|refusal)(?![^\"'])",
    re.IGNORECASE,
)


def finish_reason(value: Any, depth: int = 0) -> Any:
    """Why a decoded response, choice or message says that it ended."""
    if type(value) is list:
        return finish_reason(value[0], depth + 1) if value and depth < 4 else None
    if type(value) is not dict or depth > 4:
        return None
    if (reason := first(value, _FINISH_KEYS)) is not None:
        return reason
    inner = (finish_reason(value[key], depth + 1) for key in _HOLD_FINISH if key in value)
    return next(filter(None, inner), None)


def is_empty_reply(value: Any) -> bool:
    """Whether decoded output messages hold one that finished without a single part."""
    message = value[0] if type(value) is list and value else None
    return (
        type(message) is dict and message.get("parts") == [] and bool(message.get("finish_reason"))
    )


def is_token_cap(finish_reason: Any) -> bool:
    """Whether a finish reason, or the first of a list, is any provider's word for the cap."""
    return _TOKEN_CAP.search(as_text(finish_reason)[:60]) is not None


def is_filter(finish_reason: Any) -> bool:
    """Whether a finish reason is any provider's word for its content filter."""
    return _FILTER.search(as_text(finish_reason)[:60]) is not None


def usage(value: Any) -> tuple[Any, Any]:
    """Input and output tokens from a JSON usage object."""
    if type(counts := decoded(value)) is not dict:
        return None, None
    return (
        first(counts, ("input_tokens", "prompt_tokens", "input")),
        first(counts, ("output_tokens", "completion_tokens", "output")),
    )


class CacheTokens(NamedTuple):
    """The input tokens that were read from a prompt cache, and those written to it."""

    read: Any = None
    written: Any = None
    are_extra: bool = False
    """Whether the count of input tokens leaves them out."""


def cache_usage(value: Any, *, flat_are_extra: bool = False) -> CacheTokens:
    """From a JSON usage object: OpenAI's nested count, or flat ones beside the input's."""
    if type(counts := decoded(value)) is not dict:
        return CacheTokens()
    if type(details := first(counts, ("prompt_tokens_details", "input_tokens_details"))) is dict:
        return CacheTokens(details.get("cached_tokens"), details.get("cache_write_tokens"))
    return CacheTokens(
        first(counts, ("cache_read_input_tokens", "input_cached_tokens", "input_cache_read")),
        first(counts, ("cache_creation_input_tokens", "input_cache_creation")),
        flat_are_extra,
    )
