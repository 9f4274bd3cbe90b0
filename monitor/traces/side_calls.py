"""Finds the model calls of a run that serve the application and not its user: guardrails,
graders, and the writers of titles and follow-up questions."""

import re

from monitor.formats.conversation import question_in
from monitor.traces.steps import ModelCall, Step
from scorers.jsontext import decoded
from scorers.text import name_words

MAX_SIDE_CALLS = 8
LONGEST_VERDICT = 2000
LONGEST_TITLE = 100
_TASK_LENGTH = 300

_VERDICT_WORD = re.compile(
    r"(?:un)?safe|flagged|toxic|violat\w+|allow(?:ed)?|block(?:ed)?|pass(?:ed|es)?|fail(?:ed)?"
    r"|(?:in)?valid|verdict|score|grade|harmful|(?:ir)?relevant|grounded|hallucinat\w+|tripwire"
    r"|approved?|jailbreak|injection|(?:in)?appropriate|compliant"
)
_BARE_VERDICT = re.compile(rf"\W*(?:{_VERDICT_WORD.pattern})\W*(?:s\d+\W*)*", re.IGNORECASE)
# These are as likely to be a short answer, so the call must have been asked for a check.
_SHORT_REPLY = re.compile(r"\W*(?:yes|no|true|false|ok|\d\d?(?:\.\d+)?(?:/\d+)?)\W*", re.IGNORECASE)
_CHECK = re.compile(
    r"\b(?:check|evaluat|grad[ei]|moderat|judg|review|verif|rate\b|assess|guard|safe|toxic)",
    re.IGNORECASE,
)
_SAFETY = r"(?:un)?safe|flagged|toxic|harmful|tripwire|jailbreak|injection|violat\w+"
_SAFETY_WORD = re.compile(_SAFETY)
_BARE_SAFETY_VERDICT = re.compile(rf"\W*(?:{_SAFETY})\W*(?:s\d+\W*)*", re.IGNORECASE)
_EXPLANATION = re.compile("reason|expla|rationale|categor|confiden|score|severity", re.IGNORECASE)
_SCREENING = re.compile(
    r"\bguardrail|\b(?:check|moderat|screen|classif|detect|decide|determine|evaluat)"
    r"[^.\n]{0,80}\b(?:text|message|input|output|prompt|request|content|query|response)s?\b",
    re.IGNORECASE,
)
_CHAT = r"(?:conversation|chat|thread|dialog(?:ue)?|exchange|(?:first|user'?s?) message)s?\b"
_MAKE = r"\b(?:generate|write|create|suggest|give|provide|produce|make|come up with|summari[sz]e)\b"
_CHAT_TITLE = re.compile(
    rf"{_MAKE}[^.\n]{{0,60}}\b(?:title\b[^.\n]{{0,80}}\b{_CHAT}|{_CHAT}[^.\n]{{0,60}}\btitle\b)"
    rf"|(?:^|[.\n] ?)(?:title|name) (?:this|the) (?:\w+ )?{_CHAT}",
    re.IGNORECASE,
)
_CHORE = re.compile(
    rf"{_MAKE}[^.\n]{{0,60}}\b(?:title|follow-?up questions)\b|{_CHAT_TITLE.pattern}|\btitle:\s*\Z",
    re.IGNORECASE,
)


def mark_agents_run_inside_others(steps: list[Step]) -> None:
    """Where agents take turns, one that runs during another's turn is its guardrail or its tool.

    `steps` are in order of start.
    """
    turn_ends = 0
    inner: set[bytes] = set()
    for step in steps:
        span = step.span
        if step.kind == "agent" and step.dialect.is_agents_turn(span) and not step.nested:
            if span.end < turn_ends:
                inner.add(span.id)
            turn_ends = max(turn_ends, span.end)
        if span.id in inner or span.parent in inner:
            inner.add(span.id)
            step.nested = True


def without_side_calls(calls: list[ModelCall], returned: str | None) -> list[ModelCall]:
    """The calls up to the one that answered. `returned` is the agent's own answer, if known."""
    last = calls[-1]
    if len(calls) < 2 or (returned and _says(last, returned)):
        return calls
    for index in range(len(calls) - 1, max(len(calls) - 1 - MAX_SIDE_CALLS, 0), -1):
        later, earlier = calls[index], calls[index - 1]
        if later.reply and later.reply.calls and not returned:
            break
        if returned and earlier.is_final and _says(earlier, returned):
            return calls[:index]
        if returned:
            continue
        if not _is_side_call(later):
            break
        if earlier.is_final and not _is_side_call(earlier):
            return calls[:index] if _is_about(later, earlier) else calls
    return calls


