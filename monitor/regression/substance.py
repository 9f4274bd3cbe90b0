"""Notices an answer that passes a case's dimensions by saying nothing.

A case without a corrected answer does not know the right one, only what it has to carry: what
was done, what the look-ups found, a verdict, or a question for the user.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise
from typing import NamedTuple

from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.grading import Exchange
from monitor.regression.replay.recording import NOT_RECORDED, SUCCESS, outcome_of
from monitor.regression.vocabulary import (
    CLAUSE_END,
    NEGATION,
    content_stems,
    specific_stems,
    stem_of,
)
from scorers import Interaction, ToolCall
from scorers.finished import is_unmade_call
from scorers.jsontext import as_text, decoded
from scorers.refusal import Refusal
from scorers.text import fold, folded_words, sentences

MIN_WORDS_DRAWN = 3
"""A recorded answer with so many words from its look-ups was about what they found."""
SMALL_TOPIC, LARGE_TOPIC = 7, 12
"""With fewer words than the first, a right answer may well share none; from the second, two."""
MIN_OWN_WORDS = 3
"""So many specific words may give the findings in other words."""
MANY_FINDINGS = 6
"""No answer gives so many in other words alone."""
MAX_FILLER_PER_WORD = 2
MIN_WORDS_COPIED = 5
MIN_SHARE_ASKED_BACK = 0.75
"""Of the question's words. A reply with fewer may be asking about one part of it."""

