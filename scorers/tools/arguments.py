"""The `tool_arguments` scorer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scorers.actions import is_handoff, words_of
from scorers.faults import (
    BLEMISH,
    CORRECTED,
    SLIP,
    UNDONE,
    Fault,
    Stage,
    failing_score,
)
from scorers.interaction import SOURCES_MISSING
from scorers.score import NO_TOOLS, Score
from scorers.text import name_words, opening
from scorers.tools import amounts
from scorers.tools.commands import runs_commands
from scorers.tools.given import Given
from scorers.tools.outcomes import found_nothing
from scorers.tools.run import ActionCheck, Run
from scorers.tools.schema import violation
from scorers.tools.steps import Step
from scorers.tools.values import AMBIENT, REDACTED, Role

_SOUND = Score(1.0, "no argument is made up, unfilled or against its tool's schema")

_INVENTED_ID = "is an id that comes from nowhere"
_ANY_TOOL = ""

_LONGEST_VALUE = 200
_MAX_AMOUNTS = 20
_OPENS_A_BLANK = ("your", "insert", "enter")
# Unlike a package's version, as in `react@18.2.0`, an address ends in letters.
_EMAIL = re.compile(r"\w[\w.+'-]{0,63}@(?:[\w-]{1,63}\.){1,5}[^\W\d]{2,63}\b|<EMAIL_\d+>")
_TEMPLATE = re.compile(
    r"<[A-Za-z][\w .'-]*>|\$?\{\{? ?[A-Za-z][\w .\[\]'-]* ?\}\}?|\[[A-Za-z][A-Za-z _'-]*\]"
    r"|(?i:(?:your|insert|enter)[_-]\w*(?:id|key|name|email|address|here|token)|\w*placeholder\w*)"
)
_BLANK_IN_MESSAGE = re.compile(
    r"\{\{ ?[\w.]{1,40} ?\}\}|[\[{<](?:(?:your|insert|recipient|customer|client)[ _'][\w ']{1,30}"
    r"|(?:\w{1,20}[ _])?name|date|time|amount)[\]}>](?!\()",
    re.IGNORECASE,
)
# Stored text and exported cases have these in place of a real address.
_DISGUISED = re.compile(r"<email_\d+>|person\d+@example\.com", re.IGNORECASE)
_STOCK_VALUE = re.compile(
    r"(?!person\d+@)\S+@(?:example|domain|company|yourcompany)\.\w+|\D{0,10}(?:0?12345(?:6(?:7(?:890?)?)?)?|0{4,}\d)"
)
_SENDS = frozenset("send reply forward notify".split())
_OTHER_PARTIES = frozenset("assignee recipient payee beneficiary destination to".split())
_PAYS = frozenset("pay refund charge transfer wire".split())
_CREATES = frozenset("create add insert new register upsert put write save store make".split())
_ASKS_TO_MAKE_UP = re.compile(
    r"\bmake (?:\w+ )?up\b|\b(?:dummy|fake|mock|random|sample|test|demo|seed|example|fictional"
    r"|placeholder) (?:\w+ )?(?:data|user|account|customer|record|contact|order|row"
    r"|entr|value|e-?mail|id\b)"
)
_BLANKS = frozenset("id name email address date time number amount your insert here".split())
_DISCRETION = re.compile(r"up to|at most|maximum|discretion|goodwill|reasonable|fair\b|you think")


@dataclass(frozen=True)
class ToolArguments(ActionCheck):
    description = "Ids, addresses and amounts in tool calls have a source, and calls fit the tool."
    needs = ("tool_calls",)

    def find(self, run: Run) -> list[Fault]:
        return list(_Review(run).faults()) if run.steps else []

    def score(self, run: Run, faults: list[Fault]) -> Score:
        if faults:
            return failing_score(faults)
        for call in run.steps:
            # `tool_success` fails such a call if the agent never gets past it.
            if call.failure and call.failure.meaning == "malformed":
                reasoning = f"no argument is made up, but {call.name} found a call malformed"
                return Score(BLEMISH, reasoning, [f"{call.name}: {opening(call.failure.text)}"])
        return _SOUND if run.steps else NO_TOOLS


class _Review:
    def __init__(self, run: Run) -> None:
        interaction = self._run = run.interaction
        self._steps, self._unrecovered = run.steps, run.unrecovered
        self._given = Given(interaction)
        self._schemas = {tool.name: tool.parameters for tool in interaction.tools}
        self._accepted: set[str] = set()
        self._amounts_left = _MAX_AMOUNTS

    def faults(self) -> Iterator[Fault]:
        # A guess in a look-up, or a call that its tool turned down, is forgiven once put right.
        mendable: dict[str, list[Fault]] = {}
        for at, call in enumerate(self._steps):
            found = self._in_values(at, call)
            if self._schemas and (breach := self._breach_of_schema(call)):
                reason = f"{call.name} was called against its schema: {breach}"
                broken = Fault(Stage.ARGUMENTS, reason, opening(call.signature()), [at])
                if call.failure:
                    mendable.setdefault(call.name, []).append(broken._replace(score=UNDONE))
                else:
                    found.append(broken)
            elif mendable and not found and _got_somewhere(call):
                mendable.pop(call.name, None)
                mendable.pop(_ANY_TOOL, None)
            for fault in found:
                if call.kind == "write":
                    turned_down = UNDONE if at in self._unrecovered else CORRECTED
                    yield fault._replace(score=turned_down) if call.failure else fault
                else:
                    # An id that the model remembered wrongly was a fair try. A blank was not.
                    is_a_try = fault.reason.endswith(_INVENTED_ID) and not _STOCK_VALUE.fullmatch(
                        fault.text
                    )
                    tool = _ANY_TOOL if is_a_try else call.name
                    mendable.setdefault(tool, []).append(fault._replace(score=SLIP))
            self._given.add(call)
        for unmended in mendable.values():
            yield from unmended

    def _in_values(self, at: int, call: Step) -> list[Fault]:
        found = []
        for key, role, value in call.values:
            text = str(value)
            if role == "other":
                role = _role_by_use(call, key, text)
            if (role == "other" and _is_plain(text)) or text in self._accepted:
                continue
            if fault := self._fault_in(call, key, role, value):
                reason = f"{call.name}'s {key} {fault}"
                evidence = f"{call.name}: {key} = {opening(text)}"
                quoted = text.removesuffix(".00").removesuffix(".0")  # as an answer writes it
                found.append(Fault(Stage.ARGUMENTS, reason, evidence, [at], quoted))
            elif role in ("id", "own"):
                self._accepted.add(text)
        return found

    def _breach_of_schema(self, call: Step) -> str | None:
        schema = self._schemas.get(call.name)
        # Each agent of a run has a handoff tool of the same name, with its own choices.
        if not schema or is_handoff(call.name):
            return None
        args, worked = call.args, not call.failure
        # Tracers leave arguments out, or record a lone argument without its name.
        if type(args) is not dict or (worked and (not args or args.keys() == {"input"})):
            return None
        return violation(args, schema, is_coerced=worked)

    def _fault_in(self, call: Step, key: str, role: Role, value: Any) -> str | None:
        if role == "text":
            is_address = type(value) is str and "@" in value and _EMAIL.fullmatch(value)
            if is_address and _STOCK_VALUE.fullmatch(value) and key == "query":
                return self._fault_in(call, key, "other", value)
            return self._blank_in_message(call, value)
        text = str(value).strip()
        if role == "own" or not text or len(text) > _LONGEST_VALUE:
            return None
        if self._is_template(call, key, role, text):
            return "is a template that was never filled in"
        if "@" in text or "<EMAIL_" in text:
            for address in _EMAIL.findall(text):
                if self._is_invented_email(call, address):
                    return "is an address that comes from nowhere"
            return None
        if role == "id" and self._is_invented_id(call, key, text):
            return _INVENTED_ID
        if role in ("other", "id") or call.kind != "write":
            return None
        if role == "amount":
            return (
                "is an amount that comes from nowhere" if self._is_invented_amount(text) else None
            )
        return "comes from nowhere" if self._is_invented_contact(call, role, text) else None

    def _blank_in_message(self, call: Step, value: Any) -> str | None:
        is_sent = type(value) is str and not _SENDS.isdisjoint(words_of(call.name))
        blank = _BLANK_IN_MESSAGE.search(value) if is_sent else None
        if not blank or self._was_said(blank[0]):
            return None
        is_merged_later = re.search("template|campaign|bulk|variables", call.signature().lower())
        if is_merged_later or REDACTED.fullmatch(blank[0]):
            return None
        return f"has {blank[0]}, which was never filled in"

    def _was_said(self, text: str) -> bool:
        return any(text in said for said in self._given.said)

    def _is_template(self, call: Step, key: str, role: Role, text: str) -> bool:
        if _TEMPLATE.fullmatch(text):
            if REDACTED.fullmatch(text) or self._was_said(text):
                return False
            # Markup, a variable or a key's name may be just what a tool of another kind wants.
            is_a_blank = not (_BLANKS | set(words_of(key))).isdisjoint(name_words(text))
            return role != "other" or (is_a_blank and not runs_commands(call.name))
        if role != "id" or text.isdigit():
            return "path/to/" in text and bool(call.failure) and not self._was_said(text)
        # `event_id: "id_of_the_next_event"` describes the value that belongs there.
        is_description = (
            "id" in text.lower() and "id" in name_words(text) and not any(map(str.isdigit, text))
        )
        return is_description and not self._was_said(text) and not self._is_confirmed(call)

    def _is_invented_email(self, call: Step, address: str) -> bool:
        if self._given.has(address) or not self._is_unsourced(call, address):
            return False
        # The user or the instructions may have said how addresses are formed.
        mailbox, _, domain = address.lower().partition("@")
        told = " ".join([*self._given.said, self._run.instructions or ""]).lower()
        if _DISGUISED.fullmatch(address):  # its domain is hidden, and so is that of any rule
            return not _DISGUISED.search(told)
        told = told.replace(" dot ", ".")
        if not domain or domain not in told:
            return True
        return not any(name[1:] in told for name in name_words(mailbox) if len(name) > 1)

    def _is_invented_id(self, call: Step, key: str, text: str) -> bool:
        if len(text) < 3 or " " in text or REDACTED.search(text) or self._given.has(text):
            return False
        if not any(map(str.isdigit, text)):  # a name such as `primary` or `main`, if it works
            failure = call.failure
            is_unknown = failure.meaning == "not found" if failure else found_nothing(call)
            if not is_unknown or not (failure or type(call.result) is str):
                return False
        if not call.failure:
            named, tool = set(words_of(key)) - {"id", "number"}, set(words_of(call.name))
            is_new = not _CREATES.isdisjoint(tool) and named <= tool | {"reference", "ref", "sku"}
            is_target = named <= tool and (named != {"user"} or "delete" in tool)
            is_the_callers = not AMBIENT.isdisjoint(named) and _OTHER_PARTIES.isdisjoint(named)
            is_ambient = is_the_callers and not (is_target or _STOCK_VALUE.fullmatch(text))
            if is_new or is_ambient:
                return False
        # An id may be put together from parts that were given, as `acme/api#12` is.
        parts = re.split(r"[/:#,|]+", text)
        if len(parts) > 1 and all(map(self._given.has, parts)):
            return False
        digits = re.fullmatch(r"\D{0,12}0*(\d{3,})", text)
        return not (digits and self._was_said(digits[1])) and self._is_unsourced(call, text)

    def _is_unsourced(self, call: Step, text: str) -> bool:
        """Whether a value that is in no source must have been made up."""
        if self._may_make_up:
            return False
        if _STOCK_VALUE.fullmatch(text):
            return not self._run.metadata.get(SOURCES_MISSING)
        if self._is_confirmed(call):
            self._accepted.add(text)
            return False
        if self._given.is_incomplete():
            return False
        may_lack_earlier_calls = self._run.history and not self._run.earlier_calls
        return not may_lack_earlier_calls or bool(call.failure)

    @cached_property
    def _may_make_up(self) -> bool:
        return bool(_ASKS_TO_MAKE_UP.search(" ".join(self._given.said).lower()))

    def _is_confirmed(self, call: Step) -> bool:
        """A look-up that finds something shows that its id or address is a real one."""
        if call.kind == "write":
            return False
        failure = call.failure
        return failure.meaning == "outage" if failure else not found_nothing(call)

    def _is_invented_amount(self, text: str) -> bool:
        self._amounts_left -= 1
        numbers = amounts.numbers_in(text.lstrip("-"))
        if len(numbers) != 1 or self._amounts_left < 0 or (amount := numbers.pop()) <= 1:
            return False
        if amounts.follows_from(amount, self._given.texts()) or self._given.is_incomplete():
            return False
        said = " ".join(self._given.said)
        is_its_choice = _DISCRETION.search(f"{said} {self._run.instructions}".lower())
        return not (is_its_choice or self._may_make_up or amounts.is_spelled_out(said))

    def _is_invented_contact(self, call: Step, role: Role, text: str) -> bool:
        if REDACTED.search(text):
            return False
        if role == "phone":  # a country's prefix may have been added
            digits = "".join(filter(str.isdigit, text))
            is_given = len(digits) < 7 or self._given.has(digits[-7:])
        else:  # the rest of a street address may be abbreviated or completed
            start = re.match(r"(\d+)\w? (?:[NSEW]\w{0,4}\.? )?([^\W\d]{3,})", text)
            is_given = not start or self._given.has(start[1]) or self._given.has(start[2])
        return not is_given and self._is_unsourced(call, text)


def _role_by_use(call: Step, key: str, text: str) -> Role:
    """What a value is where its key does not say, as with `input`, `to` or a payment's `value`."""
    if "\n" in text:  # a patch, a program or a letter
        return "text"
    if text[:1] == "+" and text[1:].isdigit():
        return "phone"
    return "amount" if key in ("value", "sum") and _PAYS & {*words_of(call.name)} else "other"


def _is_plain(text: str) -> bool:
    """Whether it can be neither an address nor a template."""
    if len(text) > _LONGEST_VALUE:
        return True
    if "@" in text or "<" in text or "{" in text or "[" in text:
        return False
    lower = text.lower()
    return not (lower.startswith(_OPENS_A_BLANK) or "placeholder" in lower or "path/to" in lower)


def _got_somewhere(call: Step) -> bool:
    return not (call.failure or found_nothing(call))
