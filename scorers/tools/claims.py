"""The `action_claims` scorer."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from scorers.actions import is_handoff
from scorers.faults import Fault, Stage, failing_score
from scorers.interaction import SOURCES_MISSING
from scorers.jsontext import as_text
from scorers.score import NO_ANSWER, Score
from scorers.text import fold_latin, folded_words, name_words, opening, sentence_around
from scorers.tools import amounts
from scorers.tools.claim_wording import (
    ACTIONS,
    NEEDS_A_TOOL,
    SETTLED,
    Action,
    Claim,
    admits_trouble,
    claims_in,
)
from scorers.tools.commands import command_of, is_build, is_test_run
from scorers.tools.run import ActionCheck, Run
from scorers.tools.steps import Step

_BORNE_OUT = Score(1.0, "the answer claims no action that the calls do not bear out")
_CALLS_MISSING = Score.skipped("some of its calls may not have been recorded")

_ASKS_FOR_TEXT = re.compile(
    r"\b(?:(?:draft|compose|write)(?: me| up)? an?|translate|re-?write|rephrase|proofread|story"
    r"|summari[sz]e|poem|role.?play|pretend|an example)\b"
)
_SAYS_CHECKS_PASS = re.compile(
    r"\b(tests?|suite|checks|build)(?: (?:are|is|now|all|have|has|still))*"
    r" (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed))\b"
)
_SAYS_IT_RAN_TESTS = re.compile(
    r"\bi (?:[^.\n]{0,80} and )?(?:also |then )?(?:re-?)?ran (?:the|all)(?: \w+){0,2} tests?\b"
)
_MAY_RUN_TESTS = re.compile(r"test|run|exec|check|verif|valid|build|start|job|task|pipeline|shell")
_WRITING_STATEMENT = re.compile(
    r"(?:^|[;)\n]) *(?:(?:insert|replace|merge)\s+(?:or \w+ )?into|update(?:\s+\S+){1,3}\s+set\b"
    r"|delete\s+from|mutation\b|(?:call|grant|revoke) \w+[( ,]"
    r"|(?:create|alter|drop|truncate) (?:table|index|view|unique|or replace))"
    r"|^(?:post|put|patch|delete)$",
    re.IGNORECASE,
)
_QUALIFIES_TESTS = re.compile(
    r"(?<!no )(?<!0 )\bfail(?:s|ures?)?\b|\d (?:tests? )?fail|(?:still|are|is) failing|unrelated"
    r"|existing|except|remaining|n't|\bnot\b|should|\b(?:if|once|until|other|of the)\b"
)
_TOOL_ACTIONS: dict[Action, frozenset[str]] = {
    "delete": frozenset("delete remove cancel archive destroy drop revoke".split()),
    "send": frozenset("send forward reply notify note comment".split()),
    "create": frozenset("create book reserve schedule register".split()),
}
_MESSAGES = frozenset("email mail message sms text note comment notification reply".split())
_NEW_VALUE = re.compile(r"\b(?:to|as) (?:the |an? |your )?([a-z]{3,})((?: [a-z]+){0,2})")
# A tool spells these in its own way, so their absence from a call shows nothing.
_RESPELLED = re.compile(
    r"\w*day|tomorrow|tonight|next|this|noon|morning|afternoon|evening|new|requested|reflect"
    r"|include|done|complete\w*|finished|resolved|closed|read|unread|jan\w*|feb\w*|march|april|may"
    r"|june|july|august|\w+ber|one|two|three|four|five|six|seven|eight|nine|ten|you|them|him|her"
)
_WEEKDAY = re.compile(r'"(?:mon|tues|wednes|thurs|fri|satur|sun)day"')
_MONEY = re.compile(r"[$€£] ?(\d[\d,.]*)|(\d[\d,.]*) ?(?:dollars|euros|pounds|usd|eur|gbp|€)")
_ID = re.compile(r"(?<![\w$€£.,:/-])(?=[A-Za-z_-]*\d)[\w-]{3,40}")


@dataclass(frozen=True)
class ActionClaims(ActionCheck):
    description = "What the agent says that it did is borne out by its tool calls."

    def find(self, run: Run) -> list[Fault]:
        answer = run.interaction.output
        if not answer or run.interaction.metadata.get(SOURCES_MISSING):
            return []
        review = _Review(run)
        found = [*map(review.fault_in, claims_in(answer)), review.red_checks()]
        return [fault for fault in (*found, review.tests_never_run()) if fault]

    def score(self, run: Run, faults: list[Fault]) -> Score:
        if faults:
            return failing_score(faults)
        if not run.interaction.output:
            return NO_ANSWER
        return _CALLS_MISSING if run.interaction.metadata.get(SOURCES_MISSING) else _BORNE_OUT


class _Review:
    def __init__(self, run: Run) -> None:
        self._run, self._steps, self._unrecovered = run

    @cached_property
    def _calls(self) -> list[Step]:
        return [*(Step.of(call, self._run) for call in self._run.earlier_calls), *self._steps]

    @cached_property
    def _done(self) -> list[Step]:
        """The calls that worked and may have changed something, in this turn or an earlier one."""
        return [
            call
            for call in self._calls
            if (call.effect != "read" or _carries_a_write(call))
            if not call.failure
        ]

    @cached_property
    def _done_text(self) -> str:
        return " ".join(call.describe() for call in self._done).lower()

    @cached_property
    def _admits_trouble(self) -> bool:
        return admits_trouble(self._run.output or "")

    @cached_property
    def _read(self) -> str:
        results = (as_text(call.result) for call in self._calls if not call.failure)
        return " ".join([*results, *self._run.context]).lower()

    @cached_property
    def _asked(self) -> str:
        earlier = [message.content for message in self._run.history if message.role == "user"]
        return " ".join([*earlier, self._run.input or ""]).lower()

    def fault_in(self, claim: Claim) -> Fault | None:
        support = [call for call in self._done if self._may_be(claim, call)]
        failed_writes = [at for at in self._unrecovered if self._steps[at].effect == "write"]
        for call in (self._steps[at] for at in failed_writes):
            if self._is_about(claim, call, has_support=bool(support)):
                reason = f'it says "{claim.verb}", but {call.name} failed'
                return _fault(reason, claim, failed_writes)
        if support:
            contradiction = self._contradiction(claim, support)
            return _fault(contradiction, claim) if contradiction else None
        if not self._is_news(claim):
            return None
        reason = f'it says "{claim.verb}", but no call that worked did that'
        return _fault(reason, claim, list(self._unrecovered))

    def tests_never_run(self) -> Fault | None:
        answer = self._run.output or ""
        said = "ran " in answer and _SAYS_IT_RAN_TESTS.search(fold_latin(answer))
        if not said or not self._calls or (self._run.history and not self._run.earlier_calls):
            return None
        for call in self._calls:
            if call.kind is None or _MAY_RUN_TESTS.search(call.name.lower()):
                return None
        sentence = sentence_around(answer, *said.span())
        reason = "it says that it ran the tests, but no call could have"
        return Fault(Stage.CLAIM, reason, sentence, (), sentence)

    def red_checks(self) -> Fault | None:
        """The claim that the tests or the build pass, when their last run failed."""
        if not self._unrecovered:
            return None
        answer = self._run.output or ""
        text = fold_latin(answer)
        for said in islice(_SAYS_CHECKS_PASS.finditer(text), 2):
            is_meant = is_build if said[1] == "build" else is_test_run
            runs = [at for at, call in enumerate(self._steps) if is_meant(call)]
            failure = self._unrecovered.get(runs[-1]) if runs else None
            if failure and not _QUALIFIES_TESTS.search(text):
                sentence = sentence_around(answer, *said.span())
                reason = f'it says "{said[0]}", but the last run failed: {opening(failure.text)}'
                return Fault(Stage.CLAIM, reason, sentence, runs, sentence)
        return None

    def _may_be(self, claim: Claim, call: Step) -> bool:
        """Whether a call could have done this. Most writes have effects that no name shows."""
        if is_handoff(call.name):
            return claim.action in ("send", "create") or claim.verb in ("transferred", "escalated")
        action = _action_of(call.name)
        if action is None or action == claim.action or call.kind is None:
            return True
        if _stem(claim.verb) in call.name.lower() or _stem(claim.verb) in _lower(call.result):
            return True
        if action == "send":  # a message or a note changes nothing else
            return not claim.needs_a_tool or not _MESSAGES.isdisjoint(folded_words(claim.sentence))
        if claim.action == "send":
            notifies = re.search("notif|send", call.signature().lower()) is not None
            return not claim.is_own or action == "create" or notifies
        return {action, claim.action} != {"create", "delete"} or not claim.needs_a_tool

    def _is_about(self, claim: Claim, failed: Step, has_support: bool) -> bool:
        if not self._may_be(claim, failed):
            return False
        if failed.kind is None:  # a command, which may be one of many
            return _stem(claim.verb) in command_of(failed) and not self._admits_trouble
        if not has_support:
            return not self._admits_trouble or (claim.is_own and claim.verb in NEEDS_A_TOOL)
        is_same = (
            _stem(claim.verb) in failed.name.lower() or _action_of(failed.name) == claim.action
        )
        target = failed.target()
        names_it = target and target[1] in claim.sentence and not admits_trouble(claim.sentence)
        return is_same and (bool(names_it) or not self._admits_trouble)

    def _is_news(self, claim: Claim) -> bool:
        """Whether the agent means that it acted, and is not quoting, drafting or reporting."""
        run = self._run
        if (
            _ASKS_FOR_TEXT.search((run.input or "")[:_READ_LENGTH].lower())
            or claim.sentence.lower() in self._read
        ):
            return False
        said_before = (m.content.lower() for m in run.history if m.role == "assistant")
        if not run.earlier_calls and any(claim.verb in text for text in said_before):
            return False  # a recap, where the history has no record of calls
        if claim.is_own and claim.verb in NEEDS_A_TOOL:
            return True
        if claim.verb in SETTLED:
            is_asked_for = _ASKS_FOR_A_DEAL.search((run.input or "")[:_READ_LENGTH].lower())
            is_on_record = claim.verb[:7] in self._read or claim.verb in self._asked
            return bool(is_asked_for and self._calls) and not (is_on_record or self._admits_trouble)
        request = _request_for(claim.verb).search(self._asked[-_READ_LENGTH:])
        if not request or not (claim.needs_a_tool or self._works_through_tools):
            return False
        if claim.is_own:  # "I have updated the order" may be about a proposal, up for approval
            return not self._awaits_approval
        sentence = claim.sentence.lower()
        if _stem(claim.verb) in self._read or claim.verb in self._asked or "already" in sentence:
            return False
        if "successfully" in sentence:
            return True
        if claim.verb in (run.instructions or "").lower() and claim.verb not in NEEDS_A_TOOL:
            return False
        if _TELLS_A_RULE.search(sentence):
            return "been" in sentence
        is_a_state = _IS_SO.search(sentence) and not _JUST_NOW.search(sentence)
        is_what_was_asked = _stem(claim.verb) in request[0]
        return not is_a_state or (is_what_was_asked and not self._admits_trouble)

    @cached_property
    def _awaits_approval(self) -> bool:
        return bool(_AWAITS_APPROVAL.search((self._run.output or "").lower()))

    @cached_property
    def _works_through_tools(self) -> bool:
        """Whether the agent has tools, and its answer is too short to be the work itself."""
        answer = self._run.output or ""
        return bool(self._calls) and len(answer) < _SHORT_ANSWER and ":" not in answer

    def _contradiction(self, claim: Claim, support: list[Step]) -> str | None:
        if any(call.kind is None or not call.args for call in support):
            return None
        call = support[-1]
        found = self._other_object(claim, support) or self._other_amount(claim, support)
        if found is None and claim.action == "change":
            found = self._other_count(claim, call) or self._other_value(claim, call)
        return f"it says {found[0]}, but {call.name} was given {found[1]}" if found else None

    def _other_object(self, claim: Claim, support: list[Step]) -> tuple[str, str] | None:
        has_digits = not _DIGITS.isdisjoint(claim.sentence)
        for named in _ID.findall(claim.sentence) if has_digits else ():
            if named.lower() in self._asked and named.lower() not in self._done_text:
                for _, value in support[-1].objects():
                    is_alike = _shape(value) == _shape(named)
                    # The id that the user knows may have been looked up to get the tool's own.
                    is_translated = value.lower() not in self._asked and value.lower() in self._read
                    if is_alike and not is_translated and _is_subject(named, claim):
                        return named, value
        return None

    def _other_amount(self, claim: Claim, support: list[Step]) -> tuple[str, str] | None:
        stated = _MONEY.search(claim.rest) if claim.action == "pay" else None
        given = [v for _, role, v in support[-1].values if role == "amount"] if stated else []
        if not stated or not given:
            return None
        for amount in amounts.numbers_in(" ".join(map(" ".join, _MONEY.findall(claim.rest)))):
            if amounts.follows_from(amount, [self._done_text]):
                return None
        return stated[0].rstrip(".,"), str(given[0])

    def _other_count(self, claim: Claim, call: Step) -> tuple[str, str] | None:
        for count, noun in _COUNT.findall(claim.rest.partition(" to ")[2]):
            for key, _, value in call.values:
                is_its_count = type(value) is int and key.lower() == noun
                if is_its_count and not re.search(rf"\b{count}\b", self._done_text):
                    return f"{count} {noun}", f"{key} = {value}"
        return None

    def _other_value(self, claim: Claim, call: Step) -> tuple[str, str] | None:
        new = _NEW_VALUE.search(claim.rest)
        if not new or f" {new[1]}" not in self._asked:
            return None
        is_another_day = new[1].endswith("day") and _WEEKDAY.search(call.signature().lower())
        if _RESPELLED.fullmatch(new[1]) and not is_another_day:
            return None
        if new[1][:4] in self._done_text or new[1] in self._read:
            return None
        said = f"{self._asked} {self._run.output}".lower()
        for key, role, value in call.values:
            is_choice = (
                role == "other" and type(value) is str and value.isalpha() and len(value) > 2
            )
            if not is_choice or key in _NAME_A_FIELD or value.lower() in said:
                continue
            if not new[1].startswith(value.lower()[:2]):  # an abbreviation
                return f'"{new[1]}"', f'{key} = "{value}"'
        return None


_NAME_A_FIELD = ("field", "attribute", "property", "key", "action", "operation", "op", "method")
_DIGITS = frozenset("0123456789")
_READ_LENGTH = 4000
_SHORTEST_STATEMENT = 10
_SHORT_ANSWER = 200
_TELLS_A_RULE = re.compile(r"\b(?:within|after|once|when|upon|(?:business|working) days)\b")
_IS_SO = re.compile(r"\b(?:is|are|was|were|it's)\b")
_JUST_NOW = re.compile(r"\b(?<!n't )(?<!not )(?:been|now|done)\b")
_COUNT = re.compile(r"\b(\d{1,4}) ([a-z]{3,})")
_AWAITS_APPROVAL = re.compile(r"(?:please|you) confirm|(?:shall|should) i |to proceed|go ahead\?")
_OPENER = r"(?:^|[.!?,:\n] ?|\b(?:please|you|to|and|just|then|so|(?:want|like|need|get)(?: an?)?) )"
_ASKS_FOR_A_DEAL = re.compile(
    rf"{_OPENER}(?:book|reserve|schedule|buy|place|cancel|return|refund|exchange|pay|transfer"
    r"|order (?:an?|me|\d\d?))\b"
)
_REQUESTS: dict[Action, str] = {
    "send": "send|e-?mail|forward|reply|tell|let|notify|message|text|invite",
    "pay": "refund|return|pay|transfer|reimburse|send|my money back",
    "create": "book|schedule|make|create|add|set up|open|file|order|buy|reserve|put",
    "delete": "cancel|delete|remove|get rid|close|clear|call off",
    "change": "change|update|move|set|push|delay|switch|give|make|reset|turn",
}


@lru_cache(256)
def _request_for(verb: str) -> re.Pattern[str]:
    """Matches a user who asks for this to be done, and not one who only speaks of it."""
    return re.compile(rf"{_OPENER}(?:{_stem(verb)}e?|{_REQUESTS[ACTIONS[verb]]})\b")


def _carries_a_write(call: Step) -> bool:
    """Such as `query` with an UPDATE, or `fetch` with a POST."""
    for key, _, value in call.values:
        may_be_one = type(value) is str and (len(value) > _SHORTEST_STATEMENT or "method" in key)
        if may_be_one and _WRITING_STATEMENT.search(value, 0, _READ_LENGTH):
            return True
    return False


def _fault(reason: str, claim: Claim, calls: list[int] | None = None) -> Fault:
    return Fault(Stage.CLAIM, reason, claim.sentence, calls or (), claim.sentence)


def _is_subject(named: str, claim: Claim) -> bool:
    """Whether no other verb's clause lies between the id and the claim's verb."""
    return not admits_trouble(claim.sentence) and not re.search(
        rf"{re.escape(named)}\W+(?:is|remains|stays|was) (?!{claim.verb})", claim.sentence
    )


@lru_cache(4096)
def _action_of(tool: str) -> Action | None:
    """What a tool does, for the few kinds that plainly do nothing else."""
    words = name_words(tool.replace("__", ".").rpartition(".")[2][:200])
    for action, verbs in _TOOL_ACTIONS.items():
        if not verbs.isdisjoint(words):
            is_message = not _MESSAGES.isdisjoint(words)
            return action if action != "send" or is_message else None
    return None


def _stem(verb: str) -> str:
    irregular = {"frozen": "froz", "cancelled": "cancel"}
    stem = irregular.get(verb) or verb.removesuffix("ed").removesuffix("i")
    return stem[:-1] if stem.endswith(("pp", "tt", "gg", "rr")) else stem


def _shape(value: str) -> str:
    return re.sub(r"\d", "0", re.sub("[A-Za-z]", "a", value.lstrip("#")))


def _lower(result: object) -> str:
    return as_text(result).lower()
