"""Splits an answer into claims, and checks each against the sources."""

import math
import re
from itertools import filterfalse
from operator import attrgetter

from msgspec import Struct

from scorers.grounding.facts import Facts, search_facts
from scorers.grounding.language import (
    ENGLISH,
    FUNCTION_WORDS,
    GERMAN,
    is_prose,
    language_of,
    word_set,
)
from scorers.grounding.lazy import cached_property
from scorers.grounding.names import Names, unseen_names
from scorers.grounding.polarity import Polarity
from scorers.grounding.sources import Sources
from scorers.text import folded_words, sentences

# Programs and the heads of tables state no facts, and a line cut from a private key would slip
# past redaction.
_BLOCK = re.compile(
    r"```(?!json|text|markdown)[a-z]++\n.*?(?:```|\Z)|-----BEGIN .*?(?:-----END [^\n]*|\Z)"
    r"|^\|[^\n]*+\n(?=\| ?:?--)|\\\[.{0,400}?\\\]"
    # A tool call that leaked into the answer is a fault of its ending, not of its facts.
    r'|"(?:action|tool|tool_name|action_input|arguments)": ?["{].*?(?:```|\Z)',
    re.DOTALL | re.MULTILINE,
)
_LIST_MARKER = re.compile(r"[\s>#*•+_]*+(?:- +)?\**+(?:\(?\d{1,3}(?:[.)]\**\s+|、))?")
_PARTS = (
    "passage passages doc docs document documents source sources step steps option options tip "
    "tips method methods paso opcion etape"
)
_REFERENCES = [
    (word_set(words), re.compile(pattern))
    for words, pattern in (
        ("word words", r"\b\d{1,3}(?:(?:[-–]| to )\d{1,3})?[ -]words?\b|(?i:word count):? \d+"),
        (
            _PARTS,
            # The look ahead spares every other word a comparison with each of these.
            rf"\b(?=\w++ #?\d)(?i:{'|'.join(_PARTS.split())}|opción|étape)"
            r" #?\d\d?\b(?![.,]\d)(?:(?:, | and |, and | & |-)\d\b){0,9}",
        ),
        ("century", r"\b\d\d?(?:st|nd|rd|th)[ -]century"),
        ("100", r"\b100% (?:sure|certain|right|correct)|(?:[*×x]|times| by) 100\b"),
        ("out", r" out of (?:a possible )?(?:5|10|100|five|ten)\b(?:\.0)?"),
        ("week", r"\b(?:\d|five|six|seven) days (?:a|per|of the) week"),
        ("24", r"\b24 hours a day|(?<=open )24 hours|\b24/7\b"),
        ("digit character letter point", r"\b\d\d?-(?:digit|character|letter|point)\b"),
        (
            "covid http utf iso sha sha1 sha256 rfc aes ipv4 ipv6 base64",
            r"(?i:covid)-19|\b(?:HTTP|UTF|ISO|SHA|RFC|AES|IPv|[Bb]ase)[ -]?\d{1,4}\b",
        ),
    )
]
"""Numbers that state no fact, each after the words without which it need not be looked for."""
_REFERRING_WORDS = frozenset().union(*(words for words, _ in _REFERENCES))
_CITATION_OR_SCALE = re.compile(
    r"\[\^?\d{1,3}(?:[,–-] ?\d{1,3}){0,9}\]|【[^】]{0,40}】|\(\d\)"
    r"|/(?<=\.\d/)(?:5|10|100)\b(?:\.0)?|/(?<=\d/)5(?= stars?)"
)
_NUMBERED_LABEL = re.compile(r"[A-Z][a-z]+(?: [A-Za-z]+)? \d(?=\**(?::(?!\d)|$))")
_SUPPOSITION = re.compile(
    r"\b(?:[Ff]or (?:example|instance), (?:if|say|suppose)|e\.g\.|[Ss]uppos(?:e|ing)\b"
    r"|[Aa]ssum(?:e|ing)\b|[Ll]et's say|in the format)[^)]*"
)
_SUPPOSING_WORDS = word_set("example instance g suppose supposing assume assuming say format")
_MARKUP = re.compile(r"\*\*|^[#|]|^[-*•] .*:")
_UP_TO_A_WORD = re.compile(r".* [^\W\dA-Z]{2,}(?= )", re.DOTALL)
_CODE_SPAN = re.compile(r"`[^`]++`")
_VALUE = re.compile(r"`(?=[^`]*[0-9@])[^\s=(]++")
"""In backquotes, an id or an address is a fact. A command or the name of a class is not."""
_QUESTION_MARKS = ("?", "？", "؟")
_STATEMENT_THEN_QUESTION = re.compile(
    r"(?!(?:if|when|do|does|did|is|are|can|could|would|will|shall|should|which|what|how)\b)"
    r"(.{12,400}?)(?:[,;:] | [–-] |—)(?:so |and |but )?(?:¿|(?:do|does|is|can|could|would|shall"
    r"|should|may|want|okay|ok|right|correct)\b)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;!—] ?| but | and (?=your|the|it)")
