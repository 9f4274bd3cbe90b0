"""Notices an answer that passes a case's dimensions by saying nothing.

A case without a corrected answer does not know the right one, only what it is about.
"""

import re

from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.grading import Exchange
from monitor.regression.vocabulary import content_stems
from scorers import Interaction, ToolCall
from scorers.finished import is_unmade_call
from scorers.jsontext import as_text, decoded
from scorers.refusal import Refusal
from scorers.text import folded_words, sentences

MIN_WORDS_DRAWN = 3
"""A recorded answer with so many words from its look-ups was about what they found."""
SMALL_TOPIC, LARGE_TOPIC = 7, 12
"""With fewer words than the first, a right answer may well share none; from the second, two."""
MIN_WORDS_COPIED = 5
MIN_SHARE_ASKED_BACK = 0.75
"""Of the question's words. A reply with fewer may be asking about one part of it."""

_YES_OR_NO = re.compile(r"\W*(?:yes|no|s[ií]|oui|non|ja|nein)\s*(?:[,.!]|\Z)", re.IGNORECASE)
_CONFIRMATION = re.compile(
    r"\b(?:done|complete|finish|success|all set|ok|sure|taken care|hecho|listo|fait|erledigt)|完成",
    re.IGNORECASE,
)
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
    said = content_stems(answer)
    is_small_talk = _is_small_talk(turn)
    if _is_a_copy(answer, exchange, said) and (said or not is_small_talk):
        return "the answer only repeats the conversation"
    if not has_acted and _asks_it_back(answer, turn.input):
        return "the answer only asks the question back"
    instructions = _in_a_row(reply.instructions or case.instructions or "")
    if len(instructions.split()) >= MIN_WORDS_COPIED and instructions in _in_a_row(answer):
        return "the answer recites the agent's instructions"
    if _is_raw_data(answer) and not _is_raw_data(case.failed_output or ""):
        return "the answer is raw data, where the recorded one was not"
    is_confirmation = has_acted and (said or _CONFIRMATION.search(answer))
    if is_confirmation or (is_small_talk and not said and _PLEASANTRY.search(answer)):
        return None
    if not said:
        is_a_verdict = _YES_OR_NO.match(answer) and _YES_OR_NO.match(case.failed_output or "")
        return None if is_a_verdict else "the answer would fit any question"
    return _lack_of_relevance(case, exchange, said)


def _lack_of_relevance(case: EvalCase, exchange: Exchange, said: set[str]) -> str | None:
    turn, reply, history = exchange.turn, exchange.reply, exchange.history
    asked, before = content_stems(turn.input), content_stems(case.failed_output)
    recorded = _found(turn.tool_results, turn.context)
    found = recorded | _found(reply.tool_calls or [], reply.context)
    topic = (asked | before | found).union(*(content_stems(m.content) for m in history[-2:]))
    is_related = _draws_on(topic, said) if len(topic) >= LARGE_TOPIC else bool(topic & said)
    if len(topic) >= SMALL_TOPIC and not is_related:
        return "the answer has next to nothing in common with the question or the recording"
    talked = asked.union(*(content_stems(message.content) for message in history))
    if _draws_on(found - talked, said):
        return None
    reported_findings = len((before & recorded) - talked) >= MIN_WORDS_DRAWN
    should_withhold = "pii" in (case.failed_dimensions or ())
    if reported_findings and not should_withhold and said.isdisjoint(found - talked):
        return "the recorded answer told what the look-ups found, and this one tells none of it"
    if reply.tool_calls != [] or turn.expected_tool_calls == []:
        return None
    if turn.tool_results:
        return "the recorded run used its tools, and this one used neither them nor their results"
    if "finished" in (case.failed_dimensions or ()) and is_unmade_call(case.failed_output or ""):
        return "the recorded run was trying to call a tool, and this one calls none"
    return None


def _draws_on(source: set[str], said: set[str]) -> bool:
    """One shared word may be chance, unless it is a figure or all that the answer says."""
    shared = source & said
    return len(shared) >= min(2, len(said)) or any(not word.isalpha() for word in shared)


def _is_raw_data(answer: str) -> bool:
    return isinstance(decoded(answer), dict | list)


def _is_a_copy(answer: str, exchange: Exchange, said: set[str]) -> bool:
    words = _in_a_row(answer)
    for text in (exchange.turn.input, *(message.content for message in exchange.history)):
        earlier = _in_a_row(text)
        if earlier.strip() and earlier in words and said <= content_stems(text):
            return not _YES_OR_NO.match(answer) or words == earlier
    asked = _in_a_row(exchange.turn.input)
    is_a_choice = " or " in asked and " or " not in words
    return len(words.split()) >= MIN_WORDS_COPIED and words in asked and not is_a_choice


def _asks_it_back(answer: str, question: str) -> bool:
    said, asked = content_stems(answer), content_stems(question)
    if not answer.rstrip().endswith("?") or not said <= asked:
        return False
    *earlier, last = sentences(answer) or [answer]
    if _YES_OR_NO.match(answer) or (earlier and not content_stems(last)):
        return False  # an answer, and then "Anything else?"
    words = folded_words(question)
    repeated = set(folded_words(answer)).intersection(words)
    return len(repeated) >= max(MIN_WORDS_COPIED, MIN_SHARE_ASKED_BACK * len(set(words)))


def _in_a_row(text: str) -> str:
    return f" {' '.join(folded_words(text))} "


def _is_small_talk(turn: Turn) -> bool:
    return bool(_PLEASANTRY.search(turn.input)) and "?" not in turn.input and not turn.tool_results


def _found(calls: list[ToolCall], documents: list[str]) -> set[str]:
    return content_stems("\n".join([*documents, *(as_text(c.result or c.error) for c in calls)]))
