"""Recognises, by their digests, the real contact details that a reviewer typed in a correction.

A case holds a made-up value in their place, but an agent that has the company's phone number in
its own prompt says the real one.
"""

import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from monitor.regression.targets.base import Reply
from scorers import ToolCall
from scorers.redaction.walking import rewritten

_DIGEST_LENGTH = 6  # enough to tell a wrong value, and too short to single out the right one
_WORD = re.compile(r"[^\W_]+")


def digest_of_spelling(text: str) -> str:
    """The same however the value is spaced, punctuated or capitalised."""
    return _digest("".join(_WORD.findall(text)))


def with_made_up_values(reply: Reply, digests: Mapping[str, str]) -> Reply:
    """The reply with the case's made-up value wherever it has the real one."""
    if not digests:
        return reply

    def exchange(leaf: Any, _: str = "") -> Any:
        for made_up, digest in digests.items() if isinstance(leaf, str) else ():
            leaf = _replaced(leaf, digest, made_up)
        return leaf

    calls = reply.tool_calls and [
        ToolCall(c.name, rewritten(c.args, exchange), rewritten(c.result, exchange), c.error)
        for c in reply.tool_calls
    ]
    context = list(map(exchange, reply.context))
    return replace(reply, output=exchange(reply.output), tool_calls=calls, context=context)


def _digest(letters: str) -> str:
    digest = sha256(letters.lower().encode(errors="replace")).hexdigest()
    return f"{len(letters)}:{digest[:_DIGEST_LENGTH]}"


def _replaced(text: str, digest: str, made_up: str) -> str:
    length, found = int(digest.partition(":")[0]), list(_WORD.finditer(text))
    parts: list[str] = []
    position = 0
    for first, opening in enumerate(found):
        letters, last = opening[0], first
        while len(letters) < length and last + 1 < len(found):
            last += 1
            letters += found[last][0]
        if opening.start() >= position and len(letters) == length and _digest(letters) == digest:
            before = text[position : opening.start()]
            parts += before.rstrip("+(") if made_up.startswith("+") else before, made_up
            position = found[last].end()
    return "".join([*parts, text[position:]])
