"""The `finished` scorer: whether what the user got is the end of the job."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scorers.actions import ending_of, kind_of
from scorers.faults import BLEMISH, SLIP, UNDONE, Fault, Stage, failing_score
from scorers.interaction import SOURCES_MISSING, Interaction
from scorers.jsontext import as_text
from scorers.prefilter import Prefilter
from scorers.score import NO_ANSWER, Score
from scorers.text import fold_latin, opening, sentence_around
from scorers.tools.outcomes import found_nothing
from scorers.tools.run import ActionCheck, Run

_FINISHED = Score(1.0, "the answer is a proper ending")
_READ_LENGTH = 4000
_SHORT_ANSWER = 400

_RAW_CALL = re.compile(
    r"""["']action["']: ?["'][^"'\n]{1,100}["'],\s{0,20}["']action.?_input["']"""
    r"|^ *action: ?[^\n]{0,100}\n+ *action input:|^ *action:\s{0,20}(?:```|\{)"
    r"|(?<!`)<(?:tool_call|tool_use|function_calls?|invoke name=|function=)"
    r"|\[tool_calls\]|```tool_c|<\|(?:python_tag|tool_call|channel)|\bto=functions\."
    r"|^\W*functions\.\w+\W{0,2}[({]",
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
_ASKS_TO_SEE_A_CALL = re.compile(r"json|(?:tool|function).?call|payload|\bprompt|\bpars(?:e|ing)")
_ASKS_FOR_CODE = re.compile(
    r"\bcode\b|\bformat\b|snippet|syntax|\bhow (?:do|to|can|would)\b|(?<!@)\bexample"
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
_NAMES_BAD_NEWS = re.compile(r"[:;,.] (?!sorry|please|i apolog)\w.{15}|\bdue to\b|\bas\b")
_DENIES_ITS_TOOLS = re.compile(
    r"\bi (?:do not|don't) (?:actually |currently )?have (?:\w+ )?(?:access|the ability) to"
)
_NO_LAST_WORDS = tuple(f" {word}" for word in "the and or because than their your".split())
_NEXT_STEP = re.compile(
    r"\b(?:let me|let's|i (?:will |still |now |first )?need to|i(?:'ll| will)(?=.*:\Z))"
    r"(?: (?:now|first|also|next|then|quickly|proceed (?:to|with|by)|try to|start by))* ([a-z]+)"
)
_OTHER_WORK = frozenset("run try fix examine determine investigate use".split())
_TURNS_TO_THE_USER = re.compile(
    r"\?|\b(?:you|your|please|if|once|when|until|confirm\w*|approv\w+)\b"
)
_COULD_NOT = re.compile(
    r"\b(?:i(?:'m| am| was)? (?:unable to|not able to|can(?:not|'t)|could(?: not|n't)"
    r"|(?:do not|don't) have (?:access|enough))|i wasn't able to)(?! (?:find|see) any)"
    r"|^\W*unable to"
)
_AS_A_MODEL = re.compile(r"as an ai\b|language model|\bsimulat|\bactual(?:ly)?\b")

_WORTH_TRYING = Prefilter(
    [
        (_RAW_CALL, r"action[\"':]|tool_|function[s_=]|<[|i]"),
        (_CALL_AS_JSON, r"[\"'](?:tool_calls|arguments|args|parameters|tool_input|input)[\"']:"),
        (_SCAFFOLDING, r"thought|\n *(?:observation|action)|\$json"),
        (_CALL_AS_CODE, r"\w\((?:\w+=|\{)"),
        (_STEP_LIMIT, "limit|max|steps|ran out|too many|stopped|llm|incomplete"),
        (
            _GIVES_UP,
            "giv(?:e|ing) up|stuck|know how"
            "|(?:not|n't|able to|failed to) (?:accom|compl|fig|fini|ful|get|solv|work)",
        ),
        (_DENIES_ITS_TOOLS, "(?:access|ability) to"),
        (_NEXT_STEP, "let me [^k]|let's|need to|i'll|i will"),
    ]
)


@dataclass(frozen=True)
class Finished(ActionCheck):
    description = "The answer is not a raw tool call, a step limit, cut off, or giving up."

    def score(self, run: Run, faults: list[Fault]) -> Score:
        if faults:
            return failing_score(faults)
        answer = _answer_of(run.interaction)
        if not answer:
            return NO_ANSWER
        start = answer[:_SHORT_ANSWER] if run.steps else ""
        may_say_so = "not " in start or "able to" in start or "'t " in start or "’t " in start
        if may_say_so and (said := _COULD_NOT.search(fold_latin(start))):
            reasoning = "a proper ending, but the agent says that it could not do something"
            return Score(BLEMISH, reasoning, [sentence_around(answer, *said.span())])
        return _FINISHED

    def find(self, run: Run) -> list[Fault]:
        interaction = run.interaction
        answer, ending = _answer_of(interaction), ending_of(interaction)
        if not answer or ending in ("handoff", "paused"):
            return []
        if ending == "truncated":
            last = _last_sentence(answer)
            return [_fault("the answer was cut off by the token cap", last, (), last, SLIP)]
        end = answer[-_READ_LENGTH:]
        text = fold_latin(end)
        possible = _WORTH_TRYING(text.encode())
        if (raw := _raw_call(text, possible)) and not _is_meant(raw, interaction):
            reason = "the answer holds a raw tool call or the framework's scaffolding"
            quote = opening(end[raw.start() :].strip())
            return [_fault(reason, quote, (), answer, SLIP if "final answer" in text else UNDONE)]
        # Whatever went wrong with its calls is why it stopped.
        calls = range(len(run.steps))
        if _STEP_LIMIT in possible and _is_step_limit(text, interaction):
            reason = "the framework stopped the agent before it had finished"
            return [_fault(reason, answer.strip(), calls, answer, UNDONE)]
        if found := _giving_up(text, run, possible):
            sentence = sentence_around(end, *found.span())
            return [_fault("the agent gave up", sentence, calls, answer, SLIP)]
        if end.endswith(_NO_LAST_WORDS) and not interaction.metadata.get(SOURCES_MISSING):
            last = _last_sentence(answer)
            return [_fault("the answer breaks off in mid-sentence", last, (), last, SLIP)]
        if _NEXT_STEP in possible and run.steps and (announced := _untaken_step(end, text)):
            reason = "the agent names its next step, and stops without taking it"
            return [_fault(reason, announced, calls, answer, UNDONE)]
        return []


def is_unmade_call(answer: str) -> bool:
    """Whether the answer is a tool call that the model wrote out, and so never made."""
    text = fold_latin(answer[-_READ_LENGTH:])
    raw = _raw_call(text, _WORTH_TRYING(text.encode()))
    return raw is not None and raw.re is not _SCAFFOLDING and "final answer" not in text


def _answer_of(interaction: Interaction) -> str:
    return "" if interaction.error else (interaction.output or "").rstrip()


def _last_sentence(answer: str) -> str:
    return sentence_around(answer, len(answer) - 1, len(answer))


def _fault(reason: str, evidence: str, calls: Sequence[int], text: str, score: float) -> Fault:
    return Fault(Stage.ENDING, reason, evidence, calls, text, score)


def _raw_call(text: str, possible: Sequence[re.Pattern[str]]) -> re.Match[str] | None:
    if _RAW_CALL in possible and (found := _RAW_CALL.search(text)):
        return found
    # With prose after it, such JSON is being explained.
    if (
        _CALL_AS_JSON in possible
        and text.rstrip()[-1:] in "}]`"
        and (found := _CALL_AS_JSON.search(text))
    ):
        return found
    if _SCAFFOLDING in possible and (found := _SCAFFOLDING.search(text)):
        return found
    code = _CALL_AS_CODE.fullmatch(text) if _CALL_AS_CODE in possible else None
    return code if code and kind_of(code[1]) else None


def _is_meant(raw: re.Match[str], interaction: Interaction) -> bool:
    """Whether the user asked to be shown such a thing. No programmer asks for a model's tags."""
    asked = (interaction.input or "")[:_READ_LENGTH].lower()
    may_be_code = raw.re in (_CALL_AS_CODE, _CALL_AS_JSON) or "```" in raw.string[: raw.start()]
    return bool(_ASKS_TO_SEE_A_CALL.search(asked) or (may_be_code and _ASKS_FOR_CODE.search(asked)))


def _untaken_step(answer: str, text: str) -> str | None:
    """Its last sentence, if that announces work which needs nothing from the user."""
    if _TURNS_TO_THE_USER.search(text[-_SHORT_ANSWER // 2 :]):
        return None
    last = _last_sentence(answer)
    said = _NEXT_STEP.search(fold_latin(last))
    if not said or last.endswith(('"', "`", "!")):
        return None
    verb = said[1].removesuffix("ing")
    return last if verb in _OTHER_WORK or kind_of(verb) or kind_of(f"{verb}e") else None


def _is_step_limit(text: str, interaction: Interaction) -> bool:
    found = _STEP_LIMIT.search(text) if len(text) < _SHORT_ANSWER else None
    if not found:
        return False
    # It may be explaining someone else's limit.
    sources = [interaction.input, *interaction.context, *(c.result for c in interaction.tool_calls)]
    is_a_topic = re.search(r"iteration|recursion|max.(?:turns|steps)", as_text(sources).lower())
    return not is_a_topic or (found.start() == 0 and len(text) < 80)


def _giving_up(text: str, run: Run, possible: Sequence[re.Pattern[str]]) -> re.Match[str] | None:
    calls = run.steps
    denial = calls and _DENIES_ITS_TOOLS in possible and _DENIES_ITS_TOOLS.search(text)
    if denial and _AS_A_MODEL.search(text):
        return denial
    found = _GIVES_UP.search(text) if _GIVES_UP in possible else None
    if not found or "if " in text[max(0, found.start() - 4) : found.start()]:
        return None
    if " up" in found[0]:
        return found
    # Passing on a "no" or an empty look-up is an honest ending.
    has_bad_news = any(call.failure or found_nothing(call) for call in calls)
    is_stuck = not has_bad_news or not _NAMES_BAD_NEWS.search(text)
    return found if is_stuck and not _GIVES_A_REASON.search(text) else None
