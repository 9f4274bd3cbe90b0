"""Who is behind a token, a session cookie or a trusted proxy's header."""

import hmac
import re
import time
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.requests import HTTPConnection

from monitor.config.auth import MAX_NAME, AuthConfig, Person, ProxyConfig

SESSION_COOKIE = "agent_monitor_session"
SESSION_SECONDS = 7 * 24 * 3600

_SESSION = re.compile(r"([0-9]{1,12})\.[0-9a-f]{64}")


def holder_of(presented: bytes, auth: AuthConfig) -> Person | None:
    holders = auth.token_holders
    return next((who for token, who in holders if hmac.compare_digest(presented, token)), None)


def new_session(token: bytes) -> str:
    """A cookie's value. Any replica can check it, and a new token ends its holder's sessions."""
    return _signed(int(time.time()) + SESSION_SECONDS, token)


def _signed(expires: int, token: bytes) -> str:
    return f"{expires}.{hmac.digest(token, b'session %d' % expires, 'sha256').hex()}"


def signed_in(request: HTTPConnection, auth: AuthConfig) -> Person | None:
    found = _SESSION.fullmatch(request.cookies.get(SESSION_COOKIE, ""))
    if found is None or int(found[1]) < time.time():
        return None
    for token, person in auth.token_holders:
        if hmac.compare_digest(found[0], _signed(int(found[1]), token)):
            return person
    return None


def named_by_proxy(request: HTTPConnection, proxy: ProxyConfig | None) -> Person | None:
    """Only the connection's own address counts: anybody can write a forwarded one."""
    if proxy is None or not is_proxy(peer_of(request), proxy):
        return None
    name = " ".join(_only_value(request, proxy.header).split())
    if not name or len(name) > MAX_NAME:
        return None
    groups = _only_value(request, proxy.groups_header).split(",") if proxy.groups_header else []
    is_listed = name.lower() in map(str.lower, proxy.reviewers)
    is_in_group = any(group.strip() in proxy.reviewer_groups for group in groups)
    return Person(name, "reviewer" if is_listed or is_in_group else proxy.role)


def _only_value(request: HTTPConnection, header: str) -> str:
    """Of a repeated header, one may be the client's own, so none is believed."""
    values = request.headers.getlist(header)
    return values[0].encode("latin-1").decode(errors="replace") if len(values) == 1 else ""


def peer_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


def is_proxy(host: str, proxy: ProxyConfig | None) -> bool:
    if proxy is None or (address := address_of(host)) is None:
        return False
    return any(address in network for network in proxy.networks)


def address_of(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
