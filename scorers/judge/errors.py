"""What each provider's error answers mean."""

import re
from collections.abc import Mapping
from typing import Any

from scorers.endpoint import PERMANENT, EndpointError, ErrorKind, retry_after
from scorers.jsontext import as_text, loads

_SPENT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded"
    r"|billing_not_active|\w+_spend_limit_exceeded"
)
_TOO_LONG = re.compile(r"context.(?:length|size|window)|prompt is too long", re.IGNORECASE)
_ABOUT_FORMAT = re.compile(r"response.?format|json.?(?:schema|object|mode)", re.IGNORECASE)


def endpoint_error(status: int, headers: Mapping[str, str], body: str) -> EndpointError:
    """What an answer that is no completion means."""
    fault = _fault(body)
    details = fault.get("details") if isinstance(fault.get("details"), list) else []
    codes = [as_text(fault.get(name)) for name in ("code", "type", "param")]
    kind, meaning = _meaning(status, codes, as_text(details), body)
    named = dict.fromkeys(code for code in codes if re.fullmatch("[a-z_]{3,50}", code))
    message = f"{meaning} ({', '.join([f'HTTP {status}', *named])})"
    # An answer to a bad key may quote most of it.
    error = EndpointError(kind, message, "" if kind == "auth" else as_text(fault.get("message")))
    if kind not in PERMANENT and headers.get("x-should-retry") in ("true", "false"):
        error.retry = headers["x-should-retry"] == "true" or kind == "response_format"
    delay = re.search(r'"retryDelay":"([\d.]+)s"', as_text(details))  # Gemini
    error.retry_after = retry_after(headers, delay[1] if delay else "")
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
