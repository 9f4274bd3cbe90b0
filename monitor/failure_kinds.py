"""What kind of failure a score reports, told in words that its recurrences share."""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from monitor.config.root import HUMAN
from monitor.series import OUTCOME_FINGERPRINT
from scorers import Score
from scorers.text import excerpt

MAX_SUMMARY = 120
_READ_LENGTH = 400
_BLANK = "…"

_QUOTED_CALL = re.compile(r"([^\s:(]{1,200})(: |\()")
_MESSAGE_IN_OBJECT = re.compile(  # JSON, or a Python dict as it prints
    r"""["'](?:message|msg|error|detail|reason)["']: ?(["'])((?:(?!\1)[^\\]|\\.)+)"""
)
_EXCEPTION_REPR = re.compile(r"""^([\w.]+)\((["'])(\S+ .*)\2\)$""")  # one word is a value
_QUOTED_STATUS = re.compile(r"""["']([45]\d\d [A-Z][A-Za-z ]*)["']""")  # as httpx words it
_UNSUPPORTED = re.compile(
    r"not supported by the sources: (an id|the (?:number|amount|date|time|name))?"
)
_NO_SUCH_TOOL = re.compile(
    r"(?i)\b(?:not a valid|unknown|no such|unrecogni[sz]ed) (?:tool|function)\b"
    r"|\b(?:tool|function) (?:\S+ )?(?:(?:was |is )?not found|does not exist)"
)
_STATUS = re.compile(
    r"(?i:\b(?:http|status|code|error|returned)\W{1,3})([45]\d\d)\b|\b([45]\d\d) (?=[A-Z][a-z])"
    r"|^([45]\d\d)\b"
)
_QUOTATION = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*`|“[^”]*”)""")
_WORD = re.compile(r"[^\s,;()\[\]{}=\u3000-\u9fff\uff00-\uffef]+")
"""Chinese and Japanese have no spaces, so a number in them must not take its sentence with it."""
_VARIES = re.compile(r"[\d@]|://|^/")
_BLANKS = re.compile(rf"{_BLANK}(?:[\s,]*{_BLANK})+")


class FailureKind(NamedTuple):
    tool: str
    """Empty if the failure is not about one tool."""
    summary: str
    """Empty where the reasoning is free text, as a judge's or a user's is."""
    is_error: bool = False
    """The summary is the error that the tool or the run gave."""


class CauseKey(NamedTuple):
    """What the failures of one cause have in common."""

    id: str
    """A digest of the rest, and so the same in every store."""
    agent: str
    dimension: str
    tool: str
    summary: str


def cause_of(agent: str, dimension: str, score: Score) -> CauseKey:
    # A rating's reasoning is the rater's own words, and has no fingerprint that would say so.
    tool, summary, _ = FailureKind("", "") if dimension == HUMAN else kind_of_failure(score)
    return _cause_key(agent, dimension, tool, summary)


@lru_cache(1024)
def _cause_key(*parts: str) -> CauseKey:
    return CauseKey(blake2b("\0".join(parts).encode(), digest_size=8).hexdigest(), *parts)


def kind_of_failure(score: Score) -> FailureKind:
    """Reads a failing score's first reason and its evidence."""
    evidence = score.evidence[0][:_READ_LENGTH] if score.evidence else ""
    is_free_text = bool(score.model) or score.fingerprint == OUTCOME_FINGERPRINT
    return _kind(score.reasoning[:_READ_LENGTH], evidence, is_free_text)


@lru_cache(1024)  # the index, the causes and the cases each ask about the same failure
def _kind(reasoning: str, evidence: str, is_free_text: bool) -> FailureKind:
    reason = reasoning.partition("; ")[0]
    if unsupported := _UNSUPPORTED.search(reason):
        claim = unsupported[1] or "a claim"
        return FailureKind("", f"{claim} is not supported by the sources")
    if is_free_text:
        return FailureKind("", "")
    if reason == "the run failed" and evidence:
        return FailureKind("", _error(evidence), is_error=True)
    call = _QUOTED_CALL.match(evidence)
    if call is None or call[1] not in reason:
        return FailureKind("", _without_ids(reason))
    tool = call[1]
    if call[2] == ": " and reason.startswith(f"{tool} "):
        if _NO_SUCH_TOOL.search(evidence):  # each made-up name would be a kind of its own
            return FailureKind("", "the agent called a tool that does not exist", is_error=True)
        return FailureKind(tool, _error(evidence[call.end() :]), is_error=True)
    # The tool's name may hold digits, and is no id.
    return FailureKind(tool, _without_ids(reason.replace(tool, "{tool}")).replace("{tool}", tool))


def _error(text: str) -> str:
    """Where quotes hold the message itself, they come off, or it would be blanked as a value."""
    if message := _MESSAGE_IN_OBJECT.search(text):
        text = text[: max(text.find("{", 0, message.start()), 0)] + message[2]
    text = _QUOTED_STATUS.sub(r"\1", _EXCEPTION_REPR.sub(r"\1: \3", text))
    return _without_ids(text.removeprefix("Error: "))


@lru_cache(1024)
def _without_ids(text: str) -> str:
    """Quotations, numbers, ids and addresses become an ellipsis. An HTTP status stays."""
    statuses = {code for found in _STATUS.findall(text) for code in found}

    def kept(word: re.Match[str]) -> str:
        is_fixed = word[0].strip(".:") in statuses or not _VARIES.search(word[0])
        return word[0] if is_fixed else _BLANK

    blanked = _WORD.sub(kept, _QUOTATION.sub(_BLANK, text))
    return excerpt(_BLANKS.sub(_BLANK, blanked).replace("\0", ""), MAX_SUMMARY)
