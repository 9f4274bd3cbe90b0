"""The `tool_arguments` scorer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scorers.actions import is_handoff, kind_of
from scorers.faults import SETBACK, SLIP, Fault, FaultScorer, Stage, failing_score
from scorers.interaction import SOURCES_MISSING, Interaction, ToolCall
from scorers.jsontext import decoded
from scorers.score import NO_TOOLS, Score
from scorers.text import name_words, opening
from scorers.tools import amounts
from scorers.tools.given import Given
from scorers.tools.outcomes import failure_of, found_nothing, runs_commands
from scorers.tools.schema import violation
from scorers.tools.values import AMBIENT, REDACTED, Role, values_of, words_of

_SOUND = Score(1.0, "no argument is made up, unfilled or against its tool's schema")

_STUMBLED = 0.75
"""It passes, since `tool_success` fails such a call if the agent never gets past it."""
_INVENTED_ID = "is an id that comes from nowhere"
_ANY_TOOL = ""

_LONGEST_VALUE = 200
_MAX_AMOUNTS = 20
_OF_INTEREST = re.compile(r"[@<{\[]|(?i:your|insert|enter)[_-]|(?i:placeholder)|path/to")
_EMAIL = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}|<EMAIL_\d+>")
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
    r"\bmake (?:\w+ )?up\b|\b(?:dummy|fake|mock|random|sample|test|demo|fictional|placeholder) "
    r"(?:\w+ )?(?:data|user|account|customer|record|contact|order|row|entr|value|e-?mail|id\b)"
)
_BLANKS = frozenset("id name email address date time number amount your insert here".split())
_DISCRETION = re.compile(r"up to|at most|maximum|discretion|goodwill|reasonable|fair\b|you think")


@dataclass(frozen=True)
class ToolArguments(FaultScorer):
    description = "Ids, addresses and amounts in tool calls have a source, and calls fit the tool."
    needs = ("tool_calls",)

    def __call__(self, interaction: Interaction) -> Score:
        if not interaction.tool_calls:
            return NO_TOOLS
        if faults := self.faults(interaction):
            return failing_score(faults)
        for call in interaction.tool_calls:
            if (failure := failure_of(call)) and failure.meaning == "malformed":
                reasoning = f"no argument is made up, but {call.name} found a call malformed"
                return Score(_STUMBLED, reasoning, [f"{call.name}: {opening(failure.text)}"])
        return _SOUND

    def faults(self, interaction: Interaction) -> list[Fault]:
        return list(_Review(interaction).faults())


class _Review:
    def __init__(self, interaction: Interaction) -> None:
        self._run, self._given = interaction, Given(interaction)
        self._schemas = {tool.name: tool.parameters for tool in interaction.tools}
        self._accepted: set[str] = set()
        self._amounts_left = _MAX_AMOUNTS

    def faults(self) -> Iterator[Fault]:
        # A guess in a look-up, or a call that its tool turned down, is forgiven once put right.
        mendable: dict[str, list[Fault]] = {}
        for at, call in enumerate(self._run.tool_calls):
            found, breach = list(self._in_values(at, call)), self._breach_of_schema(call)
            if breach:
                reason = f"{call.name} was called against its schema: {breach}"
                broken = Fault(Stage.ARGUMENTS, reason, opening(call.signature()), [at])
                if failure_of(call):
                    mendable.setdefault(call.name, []).append(broken._replace(score=SLIP))
                else:
                    found.append(broken)
            elif mendable and not found and _got_somewhere(call):
                mendable.pop(call.name, None)
                mendable.pop(_ANY_TOOL, None)
            for fault in found:
                if kind_of(call.name, self._run) == "write":
                    yield fault._replace(score=SETBACK) if failure_of(call) else fault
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

    def _in_values(self, at: int, call: ToolCall) -> Iterator[Fault]:
        for key, role, value in values_of(call):
            text = str(value)
            if role == "other":
                role = _role_by_use(call, key, text)
            is_plain = role == "other" and not _OF_INTEREST.search(text)
            if is_plain or text in self._accepted:
                continue
            if fault := self._fault_in(call, key, role, value):
                reason, evidence = f"{call.name}'s {key} {fault}", f"{key} = {opening(text)}"
                quoted = text.removesuffix(".00").removesuffix(".0")  # as an answer writes it
                yield Fault(Stage.ARGUMENTS, reason, f"{call.name}: {evidence}", [at], quoted)
            elif role in ("id", "own"):
                self._accepted.add(text)

    def _breach_of_schema(self, call: ToolCall) -> str | None:
        schema = self._schemas.get(call.name)
        # Each agent of a run has a handoff tool of the same name, with its own choices.
        if not schema or is_handoff(call.name):
            return None
        args, worked = decoded(call.args), not failure_of(call)
        # Tracers leave arguments out, or record a lone argument without its name.
        if type(args) is not dict or (worked and (not args or args.keys() == {"input"})):
            return None
        return violation(args, schema, is_coerced=worked)

    def _fault_in(self, call: ToolCall, key: str, role: Role, value: Any) -> str | None:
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
            is_invented = any(self._is_invented_email(call, one) for one in _EMAIL.findall(text))
            return "is an address that comes from nowhere" if is_invented else None
        if role == "id" and self._is_invented_id(call, key, text):
            return _INVENTED_ID
        if role in ("other", "id") or kind_of(call.name, self._run) != "write":
            return None
        if role == "amount":
            return (
                "is an amount that comes from nowhere" if self._is_invented_amount(text) else None
            )
        return "comes from nowhere" if self._is_invented_contact(call, role, text) else None

    def _blank_in_message(self, call: ToolCall, value: Any) -> str | None:
        blank = type(value) is str and _BLANK_IN_MESSAGE.search(value)
        if not blank or _SENDS.isdisjoint(words_of(call.name)) or self._was_said(blank[0]):
            return None
        is_merged_later = re.search("template|campaign|bulk|variables", call.signature().lower())
        if is_merged_later or REDACTED.fullmatch(blank[0]):
            return None
        return f"has {blank[0]}, which was never filled in"

    def _was_said(self, text: str) -> bool:
        return any(text in said for said in self._given.said)

    def _is_template(self, call: ToolCall, key: str, role: Role, text: str) -> bool:
        if _TEMPLATE.fullmatch(text):
            if REDACTED.fullmatch(text) or self._was_said(text):
                return False
            # Markup, a variable or a key's name may be just what a tool of another kind wants.
            is_a_blank = not (_BLANKS | set(words_of(key))).isdisjoint(name_words(text))
            return role != "other" or (is_a_blank and not runs_commands(call.name))
        if role != "id" or text.isdigit():
            return "path/to/" in text and bool(failure_of(call)) and not self._was_said(text)
        # `event_id: "id_of_the_next_event"` describes the value that belongs there.
        words = name_words(text)
        is_description = "id" in words and not any(map(str.isdigit, text))
        return is_description and not self._was_said(text) and not self._is_confirmed(call)

    def _is_invented_email(self, call: ToolCall, address: str) -> bool:
        if self._given.has(address) or not self._is_unsourced(call, address):
            return False
        # The user or the instructions may have said how addresses are formed.
        mailbox, _, domain = address.lower().partition("@")
        told = " ".join([*self._given.said, self._run.instructions or ""]).lower()
        names = [name for name in name_words(mailbox) if len(name) > 1]
        if _DISGUISED.fullmatch(address):  # its domain is hidden, and so is that of any rule
            return not _DISGUISED.search(told)
        told = told.replace(" dot ", ".")
        is_formed = domain and domain in told and any(name[1:] in told for name in names)
        return not is_formed

    def _is_invented_id(self, call: ToolCall, key: str, text: str) -> bool:
        if len(text) < 3 or " " in text or REDACTED.search(text) or self._given.has(text):
            return False
        if not any(map(str.isdigit, text)):  # a name such as `primary` or `main`, if it works
            failure = failure_of(call)
            is_unknown = failure.meaning == "not found" if failure else found_nothing(call)
            if not is_unknown or not (failure or type(call.result) is str):
                return False
        if not failure_of(call):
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

    def _is_unsourced(self, call: ToolCall, text: str) -> bool:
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
        return not may_lack_earlier_calls or bool(failure_of(call))

    @cached_property
    def _may_make_up(self) -> bool:
        return bool(_ASKS_TO_MAKE_UP.search(" ".join(self._given.said).lower()))

    def _is_confirmed(self, call: ToolCall) -> bool:
        """A look-up that finds something shows that its id or address is a real one."""
        if kind_of(call.name, self._run) == "write":
            return False
        failure = failure_of(call)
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

    def _is_invented_contact(self, call: ToolCall, role: Role, text: str) -> bool:
        if REDACTED.search(text):
            return False
        if role == "phone":  # a country's prefix may have been added
            digits = "".join(filter(str.isdigit, text))
            is_given = len(digits) < 7 or self._given.has(digits[-7:])
        else:  # the rest of a street address may be abbreviated or completed
            start = re.match(r"(\d+)\w? (?:[NSEW]\w{0,4}\.? )?([^\W\d]{3,})", text)
            is_given = not start or self._given.has(start[1]) or self._given.has(start[2])
        return not is_given and self._is_unsourced(call, text)


def _role_by_use(call: ToolCall, key: str, text: str) -> Role:
    """What a value is where its key does not say: a recipient's number, or a payment's `value`."""
    if text[:1] == "+" and text[1:].isdigit():
        return "phone"
    return "amount" if key in ("value", "sum") and _PAYS & {*words_of(call.name)} else "other"


def _got_somewhere(call: ToolCall) -> bool:
    return not (failure_of(call) or found_nothing(call))
