"""What is kept of a result: always its scores, sometimes its text, and only ever redacted."""

from typing import NamedTuple

from msgspec.structs import replace

from monitor.config import Config
from monitor.results.comments import CommentRedactor
from monitor.store import Store
from monitor.store.results import Stored
from monitor.store.sql import as_key
from scorers import Interaction, Result, Score
from scorers.redaction import Redaction
from scorers.redaction.walking import IDENTIFIERS

_NOT_TEXT = (*IDENTIFIERS, "labels", "timestamp", "ending")


class Redacted(NamedTuple):
    interaction: Interaction
    redaction: Redaction
    """It knows the interaction's private values, which its scores may quote."""
    cleared_turns: frozenset[int] = frozenset()
    """By `seq`, stored turns whose text is known to hold none of the values that it revealed."""
    comment_redactor: CommentRedactor | None = None
    """It has read the turn's session, if a comment waits for the turn."""


class Privacy:
    def __init__(self, config: Config, store: Store) -> None:
        self.redactor = config.redactor.keyed(store.secret)

    def key(self, identifier: str) -> str:
        """An id, session id or label as the store holds it. Look things up through this."""
        return as_key(self.redactor.identifier(identifier))

    def redact(self, raw: Interaction) -> Redacted:
        """On any thread."""
        redaction = self.redactor.start()
        interaction = redaction.interaction(raw)
        for name in IDENTIFIERS:
            if text := getattr(interaction, name):
                setattr(interaction, name, as_key(text))
        interaction.labels = {
            self.key(name): as_key(redaction.label(name, value))
            for name, value in raw.labels.items()
        }
        return Redacted(interaction, redaction)

    def kept(self, result: Result, needs_text: bool, redacted: Redacted | None = None) -> Stored:
        whole, redaction, *_ = redacted or self.redact(result.interaction)
        interaction, scores = whole, result.scores
        if not needs_text:
            interaction = Interaction(
                input=None, output=None, **{name: getattr(whole, name) for name in _NOT_TEXT}
            )
            scores = {name: _without_evidence(score) for name, score in scores.items()}
        kept = Result(
            interaction.id, interaction, result.overall, result.passed, result.failed_dimensions,
            {name: redaction.score(score) for name, score in scores.items()},
        )  # fmt: skip
        return Stored(kept, needs_text)


def _without_evidence(score: Score) -> Score:
    return replace(score, evidence=()) if score.evidence else score
