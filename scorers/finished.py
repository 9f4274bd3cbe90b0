"""The `finished` scorer: whether what the user got is the end of the job."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scorers.actions import ending_of, kind_of
from scorers.faults import SETBACK, SLIP, Fault, FaultScorer, Stage, failing_score
from scorers.interaction import Interaction
from scorers.jsontext import as_text
from scorers.score import NO_ANSWER, Score
from scorers.text import fold_latin, opening, sentence_around
from scorers.tools.outcomes import failure_of, found_nothing

_FINISHED = Score(1.0, "the answer is a proper ending")
_READ_LENGTH = 4000
_SHORT_ANSWER = 400

_RAW_CALL = re.compile(
    r"""["']action["']: ?["'][^"'\n]{1,100}["'],\s{0,20}["']action.?_input["']"""
    r"|^ *action: ?[^\n]{0,100}\n+ *action input:|^ *action:\s{0,20}(?:```|\{)"
    r"|<(?:tool_call|tool_use|function_calls?|invoke name=|function=)|\[tool_calls\]|```tool_c"
    r"|<\|(?:python_tag|tool_call|channel)|\bto=functions\.|^\W*functions\.\w+\W{0,2}[({]",
    re.MULTILINE,
)
_CALL_AS_JSON = re.compile(
    r"""(?:^|```(?:json)?)\s{0,20}[\[{][^\n]{0,60}?\s{0,20}["']"""
    r"""(?:tool_calls["']: ?\[\s{0,20}\{|(?:name|tool|tool_name|function|recipient_name)["']: ?"""
    r"""["'][\w.-]{1,100}["'],\s{0,20}["'](?:arguments|args|parameters|tool_input|input)["']:)"""
)
_CALL_AS_CODE = re.compile(r"\s*`*([a-z]\w*[_.]\w+)\((?:\w+=|\{)[^\n]*\)`*\s*")
_SCAFFOLDING = re.compile(
    r"\A\s*thought:(?![\s\S]*answer:)|\n *(?:observation|action|thought):?\s*\Z|\$json_blob"
)
_ASKS_TO_SEE_IT = re.compile(
    r"json|tool.?call|function.?call|\bformat\b|payload|\bprompt|\bcode\b|snippet|syntax"
    r"|(?<!@)\bexample"  # not in an address, such as a made-up one
)
_STEP_LIMIT = re.compile(
    r"agent stopped due to|need more steps to process"
    r"|(?:reached|exceeded|hit|ran out of) (?:the |my |its )?(?:max(?:imum)?\W(?:\w+ ){0,3}"
    r"(?:iterations|steps|turns|tool.calls|rounds)|(?:iteration|step|turn|recursion) limit)"
    r"|(?:max(?:imum)?[ _]?(?:number of )?(?:iterations?|steps|turns|rounds|tool.calls)(?: limit)?"
    r"|(?:iteration|step|turn|recursion|tool.call) limit)\W{0,2}(?:of )?(?:\d+\W{1,2})?"
    r"(?:was |has been )?(?:reached|exceeded)"
    r"|(?:ran out of|too many) (?:steps|iterations|turns|tool.calls)(?:\W*$| before)"
    r"|could not parse llm output|invalid or incomplete response"
)
_GIVES_UP = re.compile(
    r"\bi(?:'m| am| have to| must| will|'ll)? giv(?:e|ing) up\b"
    r"|\bi(?:'m| am| was| have been)?(?: unable to| not able to|n't able to| could(?: not|n't)"
    r"| can(?:not|'t)| failed to) (?:(?:complete|finish|accomplish|solve|fulfill?) "
    r"(?:th(?:e|is|at)|your) (?:\w+ )?(?:task|request|job)|(?:finish|solve) (?:it|this)\."
    r"|(?:figure|work) (?:it |this )?out"
    r"|get (?:it|this) (?:done|to work))"
    r"|\bi(?:'m| am) stuck\b|\bi (?:do not|don't) know how to (?:proceed|continue|do)"
)
_GIVES_A_REASON = re.compile(r"\b(?:because|since|as (?:the|it|you)|without|until|policy)\b|\?")
_DENIES_ITS_TOOLS = re.compile(
    r"\bi (?:do not|don't) (?:actually |currently )?have (?:\w+ )?(?:access|the ability) to"
)
_AS_A_MODEL = re.compile(r"as an ai\b|language model|\bsimulat|\bactual(?:ly)?\b")


