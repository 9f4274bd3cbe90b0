"""The redactor, and the redaction of one interaction."""

import copy
import hmac
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import repeat
from typing import Any, TypeVar

from msgspec import structs

from scorers.interaction import Interaction
from scorers.jsontext import as_text
from scorers.pii.detector import DIGEST_LENGTH, DIGEST_PREFIX, Detector
from scorers.pii.finding import IP_ADDRESS, PERSONAL_KINDS, REDACTED_KINDS, Finding
from scorers.redaction.histories import Histories, RedactedHistory, unclosed_json
from scorers.redaction.known_values import Identity, KnownValues, Value
from scorers.redaction.placeholders import Placeholders
from scorers.redaction.recognition import recognize
from scorers.redaction.scanning import Scan, Scanner, unsearched
from scorers.redaction.session_values import Session, SessionValues
from scorers.redaction.walking import IDENTIFIERS, PLAIN, Field, Texts, field_of, forget_keys
from scorers.score import Score

_OPAQUE_ID = re.compile(
    r"[0-9a-f]{32}(?:[0-9a-f]*|[-:._/][0-9a-f]{16})"
    r"|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    r"|(?![a-f]{2}[0-9]+\Z)[0-9]*[a-f][0-9a-f]*"  # but neither a card nor an IBAN
)
_ONE_WORD = re.compile(r"[A-Za-z0-9-]{1,64}")
"""It has no label, and so no name, street or date of birth."""
_VERSION = re.compile(r"[12]?[0-9](?:\.[0-9]{1,2}){2}\.[0-9]+")
"""An identifier such as 2.4.0.1 is more likely a release than an IP address."""
_NUMBER = re.compile(r"[0-9](?<![\w-].)(?![0-9]{3}-[01][0-9]-)(?:[ ./()-]{0,3}[0-9]){5}")
_LONGEST_CACHED_IDENTIFIER = 200
_LABEL_REACH = 80
_MOST_ROUNDS = 5
_SHORTEST_LOCATED_QUOTE = 8

T = TypeVar("T")


class UnknownKindError(ValueError):
    pass


class Redactor:
    """Holds the settings, the key and bounded caches: one serves any number of threads."""

    def __init__(self, patterns: Mapping[str, str] | None = None, keep: Iterable[str] = ()) -> None:
        """`keep` names the kinds, such as `name`, that are left as they are."""
        kept = frozenset(kind.upper() for kind in keep)
        if unknown := kept.difference(REDACTED_KINDS):
            kinds = ", ".join(REDACTED_KINDS).lower()
            raise UnknownKindError(
                f"{min(unknown).lower()!r} cannot be kept: the kinds are {kinds}"
            )
        self.detector = Detector(patterns, cautious=True)
        self.scanner = Scanner(self.detector, kept)
        self._use(b"")

    def keyed(self, key: bytes) -> "Redactor":
        """A redactor whose digests and placeholders are the same wherever the key is known."""
        redactor = copy.copy(self)
        redactor._use(key)
        return redactor

    def _use(self, key: bytes) -> None:
        self.key = key
        self.sessions = SessionValues()
        self.histories = Histories()
        self._recent_identifier = lru_cache(1024)(self._identifier)

    def forget(self, sessions: Iterable[Session]) -> None:
        """Drop these sessions' private values, and every text that is remembered for speed."""
        for session in sessions:
            self.sessions.discard(session)
        self.scanner.clear()
        self.histories.clear()
        self._recent_identifier.cache_clear()
        forget_keys()

    def start(self, already_redacted: Interaction | None = None) -> "Redaction":
        """Begin on one interaction, or go on with one that was redacted earlier."""
        return Redaction(self, already_redacted)

    def start_about(self, already_redacted: Interaction) -> "Redaction":
        """For new texts about it, such as comments. Quick, since only its placeholders are read."""
        redaction = Redaction(self, None)
        redaction._enter(already_redacted)
        redaction.learn_placeholders(as_text(already_redacted))
        return redaction

    def resume(self, session: Session, values: Iterable[Value]) -> "Redaction":
        """For a session's stored text, which was redacted before these values were known."""
        redaction = Redaction(self, None)
        redaction._placeholders.enter(*session)
        redaction._known.add_all(list(values))
        return redaction

    def identifier(self, text: str) -> str:
        """With a stable digest for each private part, so that equal ids stay equal."""
        is_short = len(text) <= _LONGEST_CACHED_IDENTIFIER
        return self._recent_identifier(text) if is_short else self._identifier(text)

    def _identifier(self, text: str) -> str:
        if _OPAQUE_ID.fullmatch(text) or (
            _ONE_WORD.fullmatch(text) and not self.detector.find(text)
        ):
            return text
        return self.digested(text, PLAIN, lambda scan: scan.findings)

    def digested(self, text: str, field: Field, find: Callable[[Scan], list[Finding]]) -> str:
        """With a digest in place of whatever `find` finds."""
        for _ in range(_MOST_ROUNDS):
            scan = self.scanner[text, field]
            found = [
                f for f in find(scan) if not (f.kind == IP_ADDRESS and _VERSION.match(f.value))
            ]
            if not found:
                break
            text, field = _replaced(scan.text, found, self._digest), PLAIN
        return text

    def _digest(self, _: Finding, spelling: str) -> str:
        digest = hmac.digest(self.key, spelling.encode(errors="replace"), "sha256")
        return DIGEST_PREFIX + digest.hex()[:DIGEST_LENGTH]


