"""Limits how many wrong tokens a client may try, without locking out the other clients."""

import logging
import math
import re
import time
from ipaddress import IPv6Address, IPv6Network
from typing import NamedTuple

from cachetools import TTLCache
from starlette.requests import HTTPConnection

from monitor.config.auth import AuthConfig, Person
from monitor.logs import should_log
from monitor.web import people

log = logging.getLogger(__name__)

WINDOW_SECONDS = 300
TRIES_PER_CLIENT = 10
TRIES_PER_ADDRESS = 100
"""For all the clients that an address claims to forward, unless it is the trusted proxy's."""
MAX_CLIENTS = 10_000

_WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")


class TooManyTriesError(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"too many wrong tokens: try again in {seconds} seconds")
        self.headers = {"Retry-After": str(seconds)}


class _Tries(NamedTuple):
    until: float
    wrong: set[int]
    """Hashes, so that a program that repeats an old token uses up one try."""


class LimitedTokens:
    """Checks tokens for one way in. It is for the event loop's thread alone."""

    def __init__(self, auth: AuthConfig) -> None:
        self._auth = auth
        self._tries: TTLCache[tuple[str, ...], _Tries] = TTLCache(MAX_CLIENTS, WINDOW_SECONDS)

    def holder_of(self, token: bytes, request: HTTPConnection) -> Person | None:
        """Past the limit it raises TooManyTriesError for a right token too, or guessing goes on."""
        limits, now = self._limits(request), time.monotonic()
        for client, limit in limits.items():
            tries = self._tries.get(client)
            if tries and len(tries.wrong) >= limit:
                if should_log("wrong tokens"):
                    log.warning("a client at %s has tried too many wrong tokens", client[0])
                raise TooManyTriesError(max(1, math.ceil(tries.until - now)))
        person = people.holder_of(token, self._auth)
        if person is None:
            for client in limits:
                tries = self._tries.setdefault(client, _Tries(now + WINDOW_SECONDS, set()))
                tries.wrong.add(hash(token))
        return person

    def _limits(self, request: HTTPConnection) -> dict[tuple[str, ...], int]:
        """Behind a proxy all share its address, so its word on the client tells them apart."""
        proxy, peer = self._auth.proxy, people.peer_of(request)
        hops = ",".join(request.headers.getlist("x-forwarded-for")).rsplit(",", 8)
        nearest_first = (_without_port(hop.strip()) for hop in reversed(hops))
        forwarded = next((hop for hop in nearest_first if not people.is_proxy(hop, proxy)), "")
        source, person = _network_of(peer), people.named_by_proxy(request, proxy)
        client = person.name if person else _network_of(forwarded)
        limits: dict[tuple[str, ...], int] = {(source, client): TRIES_PER_CLIENT}
        if not people.is_proxy(peer, proxy):
            limits[(source,)] = TRIES_PER_ADDRESS
        return limits


def _without_port(hop: str) -> str:
    found = _WITH_PORT.fullmatch(hop)
    return found[1] or found[2] if found else hop


def _network_of(host: str) -> str:
    """One IPv6 client has a whole /64 to choose from."""
    address = people.address_of(host)
    if isinstance(address, IPv6Address):
        return str(IPv6Network((int(address), 64), strict=False))
    return str(address or "")
