"""What is asked about one interaction, and how the reply becomes its scores."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from scorers.dimension import Dimension
from scorers.interaction import Interaction
from scorers.judge.chat import Completion
from scorers.judge.prompt import Item, Prompt, prompt_of
from scorers.judge.questions import Question
from scorers.judge.sections import ANSWER, sections_of
from scorers.judge.verdicts import JudgeRating, letters, read_ratings
from scorers.redaction import Redactor
from scorers.score import Score

MAX_REASONING_CHARS = 2000
MIN_QUOTE_LETTERS = 6
SUPPORTED = 4
"""The lowest rating that finds no claim of any weight unsupported."""

_QUOTE = re.compile(r"""(?=["“«「'‘]([^"“”«»「」]{1,400}?)(?:["”»」]|['’](?!\w)))""")


class JudgeRequest:
    """Does no I/O. Only the redacted interaction reaches the prompt."""

    def __init__(
        self,
        interaction: Interaction,
        dimensions: Sequence[Dimension],
        redactor: Redactor,
        max_chars: int,
        model: str,
    ) -> None:
        self._model = model
        self._skipped = skipped(interaction, dimensions)
        asked = {d.name: _question(d) for d in dimensions if d.name not in self._skipped}
        self._items = {name: question.items(name) for name, question in asked.items()}
        self.prompt: Prompt | None = None
        """None if every dimension is skipped, so that there is nothing to ask."""
        if asked:
            self._redaction = redactor.start(already_redacted=interaction)
            attached = {"attachments": interaction.metadata.get("attachments")}
            unused = replace(
                interaction, metadata=attached, labels={}, tools=[], expected_tool_calls=None
            )
            self._record = sections_of(self._redaction.interaction(unused), max_chars)
            sensitive = [name for name, question in asked.items() if question.needs_whole_sources]
            self._cut_sensitive = sensitive if self._record.sources_cut else []
            items = tuple(item for some in self._items.values() for item in some)
            self.prompt = prompt_of(items, self._record, self._cut_sensitive)

    def scores(self, reply: Completion) -> dict[str, Score]:
        if reply.fault:
            return self.failed(reply.fault)
        assert self.prompt is not None
        keys = [item.key for items in self._items.values() for item in items]
        ratings = read_ratings(reply.text, keys, self.prompt.user)
        scores = {name: self._score(name, items, ratings) for name, items in self._items.items()}
        return self._with_skipped(scores)

    def failed(self, cause: str) -> dict[str, Score]:
        return self._with_skipped(dict.fromkeys(self._items, Score.error(cause)))

    def _with_skipped(self, scores: dict[str, Score]) -> dict[str, Score]:
        return self._skipped | {n: replace(s, model=self._model) for n, s in scores.items()}

    def _score(self, name: str, items: list[Item], ratings: dict[str, JudgeRating]) -> Score:
        total, parts = 0.0, []
        for item in items:
            value, reasoning = ratings[item.key]
            if value is None:
                return Score.error(reasoning if item.key == name else f"{item.key}: {reasoning}")
            if name in self._cut_sensitive and value < SUPPORTED and not self._quotes(reasoning):
                return Score.skipped("the sources were cut, and the judge showed no contradiction")
            reasoning = self._redaction.text(reasoning)[:MAX_REASONING_CHARS]
            if item.key == name:
                return Score((value - 1) / 4, reasoning)
            total += item.weight * (value - 1) / 4
            parts.append((value, item.key.removeprefix(f"{name}."), item.weight, reasoning))
        _, weakest, _, reasoning = min(parts, key=lambda part: part[0])
        evidence = [f"{key}: {value}/5, weight {w:g}: {why}" for value, key, w, why in parts]
        mean = round(total / sum([item.weight for item in items]), 9)
        return Score(mean, f"lowest rubric, {weakest}: {reasoning}", evidence)

    def _quotes(self, reasoning: str) -> bool:
        """Does the reasoning quote words that the sources have and the answer has not?"""
        sections = self._record.sections
        answer = letters(sections[ANSWER])
        sources = letters(
            "".join([sections.get(name, "") for name in ("HISTORY", "CONTEXT", "TOOL CALLS")])
        )
        return any(
            len(quote) >= MIN_QUOTE_LETTERS and quote in sources and quote not in answer
            for quote in map(letters, _QUOTE.findall(reasoning[:MAX_REASONING_CHARS]))
        )


def skipped(interaction: Interaction, dimensions: Sequence[Dimension]) -> dict[str, Score]:
    """The scores of the dimensions that have nothing to rate here."""
    reasons = {d.name: _question(d).why_skipped(interaction) for d in dimensions}
    return {name: Score.skipped(reason) for name, reason in reasons.items() if reason}


def _question(dimension: Dimension) -> Question:
    if not isinstance(dimension.scorer, Question):
        raise TypeError(f"the scorer of {dimension.name} is not a question for a judge")
    return dimension.scorer