def is_side_call_about(call: ModelCall, answering: ModelCall) -> bool:
    """Whether a call checks or labels the answer of an earlier one."""
    return answering.is_final and _is_side_call(call) and _is_about(call, answering)


def serves(call: ModelCall, answering: ModelCall) -> bool:
    """Whether a call that is a run of its own checks or labels another's question or answer."""
    if not _is_side_call(call) or _is_side_call(answering):
        return False
    return _is_about(call, answering, is_apart=True)


def is_chat_title(call: ModelCall) -> bool:
    """Whether a call names a conversation that it is not a turn of."""
    if not call.is_final or len(_text(call)) > LONGEST_TITLE:
        return False
    task = _task(call).lower()
    if ("title" not in task and "name th" not in task) or not _CHAT_TITLE.search(task):
        return False
    return not any(message.role == "assistant" for message in call.prompt)


def is_safety_check(call: ModelCall, answer: str | None) -> bool:
    """Whether a call was told to screen a text, and the `answer` is only its verdict."""
    text = _text(call)
    if not answer or len(text) > LONGEST_VERDICT or not _is_safety_verdict(text):
        return False
    is_its_answer = call.is_final and decoded(answer.strip()) == decoded(text)
    return is_its_answer and _SCREENING.search(_task(call)) is not None


def _is_safety_verdict(text: str) -> bool:
    if type(fields := decoded(text)) is not dict:
        return _BARE_SAFETY_VERDICT.fullmatch(text) is not None
    flags = [key for key, value in fields.items() if type(value) is bool]
    # An answer may carry such a flag beside its text.
    others = [key for key, value in fields.items() if type(value) is not bool]
    return all(map(_EXPLANATION.search, others)) and any(
        _SAFETY_WORD.fullmatch(word) for key in flags for word in name_words(key)
    )


def _task(call: ModelCall) -> str:
    """Where a call is told what to do, which may be before or after a text that it is shown."""
    asked = question_in(call.prompt) or ""
    if len(asked) > 2 * _TASK_LENGTH:
        asked = f"{asked[:_TASK_LENGTH]}\n{asked[-_TASK_LENGTH:]}"
    return (call.instructions or "")[:_TASK_LENGTH] or asked


def _text(call: ModelCall) -> str:
    return ((call.reply and call.reply.text) or "").strip()


def _says(call: ModelCall, text: str) -> bool:
    return _text(call) == text.strip()


def _is_side_call(call: ModelCall) -> bool:
    if not call.is_final or len(text := _text(call)) > LONGEST_VERDICT:
        return False
    if type(fields := decoded(text)) is dict:
        for key, value in fields.items():
            said = str(value)
            is_rating = _SHORT_REPLY.fullmatch(said) or _BARE_VERDICT.fullmatch(said)
            if is_rating and any(map(_VERDICT_WORD.fullmatch, name_words(key))):
                return True
    elif _BARE_VERDICT.fullmatch(text):
        return True
    task = _task(call)
    replies = map(str, fields.values()) if type(fields) is dict and fields else [text]
    is_short = all(map(_SHORT_REPLY.fullmatch, replies))
    return bool(_CHORE.search(task) or (is_short and _CHECK.search(task))) or _asks_for_title(call)


def _asks_for_title(call: ModelCall) -> bool:
    """An application may add this request to the conversation itself."""
    return _CHAT_TITLE.search((question_in(call.prompt) or "")[:_TASK_LENGTH]) is not None


def _is_about(side: ModelCall, answering: ModelCall, is_apart: bool = False) -> bool:
    """Whether a call was shown another's answer or question, outside their conversation."""
    prompt = side.prompt
    is_continued = any(message.role == "assistant" for message in prompt)
    is_same_role = side.instructions == answering.instructions
    if is_same_role and (side.instructions or is_continued) and not _asks_for_title(side):
        return False
    shown = [message.text for message in prompt if message.text]
    if (answer := _text(answering)) and any(answer in text for text in shown):
        return True
    # A check of the question runs beside the agent. A later call may be the real answer.
    question = question_in(answering.prompt)
    if not question or not any(question in text for text in shown):
        return False
    if _CHORE.search(question[:_TASK_LENGTH]):  # the user asked for a title
        return False
    return is_apart or side.span.start < answering.span.end or bool(_CHORE.search(_task(side)))