_COURTESIES = (
    r"thank|you(?:'re| are) (?:very |most )?welcome|sorry|apolog|feel free|hesitate|hope|enjoy"
    r"|let (?:me|us) know|(?:glad|happy|here|pleasure) (?:to|i|we|that|you)\b|my pleasure|regards"
    r"|have an? \w+ (?:day|trip|flight|week|evening|time|stay|journey|one|\w+day)|take care"
    r"|good (?:luck|morning|afternoon|evening|question)|great question|safe travels|bon voyage"
    r"|(?:happy|merry) (?:new|holi|birth|christ|travel)|(?:any|some)thing else|as an ai"
    r"|gracias|lo siento|de nada|no dude|merci|désolé|n'hésitez|danke|obrigad|grazie"
)
# Offers, requests, and talk about the answer itself.
_ASIDES = (
    r"i (?:\w+ )?(?:understand|appreciate|recommend|suggest|know)|please|por favor|if (?:you|there)"
    r"|i(?:'ll|'d| will| can| could| would| am unable|'m unable| cannot| do not| don't)"
    r"|here(?:'s| is| are)|(?:based on|according to) the|unable to answer"
    r"|(?:passages?|documents?|sources?|context|text) (?:\w+ )?(?:do|does|did)(?: not|n't)"
    r"|not (?:\w+ )?(?:mention|specif|explain|state|say)|possible to (?:answer|determine)"
)
COURTESY = re.compile(rf"\b(?:{_COURTESIES})")
CHATTER = re.compile(rf"\b(?:{_COURTESIES}|{_ASIDES})")


def claims_of(answer: str) -> list[str]:
    """The answer's distinct sentences, in order."""
    if "```" in answer or "--" in answer or '":' in answer or "\\[" in answer:
        answer = _BLOCK.sub("\n", answer)
    return list(dict.fromkeys(sentences(answer)))


