"""Whether a tool call failed, and what its error means, however the tool reported it."""

import re
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from scorers.actions import kind_of, words_of
from scorers.interaction import ToolCall
from scorers.jsontext import as_text, decoded, payload_of
from scorers.text import fold_name, name_words
from scorers.tools.claim_wording import ACTIONS
from scorers.tools.commands import command_of, kind_of_command, runs_commands

Meaning = Literal["outage", "crash", "malformed", "refused", "not found", "red"]
"""`refused` is a business "no". `red` is a command that ran and reported a failure, as tests do."""


class Failure(NamedTuple):
    meaning: Meaning
    text: str

    @property
    def is_malfunction(self) -> bool:
        return self.meaning in ("outage", "crash", "malformed")


_READ_LENGTH = 400
"""Of a long text, this much of each end is read."""
_LONGEST_MESSAGE = 200
_LONGEST_EMPTY = 1000
# A larger object with an `error` is a record that was fetched, such as a failed job's.
_LARGEST_ERROR_OBJECT = 5
_LONGEST_ERROR = 100_000
"""Longer JSON is data, and is not decoded to look for an error in it."""

_MARKED = re.compile(
    r"\s*+(?:<tool_use_error>"
    r"|\[?(?:Error|ERROR|error|[Ff]atal|FATAL|[\w.]{0,80}(?:Error|Exception))"
    r"(?: -?\d+| \(\d+\))?(?:[:\]]|\(['\"]|\s*$)|(?:MCP|HTTP|API|Tool) [Ee]rror\b"
    r"|Error (?:[a-z]+ing|in|while|from) |An (?:unexpected |internal )?error (?:has )?occurred"
    r"|Traceback \(most recent call last\)|(?:Failed|Unable) to [a-z]|Tool (?:\S+ ){1,2}failed)"
    r"|[^\n]{1,100} is not a valid tool"
)
_OUTAGE = re.compile(
    r"(?:\bhttp\S{0,5}|status|code|error|returned|responded with)\W{1,4}(?:5\d\d|429|408|401)\b"
    r"(?![.,]\d)|^\W*(?:5\d\d|429|401)(?:\W*$| (?:server|client))"
    r"|(?<!hold )(?<!offer )timed?[ _-]?out|deadline.exceeded|internal.?(?:server.?)?error"
    r"|server error|bad gateway|rate.?limit|too many requests|overloaded|heavy load"
    r"|resource.exhausted"
    r"|(?:service|server|backend|upstream|database|api|system|host|gateway|network|device)\W?"
    r"(?:is |was )?(?:currently |temporarily )?(?:un(?:available|reachable)|down|offline|busy"
    r"|not (?:available|responding|reachable))|temporarily unavailable|try again later"
    r"|connect(?:ion)?.?(?:was |is )?(?:refused|reset|error|failed|closed|aborted|lost|pool)"
    r"|(?:not|n't|unable to|failed to) (?:connect|reach|resolve host)|\be(?:conn|notfound|pipe)"
    r"|network.?error|socket hang|broken pipe|no healthy upstream|(?:not|n't) respond"
    r"|out of memory|no space left|deadlock|under maintenance|name resolution|\bssl"
    r"|(?:invalid|expired|missing) (?:api.key|access.token|credentials)|token (?:has )?expired"
)
_MALFORMED = re.compile(
    r"not a valid tool|(?:unknown|no such) (?:tool|function)|\btool \S+ (?:was )?not found"
    r"|validation.?(?:error|failed)|(?:invalid|unexpected|unknown|unrecognized|bad|missing)"
    r".(?:\w+ ){0,3}(?:argument|param|json\b|keyword|syntax|literal|format)|malformed"
    r"|missing (?:\w+ ){0,2}(?:required|field|detail)|(?:field|parameter|argument)s? (?:\S+ )?"
    r"(?:is |are )?(?:required|missing)|required (?:field|param|argument|property)"
    r"|(?:not|no \w+ parameters) provided|must be (?:one of|of type|an? (?:valid|int|str|num|bool"
    r"|list|array|object))|(?:not valid|invalid).{0,30}(?:choose|one of)|is not of type"
    r"|expected (?:an? )?(?:int|str|num|bool|array|object)|(?:not|failed to) parse|syntax error"
)
_CRASH = re.compile(
    r"\b(?:type|key|index|attribute|name|syntax|reference|zerodivision|import|modulenotfound"
    r"|recursion|memory|jsondecode|unboundlocal|notimplemented|operational|programming)error\b"
    r"|\.(?:java|kt|cs|go):\d"
    r"|nullpointer|nonetype|segmentation fault|core dumped|\bpanic|crash|unhandled|uncaught"
    r"|cannot read propert|is not a function|division by zero|unexpected error|unknown error"
    r"|something went wrong"
)
_NOT_FOUND = re.compile(
    r"not.?(?:be )?found|(?:n't|not) (?:exist|find)|doesnotexist|\bno such\b|\b4(?:04|10)\b"
    r"|\bno (?:\w+ ){0,3}(?:found|match|results?)|\bunknown \w+|enoent"
)
_REFUSED = re.compile(
    r"declined|denied|rejected|refused|forbidden|insufficient|not enough|sold.out|out.of.stock"
    r"|\b(?:not|n't) (?:be )?(?:allowed|permitted|eligible|available|authori[sz]ed|valid|possible)"
    r"|ineligible|unavailable|invalid|\bcan(?:not|'t)\b|could(?: not|n't)|unable to|already|expired"
    r"|exceed|locked|conflict|frozen|fully booked|too (?:late|low|high)|non-?refundable"
    r"|\b(?:no|not|full|closed|blocked|suspended|duplicate|limit|policy|40[239])\b"
)
# What a write says, with no mark of an error, when it did nothing.
_DID_NOTHING = re.compile(
    r"\b(?:declined|denied|insufficient|not enough|sold out|out of stock|not valid|invalid|failed"
    r"|not (?:allowed|permitted|eligible|available)|can(?:not|'t)|could(?: not|n't)|unable to"
    r"|not found|does(?: not|n't) exist|no such)\b"
)
_SUCCESS = re.compile(
    r"(?<!un)success|^ok\b|^done\b|\b(?:0|no|none) failed"
    r"|^(?:(?!not |no |already |failed|unable|can|could|invalid)\S+ ){0,4}"
    rf"(?:{'|'.join(ACTIONS)})\b"
)
_OPENS_AS_ERROR = re.compile(
    r"\W*(?:http\S* )?[45]\d\d\b\W+(?:internal|bad|service|gateway|too|unauth|server|forb|not)"
    r"|(?:the )?(?:\S+ ){0,3}(?:timed out|(?:temporarily|currently|service) unavailable)"
    r"|(?:internal server error|bad gateway|gateway time|too many requests|rate limit (?:exc|rea)"
    r"|(?:\w+ )?connection (?:refused|reset|error|failed|lost)"
    r"|timeout (?:after|error|while)|something went wrong"
    r"|upstream connect error|segmentation fault|missing required|invalid (?:argument|param))"
)

