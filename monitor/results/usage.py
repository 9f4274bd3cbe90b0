"""Reads what a run used, prices it, and bounds the tools and label values that it is summed by."""

import re
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from monitor.capped import Capped
from monitor.config import Config
from monitor.series import Slice
from monitor.usage import TOKENS_BY_MODEL, TOOL, ModelUsage, Tokens, Usage
from scorers import Interaction
from scorers.text import excerpt
from scorers.tools.outcomes import failure_of

MAX_NAME_LENGTH = 100
MAX_MODELS = 20
"""In one run."""
MAX_AMOUNT = 10**12
_REMEMBERED_LISTS = 10_000
_SNAPSHOT_DATE = re.compile(r"[-@]20\d\d-?\d\d-?\d\d$")


class UsageMeter:
    def __init__(self, config: Config, stored_name: Callable[[str], str]) -> None:
        self._prices, self._metrics = config.prices, config.metrics
        self._name = lru_cache(4096)(lambda name: excerpt(stored_name(name), MAX_NAME_LENGTH))
        self._names_in = lru_cache(_REMEMBERED_LISTS)(
            lambda agent, label, limit: Capped(limit, config.metrics.idle_seconds, lambda: None)
        )
        self._lock = threading.Lock()

    def measure(self, raw: Interaction) -> Usage:
        models = [self._priced(*used) for used in _tokens_by_model(raw).items()]
        seconds = raw.latency_seconds and min(raw.latency_seconds, MAX_AMOUNT)
        usage = Usage(seconds, models, raw.error is not None or raw.ending == "failed")
        if raw.tool_calls:
            failed = [failure_of(call) is not None for call in raw.tool_calls]
            with self._lock:
                admit = self._names_in(raw.agent, TOOL, self._metrics.max_tools).admit
                names = [admit(self._name(call.name) or "unknown") for call in raw.tool_calls]
            usage.calls = list(zip(names, failed, strict=True))
        return usage

    def slices(self, stored: Interaction) -> list[Slice]:
        """Those of its labels that the config lists."""
        if not self._metrics.labels:
            return []
        limit = self._metrics.max_label_values
        with self._lock:
            return [
                (label, self._names_in(stored.agent, label, limit).admit(stored.labels[label]))
                for label in dict.fromkeys(self._metrics.labels)
                if label in stored.labels
            ]

    def _priced(self, model: str, tokens: Tokens) -> ModelUsage:
        """Never by a prefix, which would give gpt-4o-mini the prices of gpt-4o."""
        used = ModelUsage(self._name(model), tokens.input, tokens.output, None)
        if not self._prices:
            return used
        if prices := self._prices.get(model) or self._prices.get(_SNAPSHOT_DATE.sub("", model)):
            read, written = tokens.cache_read, tokens.cache_write
            used.cost = prices.of(max(tokens.input - read - written, 0), tokens.output)
            for count, price in ((read, prices.cache_read), (written, prices.cache_write)):
                if price is not None:
                    used.cost += count * price / 1e6
                elif count and prices.input:
                    used.lacks_cache_price = True
        return used


def _tokens_by_model(run: Interaction) -> dict[str, Tokens]:
    given = run.metadata.get(TOKENS_BY_MODEL)  # a record's metadata may hold anything
    if (
        type(given) is dict
        and 0 < len(given) <= MAX_MODELS
        and all(map(_are_tokens, given.values()))
    ):
        return {model: Tokens(*counts) for model, counts in given.items()}
    if not run.input_tokens and not run.output_tokens:
        return {}
    used, made = min(run.input_tokens or 0, MAX_AMOUNT), min(run.output_tokens or 0, MAX_AMOUNT)
    return {run.model or "": Tokens(used, made)}


def _are_tokens(counts: Any) -> bool:
    is_list = type(counts) is list and 2 <= len(counts) <= len(Tokens._fields)
    return is_list and all(type(n) is int and 0 <= n < MAX_AMOUNT for n in counts)
