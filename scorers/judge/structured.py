"""Chooses the structured output to ask for, from what the endpoint has refused."""

import time
from typing import Literal

from cachetools import LRUCache

from scorers.judge.prompt import Prompt

ResponseFormat = Literal["json_schema", "json_object", "none"]

REFUSALS_IN_A_ROW = 3
"""So many prompts must be refused before a format that has worked is given up for all."""
TRY_AGAIN_SECONDS = 900

_IN_ORDER: tuple[ResponseFormat, ...] = ("json_schema", "json_object", "none")


class StructuredOutput:
    def __init__(self, configured: ResponseFormat) -> None:
        self._configured = self._fallback = configured
        self._fallback_until = 0.0
        self._by_prompt: LRUCache[int, ResponseFormat] = LRUCache(2048)
        self._accepted: set[ResponseFormat] = set()
        self._refusals = dict.fromkeys(_IN_ORDER, 0)

    @property
    def usual(self) -> ResponseFormat:
        return self._fallback if time.monotonic() < self._fallback_until else self._configured

    def format_for(self, prompt: Prompt) -> ResponseFormat:
        own = self._by_prompt.get(hash(prompt.user), self._configured)
        return max(own, self.usual, key=_IN_ORDER.index)

    def record_success(self, asked: ResponseFormat) -> None:
        self._accepted.add(asked)
        self._refusals[asked] = 0

    def record_refusal(self, prompt: Prompt, asked: ResponseFormat, *, is_offered: bool) -> None:
        """`is_offered`: the endpoint took the format, but its model failed to keep to it."""
        plainer = self._by_prompt[hash(prompt.user)] = _IN_ORDER[_IN_ORDER.index(asked) + 1]
        self._refusals[asked] += 1
        may_work = is_offered or asked in self._accepted
        if asked == self.usual and (not may_work or self._refusals[asked] >= REFUSALS_IN_A_ROW):
            self._fallback, self._fallback_until = plainer, time.monotonic() + TRY_AGAIN_SECONDS