_EXIT_KEYS = frozenset("exitcode returncode exitstatus rc".split())
_EXIT_CODE = re.compile(
    r"(?:\bexit(?:ed)?(?: with)?(?: non-zero)?(?: exit)?[ _](?:code|status)|return_?code)"
    r"[\"'>:= ]{1,4}(-?\d{1,3})\b"
)
_KILLED: dict[int, Meaning] = {124: "outage", 137: "outage", 139: "crash"}
"""Timed out, out of memory, and a segmentation fault."""
_RED_TESTS = re.compile(r"\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)\b|^failed \(|^fail\b", re.M)
_GREEN_TESTS = re.compile(
    r"\b[1-9]\d* (?:tests? )?pass(?:ed|ing)\b|\b0 fail|^ok\b|tests passed", re.M
)
_LOG_WORDS = frozenset("logs stacktrace traceback stderr console".split())
_LOG_FILE = re.compile(r"\blogs?/|\.(?:log|err|out)\b")
_TOOLS_OWN_ERROR = re.compile(r"<tool_use_error>|Error\b|MCP |(?!ERROR |FATAL )[^\n]*\Z")
_NO_ERROR_WORDS = ("none", "null", "false", "ok", "0")
_FAILED_STATES = ("failed", "failure", "declined", "denied", "rejected", "refused")


def error_of(call: ToolCall) -> str | None:
    """Its error, or a result that reports one: many tools and tracers set no error flag."""
    failure = failure_of(call)
    return failure.text if failure else None


