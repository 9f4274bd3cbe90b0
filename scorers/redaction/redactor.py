"""The redactor, and the redaction of one interaction."""

import copy
import hmac
import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import structs

from scorers.interaction import Interaction
from scorers.jsontext import as_text
from scorers.pii.credentials import names_a_credential
from scorers.pii.detector import DIGEST_LENGTH, DIGEST_PREFIX, MASK, Detector
from scorers.pii.finding import SECRET, Finding, without_overlaps
from scorers.redaction.known_values import KnownValues
from scorers.redaction.placeholders import Placeholders
from scorers.redaction.walking import IDENTIFIERS, rewritten
from scorers.score import Score

_OPAQUE_ID = re.compile(
    r"[0-9a-f]{32}(?:[0-9a-f]*|[-:._/][0-9a-f]{16})"
    r"|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    r"|(?![a-f]{2}[0-9]+\Z)[0-9]*[a-f][0-9a-f]*"  # but neither a card nor an IBAN
)
_AUTHORIZATION_SCHEME = re.compile(r"(?:bearer|basic|token) +(?=\S)", re.IGNORECASE)
# A replacement changes what stands beside its neighbours, which may then be found as well.
_MOST_ROUNDS = 5
_SHORTEST_LOCATED_QUOTE = 8


class Redactor:
    """Holds the patterns and the key, and no state: one serves any number of threads."""

    def __init__(self, patterns: Mapping[str, str] | None = None) -> None:
        self.detector = Detector(patterns)
        self.key = b""

    def keyed(self, key: bytes) -> "Redactor":
        """A redactor whose digests and placeholders are the same wherever the key is known."""
        redactor = copy.copy(self)
        redactor.key = key
        return redactor

    def start(self, already_redacted: Interaction | None = None) -> "Redaction":
        """Begin on one interaction, or go on with one that was redacted earlier."""
        return Redaction(self, already_redacted)

    def identifier(self, text: str) -> str:
        """With a stable digest for each private part, so that equal ids stay equal."""
        if _OPAQUE_ID.fullmatch(text):
            return text
        for _ in range(_MOST_ROUNDS):
            found = self.detector.find(text)
            if not found:
                break
            text = _replaced(text, found, self._digest)
        return text

    def _digest(self, _: Finding, spelling: str) -> str:
        digest = hmac.digest(self.key, spelling.encode(errors="replace"), "sha256")
        return DIGEST_PREFIX + digest.hex()[:DIGEST_LENGTH]


