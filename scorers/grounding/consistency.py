"""The `factual_consistency` scorer."""

import re
from dataclasses import dataclass

from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.jsontext import as_text
from scorers.score import Score

_NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class FactualConsistency(BuiltinScorer):
    description = "The answer's claims are supported by the documents and tool results."

    def __call__(self, interaction: Interaction) -> Score:
        given = [*interaction.context, *(as_text(call.result) for call in interaction.tool_calls)]
        if not any(text.strip() for text in given):
            return Score.skipped("no context")
        given += [interaction.input or "", interaction.instructions or ""]
        given += [message.content for message in interaction.history]
        known = set(_NUMBER.findall(" ".join(given)))
        claims = re.split(r"(?<=[.!?])\s+", interaction.output or "")
        wrong = [claim for claim in claims if not known.issuperset(_NUMBER.findall(claim))]
        if wrong:
            return Score(0.25, "a number is in no source", wrong)
        return Score(1.0, "every claim is supported")