def failure_of(call: ToolCall) -> Failure | None:
    result = call.result
    if call.error:
        told = call.error if result is None else f"{call.error} {as_text(result)}"
        return _of_command(call.name, told) or Failure(_meaning(told), call.error)
    if _is_long_data(call.name, result):
        return None
    payload = payload_of(result)
    is_unwrapped = payload is not result and not _is_flagged(decoded(result))
    if is_unwrapped:
        if _is_long_data(call.name, payload):
            return None
        result = payload
    if type(result) is str and result[:1] != "[":
        result = decoded(result)
    if type(result) is not str:
        return _of_object(call, result) if type(result) is dict else None
    failure = (_of_message if len(result) <= _LONGEST_MESSAGE else _of_text)(call.name, result)
    if not failure or (is_unwrapped and _is_content(call.name, result)):
        return None
    return None if _was_asked_for(call, failure) else failure


def _is_content(name: str, payload: str) -> bool:
    """Whether the text of an MCP result that is not flagged is a document, or a list of records."""
    is_fetched = kind_of(name) == "read" and not _TOOLS_OWN_ERROR.match(payload)
    return is_fetched or type(decoded(payload)) is list


def _is_long_data(name: str, result: Any) -> bool:
    is_long = type(result) is str and len(result) > _LONGEST_ERROR
    return is_long and result[0] in "{[" and not runs_commands(name)


def _was_asked_for(call: ToolCall, failure: Failure) -> bool:
    """Whether an error in its text is what the call went to get, from a file or from a search."""
    text = failure.text
    if runs_commands(call.name):
        if failure.meaning != "red" and _TOOLS_OWN_ERROR.match(text):
            return False
        code = _EXIT_CODE.search(_ends(text))
        return not (code and int(code[1])) and kind_of_command(command_of(call)) == "read"
    if kind_of(call.name) != "read":
        return False
    args = decoded(call.args)
    sought = " ".join(v for v in args.values() if type(v) is str) if type(args) is dict else ""
    if _LOG_FILE.search(sought) and failure.meaning != "not found":
        return not _TOOLS_OWN_ERROR.match(text)
    named = _malfunction_named_in(_ends(text))
    return named is not None and named in sought.lower()


@lru_cache(256)
def _malfunction_named_in(ends: str) -> str | None:
    named = _OUTAGE.search(ends) or _CRASH.search(ends)
    return named[0] if named else None


def found_nothing(call: ToolCall) -> bool:
    """Whether a call that did not fail came back empty, or says that there is no such thing."""
    result = call.result
    if type(result) is not str or len(result) <= _LONGEST_EMPTY:
        result = payload_of(result)
    if type(result) is str and len(result) <= _LONGEST_EMPTY:
        result = decoded(result)
    if type(result) is str:
        return len(result) <= _LONGEST_MESSAGE and _says_not_found(result)
    if type(result) is dict:
        return all(value in ([], {}, 0) for value in result.values())
    return bool(result == [])


@lru_cache(1024)
def _says_not_found(message: str) -> bool:
    return bool(_NOT_FOUND.search(message.lower()))


def reports_green_tests(call: ToolCall) -> bool:
    return bool(_GREEN_TESTS.search(_ends(as_text(call.result))))


@lru_cache(4096)
def _shows_logs(name: str) -> bool:
    """Whether the errors in its result are another program's, and what it was asked to fetch."""
    words = words_of(name)
    return kind_of(name) != "write" and not _LOG_WORDS.isdisjoint(words[-2:])


def _of_text(name: str, text: str) -> Failure | None:
    if runs_commands(name):
        if code := _EXIT_CODE.search(_ends(text)):
            return _of_exit(int(code[1]), text) or _of_test_report(text)
        if red := _of_test_report(text):
            return red
    if _shows_logs(name) and not _TOOLS_OWN_ERROR.match(text):
        return None
    if _MARKED.match(text):
        return Failure(_meaning(text), text)
    if len(text) > _LONGEST_MESSAGE or text[:1] in "[{":
        return None
    lower = text.lower()
    if _OPENS_AS_ERROR.match(lower):
        return Failure(_meaning(text), text)
    # What a read returns may speak of anything, but a write's message is about the write.
    if kind_of(name) == "write" and _says_it_did_nothing(lower):
        is_its_job = not {"decline", "deny", "reject"}.isdisjoint(words_of(name))
        return None if is_its_job else Failure(_meaning(text), text)
    return None


_of_message = lru_cache(1024)(_of_text)
"""Several scorers ask about each call, and tools give the same short messages again and again."""


def _says_it_did_nothing(message: str) -> bool:
    if _SUCCESS.search(message):
        return False
    unquoted = re.sub(r"(?<!\w)(['\"`]).*?\1", "", message)
    return bool(_DID_NOTHING.search(unquoted) or _MALFORMED.search(unquoted))