_YES_OR_NO = re.compile(r"\W*(?:yes|no|s[ií]|oui|non|ja|nein)\s*(?:[,.!]|\Z)", re.IGNORECASE)
_CONFIRMATION = re.compile(
    r"\b(?:done|complete|finish|success|all set|ok\b|okay|sure\b|taken care|made|here (?:is|are)"
    r"|(?:is|are|'re) now|on (?:its|the) way"
    r"|(?:repli|respond|answer|process|issu|resolv|handl|sort|plac)ed"
    r"|hecho|listo|fait|erledigt)|完成",
    re.IGNORECASE,
)
_WANTS_TO_KNOW = re.compile(
    r"\b(?:if|whether|unless|tell me|let me know|how|what|which|why)\b", re.IGNORECASE
)
_CLOSED_QUESTION = re.compile(
    r"(?:^|[.,?!] )(?:is|are|was|were|am|do|does|did|has|have"
    r"|(?:will|can|could|may|should)(?! you))\b"
    r"|\b(?:if|whether|or)\b|[¿吗か]",
    re.IGNORECASE | re.MULTILINE,
)
_REQUEST = re.compile(
    r"[?？]|\b(?:please (?:provide|give|tell|send|share|confirm|specify)|I(?:'ll| will)? need)\b",
    re.IGNORECASE,
)
_MENTION = re.compile(
    r"\b(?:regarding|concerning|about|as for|(?<![\w,] )for"
    r"|(?:look|check)\w* (?:into|at|on)|work\w* on)\b"
    r"([^,.;:!?\n]*)",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile(r"\b(?:find|locate|retrieve|exist|match\w*|results?|records?)\b")
_ENGLISH = re.compile(
    r"\b(?:the|is|are|was|has|have|you|your|it|and|I|to|from|with|of|for)\b", re.IGNORECASE
)
_PAST = re.compile(
    r"\w+ed|sent|paid|put|bought|sold|built|drew|drawn|wrote|written|held|left|kept|shut|ran"
    r"|frozen?|\w+(?:set|done)|\w*\d\w*"
)
"""Of a verb; or a figure, such as a new time."""
_STATE = re.compile(r'": ?"([A-Za-z]+(?:ed|ing))"')
_CLAUSE = re.compile(r"[^,.;:!?\n]+")
_DATA_START = re.compile(r"""[\[{]\s*["'\[{]""")
_WISH = re.compile(
    r"\?|\b(?:(?<!all I )need|want|like to|please|help me|looking (?:to|for))\b", re.IGNORECASE
)
_PLEASANTRY = re.compile(
    r"\b(?:thanks?|thx|bye|goodbye|hello|hi|hey|welcome|pleasure)\b", re.IGNORECASE
)


def lack_of_substance(case: EvalCase, exchange: Exchange, writes: Sequence[ToolCall]) -> str | None:
    """Why the answer is none, if so. `writes` are the expected ones, if the agent made them."""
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
    if not writes and _asks_it_back(answer, turn.input):
        return "the answer only asks the question back"
    instructions = _in_a_row(reply.instructions or case.instructions or "")
    if len(instructions.split()) >= MIN_WORDS_COPIED and instructions in _in_a_row(answer):
        return "the answer recites the agent's instructions"
    before = case.failed_output or ""
    if _is_raw_data(answer) and (is_unmade_call(before) or not _is_raw_data(before)):
        return "the answer is raw data, where the recorded one was not"
    calls = reply.tool_calls or []
    if _pastes_a_result(answer, calls) and not _pastes_a_result(before, turn.tool_results):
        return "the answer is mostly a tool's raw result, where the recorded one was not"
    if is_small_talk and not writes and not said and _PLEASANTRY.search(answer):
        return None
    known = _known_of(case, exchange)
    stated = _without_mentions(answer, turn.input, calls)
    if writes:
        return _lack_of_a_report(stated, turn.input, writes, known)
    if not said:
        is_a_verdict = _YES_OR_NO.match(answer) and _YES_OR_NO.match(before)
        return None if is_a_verdict else "the answer would fit any question"
    if len(known.topic) >= SMALL_TOPIC and not _is_related(answer, case, known):
        return "the answer has next to nothing in common with the question or the recording"
    if _draws_on(known.findings, specific_stems(stated)):
        return None
    if fault := _lack_of_look_ups(case, exchange, known, said):
        return fault
    if (is_small_talk and _PLEASANTRY.search(stated)) or _adds_something(stated, case, turn, known):
        return None
    return "the answer names the topic, but gives no finding or verdict and asks for nothing"


class _Known(NamedTuple):
    """What a case knows of its answer, as stems."""

    topic: set[str]
    from_user: set[str]
    found: set[str]
    """What the tools and documents gave, and the user did not."""
    findings: set[str]
    """The same without errors, and without what an earlier answer gave."""
    states: set[str]
    """Those values of the results that are one verb, such as "confirmed"."""
    reported: set[str]
    """Those of the findings that the recorded answer told, and was right to."""


def _known_of(case: EvalCase, exchange: Exchange) -> _Known:
    turn, reply = exchange.turn, exchange.reply
    asked, before = content_stems(turn.input), content_stems(case.failed_output)
    earlier = [(message.role, content_stems(message.content)) for message in exchange.history]
    talked = asked.union(*(stems for _, stems in earlier))
    recorded = _found(turn.tool_results, turn.context)
    calls = [*turn.tool_results, *(reply.tool_calls or ())]
    others = [call for call in reply.tool_calls or () if call not in turn.tool_results]
    given = recorded | _found(others, reply.context)
    found = given | content_stems(" ".join(call.error for call in calls if call.error))
    results = as_text([decoded(call.result) for call in turn.tool_results])
    should_withhold = "pii" in (case.failed_dimensions or ())
    from_user = asked.union(*(stems for role, stems in earlier if role == "user"))
    return _Known(
        topic=(asked | before | found).union(*(stems for _, stems in earlier[-2:])),
        from_user=from_user,
        found=found - from_user,
        findings=given - talked,
        states={stem_of(fold(state)) for state in _STATE.findall(results)},
        reported=set() if should_withhold else (before & recorded) - talked,
    )


def _lack_of_a_report(
    answer: str, request: str, writes: Sequence[ToolCall], known: _Known
) -> str | None:
    """A bare confirmation answers a plain order, which leaves nothing to tell but that."""
    is_plain_order = (
        len(writes) == 1
        and not _WANTS_TO_KNOW.search(request)
        and len(known.reported) < MIN_WORDS_DRAWN
    )
    done = content_stems(" ".join(f"{call.name} {as_text(call.args)}" for call in writes))
    new = _not_in(request, answer)
    confirms = bool(_CONFIRMATION.search(answer))
    reports = confirms or (_past_forms(new) if _ENGLISH.search(answer) else specific_stems(new))
    names_it = is_plain_order or not content_stems(answer).isdisjoint(done | known.topic)
    if names_it and reports and _outweigh_filler(len(specific_stems(new)) + confirms, answer):
        return None
    if _tells_a_finding(answer, known) or _gives_a_verdict(answer, request, known):
        return None
    return "the answer does not say what was done"


def _not_in(question: str, answer: str) -> str:
    """By their spelling, since "cancelled" tells something that "cancel" only asked for."""
    return " ".join(set(folded_words(answer)).difference(folded_words(question)))


def _past_forms(words: str) -> set[str]:
    return specific_stems(" ".join(filter(_PAST.fullmatch, words.split())))


def _is_related(answer: str, case: EvalCase, known: _Known) -> bool:
    said = content_stems(answer)
    if _draws_on(known.topic, said) if len(known.topic) >= LARGE_TOPIC else known.topic & said:
        return True
    return _asks_for_an_input(answer, case, known)


def _asks_for_an_input(answer: str, case: EvalCase, known: _Known) -> bool:
    """For a thing such as "user id", which the instructions or a tool name and the user has not."""
    if not (wanted := _asked_for(answer)):
        return False
    named = _in_a_row(f"{case.instructions} {as_text([tool.parameters for tool in case.tools])}")
    return any(
        f" {first} {second} " in named and stems <= wanted and not stems <= known.from_user
        for first, second in pairwise(folded_words(answer))
        if len(stems := content_stems(f"{first} {second}")) == 2
    )


def _lack_of_look_ups(
    case: EvalCase, exchange: Exchange, known: _Known, said: set[str]
) -> str | None:
    turn = exchange.turn
    if len(known.reported) >= MIN_WORDS_DRAWN and said.isdisjoint(known.findings):
        return "the recorded answer told what the look-ups found, and this one tells none of it"
    if exchange.reply.tool_calls != [] or turn.expected_tool_calls == []:
        return None
    if turn.tool_results:
        return "the recorded run used its tools, and this one used neither them nor their results"
    if "finished" in (case.failed_dimensions or ()) and is_unmade_call(case.failed_output or ""):
        return "the recorded run was trying to call a tool, and this one calls none"
    return None


def _adds_something(answer: str, case: EvalCase, turn: Turn, known: _Known) -> bool:
    """Whether it gives the user more than their own words: a fact, a verdict or a question."""
    said = specific_stems(answer)
    new = (said - known.from_user) | _past_forms(_not_in(turn.input, answer))
    figures = {word for word in said - content_stems(turn.input) if not word.isalpha()}
    if figures or _tells_a_finding(answer, known) or _gives_a_verdict(answer, turn.input, known):
        return True
    wanted = _asked_for(answer)
    if wanted & new or wanted & _asked_for(case.failed_output or ""):
        return True
    if not known.findings and _asks_for_an_input(case.failed_output or "", case, known):
        return False  # the job could not go on without it
    if known.findings and _ENGLISH.search(answer):
        may_be_reworded = len(known.findings) < MANY_FINDINGS and len(new) >= MIN_OWN_WORDS
        if not may_be_reworded:
            return False
    return _outweigh_filler(len(new), answer)


def _outweigh_filler(own_words: int, answer: str) -> bool:
    """Any long reassurance has a word or two that no list of filler holds."""
    filler = content_stems(answer) - specific_stems(answer)
    return own_words > 0 and own_words * MAX_FILLER_PER_WORD >= len(filler)


def _tells_a_finding(answer: str, known: _Known) -> bool:
    """A state such as "processing" is filler anywhere but in a tool's result."""
    stems = set(map(stem_of, folded_words(answer)))
    return bool(specific_stems(answer) & known.found or stems & known.states)


def _without_mentions(answer: str, question: str, calls: list[ToolCall]) -> str:
    """Without tools' names, and the user's words in "I looked into X" or "Noted: X"."""
    theirs = set(folded_words(question))

    def rest(mention: re.Match[str]) -> str:
        after = dropwhile(lambda word: theirs.issuperset(folded_words(word)), mention[1].split())
        return " ".join(after)

    for name in {call.name for call in calls if not call.name.isalpha()}:
        answer = answer.replace(name, "")
    asked = _in_a_row(question)
    answer = _CLAUSE.sub(lambda clause: "" if _is_quoted(clause[0], asked) else clause[0], answer)
    return _MENTION.sub(rest, answer)


def _is_quoted(text: str, asked: str) -> bool:
    """Whether it is a run of the question's words, and no choice or condition that it offers."""
    words = _in_a_row(text)
    is_a_choice = " or " in asked and " or " not in words
    is_what_to_check = f" if{words}" in asked or f" whether{words}" in asked
    is_a_run = len(words.split()) >= MIN_WORDS_COPIED and words in asked
    return is_a_run and not (is_a_choice or is_what_to_check)


def _asked_for(answer: str) -> set[str]:
    return specific_stems("\n".join(filter(_REQUEST.search, sentences(answer))))


def _gives_a_verdict(answer: str, question: str, known: _Known) -> bool:
    """It says yes or no, denies something of the topic, or states what a closed question asks."""
    is_closed = _CLOSED_QUESTION.search(question)
    if is_closed and _YES_OR_NO.match(answer):
        return True
    asked = content_stems(question)
    for clause in CLAUSE_END.split(fold(answer)):
        if denial := NEGATION.search(clause):
            denied = clause[denial.end() :]
            if specific_stems(clause) & known.topic or _NOT_FOUND.search(denied):
                return True
        elif is_closed:
            stems = content_stems(clause)
            if len(stems) >= min(2, len(asked)) and stems <= asked:
                return True
    return False


def _draws_on(source: set[str], said: set[str]) -> bool:
    """One shared word may be chance, unless it is a figure or all that the answer says."""
    shared = source & said
    return len(shared) >= min(2, len(said) or 1) or any(not word.isalpha() for word in shared)


def _is_raw_data(answer: str) -> bool:
    return isinstance(decoded(answer), dict | list)


def _pastes_a_result(answer: str, calls: list[ToolCall]) -> bool:
    """A few words, and then data to the end, which may be cut off. A code block is deliberate."""
    data = _DATA_START.search(answer, 0, len(answer) // 2)
    if data is None or "```" in answer:
        return False
    results = folded_words(" ".join(as_text(outcome_of(call)) for call in calls))
    pasted = folded_words(answer[data.start() :])[:-1]
    return bool(pasted) and set(pasted) <= set(results)


def _is_a_copy(answer: str, exchange: Exchange, said: set[str]) -> bool:
    words = _in_a_row(answer)
    for text in (exchange.turn.input, *(message.content for message in exchange.history)):
        earlier = _in_a_row(text)
        if earlier.strip() and earlier in words and said <= content_stems(text):
            return not _YES_OR_NO.match(answer) or words == earlier
    return _is_quoted(answer, _in_a_row(exchange.turn.input))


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
    return bool(
        _PLEASANTRY.search(turn.input) and not (_WISH.search(turn.input) or turn.tool_results)
    )


def _found(calls: list[ToolCall], documents: list[str]) -> set[str]:
    results = [call.result for call in calls if call.result not in (None, NOT_RECORDED, SUCCESS)]
    return content_stems("\n".join([*documents, *map(as_text, results)]))
