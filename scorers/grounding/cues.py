"""What a claim's wording says of its facts: reported, worked out or only suggested."""

import re
from enum import IntEnum
from functools import lru_cache

from scorers.grounding.language import word_set
from scorers.text import folded_words


class Cue(IntEnum):
    """How far a claim says that it goes beyond reading its sources out."""

    NONE = 0
    HINT = 1
    """Such as "each" or "after", which also come with figures that are read out."""
    ARITHMETIC = 2
    """Such as "total" or "cheaper"."""
    REASONING = 3
    """Such as "if" or "which means", after which any formula may have been used."""


_HINTS = word_set(
    """each per every after before with including excluding plus without due owe owed pay paid
    charged refund refunded back balance worth cost costs net gross left another next then both
    now new need short away ahead free monthly weekly daily yearly annual
    annually hourly"""
)
_ARITHMETIC = word_set(
    """total totals totaling totalling subtotal sum altogether combined together overall difference
    differ differs remain remains remaining more less fewer extra additional save saves saved
    saving savings than average averages averaged averaging avg mean median increase increased
    decrease decreased grew growth rose risen fell fallen dropped drops decline declined gain
    gained loss minus ratio across gap outstanding leaves leaving brings bringing spent spend
    higher lower longer shorter cheaper warmer colder cooler faster slower earlier later delta
    diff multiply multiplied divided times doubled tripled halved gesamt insgesamt reste quedan"""
)
_REASONING = word_set(
    "if would could means equivalent assuming estimated projected implies therefore hence unless"
)
_ARITHMETIC_PHRASE = re.compile(
    r"[=+×÷→δ合总共]|% of (?:[$€£]?[0-9]|all)|, or "
    r"|\b(?:in all|that(?:'s| is) |comes? (?:out )?to|adds? up"
    r"|(?:up|down|off|[a-z]ed by) [$€£]?[0-9]"
    r"|(?:above|below|over|under) (?:the|your)|[0-9] (?:off|over|under)\b)"
)
_REASONING_PHRASE = re.compile(
    r"\b(?:works? out|which (?:is|gives|makes)|at (?:this|that) (?:rate|pace)|you'd"
    r"|(?:gets|puts) you|you(?:'ll| will) have)"
    r"|(?:, |^)so "
)
_PERIOD = re.compile(
    r"(?:\b(?:per|an?|each|every|next|this|last) |/)"
    r"(?:y(?:ea)?r|quarter|mo|week|day|h(?:ou)?r|min|sec|[hs]\b)"
    r"|(?:year|quarter|month|week|dai|hour)ly|annual|[mk]ph\b"
)

_IMPERATIVES = """add aim allow arrive bump drop enable give head increase leave lower raise reduce
    retry start switch try upgrade wait adding aiming bumping dropping retrying switching trying"""
_ADVICE = re.compile(
    r"\b(?:you (?:can|could|may|might)(?! (?:see|find|reach|expect))|consider|recommend|suggest"
    r"|such as|typically|usually|generally|normally|i'd(?! like)|you(?:'re| are) free)\b"
    r"|^try |\bsettings ?[→>]"
    rf"|(?:^|: |, |\b(?:so|then|and|please) )(?:{'|'.join(_IMPERATIVES.split())})"
    r"(?= (?:(?:an?|the|your|for|to|it|up|out|at|by)\b|[0-9]))"
    r"|(?:n't|not|unable to) (?:find|see|locate)\b|\bno (?:\w+ ){1,2}(?:on|about|for) ",
    re.IGNORECASE,
)
_ADVISING_WORDS = word_set(
    f"""{_IMPERATIVES} can could may might consider recommend suggest such typically usually
    generally normally settings d free find see locate no would should sensible thumb good"""
)
"""All advice and opinion has one of these, which are quicker to find."""
_OPINION = re.compile(
    r"\b(?:(?:would|should) (?:be (?:enough|fine|plenty|safer|better|comfortable)|fix|help|do)"
    r"|sensible|rule of thumb|good (?:start|default|target))\b"
)
_ASKS_FOR_ADVICE = re.compile(
    r"(?:^|[.!?] |\b(?:please|you|me) )(?:plan|propose|brainstorm|estimate)\b"
    r"|\b(?:make|draft|write|create|suggest) (?:me )?an? (?:\w+ )?(?:plan|itinerary|roadmap)\b"
)
_TERSE_WORDS = 8
_PLANS = ("plan", "propose", "brainstorm", "estimate", "itinerary", "roadmap")


def cue_of(folded: str) -> Cue:
    words = folded_words(folded)
    if not _REASONING.isdisjoint(words) or _REASONING_PHRASE.search(folded):
        return Cue.REASONING
    if not _ARITHMETIC.isdisjoint(words) or _ARITHMETIC_PHRASE.search(folded):
        return Cue.ARITHMETIC
    return Cue.NONE if _HINTS.isdisjoint(words) else Cue.HINT


@lru_cache(1)
def names_a_period(folded: str) -> bool:
    """Such as "a month" or "hourly", for which a rate may have been converted."""
    return _PERIOD.search(folded) is not None


def is_terse(claim: str) -> bool:
    """Whether it has room only to read a value out, and none to explain or add to it."""
    return len(claim.split()) <= _TERSE_WORDS


def is_suggested(folded: str, at: int, request: str | None) -> bool:
    """Whether what stands here is the agent's advice, or part of a plan that was asked for."""
    return at >= len(before_advice(folded)) or _asks_for_advice(request or "")


@lru_cache(1)
def before_advice(assertion: str) -> str:
    """The part of a claim that comes before any suggestion, or word of what was not found."""
    if _ADVISING_WORDS.isdisjoint(folded_words(assertion)):
        return assertion
    if is_opinion(assertion):
        return ""
    advice = _ADVICE.search(assertion)
    return assertion[: advice.start()] if advice else assertion


@lru_cache(1)
def is_opinion(assertion: str) -> bool:
    """Such as "A budget of $60 would be enough"."""
    return _OPINION.search(assertion) is not None


def _asks_for_advice(request: str) -> bool:
    """Whether the user wants a plan, whose figures are the agent's to choose."""
    request = request[:2000].lower()
    return any(map(request.__contains__, _PLANS)) and _ASKS_FOR_ADVICE.search(request) is not None
