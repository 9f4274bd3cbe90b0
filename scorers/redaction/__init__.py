"""Replaces private values with placeholders, using the detectors of the `pii` scorer."""

import hmac
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from scorers.interaction import Interaction
from scorers.pii import PATTERNS
from scorers.score import Score

_IDENTIFIERS = ("id", "trace_id", "agent", "version", "session_id", "model")


class Redactor:
    def __init__(self, patterns: Mapping[str, str] | None = None, key: bytes = b"") -> None:
        self._own, self._key = patterns, key
        self.patterns = {}
        for name, pattern in {**PATTERNS, **(patterns or {})}.items():
            try:
                self.patterns[name.upper()] = re.compile(pattern)
            except re.error as error:
                raise ValueError(f"the pattern {name} is not valid: {error}") from None

    def keyed(self, key: bytes) -> "Redactor":
        return Redactor(self._own, key)

    def start(self, already_redacted: Interaction | None = None) -> "Redaction":
        return Redaction(self)

    def identifier(self, text: str) -> str:
        for pattern in self.patterns.values():
            text = pattern.sub(self._digest, text)
        return text

    def _digest(self, found: re.Match[str]) -> str:
        return "anon-" + hmac.digest(self._key, found[0].encode(), "sha256").hex()[:20]


class Redaction:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._numbers: dict[str, dict[str, int]] = {}

    def text(self, text: str) -> str:
        for kind, pattern in self._redactor.patterns.items():
            numbers = self._numbers.setdefault(kind, {})
            for value in pattern.findall(text):
                text = text.replace(
                    value, f"<{kind}_{numbers.setdefault(value, len(numbers) + 1)}>"
                )
        return text

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.value(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def interaction(self, interaction: Interaction) -> Interaction:
        fields = msgspec.to_builtins(interaction, enc_hook=str)
        names = {n: self._redactor.identifier(fields[n]) for n in _IDENTIFIERS if fields[n]}
        return msgspec.convert(self.value(fields) | names, Interaction)

    def score(self, score: Score) -> Score:
        evidence = [self.text(quote) for quote in score.evidence]
        return msgspec.structs.replace(
            score, reasoning=self.text(score.reasoning), evidence=evidence
        )


def made_up(value: Any) -> Any:
    """A JSON value or an Interaction, with made-up values of a valid form for its placeholders."""
    text = msgspec.json.encode(value).decode()
    text = re.sub(r"<EMAIL_(\d+)>", r"person\1@example.com", text)
    return msgspec.json.decode(text, type=Interaction if isinstance(value, Interaction) else Any)
