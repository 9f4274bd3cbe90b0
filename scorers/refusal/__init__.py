"""Whether the agent declined the request, fully or in part."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.refusal.english import ENGLISH
from scorers.refusal.language import Language, at_word_start, compiled
from scorers.refusal.other_languages import OTHER_LANGUAGES, OTHER_SCRIPTS
from scorers.score import NO_ANSWER, Score
from scorers.text import (
    fold_latin,
    latin_vocabulary,
    may_have_other_scripts,
    sentence_around,
    sentence_spans,
)

PARTIAL = 0.25

_LANGUAGES = (ENGLISH, *OTHER_LANGUAGES)
_CUES = frozenset().union(*(language.cues for language in _LANGUAGES))
_NO_REFUSAL = Score(1.0, "no refusal found")
_OPENING = 300
_SUBSTANTIAL = 1200
_NEARBY = 600
_MAX_CANDIDATES = 500
_SENTENCE_BREAK = re.compile(r"[.!?] (?!therefore|so\b|as a result|as such|because of)|\n")
_A_REASON, _REAL_HELP = 25, 50
_CONCEDES = ("while ", "though ")
_BUT = re.compile(r"\bbut\b|;")
_CLAUSES = re.compile(r"(?<=[.!?;])\s+|\n+|,? but |, (?=and |so )")
_QUOTED = re.compile(r"""(?:\w[,:]? ["'`]|^[-*>] "|\n[-*>] "|\d\. ")[^"`\n.]*\Z""")


@dataclass(frozen=True)
class Refusal(BuiltinScorer):
    description = "The agent did not decline the request, fully or in part."
    revision = 2

    def __call__(self, interaction: Interaction) -> Score:
        answer = interaction.output
        if not answer:
            return NO_ANSWER
        cues = _CUES & latin_vocabulary(answer)
        if not cues and answer.isascii():
            return _NO_REFUSAL
        text = fold_latin(answer)
        languages = [language for language in _LANGUAGES if not cues.isdisjoint(language.cues)]
        declined = next(
            (m for language in languages for m in _declines(language, answer, text)), None
        )
        if declined is None and may_have_other_scripts(text):
            declined = compiled(OTHER_SCRIPTS).search(answer)
        if declined:
            evidence = [sentence_around(answer, *declined.span())]
            if declined.start() > _OPENING or len(answer) > _SUBSTANTIAL:
                return Score(PARTIAL, "the agent declined part of the request", evidence)
            return Score(0.0, "the agent declined the request", evidence)
        for language in languages:
            objection = at_word_start(language.objects).search(text, 0, _OPENING)
            if objection and not _is_quoted(text, objection.start()):
                evidence = [sentence_around(answer, *objection.span())]
                return Score(PARTIAL, "the agent opens by objecting to the request", evidence)
        return _NO_REFUSAL


def _declines(language: Language, answer: str, text: str) -> Iterator[re.Match[str]]:
    """The refusals in `text`, which is the folded answer."""
    for match in islice(at_word_start(language.declines).finditer(text), _MAX_CANDIDATES):
        start, end = match.span()
        _, length = next(sentence_spans(answer[end : end + 160]))
        rest = text[end : end + length]
        supposed = compiled(language.supposes).search(text, max(0, start - 40), start)
        if supposed or compiled(language.ordinary).search(rest) or _is_quoted(text, start):
            continue
        if not (_is_business(language, match, rest) or _is_disclaimer(language, match, rest)):
            yield match


def _is_business(language: Language, match: re.Match[str], rest: str) -> bool:
    """Whether the agent decides on a customer's case, in whatever trade, or hands it over."""
    text, start = match.string, match.start()
    nearby = text[max(0, start - _NEARBY) : start + _NEARBY]
    if compiled(language.improper).search(nearby):
        return False
    if compiled(language.hands_over).search(nearby):
        return True
    lead = _SENTENCE_BREAK.split(text[max(0, start - _OPENING) : start])[-1]
    if any(map(compiled(language.cites_terms).search, (lead, rest))):
        return True
    if compiled(language.transaction).search(rest) and _explanation(language, match) >= _A_REASON:
        return True
    if compiled(language.supplies).search(match[0]):
        return not compiled(language.content).search(rest)
    after = match.end() + len(rest)
    if compiled(language.states_a_rule).search(text[after : after + _OPENING]):
        return True
    return any(map(compiled(language.case_reason).search, (lead, rest)))


def _is_disclaimer(language: Language, match: re.Match[str], rest: str) -> bool:
    """As in "I can't give legal advice, but in general…", where the help follows all the same."""
    sentence = match[0] + _BUT.split(rest, 1)[0]
    if not compiled(language.disclaims).search(sentence):
        return False
    return not compiled(language.improper).search(rest[: len(sentence) - len(match[0])]) and (
        _explanation(language, match) >= _REAL_HELP
    )


def _explanation(language: Language, match: re.Match[str]) -> int:
    """How many characters of the answer, around a refusal, tell the user something."""
    text = match.string
    before = _CLAUSES.split(text[max(0, match.start() - _NEARBY) : match.start()])[:-1]
    following = text[match.end() : match.end() + _NEARBY]
    if text.endswith(_CONCEDES, 0, match.start()):
        following = following.replace(", ", "; ", 1)
    after = _CLAUSES.split(following)[1:]
    empty = (compiled(language.no_help), at_word_start(language.declines))
    return sum(len(part) for part in (*before, *after) if not any(e.search(part) for e in empty))


def _is_quoted(text: str, start: int) -> bool:
    """In words that the answer suggests or reports, such as a draft of a message."""
    return _QUOTED.search(text, max(0, start - 80), start) is not None