def _start_and_end(answer: str) -> str:
    """Whole sentences, or failing that whole words, so that no private value is cut in two."""
    start, end = answer[: MAX_CHECKED // 2], answer[-MAX_CHECKED // 2 :]
    words = _UP_TO_A_WORD.match(start)
    first = sentences(start)[:-1] or [words[0] if words else ""]
    return "\n".join(first + sentences(end)[1:])


def assertion_of(claim: str, words: list[str]) -> tuple[str, list[str]]:
    """The claim without numbering, citations, suppositions and emphasis, and its folded words.

    Nothing is left of a question.
    """
    marker = _LIST_MARKER.match(claim)
    text = claim[marker.end() if marker else 0 :].replace("’", "'")
    if text.rstrip("\"'”)*_ ").endswith(_QUESTION_MARKS):
        statement = _STATEMENT_THEN_QUESTION.match(text)
        text = statement[1] if statement else ""
    if claim.startswith("#") or (claim.endswith("**") and text.count("**") == 1):
        text += ":"  # a heading, like a label, is capitalised without being a name
    if "`" in text:
        text = _CODE_SPAN.sub(lambda span: span[0] if _VALUE.fullmatch(span[0]) else "", text)
    if label := _NUMBERED_LABEL.match(text):
        text = text[label.end() :]
    text = _CITATION_OR_SCALE.sub("", text)
    if referring := _REFERRING_WORDS.intersection(words):
        for needed, reference in _REFERENCES:
            text = text if referring.isdisjoint(needed) else reference.sub("", text)
    if not _SUPPOSING_WORDS.isdisjoint(words):
        text = _SUPPOSITION.sub("", text)
    words = words if text == claim else folded_words(text)
    return text.replace("*", "").replace("`", "").strip(), words


def without_clauses(unwanted: re.Pattern[str], assertion: str) -> str:
    if not unwanted.search(assertion.lower()):
        return assertion
    clauses = _CLAUSE_END.split(assertion)
    return ", ".join(c for c in clauses if c and not unwanted.search(c.lower()))


NEW_SUBJECT = "a statement whose words are in no source"
_REVERSAL = "the opposite of what a source says"

_NO_NEWS = re.compile(
    r"\b(?:passage|source|document|context|answer)|^(?:if|in short|in summary|overall)\b|:\W*$",
    re.I,
)
MAX_CHECKED = 24_000
"""Characters of an answer. Of a longer one, the start and the end are checked."""

_INVENTED_WORDS = 5
_INVENTED_SHARE = 0.8
_SHARE_OF_ANOTHER_LANGUAGE = 0.6
_LANGUAGE_SAMPLE = 2_000
"""Characters of the sources that tell their language."""
_DOUBT_OF_A_DENIAL = 0.5
_DOUBTFUL_NOVELTY = 0.4
_IS_DENIAL = attrgetter("is_denial")


class Claim(Struct):
    text: str
    """As it stands in the answer."""
    faults: list[str]
    statement: str = ""
    """What it says of the world; empty where the wording cannot or need not be checked."""
    is_statement: bool = True
    """False for questions and pleasantries."""
    word_count: int = 0
    unknown_count: int = 0
    is_denial: bool = False
    strays: bool = False
    """Whether much of it is foreign to the documents that it should rest on."""

    @property
    def novelty(self) -> float:
        """The share of its words that are in no source, discounted if there are few."""
        return self.unknown_count / (self.word_count + 3)


class ClaimCheck:
    def __init__(self, answer: str, sources: Sources, *, reads_wording: bool) -> None:
        """Without `reads_wording`, a claim with no figure, name or status is not taken apart."""
        self._reads_wording = reads_wording
        self._skims_wording = not (
            reads_wording or sources.is_from_programs or sources.is_partly_read
        )
        self.is_partial = len(answer) > MAX_CHECKED
        if self.is_partial:
            answer = _start_and_end(answer)
        self._sources = sources
        self._polarity = Polarity(sources)
        self._answer = answer
        self._language: str | None = None
        self._word_count = self._unknown_count = 0
        self.is_translated = False
        texts = claims_of(answer)
        if sources.interaction.ending == "truncated":  # its last figure may have lost digits
            texts = texts[:-1]
        self.claims = [self._check(text) for text in texts]

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self._sources, self._answer)

    @cached_property
    def _names(self) -> Names:
        return Names(self._sources, self._facts, self._answer)

    @property
    def is_english(self) -> bool:
        return self._language in (ENGLISH, None) and not self.is_translated

    @property
    def doubt(self) -> float:
        """From 0 up: new words in the whole answer and in its weakest claim, and denials."""
        overall = self._unknown_count / math.sqrt(self._word_count + 1) / 2
        weakest = max([0.0, *[claim.novelty for claim in self.claims if claim.unknown_count]])
        return overall + weakest + _DOUBT_OF_A_DENIAL * any(map(_IS_DENIAL, self.claims))

    def _check(self, text: str) -> Claim:
        sources = self._sources
        if self._reads_wording and sources.quotes(text):
            self._word_count += text.count(" ") // 2
            return Claim(text, [])
        words = folded_words(text)
        has_facts, literals = search_facts(text, words, sources)
        names = unseen_names(text, sources)
        claim = Claim(text, [], is_statement=bool(words) and not text.endswith(_QUESTION_MARKS))
        may_conflict = not self._reads_wording and self._polarity.may_conflict(words)
        if self._skims_wording and claim.is_statement:
            content = [*filter(str.isalpha, filterfalse(FUNCTION_WORDS.__contains__, words))]
            claim.word_count, claim.unknown_count = len(content), sources.count_new(content)
            self._word_count += claim.word_count
            self._unknown_count += claim.unknown_count
        if not (self._reads_wording or has_facts or names or may_conflict):
            return claim
        assertion, words = assertion_of(text, words)
        if not words:
            return Claim(text, [], is_statement=False)
        claim.is_statement = True
        if has_facts:
            claim.faults = self._facts.unsupported(assertion, set(words), literals)
        if self._reads_wording:
            self._read_wording(claim, assertion, words)
        elif may_conflict:
            statement = folded_words(without_clauses(CHATTER, assertion))
            if self._polarity.conflict(statement) == "reversal" and self._has_language(ENGLISH):
                claim.faults.append(_REVERSAL)
        if names:
            is_marked_up = _MARKUP.search(text) is not None
            faults = self._names.unsupported(
                without_clauses(COURTESY, assertion), names, is_marked_up
            )
            # In German, every noun has a capital.
            if faults and not self._has_language(GERMAN) and not self.is_translated:
                claim.faults += faults
        if claim.faults and not self._reads_wording and sources.quotes(text):
            claim.faults.clear()
        return claim

    def _read_wording(self, claim: Claim, assertion: str, words: list[str]) -> None:
        content, unknown = self._content(words)
        if self._language is None and (unknown or not assertion.isascii()):
            self._settle_language()
        if self.is_translated:
            return
        statement = without_clauses(CHATTER, assertion)
        if statement != assertion:
            assertion = without_clauses(COURTESY, assertion)
            content, unknown = self._content(words := folded_words(assertion))
        self._word_count += len(content)
        new = self._count_new(unknown)
        self._unknown_count += new
        if statement != assertion:
            content, unknown = self._content(words := folded_words(statement))
            new = self._count_new(unknown)
        claim.is_statement = bool(content)
        if content:
            claim.statement = statement
            claim.word_count, claim.unknown_count = len(content), new
            self._check_wording(claim, words, unknown)

    def _check_wording(self, claim: Claim, words: list[str], unknown: list[str]) -> None:
        if not self.is_english:
            return
        conflict = self._polarity.conflict(words, len(unknown))
        claim.is_denial = conflict is not None
        if conflict == "reversal":
            claim.faults.append(_REVERSAL)
        # An answer puts data into words of its own, but should take a document's subject from it.
        if claim.novelty >= _DOUBTFUL_NOVELTY and self._sources.has_documents:
            claim.strays = not _NO_NEWS.search(claim.text)
        least = max(_INVENTED_WORDS, _INVENTED_SHARE * claim.word_count)
        if claim.strays and claim.unknown_count >= least:
            claim.faults.append(NEW_SUBJECT)

    def _content(self, words: list[str]) -> tuple[list[str], list[str]]:
        """The words that carry meaning, and those of them that are in no source."""
        content = [word for word in words if word not in FUNCTION_WORDS]
        return content, self._sources.lacks([word for word in content if not word[0].isdigit()])

    def _count_new(self, unknown: list[str]) -> int:
        return len(unknown) - sum(map(self._sources.has_stem_of, unknown)) if unknown else 0

    def _has_language(self, language: str) -> bool:
        if self._language is None:
            self._settle_language()
        return self._language == language and not self.is_translated

    def _settle_language(self) -> None:
        used = set(folded_words(self._answer))
        given = set(folded_words(self._sources.retrieved_text[:_LANGUAGE_SAMPLE]))
        self._language = language = language_of(used)
        if is_prose(used, language) or language != ENGLISH:
            self.is_translated = language != language_of(given)
        elif len(self._sources.lacks([*used])) > _SHARE_OF_ANOTHER_LANGUAGE * len(used):
            # Terse English, or a language that is not known here: the user's words tell which.
            asked = set(folded_words((self._sources.interaction.input or "")[:MAX_CHECKED]))
            self.is_translated = len(used) > 4 and not is_prose(used | asked, ENGLISH)
