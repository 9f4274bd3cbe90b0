"""Why a call gave no reply to read, and what may be done about it."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

from scorers.jsontext import as_text, loads

ErrorKind = Literal[
    "timeout", "connection", "rate_limit", "server",
    "auth", "quota", "not_found",
    "response_format", "rejected", "bad_reply",
]  # fmt: skip

TRANSIENT: tuple[ErrorKind, ...] = ("timeout", "connection", "rate_limit", "server")
"""These pass with time."""
PERMANENT: tuple[ErrorKind, ...] = ("auth", "quota", "not_found")
"""These meet every call until someone acts."""
MAX_WAIT_SECONDS = 3600

_SPENT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded"
    r"|billing_not_active|\w+_spend_limit_exceeded"
)
_TOO_LONG = re.compile(r"context.(?:length|size|window)|prompt is too long", re.IGNORECASE)
_ABOUT_FORMAT = re.compile(r"response.?format|json.?(?:schema|object|mode)", re.IGNORECASE)


class JudgeError(Exception):
    """Its message is safe to log. `detail` is the endpoint's own, which may quote the prompt."""

    def __init__(self, kind: ErrorKind, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind, self.detail = kind, detail
        self.retry = kind in TRANSIENT or kind == "response_format"
        self.retry_after = 0.0
        self.was_sent = True
        """False if there was no connection to send the request on."""


def error_of(status: int, headers: Mapping[str, str], body: str) -> JudgeError:
    """What an answer that is no completion means."""
    fault = _fault(body)
    details = fault.get("details") if isinstance(fault.get("details"), list) else []
    codes = [as_text(fault.get(name)) for name in ("code", "type", "param")]
    kind, meaning = _meaning(status, codes, as_text(details), body)
    named = dict.fromkeys(code for code in codes if re.fullmatch("[a-z_]{3,50}", code))
    message = f"{meaning} ({', '.join([f'HTTP {status}', *named])})"
    # An answer to a bad key may quote most of it.
    error = JudgeError(kind, message, "" if kind == "auth" else as_text(fault.get("message")))
    if kind not in PERMANENT and headers.get("x-should-retry") in ("true", "false"):
        error.retry = headers["x-should-retry"] == "true" or kind == "response_format"
    error.retry_after = min(_wait(headers, as_text(details)), MAX_WAIT_SECONDS)
    return error


def _fault(body: str) -> dict[str, Any]:
    try:
        value = loads(body)
    except ValueError:
        return {}
    if isinstance(value, list) and value:  # Gemini
        value = value[0]
    if isinstance(value, dict):
        value = value.get("error", value)
    return value if isinstance(value, dict) else {"message": value}


def _meaning(status: int, codes: list[str], details: str, body: str) -> tuple[ErrorKind, str]:
    is_daily = re.search(r'"quotaId":"[^"]{0,200}PerDay', details)
    if status == 402 or is_daily or any(map(_SPENT.fullmatch, codes)):
        return "quota", "the judge's quota is exhausted"
    if status in (401, 403) or "API_KEY_INVALID" in details:
        return "auth", "the judge refused the key: check AGENT_MONITOR_JUDGE__API_KEY"
    if status == 429:
        return "rate_limit", "the judge's rate limit was reached"
    if status in (408, 409) or status >= 500:
        return "server", "the judge's server failed"
    if 300 <= status < 400:
        return "not_found", "the judge redirects, which is never followed: check judge.base_url"
    if status in (404, 405):
        return "not_found", "no such endpoint or model: check judge.base_url and judge.model"
    if status < 300:
        return "bad_reply", "the judge's answer is not a chat completion"
    if status == 413 or _TOO_LONG.search(body):
        return "rejected", "the prompt is too long for the model: lower judge.max_input_chars"
    if _ABOUT_FORMAT.search(body):
        return "response_format", "the judge does not offer this structured output"
    return "rejected", "the judge rejected the request"


def _wait(headers: Mapping[str, str], details: str) -> float:
    after = headers.get("retry-after", "")
    delay = re.search(r'"retryDelay":"([\d.]+)s"', details)
    asked = [(headers.get("retry-after-ms", ""), 0.001), (after, 1), (delay[1] if delay else "", 1)]
    for text, unit in asked:
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
            return float(text) * unit
    try:
        date = parsedate_tz(after)
        return max(mktime_tz(date) - time.time(), 0) if date else 0
    except (ValueError, OverflowError):
        return 0