class Redaction:
    """Gives each distinct value one placeholder. Redact the interaction before its scores."""

    def __init__(self, redactor: Redactor, already_redacted: Interaction | None) -> None:
        self._redactor = redactor
        self._detector = redactor.detector
        self._known = KnownValues()
        self._placeholders = Placeholders(redactor.key)
        self._detected: dict[tuple[str, str], list[Finding]] = {}
        self._answer = ""
        self._changed = False
        if already_redacted is not None:
            self._enter(already_redacted)
            self._reserve_placeholders(_all_text(already_redacted))

    def text(self, text: str) -> str:
        redacted: str = self.value(text)
        return redacted

    def value(self, value: Any) -> Any:
        """Any JSON value. A number that is private becomes a placeholder, and so a string."""
        whole = _all_text(value)
        self._reserve_placeholders(whole)
        if not self._known and not self._detector.may_find(whole):
            return value
        for _ in range(_MOST_ROUNDS):
            self._changed = False
            rewritten(value, self._learn)  # first, for a value that only a later text gives away
            if not self._changed and not self._known:
                break
            value = rewritten(value, self._redact)
            if not self._changed:
                break
        return value

    def interaction(self, interaction: Interaction) -> Interaction:
        self._answer = interaction.output or ""
        self._enter(interaction)
        identifiers = {
            name: self._redactor.identifier(text)
            for name in IDENTIFIERS
            if (text := getattr(interaction, name))
        }
        redacted: Interaction = structs.replace(self.value(interaction), **identifiers)
        return redacted

    def score(self, score: Score) -> Score:
        if not score.evidence:
            return structs.replace(score, reasoning=self.text(score.reasoning))
        in_answer = self._findings(self._answer, "")
        quotes = [self._as_in_answer(as_text(quote), in_answer) for quote in score.evidence]
        reasoning, *evidence = self.value([score.reasoning, *quotes])
        return structs.replace(score, reasoning=reasoning, evidence=evidence)

    def _as_in_answer(self, quote: str, in_answer: list[Finding]) -> str:
        """A quote loses what the answer lost there, even if it holds only half of a value."""
        if not in_answer or len(quote) < _SHORTEST_LOCATED_QUOTE:
            return quote
        at = self._answer.find(quote)
        within = [
            Finding(max(0, start - at), end - at, kind, value)
            for start, end, kind, value in in_answer
            if at >= 0 and start < at + len(quote) and end > at
        ]
        return _replaced(quote, within, self._placeholder)

    def _learn(self, leaf: Any, field: str) -> Any:
        self._changed |= bool(self._detect(_spelled(leaf), field))
        return leaf

    def _redact(self, leaf: Any, field: str) -> Any:
        text = _spelled(leaf)
        found = self._findings(text, field)
        if not found:
            return leaf
        self._changed = True
        return _replaced(text, found, self._placeholder)

    def _findings(self, text: str, field: str) -> list[Finding]:
        found = self._detect(text, field)
        if not self._known:
            return found
        rest = _replaced(self._detector.masked(text), found, lambda _, value: MASK * len(value))
        return without_overlaps([*found, *self._known.find(rest)])

    def _detect(self, text: str, field: str) -> list[Finding]:
        if (text, field) not in self._detected:
            found = self._detector.find(text, field)
            if field and names_a_credential(field):
                found = self._whole_credential(text) or found
            found = [self._known.add(f, text[f.start : f.end]) for f in found]
            self._detected[text, field] = found
        return self._detected[text, field]

    def _whole_credential(self, text: str) -> list[Finding]:
        scheme = _AUTHORIZATION_SCHEME.match(text)
        start = scheme.end() if scheme else 0
        if not self._detector.masked(text)[start:].strip(f"{MASK}* "):
            return []
        return [Finding(start, len(text), SECRET, text[start:])]

    def _placeholder(self, finding: Finding, _: str) -> str:
        return self._placeholders.of(finding.kind, finding.value)

    def _enter(self, interaction: Interaction) -> None:
        names = interaction.agent, interaction.session_id or interaction.id
        self._placeholders.enter(*map(self._redactor.identifier, names))

    def _reserve_placeholders(self, text: str) -> None:
        if "<" in text:
            for kind, number in self._detector.placeholder.findall(text):
                self._placeholders.reserve(kind, int(number))


def _replaced(text: str, found: list[Finding], by: Callable[[Finding, str], str]) -> str:
    parts: list[str] = []
    position = 0
    for finding in found:
        parts += text[position : finding.start], by(finding, text[finding.start : finding.end])
        position = finding.end
    return "".join(parts) + text[position:]


def _spelled(leaf: Any) -> str:
    if isinstance(leaf, float) and leaf.is_integer():  # JavaScript and spreadsheets have no others
        return f"{leaf:.0f}"
    return str(leaf)


def _all_text(value: Any) -> str:
    """Everything that is redacted, in one text, for one quick test of it all."""
    if not isinstance(value, Interaction):
        return as_text(value)
    texts = [value.instructions, value.input, value.output, value.error, value.expected_output]
    structured = as_text(
        (
            value.history,
            value.tool_calls,
            value.expected_tool_calls,
            value.metadata,
            value.tools,
            value.labels,
        )
    )
    return "\n".join([*filter(None, texts), *value.context, structured])
