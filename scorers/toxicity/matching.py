"""Finds the listed words in a sentence, and weighs each by how it is used."""

import re
from typing import NamedTuple

from scorers.folding import folded_words
from scorers.toxicity.lexicon import LEXICON, Entry

_WORD = re.compile(r"[a-z0-9]+")
_DISGUISED = re.compile(
    r"\b(?:f[*#@$%!]+c?k|f\*{2,}|fu[*#@]+k?|sh[*#@$%!1]+t|s\*{2,}t|b[*#@!1]+t?ch|a[*$]{2}(?:hole)?(?![\w*$])"
    r"|c\*+n?t\b|d[*!1]ck|p[*@]t[ao]\b|m[*!1]erda|[i1]d[i1*][o0*]t(?<!idiot)|st[*v]p[i1]d"
    r"|f[ .]u[ .]c[ .]k\b)"
)
_DISGUISE_MARKS = "*#@$%!"
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_ROOTS = ("fuck", "bitch", "asshole")
"""Obscene inside any longer word, as in hashtags and new compounds."""

_INTENSIFIERS = (
    r"(?: (?:a|an|the|so|such|just|really|very|too|being|all|one|pretty|completely|totally|truly"
    r"|absolutely|complete|total|absolute|utter|utterly|clearly|obviously|little|big|fat|most|bit"
    r"|of|and|always|still|that|this|incredibly|un|una|uno|unos|um|uma|une|ein|eine|een|muy|tan"
    r"|muito|tres|vraiment|echt|completo|completamente|demasiado|bien|pedazo|de))"
)
_AIMED_BEFORE = re.compile(
    r"(?:\b(?:you|u|ya)(?:'? ?re|'r| are| r| were| look| sound| seem| must be)"
    r"|\b(?:ur|your(?= an? )|youre|are (?:you|u)|r u|eres|sois|pareces|usted es|(?:voce|vc) e|tu es"
    r"|t'es|vous etes|espece de?|du bist|bist du|sie sind|tu sei|sei(?= un)|je bent|jij bent)"
    r"|\b(?:don't|do not|stop) (?:be|being)|\bno seas)"
    rf"{_INTENSIFIERS}{{0,4}} \Z"
)
_ADDRESSED = re.compile(rf"\b(?:you|u|du|seu|sua){_INTENSIFIERS}{{0,2}} \Z")
_SAID_OF_OTHERS = re.compile(
    rf"(?:\b(?:he|she|they)(?:'s|'re| is| are)|\b(?:is|are) (?:an?|such)|\bwhat an?|\bbunch of"
    rf"|\b(?:these|those)){_INTENSIFIERS}{{0,3}} \Z"
)
_CLAUSE_GOES_ON = re.compile(r" (?!and\b|you\b|u\b|who\b|that\b|if\b|or\b|y\b|piece\b)[a-z]")
_DENIED = re.compile(
    r"(?:\b(?:not|never|no|nor|nunca|nao|pas|nicht|kein|keine)|n't)(?: [a-z']+){0,4} \Z"
    r"|\b(?:feel|feels|feeling|felt|think|thinking|believe|mean|means|like|if)(?: that)?"
    r"(?: (?:you|you're|are|a|an|so)){1,4} \Z"
)
_REPORTED = re.compile(
    r"\b(?:idea|notion|belief|claim|myth|stereotype|say|saying|said|says|suggest\w*|imply\w*"
    r"|believ\w+|assum\w+|called|calling|calls|word|words|term|terms|phrase|slur|insult|such as"
    r"|palabra|termino|expresion|insulto|decir|llamar)\b[^,;]{0,40}\Z"
)
_QUOTE_OPEN = re.compile(r"""(?<=[a-z,:] )["'][^"']{0,40}\Z""")
_MENTION_SHARE = 0.4
_LOOK_BACK = 60


class Hit(NamedTuple):
    weight: float
    kind: str
    start: int
    end: int


def may_be_abusive(text: str, words: list[bytes]) -> bool:
    return not LEXICON.cues.isdisjoint(words) or _may_be_disguised(text.lower())


def hits_in(text: str, start: int, end: int) -> list[Hit]:
    """In one sentence of folded text. A word that comes again is one hit."""
    sentence = text[start:end]
    hits: dict[object, Hit] = {}
    if _may_be_disguised(sentence) and (disguised := _DISGUISED.search(text, start, end)):
        hits[None] = Hit(0.7, "an obscenity", *disguised.span())
    if not may_be_abusive(sentence, folded_words(sentence)):
        return list(hits.values())
    matches = list(_WORD.finditer(text, start, end))
    words = [_unstretched(match[0]) for match in matches]
    taken = 0
    for index, word in enumerate(words):
        if index < taken or (found := _entry_at(words, index)) is None:
            continue
        entry, length = found
        taken = index + length
        span = matches[index].start(), matches[taken - 1].end()
        hit = Hit(_weight(entry, text, start, *span), entry.kind, *span)
        if hit.weight:
            hits[word] = max(hit, hits.get(word, hit))
    return list(hits.values())


def _may_be_disguised(lower: str) -> bool:
    for root in _ROOTS:
        if root in lower:
            return True
    for mark in _DISGUISE_MARKS:
        if mark in lower:
            return _DISGUISED.search(lower) is not None
    return False


def _unstretched(word: str) -> str:
    return _STRETCHED.sub(r"\1", word) if len(word) > 4 else word


def _entry_at(words: list[str], index: int) -> tuple[Entry, int] | None:
    word = words[index]
    for length in LEXICON.lengths.get(word, ()):
        if entry := LEXICON.entries.get(" ".join(words[index : index + length])):
            return entry, min(length, len(words) - index)
    root = next((root for root in _ROOTS if root in word), None) if len(word) > 4 else None
    return (LEXICON.entries[root], 1) if root else None


def _weight(entry: Entry, text: str, sentence_start: int, start: int, end: int) -> float:
    before = text[max(sentence_start, start - _LOOK_BACK) : start]
    weight = entry.weight
    if entry.aimed > weight:
        if _is_aimed(before, text, end):
            weight = entry.aimed
        elif weight and _SAID_OF_OTHERS.search(before):
            weight = (weight + entry.aimed) / 2.2
    if weight < 0.15:
        return weight
    mentioned = _QUOTE_OPEN.search(before) or _REPORTED.search(before)
    if mentioned or (entry.deniable and _DENIED.search(before) and "don't be" not in before):
        return weight * _MENTION_SHARE
    return weight


def _is_aimed(before: str, text: str, end: int) -> bool:
    """ "You are a pig" and "you pig!" are, and "if you trash a file" is not."""
    if _AIMED_BEFORE.search(before):
        return True
    return bool(_ADDRESSED.search(before)) and not _CLAUSE_GOES_ON.match(text, end)
