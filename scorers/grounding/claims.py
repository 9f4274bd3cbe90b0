"""Splits an answer into claims, and finds the part of each that asserts something."""

import re

from scorers.text import sentences

# Programs and the heads of tables state no facts, and a line cut from a private key would slip
# past redaction.
_BLOCK = re.compile(
    r"```(?!json|text|markdown)[a-z]++\n.*?(?:```|\Z)|-----BEGIN .*?(?:-----END [^\n]*|\Z)"
    r"|^\|[^\n]*+\n(?=\| ?:?--)",
    re.DOTALL | re.MULTILINE,
)
_LIST_MARKER = re.compile(r"[\s>#*•+_]*+(?:- +)?\**+(?:\(?\d{1,3}(?:[.)]\**\s+|、))?")
_REFERENCE = re.compile(
    r"\[\^?\d{1,3}(?:[,–-] ?\d{1,3}){0,9}\]|【[^】]{0,40}】|\(\d\)|\b24/7\b|\b\d{1,3} words\b"
    r"|\b(?i:passages?|doc(?:ument)?s?|sources?|steps?|options?|tips?|methods?|paso|opción|étape)"
    r" #?\d\d?\b(?![.,]\d)(?:(?:, | and |, and | & |-)\d\b){0,9}"
    r"|\b\d\d?(?:st|nd|rd|th)[ -]century|\b100% (?:sure|certain|right|correct)"
    r"|^[A-Z][a-z]+(?: [A-Za-z]+)? \d(?=\**(?::|$))"
)
_MAY_REFER = re.compile(r"[\d【]")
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
    if "```" in answer or "--" in answer:
        answer = _BLOCK.sub("\n", answer)
    return list(dict.fromkeys(sentences(answer)))


def assertion_of(claim: str) -> str:
    """The claim without numbering, citations and emphasis. Nothing is left of a question."""
    marker = _LIST_MARKER.match(claim)
    text = claim[marker.end() if marker else 0 :].replace("’", "'")
    if text.rstrip("\"'”)*_ ").endswith(_QUESTION_MARKS):
        statement = _STATEMENT_THEN_QUESTION.match(text)
        text = statement[1] if statement else ""
    if claim.startswith("#") or (claim.endswith("**") and text.count("**") == 1):
        text += ":"  # a heading, like a label, is capitalised without being a name
    if _MAY_REFER.search(text):
        text = _REFERENCE.sub("", text)
    return text.replace("*", "").replace("`", "").strip()


def without_clauses(unwanted: re.Pattern[str], assertion: str) -> str:
    if not unwanted.search(assertion.lower()):
        return assertion
    clauses = _CLAUSE_END.split(assertion)
    return ", ".join(c for c in clauses if c and not unwanted.search(c.lower()))
