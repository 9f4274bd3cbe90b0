"""Finds IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from scorers.pii.finding import IP_ADDRESS, Finding

# Each starts with a fixed character, which `re` finds far faster than any digit.
_V4_REST = re.compile(r"\.[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}(?![A-Za-z0-9]|\.[0-9])")
_V4_START = re.compile(r"(?<![A-Za-z0-9.])[0-9]{1,3}\Z")
_V6_CORE = re.compile(r":(?::|(?:[0-9A-Fa-f]{1,4}:){6})")
_V6_START = re.compile(r"(?<!\w)[0-9A-Fa-f]{1,4}(?::[0-9A-Fa-f]{1,4}){0,6}\Z")
_V6_IN_USE = re.compile(r"[23][0-9A-Fa-f]{3}|[fF][c-eC-E][0-9A-Fa-f]{2}")
_V6_REST = re.compile(r"(?::{1,2}[0-9A-Fa-f]{1,4}){1,7}(?![\w(])")
_NUMBERED = re.compile(
    r"(?:version|\bver|\bv|build|release|firmware|section|clause|chrome/|safari/|edg/|==)"
    r"""(?: is|[ ."':=*]){0,5}\Z""",
    re.IGNORECASE,
)

IP_ADDRESS_CLUE = r"(?:\.[0-9]{1,3}){3}|::[0-9a-f]|(?::[0-9a-f]{1,4}){6}"


def find_ip_addresses(text: str) -> Iterator[Finding]:
    for rest in _V4_REST.finditer(text):
        first = _V4_START.search(text, max(0, rest.start() - 3), rest.start())
        if first and not _NUMBERED.search(text, max(0, first.start() - 20), first.start()):
            yield from _address(text, first.start(), rest.end())
    for core in _V6_CORE.finditer(text):
        first = _V6_START.search(text, max(0, core.start() - 35), core.start())
        # `a[10::20]` and `Face::add` are valid addresses too, but in no range that is in use.
        if first and _V6_IN_USE.match(first[0]) and (last := _V6_REST.match(text, core.start())):
            yield from _address(text, first.start(), last.end())


def _address(text: str, start: int, end: int) -> Iterator[Finding]:
    try:
        address = ipaddress.ip_address(text[start:end])
    except ValueError:
        return
    if not (address.is_loopback or address.is_unspecified or address.is_reserved):
        yield Finding(start, end, IP_ADDRESS, str(address))