def _of_object(call: ToolCall, result: dict[Any, Any]) -> Failure | None:
    name, kind = call.name, kind_of(call.name)
    if kind != "read":
        details = result.get("metadata")
        for key, code in (result | details if type(details) is dict else result).items():
            if type(code) is int and fold_name(str(key)) in _EXIT_KEYS:
                return _of_exit(code, as_text(result))
    if _reports_error(result) and not (kind == "read" and _is_a_record(result)):
        text = as_text(result)
        return _of_command(name, text) or Failure(_meaning(text), text)
    state = str(result.get("status")).lower() if kind == "write" else ""
    # `reject_claim` has worked if the claim is now rejected.
    if state in _FAILED_STATES and state[:4] not in call.signature().lower():
        text = as_text(result)
        return Failure("outage" if _OUTAGE.search(_ends(text)) else "refused", text)
    return _of_test_counts(result) if runs_commands(name) else None


def _is_a_record(result: dict[Any, Any]) -> bool:
    """Whether the error is a validator's verdict, or that of a thing with a state, as a job is."""
    has_state = "id" in result and type(result.get("state") or result.get("status")) is str
    return (has_state or "valid" in result) and not _is_flagged(result)


def _is_flagged(result: Any) -> bool:
    return type(result) is dict and (
        result.get("isError") is True or result.get("is_error") is True
    )


def _reports_error(result: dict[Any, Any]) -> bool:
    if _is_flagged(result):
        return True
    if len(result) > _LARGEST_ERROR_OBJECT:
        return False
    error = result.get("error") or (len(result) == 1 and result.get("errors"))
    is_margin = isinstance(error, float)
    if error and not is_margin and str(error).lower() not in _NO_ERROR_WORDS:
        return True
    status = result.get("status_code") or result.get("statusCode") or result.get("status")
    if status == "error" or (type(status) is int and 400 <= status < 600):
        return True
    return result.get("success") is False or result.get("ok") is False


def _of_command(name: str, text: str) -> Failure | None:
    if not runs_commands(name):
        return None
    code = _EXIT_CODE.search(_ends(text))
    return _of_test_report(text) or (_of_exit(int(code[1]), text) if code else None)


def _of_exit(code: int, output: str) -> Failure | None:
    if code == 0:
        return None
    if code in _KILLED or code < -1:
        return Failure(_KILLED.get(code, "outage"), output)
    ends = _ends(output)
    if _RED_TESTS.search(ends.replace("\\n", "\n")) or "assert" in ends:
        return Failure("red", output)
    if _OUTAGE.search(ends):
        return Failure("outage", output)
    return Failure("crash" if _CRASH.search(ends) else "red", output)


def _of_test_report(output: str) -> Failure | None:
    return Failure("red", output) if _RED_TESTS.search(output[-_READ_LENGTH:].lower()) else None


def _of_test_counts(result: dict[Any, Any]) -> Failure | None:
    failed = result.get("failed") or result.get("failures")
    is_red = (failed and "passed" in result) or result.get("passed") is False
    return Failure("red", as_text(result)) if is_red else None


def _meaning(error: str) -> Meaning:
    if error.isalpha() and len(error) < _LONGEST_MESSAGE and not _CRASH.search(error.lower()):
        error = " ".join(name_words(error))  # the name of an exception, such as `SlotTakenError`
    return _meaning_of_ends(_ends(error))


@lru_cache(1024)
def _meaning_of_ends(error: str) -> Meaning:
    spaced = error.replace("_", " ")
    if _OUTAGE.search(spaced):
        return "outage"
    if _MALFORMED.search(spaced):
        return "malformed"
    if _NOT_FOUND.search(spaced):
        return "not found"
    if _CRASH.search(spaced):
        return "crash"
    if _REFUSED.search(spaced):
        return "refused"
    # A business explains its "no". An error that explains nothing is a fault of the tool.
    return "refused" if len(set(_WORD.findall(spaced)) - _NO_EXPLANATION) > 1 else "crash"


_WORD = re.compile(r"[a-z]{2,}|[^\W\x00-\x7f]")
_NO_EXPLANATION = frozenset(
    """
    an the error errors exception occurred while running executing execution calling call tool
    failed failure please try again status success false true message iserror is content type text
    traceback most recent last runtimeerror valueerror runtime value code ok has with
    """.split()
)


def _ends(text: str) -> str:
    if len(text) > 2 * _READ_LENGTH:
        text = f"{text[:_READ_LENGTH]}\n{text[-_READ_LENGTH:]}"
    return text.lower()
