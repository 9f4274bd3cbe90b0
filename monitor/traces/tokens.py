"""Sums a run's tokens, and keeps apart those that have prices of their own."""

from collections.abc import Iterable, Sequence
from typing import Any

from monitor.traces.steps import ModelCall, Step
from monitor.usage import TOKENS_BY_MODEL
from scorers import Interaction
from scorers.jsontext import as_text

Counts = tuple[Any, Any, int, int]
"""A call's input and output tokens, and how many of the input a cache gave and took."""


def add_tokens(interaction: Interaction, calls: Sequence[ModelCall], root: Step | None) -> None:
    """Outer spans repeat the model calls' tokens, so the root's count only if those have none."""
    by_model: dict[str, list[Counts]] = {}
    for call in calls:
        if counts := _counts(call.steps):
            by_model.setdefault(as_text(call.model or ""), []).append(counts)
    if not by_model and root and (counts := _counts([root])):
        by_model[""] = [counts]
    if not by_model:
        return
    if by_model.keys() == {""}:
        by_model = {interaction.model or "": by_model[""]}
    sums = {model: list(map(total, zip(*used, strict=True))) for model, used in by_model.items()}
    prompted, replied, read, written = map(total, zip(*sums.values(), strict=True))
    interaction.input_tokens, interaction.output_tokens = prompted, replied
    if read or written or by_model.keys() != {interaction.model or ""}:
        interaction.metadata[TOKENS_BY_MODEL] = {
            model: [count or 0 for count in totals[: 4 if read or written else 2]]
            for model, totals in sums.items()
            if any(totals)
        }


def total(counts: Iterable[Any]) -> int | None:
    """The sum of those that are counts. None if none is."""
    found = None
    for count in counts:
        if type(count) is str and count.isdecimal() and len(count) < 10:
            count = int(count)
        if type(count) in (int, float) and 0 <= count < 1e9:
            found = (found or 0) + int(count)
    return found


def _counts(steps: Sequence[Step]) -> Counts | None:
    """By the first of a call's steps that has any."""
    for step in steps:
        prompted, replied = step.dialect.tokens(step.span)
        if prompted is None and replied is None:
            continue
        cache = step.dialect.cache_tokens(step.span)
        if not cache.read and not cache.written:
            return prompted, replied, 0, 0
        read, written, prompted = (total([n]) or 0 for n in (cache.read, cache.written, prompted))
        # Some emitters pass on Anthropic's count, which leaves them out, against the conventions.
        if cache.are_extra or prompted < read + written:
            prompted += read + written
        return prompted, replied, read, written
    return None
