"""The values in a call's arguments, and what their keys say that they are."""

import re
from functools import lru_cache
from typing import Any, Literal

from scorers.actions import words_of
from scorers.text import fold

Role = Literal["id", "amount", "phone", "street", "own", "text", "other"]
"""`own` is the agent's to make up, such as an idempotency key. `text` is what it composes."""

Value = tuple[str, Role, Any]
"""A key, its role, and one string or number under it."""

REDACTED = re.compile(r"<[A-Z][A-Z0-9_]*_[1-9]\d{0,6}>")
"""What redaction leaves in place of a private value."""

AMBIENT = frozenset(
    "user customer account tenant org organization workspace project team session thread "
    "conversation chat store merchant member owner".split()
)
"""Whose call it is. An application often fills these ids in, out of the trace's sight."""

_MAX_DEPTH = 3
_MAX_VALUES = 200

_ID_WORDS = frozenset("id ids uuid guid sku iban pnr ref reference".split())
_RECORDS = frozenset(
    """
    order invoice ticket booking reservation account flight tracking confirmation policy claim
    case customer payment transaction shipment subscription card serial issue charge
    """.split()
)
_AMOUNTS = frozenset("amount price total fee cost cents usd eur gbp dollars euros".split())
_OWN = frozenset(
    """
    idempotency idempotent nonce correlation trace span request client dedupe deduplication
    external new call thought branch tool model run
    """.split()
)
_OWN_IDS = (("id",), ("object", "id"))
"""Within a request to create something, these name the new thing."""
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_TEXTS = frozenset(
    """
    body content contents text message description summary note notes comment reason subject title
    code command cmd script sql query pattern regex expression prompt thought patch diff template
    html markdown str string data rows records values todos entities schema steps edits
    """.split()
)


@lru_cache(4096)
def role_of(key: str) -> Role:
    words = words_of(key)
    last = words[-1] if words else ""
    if last in _TEXTS and (last != "code" or _RECORDS.isdisjoint(words)):
        return "text"
    if "phone" in words or last in ("mobile", "msisdn"):
        return "phone"
    if last in _ID_WORDS or last in ("key", "token", "nonce"):
        is_callers = words[0] in ("client", "external")  # as in `client_order_id`
        if is_callers or (not _OWN.isdisjoint(words[-2:]) and "pull" not in words):
            return "own"
        if last == "reference" and words[0] in ("reference", "payment", "transfer"):
            return "own"  # the words on a bank statement
        return "id" if last in _ID_WORDS else "other"
    if last in ("number", "no", "num", "code"):
        return "id" if not _RECORDS.isdisjoint(words) else "other"
    if last in _RECORDS and len(words) <= 2:
        return "id"
    if last in _AMOUNTS:
        return "amount"
    return "street" if last in ("address", "address1", "street", "line1") else "other"


def values_in(args: Any) -> list[Value]:
    """Each string and number with its key. What lies within composed content is left out."""
    found: list[Value] = []
    if type(args) is dict:
        _collect(args, 0, found, is_new=False)
    return found


def _collect(args: dict[Any, Any], depth: int, found: list[Value], is_new: bool) -> None:
    for name, held in args.items():
        key = str(name)[:100]
        role = role_of(key)
        if is_new and words_of(key) in _OWN_IDS:
            role = "own"
        for value in held if type(held) is list else (held,):
            if len(found) >= _MAX_VALUES:
                return
            if type(value) in (str, int, float):
                found.append((key, role, value))
            elif type(value) is dict and role != "text" and depth < _MAX_DEPTH:
                _collect(value, depth + 1, found, is_new=key.startswith(("create", "new")))


def squashed(text: str) -> bytes:
    """Only its letters and digits, so that `#W-12` and `w 12` are one id."""
    return fold(text).encode(errors="replace").translate(None, _NOT_ALPHANUMERIC)


_TARGETS = frozenset("path file filename url to recipient recipients name slug key".split())
_CODE = re.compile(r"#?[A-Za-z]{1,8}[-_]?\d[\w-]*")


def names_object(key: str, value: object) -> bool:
    return not _TARGETS.isdisjoint(words_of(key)[-1:]) or bool(_CODE.fullmatch(str(value)))
