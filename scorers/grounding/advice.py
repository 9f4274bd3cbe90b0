"""Tells what an agent suggests, or knows in general, from what it reports of its results."""

import re

_ADVICE = re.compile(
    r"\b(?:you (?:can|could|may|might)(?! (?:see|find|reach|expect))|consider|recommend|suggest"
    r"|such as|typically|usually|generally|normally|i'd(?! like)|you(?:'re| are) free)\b"
    r"|(?:^|: )(?:add|aim|bump|drop|enable|increase|lower|raise|reduce|retry|switch|try|upgrade)"
    r"(?:ping|ing)?(?= (?:an?|the|your|for|to|it)\b)"
    r"|(?:n't|not|unable to) (?:find|see|locate)\b|\bno (?:\w+ ){1,2}(?:on|about|for) ",
    re.IGNORECASE,
)
_OPINION = re.compile(
    r"\b(?:(?:would|should) (?:be (?:enough|fine|plenty|safer|better|comfortable)|fix|help|do)"
    r"|sensible|rule of thumb|good (?:start|default|target))\b"
)
_ASKS_FOR_ADVICE = re.compile(
    r"(?:^|[.!?] |\b(?:please|you|me) )(?:plan|propose|brainstorm|estimate)\b"
    r"|\b(?:make|draft|write|create|suggest) (?:me )?an? (?:\w+ )?(?:plan|itinerary|roadmap)\b",
    re.IGNORECASE,
)


def before_advice(assertion: str) -> str:
    """The part of a claim that comes before any suggestion, or word of what was not found."""
    if is_opinion(assertion):
        return ""
    advice = _ADVICE.search(assertion)
    return assertion[: advice.start()] if advice else assertion


def is_opinion(assertion: str) -> bool:
    """Such as "A budget of $60 would be enough"."""
    return _OPINION.search(assertion) is not None


def asks_for_advice(request: str) -> bool:
    """Whether the user wants a plan, whose figures are the agent's to choose."""
    return _ASKS_FOR_ADVICE.search(request[:2000]) is not None
