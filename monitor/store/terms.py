"""The terms under which the search index holds a result: its attributes, and its own words.

A change to these leaves stored results under their old terms, so its migration must empty the
index and list every result as unindexed.
"""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from functools import lru_cache
from hashlib import blake2b
from itertools import filterfalse
from typing import Any

from monitor.failure_kinds import cause_of
from monitor.store.sql import as_json
from scorers import Interaction, Score
from scorers.text import spaced_words

ATTRIBUTE = "="
"""Starts an attribute's term, and no word."""

_JSON_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|[\\bfnrt])")
_FROM_BACKSLASH = re.compile(r"\\.*")
_ASCII_FOLDED = bytes(
    [ord(spaced_words(chr(byte)).strip() or " ") for byte in range(128)] + list(range(128, 256))
)
"""Does to the ASCII in UTF-8 what `spaced_words` would, and leaves other characters whole."""


@lru_cache(8192)
def attribute(kind: str, value: str) -> str:
    digest = blake2b(f"{kind}\0{value}".encode(), digest_size=6).digest()
    return ATTRIBUTE + b64encode(digest).decode()


def outcome(dimension: str | None, name: str | None) -> str:
    """Without a dimension, the whole result's. Without a name, any outcome on the dimension."""
    return attribute("outcome", f"{dimension or ''}={(name or '')[:1]}")


def of_identity(interaction: Interaction, tools: Iterable[str]) -> str:
    """The terms of its agent, version, model, labels and tools, which never change."""
    found = [
        attribute("agent", interaction.agent),
        attribute("version", interaction.version or ""),
        attribute("model", interaction.model or ""),
        *[attribute("label", f"{name}:{value}") for name, value in interaction.labels.items()],
        *[attribute("tool", name) for name in tools],
    ]
    return " ".join(found)


def of_scores(agent: str, scores: Mapping[str, Score], outcomes: str) -> str:
    """The terms of its outcomes, as `results.outcomes` holds them, and of its failures' causes."""
    found = _of_outcomes(outcomes)
    if "=f|" in outcomes:
        for name, score in scores.items():
            if score.passed is False:
                found += " " + attribute("cause", cause_of(agent, name, score).id)
    return found


def own_words(interaction: Interaction) -> str:
    """The distinct words of its question, answer, error and tool calls."""
    parts: list[Any] = [interaction.input, interaction.output, interaction.error]
    for call in interaction.tool_calls:
        parts += (call.name, call.args, call.result, call.error)
    text = "\n".join([part for part in parts if isinstance(part, str)])
    values = [part for part in parts if part is not None and not isinstance(part, str)]
    # An escaped line break must not join the word after it, in JSON or in a text that holds it.
    escaped = _FROM_BACKSLASH.findall(text) if "\\" in text else []
    unescaped = _JSON_ESCAPE.sub(" ", " ".join([as_json(values), *escaped]))
    return _distinct_words(f"{text} {unescaped}")


def _distinct_words(text: str) -> str:
    """Folding is slow, so it is left for the distinct pieces that are not ASCII."""
    pieces = set(text.encode(errors="surrogatepass").translate(_ASCII_FOLDED).split())
    if not text.isascii():
        unfolded = list(filterfalse(bytes.isascii, pieces))
        pieces.difference_update(unfolded)
        folded = spaced_words(b" ".join(unfolded).decode(errors="surrogatepass"))
        pieces.update(folded.encode().split())
    return b" ".join(pieces).decode()


@lru_cache(4096)
def _of_outcomes(outcomes: str) -> str:
    marks = dict(mark.split("=") for mark in outcomes.split("|") if mark)
    seen = set(marks.values())
    whole = ["f" if "f" in seen else "p" if "p" in seen else "s", *(seen & {"e"})]
    found = [outcome(None, mark) for mark in whole]
    for dimension, mark in marks.items():
        found += (outcome(dimension, None), outcome(dimension, mark))
    return " ".join(found)