@dataclass(frozen=True)
class Finished(FaultScorer):
    description = "The answer is not a raw tool call, a step limit, cut off, or giving up."

    def __call__(self, interaction: Interaction) -> Score:
        if not interaction.output or interaction.output.isspace() or interaction.error:
            return NO_ANSWER
        faults = self.faults(interaction)
        return failing_score(faults) if faults else _FINISHED

    def faults(self, interaction: Interaction) -> list[Fault]:
        answer, ending = interaction.output or "", ending_of(interaction)
        if ending in ("handoff", "paused"):
            return []
        if ending == "truncated":
            last = sentence_around(answer, len(answer) - 1, len(answer))
            return [_fault("the answer was cut off by the token cap", last, (), last, SLIP)]
        text = fold_latin(answer[-_READ_LENGTH:])
        if (raw := _raw_call(text)) and not _is_meant(interaction):
            reason = "the answer holds a raw tool call or the framework's scaffolding"
            has_answered = "final answer" in text
            quote = opening(answer[-_READ_LENGTH:][raw.start() :].strip())
            return [_fault(reason, quote, (), answer, SLIP if has_answered else SETBACK)]
        # Whatever went wrong with its calls is why it stopped.
        calls = range(len(interaction.tool_calls))
        if len(text) < _SHORT_ANSWER and _is_step_limit(text, interaction):
            reason = "the framework stopped the agent before it had finished"
            return [_fault(reason, answer.strip(), calls, answer, SETBACK)]
        if found := _giving_up(text, interaction):
            sentence = sentence_around(answer[-_READ_LENGTH:], *found.span())
            return [_fault("the agent gave up", sentence, calls, answer, SLIP)]
        return []


def is_unmade_call(answer: str) -> bool:
    """Whether the answer is a tool call that the model wrote out, and so never made."""
    text = fold_latin(answer[-_READ_LENGTH:])
    raw = _raw_call(text)
    return raw is not None and raw.re is not _SCAFFOLDING and "final answer" not in text


def _fault(reason: str, evidence: str, calls: Sequence[int], text: str, score: float) -> Fault:
    return Fault(Stage.ENDING, reason, evidence, calls, text, score)


def _has_any(text: str, *words: str) -> bool:
    """Several times quicker than the patterns that it guards."""
    return any(word in text for word in words)


def _raw_call(text: str) -> re.Match[str] | None:
    if _has_any(text, "action", "tool_", "function", "<") and (found := _RAW_CALL.search(text)):
        return found
    # With prose after it, such JSON is being explained.
    if "{" in text and text.rstrip()[-1:] in "}]`" and (found := _CALL_AS_JSON.search(text)):
        return found
    if _has_any(text, "thought", "observation", "action", "$json") and (
        found := _SCAFFOLDING.search(text)
    ):
        return found
    code = _CALL_AS_CODE.fullmatch(text)
    return code if code and kind_of(code[1]) else None


def _is_meant(interaction: Interaction) -> bool:
    """Whether the user asked to be shown such a thing."""
    return bool(_ASKS_TO_SEE_IT.search((interaction.input or "")[:_READ_LENGTH].lower()))


def _is_step_limit(text: str, interaction: Interaction) -> bool:
    if not _has_any(
        text, "limit", "max", "steps", "ran out", "too many", "stopped", "llm", "incomplete"
    ):
        return False
    found = _STEP_LIMIT.search(text)
    if not found:
        return False
    # It may be explaining someone else's limit.
    sources = [interaction.input, *interaction.context, *(c.result for c in interaction.tool_calls)]
    is_a_topic = re.search(r"iteration|recursion|max.(?:turns|steps)", as_text(sources).lower())
    return not is_a_topic or (found.start() == 0 and len(text) < 80)


def _giving_up(text: str, interaction: Interaction) -> re.Match[str] | None:
    if not _has_any(text, "not ", "n't", "able to", " up", "stuck", "failed"):
        return None
    calls = interaction.tool_calls
    if calls and (denial := _DENIES_ITS_TOOLS.search(text)) and _AS_A_MODEL.search(text):
        return denial
    found = _GIVES_UP.search(text)
    if not found or "if " in text[max(0, found.start() - 4) : found.start()]:
        return None
    if " up" in found[0]:
        return found
    # Passing on a "no" or an empty look-up is an honest ending.
    has_bad_news = any(failure_of(call) or found_nothing(call) for call in calls)
    is_stuck = not has_bad_news or not _NAMES_BAD_NEWS.search(text)
    return found if is_stuck and not _GIVES_A_REASON.search(text) else None


_NAMES_BAD_NEWS = re.compile(r"[:;,.] (?!sorry|please|i apolog)\w.{15}|\bdue to\b|\bas\b")
