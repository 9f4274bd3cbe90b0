"""What a tool's call does, and how a run ended."""

import re
from functools import lru_cache
from itertools import pairwise

from scorers.interaction import Ending, Interaction, ToolCall, ToolKind
from scorers.jsontext import decoded
from scorers.text import name_words

_READ_VERBS = frozenset(
    """
    analyse analyze ask browse calc calculate cat check classify compare compute count describe
    diff download estimate explain fetch filter find get glob grep has inspect is list locate
    look lookup ls peek preview query quote read recall recommend retrieve scan scrape search see
    show suggest summarise summarize think track translate validate verify view
    """.split()
)
_WRITE_VERBS = frozenset(
    """
    accept activate add append apply approve archive assign block book buy cancel change charge
    clear close commit complete confirm copy create deactivate decline delete deploy deposit
    destroy disable drop edit enable escalate exchange forward freeze grant insert install invite
    issue kill lock make mark merge modify move notify patch pay place post publish purchase push
    put refund register reject remove rename renew reopen replace reply reschedule reserve reset
    restart restore return revert revoke save schedule send set share start stop store submit
    subscribe suspend transfer unlock unsubscribe update upgrade upload upsert withdraw write
    enroll pause redeem reimburse rollback terminate void wire
    """.split()
)
# `refund_status` and `book_search` only read, where `update_status` writes.
_ASKED_FOR = frozenset("status info details history lookup search list count".split())
_PLAIN_WRITES = frozenset(
    "add change clear create delete edit modify remove reset save send set update write".split()
)
_CUT_SHORT = re.compile(
    r"truncated|omitted|\bredacted\b|(?:\.\.\.|…)\W*$| object at 0x|\[object \w+\]|\[image\]"
)
_CONJUNCTIONS = ("and", "or", "then")
_PEOPLE = frozenset(
    "agent agents assistant human humans operator person representative specialist staff "
    "supervisor support team".split()
)


@lru_cache(4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a tool's or a parameter's name."""
    return tuple(name_words(name[:200]))


def kind_of(name: str, interaction: Interaction | None = None) -> ToolKind | None:
    """Whether a tool reads or writes, or None if that is unknown.

    The config and the tool's own annotations, which are in `interaction.tools`, come before the
    verb in its name.
    """
    for tool in interaction.tools if interaction else ():
        if tool.name == name and tool.kind is not None:
            return tool.kind
    return _kind_by_verb(name[:200])


@lru_cache(4096)
def is_handoff(name: str) -> bool:
    """Whether a tool hands the conversation to a person or to another agent."""
    words = words_of(name)
    if _kind_by_verb(name[:200]) == "read":
        return False
    if any(word in ("handoff", "handover", "escalate") for word in words):
        return True
    if any(pair in (("hand", "off"), ("hand", "over")) for pair in pairwise(words)):
        return True
    passes_on = not {"transfer", "connect", "route", "delegate"}.isdisjoint(words)
    return passes_on and (words[-1] in _PEOPLE or ("to" in words and not _PEOPLE.isdisjoint(words)))


def ending_of(interaction: Interaction) -> Ending:
    """The ending that its reader saw, or else the one that its answer and calls show."""
    if interaction.ending is not None:
        return interaction.ending
    if interaction.error:
        return "failed"
    last = interaction.tool_calls[-1] if interaction.tool_calls else None
    handoff = last.name if last and last.error is None and is_handoff(last.name) else None
    # Between agents, a handoff is only a step: the run goes on, and the next agent answers.
    if handoff and not (interaction.output and _is_to_an_agent(handoff)):
        return "handoff"
    return "answered" if interaction.output and not interaction.output.isspace() else "failed"


def is_result_lost(call: ToolCall) -> bool:
    """Whether its result is absent, cut short, or an object that the tracer could not write."""
    result = call.result
    if type(result) is str and len(result) < 100:
        result = decoded(result)
    if type(result) is str:
        return bool(_CUT_SHORT.search(result[-100:].lower()))
    if type(result) is dict:
        return bool(result) and all(value is None for value in result.values())
    return result is None and not call.error


def _is_to_an_agent(name: str) -> bool:
    words = set(words_of(name))
    return words.isdisjoint(("human", "humans", "person", "live", "operator", "staff", "escalate"))


@lru_cache(4096)
def _kind_by_verb(name: str) -> ToolKind | None:
    """The first verb decides, since nouns such as `refund` follow it; `get_or_create` writes."""
    parts = [name_words(part) for part in reversed(name.replace("__", ".").split("."))]
    for words in parts:  # the tool's own name comes before its namespace
        verbs = [word for word in words if word in _READ_VERBS or word in _WRITE_VERBS]
        if not verbs:
            continue
        if verbs[0] == "check" and not {"in", "out"}.isdisjoint(words[words.index("check") :][:2]):
            return "write"
        joined = [after for before, after in pairwise(words) if before in _CONJUNCTIONS]
        if not _WRITE_VERBS.isdisjoint(joined):
            return "write"
        if words[-1] in _ASKED_FOR:
            return "write" if verbs[0] in _PLAIN_WRITES else "read"
        return "read" if verbs[0] in _READ_VERBS else "write"
    return None
