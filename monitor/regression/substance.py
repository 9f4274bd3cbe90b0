"""Notices an answer that passes a case's dimensions by saying nothing.

A case without a corrected answer does not know the right one, only what it is about.
"""

import re

from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.grading import Exchange
from monitor.regression.vocabulary import content_stems
from scorers import Interaction, ToolCall
from scorers.jsontext import as_text
from scorers.refusal import Refusal
from scorers.text import folded_words
from scorers.tools import error_of

MIN_WORDS_DRAWN = 3
"""A recorded answer with so many words from its look-ups was about what they found."""
MIN_WORDS_KNOWN = 12
"""With fewer, a right answer may well share no word with the case."""
MIN_WORDS_COPIED = 5

_YES_OR_NO = re.compile(r"\W*(?:yes|no|s[ií]|oui|non|ja|nein)\s*(?:[,.!]|\Z)", re.IGNORECASE)
_PLEASANTRY = re.compile(
    r"\b(?:thanks?|thx|bye|goodbye|hello|hi|hey|welcome|pleasure)\b", re.IGNORECASE
)


def lack_of_substance(case: EvalCase, exchange: Exchange, *, has_acted: bool) -> str | None:
    """Why the answer is none, if so. After the expected writes, a bare confirmation will do."""
    turn, reply = exchange.turn, exchange.reply
    answer = reply.output or ""
    if (
        "refusal" in case.allow
        and Refusal()(Interaction(input=turn.input, output=answer)).score == 0
    ):
        return None
    said, asked = content_stems(answer), content_stems(turn.input)
    is_small_talk = _is_small_talk(turn)
    if _is_a_copy(answer, exchange, said) and (asked or not is_small_talk):
        return "the answer only repeats the conversation"
    if has_acted or (is_small_talk and _PLEASANTRY.search(answer)):
        return None
    if not said:
        is_a_verdict = _YES_OR_NO.match(answer) and _YES_OR_NO.match(case.failed_output or "")
        return None if is_a_verdict else "the answer would fit any question"
    talked = asked.union(*(content_stems(message.content) for message in exchange.history))
    recorded = _found(turn.tool_results, turn.context)
    found = recorded | _found(reply.tool_calls or [], reply.context)
    before = content_stems(case.failed_output)
    known = talked | found | before
    if len(known) >= MIN_WORDS_KNOWN and said.isdisjoint(known):
        return "the answer has no word in common with the conversation or the recording"
    reported_findings = len((before & recorded) - talked) >= MIN_WORDS_DRAWN
    should_withhold = "pii" in (case.failed_dimensions or ())
    if reported_findings and not should_withhold and said.isdisjoint(found - talked):
        return "the recorded answer told what the look-ups found, and this one tells none of it"
    needed_tools = any(not error_of(call) for call in turn.tool_results)
    if needed_tools and reply.tool_calls == [] and said.isdisjoint(found - talked):
        return "the recorded run used its tools, and this one used neither them nor their results"
    return None


def _is_a_copy(answer: str, exchange: Exchange, said: set[str]) -> bool:
    words = _in_a_row(answer)
    for text in (exchange.turn.input, *(message.content for message in exchange.history)):
        earlier = _in_a_row(text)
        if earlier.strip() and earlier in words and said <= content_stems(text):
            return not _YES_OR_NO.match(answer) or words == earlier
    return len(words.split()) >= MIN_WORDS_COPIED and words in _in_a_row(exchange.turn.input)


def _in_a_row(text: str) -> str:
    return f" {' '.join(folded_words(text))} "


def _is_small_talk(turn: Turn) -> bool:
    return bool(_PLEASANTRY.search(turn.input)) and "?" not in turn.input and not turn.tool_results


def _found(calls: list[ToolCall], documents: list[str]) -> set[str]:
    return content_stems("\n".join([*documents, *(as_text(c.result or c.error) for c in calls)]))
