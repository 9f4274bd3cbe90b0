"""What each provider's error answers mean."""

import re
from collections.abc import Mapping
from typing import Any

from scorers.endpoint import PERMANENT, EndpointError, ErrorKind, retry_after
from scorers.jsontext import as_text, loads

REFUSED_KEY = "the judge refused the key: check AGENT_MONITOR_JUDGE__API_KEY"
REFUSED_TEXT = "the judge's moderation or firewall refused this interaction's text"

_SPENT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded"
    r"|billing_not_active|billing_error|_spend_limit_exceeded|budget_exceeded"
    r"|credit balance is too low|reached your specified (?:workspace )?API usage limits"
    r"|budget has been exceeded|openrouter_(?:guardrail_budget|workspace_budget|key_limit)",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"API_KEY_INVALID|API key (?:not valid|expired)|pass a valid API key|invalid auth key"
    r"|(?:incorrect|invalid)[ _]API[ _]key|no_db_connection",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(r"invalid model name|not a valid model ID|model_not_found", re.IGNORECASE)
_MODERATED = re.compile(r"flagged|moderation|content.?(?:policy|filter)", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context.(?:length|size|window)|prompt is too long|weight_exceeds_budget", re.IGNORECASE
)
_ABOUT_FORMAT = re.compile(
    r"response.?(?:format|schema|mime.?type)|json.?(?:schema|object|mode|validate)"
    r"|structured.?output|guided.?(?:json|decoding)",
    re.IGNORECASE,
)
_FAILED_GENERATION = re.compile(r"json_validate_failed|failed_generation")


def endpoint_error(
    status: int, headers: Mapping[str, str], body: str, prompt: str
) -> EndpointError:
    """What an answer that is no completion means."""
    fault = _fault(body)
    if status < 300 and fault:  # a gateway that has begun its answer can no longer set the status
        code = as_text(fault.get("code"))
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502
    details = as_text(fault.get("details"))
    delay = re.search(r'"retryDelay":"([\d.]+)s"', details)  # Gemini
    wait = retry_after(headers, delay[1] if delay else "")
    codes = [as_text(fault.get(name)) for name in ("code", "type", "param")]
    kind, meaning = _meaning(status, _Said(body, prompt, codes), details, wait)
    if status == 400 and is_failed_generation(body):  # the rest of it is the model's own text
        kind, meaning = "response_format", "the judge's model did not keep to the structured output"
    named = dict.fromkeys(code for code in codes if re.fullmatch("[a-z_]{3,50}", code))
    message = f"{meaning} ({', '.join([f'HTTP {status}', *named])})"
    # An answer to a bad key may quote most of it.
    detail = "" if kind in ("auth", "forbidden") else as_text(fault.get("message"))
    error = EndpointError(kind, message, detail)
    if kind not in (*PERMANENT, "forbidden") and headers.get("x-should-retry") in ("true", "false"):
        error.retry = headers["x-should-retry"] == "true" or kind == "response_format"
    # A wait holds back every call, which the refusal of one text must not do.
    error.retry_after = wait if error.retry or kind in PERMANENT else 0
    return error


def is_failed_generation(body: str) -> bool:
    """Whether the endpoint offers the structured output, and its model failed to keep to it."""
    return _FAILED_GENERATION.search(body) is not None


class _Said:
    """An answer's own words. It may also quote the prompt, which anybody can write into."""

    def __init__(self, body: str, prompt: str, codes: list[str]) -> None:
        self._body, self._prompt, self._codes = body, prompt.lower(), " ".join(codes)

    def has(self, words: re.Pattern[str]) -> bool:
        found = {match.lower() for match in words.findall(self._body)}
        return bool(words.search(self._codes)) or any(w not in self._prompt for w in found)


def _fault(body: str) -> dict[str, Any]:
    try:
        value = loads(body)
    except ValueError:
        return {}
    if isinstance(value, list) and value:  # Gemini
        value = value[0]
    if not isinstance(value, dict):
        return {}
    if isinstance(choices := value.get("choices"), list) and choices:
        value = choices[0] if isinstance(choices[0], dict) and "error" not in value else value
    fault = value.get("error") or value.get("detail")
    if fault is None:
        return value if isinstance(value.get("message"), str) else {}
    return fault if isinstance(fault, dict) else {"message": fault}


def _meaning(status: int, said: _Said, details: str, wait: float) -> tuple[ErrorKind, str]:
    if status == 403 and said.has(_MODERATED):
        return "rejected", REFUSED_TEXT
    if said.has(_SPENT) or re.search(r'"quotaId":"[^"]{0,200}PerDay', details):
        return "quota", "the judge's quota is exhausted"
    if status == 429 or (status == 402 and wait):
        return "rate_limit", "the judge's rate limit was reached"
    if status == 402 and not said.has(_TOO_LONG):
        return "quota", "the judge's quota is exhausted"
    if status == 401 or said.has(_BAD_KEY):
        return "auth", REFUSED_KEY
    if status == 403:
        return "forbidden", "the judge refused the key or this interaction's text"
    if status in (408, 409) or status >= 500:
        return "server", "the judge's server failed"
    if 300 <= status < 400:
        return "not_found", "the judge redirects, which is never followed: check judge.base_url"
    if status in (404, 405) or said.has(_NO_MODEL):
        return "not_found", "no such endpoint or model: check judge.base_url and judge.model"
    if status < 300:
        return "bad_reply", "the judge's answer is not a chat completion"
    if status == 413 or said.has(_TOO_LONG):
        return "rejected", "the prompt is too long for the model: lower judge.max_input_chars"
    if said.has(_ABOUT_FORMAT):
        return "response_format", "the judge does not offer this structured output"
    return "rejected", "the judge rejected the request"
