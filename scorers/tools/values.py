"""The values in a call's arguments, and what their keys say that they are."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, Literal

from scorers.interaction import ToolCall
from scorers.jsontext import decoded
from scorers.text import name_words

Role = Literal["id", "amount", "phone", "street", "own", "text", "other"]
"""`own` is the agent's to make up, such as an idempotency key. `text` is what it composes."""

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
_TEXTS = frozenset(
    """
    body content contents text message description summary note notes comment reason subject title
    code command cmd script sql query pattern regex expression prompt thought patch diff template
    html markdown str string data rows records values todos entities schema steps edits
    """.split()
)


@lru_cache(4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a tool's or a parameter's name."""
    return tuple(name_words(name[:200]))


@lru_cache(4096)
def role_of(key: str) -> Role:
    words = words_of(key)
    last = words[-1] if words else ""
    if last in _TEXTS and (last != "code" or _RECORDS.isdisjoint(words)):
        return "text"
    if "phone" in words or last in ("mobile", "msisdn"):
        return "phone"
    if last in _ID_WORDS or last in ("key", "token", "nonce"):
        if not _OWN.isdisjoint(words[-2:]) and "pull" not in words:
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


def values_of(call: ToolCall) -> list[tuple[str, Role, Any]]:
    """Each string and number with its key. What lies within composed content is left out."""
    args = decoded(call.args)
    found: list[tuple[str, Role, Any]] = []
    if type(args) is dict:
        _collect(args, 0, found)
    return found


def _collect(args: dict[Any, Any], depth: int, found: list[tuple[str, Role, Any]]) -> None:
    for name, held in args.items():
        key = str(name)[:100]
        role = role_of(key)
        for value in held if type(held) is list else (held,):
            if len(found) >= _MAX_VALUES:
                return
            if type(value) in (str, int, float):
                found.append((key, role, value))
            elif type(value) is dict and role != "text" and depth < _MAX_DEPTH:
                _collect(value, depth + 1, found)


def objects_of(call: ToolCall) -> Iterator[tuple[str, str]]:
    """The keys and values that say what a call acts on, in the order of its arguments."""
    for key, role, value in values_of(call):
        if role == "id" or (role == "other" and _names_object(key, value)):
            yield key, str(value)


def target_of(call: ToolCall) -> tuple[str, str] | None:
    """The object that it acts on: `order_id` in `cancel_order`, and not `user_id`."""
    objects, tool = list(objects_of(call)), set(words_of(call.name))
    named = (found for found in objects if not tool.isdisjoint(words_of(found[0])))
    particular = (found for found in objects if AMBIENT.isdisjoint(words_of(found[0])))
    return next(chain(named, particular, objects), None)


_TARGETS = frozenset("path file filename url to recipient recipients name slug key".split())
_CODE = re.compile(r"#?[A-Za-z]{1,8}[-_]?\d[\w-]*")


def _names_object(key: str, value: object) -> bool:
    return not _TARGETS.isdisjoint(words_of(key)[-1:]) or bool(_CODE.fullmatch(str(value)))
