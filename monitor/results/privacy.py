"""What is kept of a result: always its scores, sometimes its text, and only ever redacted."""

from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from monitor.config import Config
from monitor.store import Store
from monitor.store.results import Stored
from monitor.store.sql import as_key
from scorers import Interaction, Result, Score


class Privacy:
    def __init__(self, config: Config, store: Store) -> None:
        self.redactor = config.redactor.keyed(store.secret)
        self._cached_key = lru_cache(4096)(self.key)
        self._reasoning = lru_cache(4096)(lambda text: self.redactor.start().text(text))

    def key(self, identifier: str) -> str:
        """An id, session id or label as the store holds it. Look things up through this."""
        return as_key(self.redactor.identifier(identifier))

    def kept(self, result: Result, needs_text: bool) -> Stored:
        if needs_text:
            interaction, scores = self._redacted(result.interaction, result.scores)
        else:
            raw = result.interaction
            interaction = Interaction(
                input=None,
                output=None,
                timestamp=raw.timestamp,
                ending=raw.ending,
                **self._identifiers(raw),
            )
            scores = {name: self._bare(score) for name, score in result.scores.items()}
        kept = Result(
            interaction.id, interaction, result.overall, result.passed, result.failed_dimensions,
            scores,
        )  # fmt: skip
        return Stored(kept, needs_text)

    def _redacted(
        self, raw: Interaction, scores: dict[str, Score]
    ) -> tuple[Interaction, dict[str, Score]]:
        redaction = self.redactor.start()
        interaction = replace(
            redaction.interaction(replace(raw, labels={})), **self._identifiers(raw)
        )
        return interaction, {name: redaction.score(score) for name, score in scores.items()}

    def _identifiers(self, raw: Interaction) -> dict[str, Any]:
        return {
            "id": self.key(raw.id),
            "trace_id": raw.trace_id and self.key(raw.trace_id),
            "session_id": raw.session_id and self.key(raw.session_id),
            "agent": self._cached_key(raw.agent),
            "version": raw.version and self._cached_key(raw.version),
            "model": raw.model and self._cached_key(raw.model),
            "labels": {self._cached_key(k): self._cached_key(v) for k, v in raw.labels.items()},
        }

    def _bare(self, score: Score) -> Score:
        """Without its evidence, which quotes the text."""
        reasoning = self._reasoning(score.reasoning)
        if score.evidence or reasoning != score.reasoning:
            return replace(score, reasoning=reasoning, evidence=())
        return score