class Redaction:
    """Gives each distinct value one placeholder. Redact the interaction before its scores."""

    def __init__(self, redactor: Redactor, already_redacted: Interaction | None) -> None:
        self._redactor = redactor
        self._scanner = redactor.scanner
        self._known = KnownValues()
        self._placeholders = Placeholders(redactor.key)
        self._learned: set[Scan] = set()
        self._answer = ""
        self.session: Session | None = None
        self.revealed: list[Value] = []
        """The values that no earlier turn of its session had shown."""
        self._remembered: list[Value] = []
        self._recognizes = self._unsettled = False
        if already_redacted is not None:
            self.learn(already_redacted)

    def learn(self, interaction: Interaction) -> None:
        """Note its private values or its placeholders, for the texts that are redacted next."""
        self._enter(interaction)
        self._recognizes = False
        self._scans(Texts(interaction))
        self._recognizes = bool(self._placeholders.earlier)
        self._leave()

    def learn_placeholders(self, redacted: str) -> None:
        """Have the texts that are redacted next lose the values that this one has lost."""
        for kind, number in set(self._redactor.detector.placeholder.findall(redacted)):
            self._placeholders.reserve(kind, int(number))
        self._recognizes = bool(self._placeholders.earlier)
        self._learned.clear()  # a text that was seen before may hold one of these values

    def text(self, text: str) -> str:
        scan = self._scanner[text, PLAIN]
        if scan.is_telling or self._recognizes:
            self._learn(scan)
        if not (found := self._known.findings(scan)):
            return text
        text = self._with_placeholders(scan.text, found)
        return str(self.value(text)) if _may_uncover(scan, found) else text

    def value(self, value: Any) -> Any:
        """Any JSON value. A number that is private becomes a placeholder, and so a string."""
        return self._settled(self._round(value))

    def interaction(self, interaction: Interaction) -> Interaction:
        self._enter(interaction)
        redacted: Interaction = self._settled(self._first_round(interaction))
        self._leave()
        for name in IDENTIFIERS:
            if text := getattr(interaction, name):
                setattr(redacted, name, self._redactor.identifier(text))
        return redacted

    def revealed_since(self) -> list[Value]:
        """The values that other turns of its session have shown since it was redacted."""
        now = self._redactor.sessions.of(self.session) if self.session else []
        return [value for value in now if value not in self._known]

    def knows_a_value_in(self, json: str) -> bool:
        return bool(self._known.findings(unsearched(json)))

    def stored(
        self, interaction: Interaction, scores: dict[str, Score]
    ) -> tuple[Interaction, dict[str, Score]]:
        """Redact them once more. The labels stay as they are, since sums are kept under them."""
        self._answer = interaction.output or ""
        again = self.value(structs.replace(interaction, labels={}))
        again.labels = interaction.labels
        return again, {name: self.score(score) for name, score in scores.items()}

    def label(self, name: str, value: str) -> str:
        """With a digest for each private part, so that a label groups the same in every session."""
        field = field_of(name)
        if _OPAQUE_ID.fullmatch(value) and not field.role:
            return value
        return self._redactor.digested(value, field, self._known.findings)

    def score(self, score: Score) -> Score:
        if not score.evidence:
            reasoning = self.text(score.reasoning)
            is_same = reasoning is score.reasoning
            return score if is_same else structs.replace(score, reasoning=reasoning)
        answer = self._scanner[self._answer, PLAIN]
        in_answer = self._known.findings(answer)
        quotes = [self._as_in_answer(as_text(q), answer.text, in_answer) for q in score.evidence]
        reasoning, *evidence = self.value([score.reasoning, *quotes])
        return structs.replace(score, reasoning=reasoning, evidence=evidence)

    def _as_in_answer(self, quote: str, answer: str, in_answer: list[Finding]) -> str:
        """A quote loses what the answer lost there, even if it holds only half of a value."""
        if not in_answer or len(quote) < _SHORTEST_LOCATED_QUOTE:
            return quote
        at = answer.find(quote)
        within = [
            Finding(max(0, start - at), end - at, kind, value)
            for start, end, kind, value in in_answer
            if at >= 0 and start < at + len(quote) and end > at
        ]
        return self._with_placeholders(quote, within)

    def _enter(self, interaction: Interaction) -> None:
        self._answer = interaction.output or ""
        if self._redactor.key:
            agent = self._redactor.identifier(interaction.agent)
            conversation = self._redactor.identifier(interaction.session_id or interaction.id)
            self._placeholders.enter(agent, conversation)
            if interaction.session_id and self.session is None:
                self.session = agent, conversation
                self._remembered = self._redactor.sessions.of(self.session)
                self._known.add_all(self._remembered)

    def _leave(self) -> None:
        if self.session and len(self._known) > len(self._remembered):
            remembered = set(self._remembered)
            self.revealed = [one for one in self._known.values() if one not in remembered]
            self._redactor.sessions.add(self.session, self.revealed)

    def _first_round(self, turn: Interaction) -> Any:
        """As `_round`, but the history that the session's last turn had is not redacted again."""
        if not (self.session and turn.history) or self._recognizes:
            return self._round(turn)
        if not (json := unclosed_json(turn.history)):
            return self._round(turn)
        histories, values = self._redactor.histories, self._known.values()
        if start := histories.start_of(self.session, json, values):
            self._placeholders.adopt(start.placeholders)
            count = len(start.messages)
            redacted = self._round(structs.replace(turn, history=turn.history[count:]))
            has_learned = len(self._known) > len(values)
            redacted.history[:0] = (
                self._round(turn.history[:count]) if has_learned else start.messages
            )
        else:
            redacted = self._round(turn)
        if not self._unsettled:
            messages, given = tuple(redacted.history), dict(self._placeholders.given)
            histories.add(
                self.session, RedactedHistory(json, messages, self._known.values(), given)
            )
        return redacted

    def _round(self, value: Any) -> Any:
        texts = Texts(value)
        scans, key_scans = self._scans(texts)  # first, for a value that a later text gives away
        return texts.rewritten(
            self._replacements(texts.places, scans), self._replacements(texts.keys, key_scans)
        )

    def _settled(self, value: Any) -> Any:
        """After more rounds, for as long as a replacement may have uncovered another value."""
        for _ in range(_MOST_ROUNDS - 1):
            if not self._unsettled:
                break
            self._unsettled = False
            value = self._round(value)
        self._unsettled = False
        return value

    def _scans(self, texts: Texts) -> tuple[list[Scan], list[Scan]]:
        """Of the texts and of the keys, all of which are now learned."""
        scan = self._scanner.__getitem__
        scans = list(map(scan, texts.places))
        keys = list(map(scan, zip(map(str, texts.keys), repeat(PLAIN))))
        for one in scans + keys:
            if one.is_telling or self._recognizes:
                self._learn(one)
        if not self._recognizes and self._placeholders.earlier:
            self._learned.update(scans, keys)
        return scans, keys

    def _learn(self, scan: Scan) -> None:
        if scan in self._learned:
            return
        self._learned.add(scan)
        for kind, number in scan.placeholders:
            self._placeholders.reserve(kind, int(number))
        if scan.names:
            self._known.add_names(scan.names)
        for start, end, kind, value in scan.values:
            self._known.add(kind, value, scan.text[start:end])
        if self._recognizes:
            recognize(scan, self._placeholders, self._known)

    def _replacements(self, texts: Iterable[T], scans: list[Scan]) -> dict[T, str]:
        clues, anywhere = self._known.clues, self._known.may_be_anywhere
        replacements = {}
        for text, scan in zip(texts, scans, strict=True):
            words = scan.split_words
            may_have_a_clue = clues and (words is None or not clues.isdisjoint(words))
            if (may_have_a_clue or anywhere or scan.findings) and (
                found := self._known.findings(scan)
            ):
                self._unsettled = self._unsettled or _may_uncover(scan, found)
                replacements[text] = self._with_placeholders(scan.text, found)
        return replacements

    def _with_placeholders(self, text: str, found: list[Finding]) -> str:
        given = self._placeholders.given.get
        parts: list[str] = []
        position = 0
        for start, end, kind, value in found:
            identity = kind, value
            parts += text[position:start], given(identity) or self._placeholder(identity)
            position = end
        return "".join(parts) + text[position:]

    def _placeholder(self, identity: Identity) -> str:
        return self._placeholders.of(self._known.aliases.get(identity, identity))


def _may_uncover(scan: Scan, found: list[Finding]) -> bool:
    """Whether a replacement changes what stands beside a number, which may then be found too."""
    for start, end, kind, _ in found:
        is_beside_text = kind not in PERSONAL_KINDS and end - start < len(scan.lower)
        if is_beside_text and _NUMBER.search(scan.lower, max(0, start - 20), end + _LABEL_REACH):
            return True
    return False


def _replaced(text: str, found: list[Finding], by: Callable[[Finding, str], str]) -> str:
    parts: list[str] = []
    position = 0
    for finding in found:
        parts += text[position : finding.start], by(finding, text[finding.start : finding.end])
        position = finding.end
    return "".join(parts) + text[position:]
