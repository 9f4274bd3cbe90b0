"""Everything that the agent was given, indexed only as far as the claims require."""

import re
from functools import cached_property
from typing import Any

import msgspec

from scorers.grounding.language import fold, folded_words, stem
from scorers.grounding.passages import Passages
from scorers.interaction import Interaction
from scorers.jsontext import as_text, decoded

_MAX_SEARCHES = 200
"""Each search reads all the sources, so their number is bounded to keep the cost linear."""

_GOES_ON = re.compile(r"\w|[.,][0-9]| (?:[0-9]|thousand|[mb]illion)")


class Sources:
    def __init__(self, interaction: Interaction) -> None:
        self.interaction = interaction
        calls = interaction.tool_calls
        self.documents = [text for text in map(_readable, interaction.context) if text.strip()]
        self.results = [text for call in calls if (text := _readable(call.result)).strip()]
        self.conversation = [
            interaction.instructions or "",
            *(message.content for message in interaction.history),
            interaction.input or "",
            *(f"{call.name} {_readable(call.args)} {call.error or ''}" for call in calls),
        ]
        self.retrieved = "\n".join(self.documents + self.results)
        self.text = "\n".join([*self.conversation, self.retrieved])
        self._searches = 0

    def quotes(self, claim: str) -> bool:
        """Whether the claim stands in a document or tool result, letter for letter."""
        self._searches += 1
        start = self.retrieved.find(claim) if self._searches <= _MAX_SEARCHES else -1
        if start < 0:
            return False
        end = start + len(claim)
        return not (self.retrieved[start - 1 : start] + self.retrieved[end : end + 1]).strip(' \n"')

    def mentions(self, phrase: str) -> bool:
        """Whether a folded phrase stands on its own somewhere. A shortcut, which may miss it."""
        start = -1
        while self._searches < _MAX_SEARCHES:
            self._searches += 1
            start = self.folded.find(phrase, start + 1)
            if start < 0:
                break
            before = self.folded[start - 1 : start]
            if not before.strip(' \n"(#') and not _GOES_ON.match(self.folded, start + len(phrase)):
                return True
        return False

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def retrieved_vocabulary(self) -> set[str]:
        return set(folded_words(self.retrieved))

    @cached_property
    def vocabulary(self) -> set[str]:
        return self.retrieved_vocabulary.union(folded_words("\n".join(self.conversation)))

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.text)

    @cached_property
    def stems(self) -> set[str]:
        return {stem(word) for word in self.vocabulary}


def _readable(value: Any) -> str:
    value = decoded(value)
    if value is None or isinstance(value, str):
        return value or ""
    # Spaces keep [1,200] from reading as one number, and escapes from joining on to words.
    spaced = msgspec.json.format(as_text(value), indent=0)
    return spaced.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')
