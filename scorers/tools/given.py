"""What the agent had been given when it made a call."""

import re
from functools import cached_property
from itertools import repeat
from operator import contains

from scorers.actions import is_result_lost
from scorers.interaction import SOURCES_MISSING, Interaction, ToolCall
from scorers.jsontext import as_text
from scorers.text import occurrences
from scorers.tools.values import squashed

_LONGEST_CHANCE_NUMBER = 6
"""A number this short may be part of a longer one by chance."""
_MAX_SEARCHED = 50_000_000
"""Characters searched for one interaction. Past that, everything counts as given."""


class Given:
    """Calls are added as they were made, since a later result is no source for an earlier call."""

    def __init__(self, interaction: Interaction) -> None:
        self._interaction = interaction
        earlier = [m.content for m in reversed(interaction.history) if m.role != "assistant"]
        self.said = [interaction.input or "", *earlier]
        """What the user wrote, latest first."""
        self._calls: list[ToolCall] = []
        self._others: list[str] = []
        self._squashed: list[bytes] = []
        self._read, self._checked, self._is_result_lost = 0, 0, False
        self._searched = 0

    def add(self, call: ToolCall) -> None:
        self._calls.append(call)

    def texts(self) -> list[str]:
        return [*self.said, *self._other_texts()]

    def _other_texts(self) -> list[str]:
        """All but what the user wrote. They are written out only once that has not sufficed."""
        if not self._others:
            self._others = self._before_the_turn()
        if self._read < len(self._calls):
            self._others += map(_told, self._calls[self._read :])
            self._read = len(self._calls)
        return self._others

    def _before_the_turn(self) -> list[str]:
        run = self._interaction
        texts = list(run.context)
        for message in reversed(run.history):
            if message.tool_calls:
                texts += map(_told, message.tool_calls)
        # Not every trace has the results that an earlier answer was made from.
        texts += [message.content for message in run.history if message.role == "assistant"]
        texts += run.instructions or "", as_text([run.session_id, run.metadata, run.labels])
        return texts + [as_text(tool.parameters) for tool in run.tools]

    def has(self, value: str) -> bool:
        """Whether the value was given, in any case and with any punctuation."""
        if self._searched > _MAX_SEARCHED:
            return True
        is_short_number = value.isdigit() and len(value) <= _LONGEST_CHANCE_NUMBER
        if self._is_in(self.said, value, is_short_number):
            return True
        if self._is_in(self._other_texts(), value, is_short_number):
            return True
        if is_short_number:
            spaced = re.compile(rf"(?<!\d){'[ ,.-]?'.join(value.lstrip('0') or '0')}(?!\d)")
            return value.strip("0") != "" and any(map(spaced.search, self.said))
        self._squashed += map(squashed, self.texts()[len(self._squashed) :])
        wanted = squashed(value)
        return any(map(contains, self._squashed, repeat(wanted)))

    def _is_in(self, texts: list[str], value: str, must_stand_alone: bool) -> bool:
        for text in texts:
            self._searched += len(text) + 100
            if value in text and (not must_stand_alone or _stands_alone(value, text)):
                return True
        return False

    def is_incomplete(self) -> bool:
        """Whether the agent saw something that the record lacks."""
        self._is_result_lost |= any(map(is_result_lost, self._calls[self._checked :]))
        self._checked = len(self._calls)
        return self._is_result_lost or self._lacks_earlier_sources

    @cached_property
    def _lacks_earlier_sources(self) -> bool:
        run = self._interaction
        if not run.input or run.metadata.get(SOURCES_MISSING) or run.metadata.get("attachments"):
            return True
        return any(map(is_result_lost, run.earlier_calls))


def _stands_alone(number: str, text: str) -> bool:
    for start in occurrences(number, text):
        end = start + len(number)
        if not (text[start - 1 : start].strip("0").isdigit() or text[end : end + 1].isdigit()):
            return True
    return False


def _told(call: ToolCall) -> str:
    return f"{call.error} {as_text(call.result)}" if call.error else as_text(call.result)
