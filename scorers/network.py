"""The proxy and the certificates that the environment names for outgoing requests."""

import ipaddress
import os
import ssl
from urllib.request import getproxies_environment

import httpx

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class NetworkSettingError(ValueError):
    """Its message names the variable, and never its value, which may hold a password."""


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """From HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, unless NO_PROXY lists the host."""
    proxies = getproxies_environment()
    scheme = url.scheme if url.scheme in proxies else "all"
    exempt = proxies.get("no", "").lower().replace(",", " ").split()
    if url.host in _LOOPBACK or scheme not in proxies or any(_covers(e, url) for e in exempt):
        return None
    address, variable = proxies[scheme], f"{scheme.upper()}_PROXY"
    if address.lower().startswith("socks"):
        raise NetworkSettingError(f"{variable} names a SOCKS proxy: give an HTTP proxy instead")
    try:
        return httpx.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx.InvalidURL):
        raise NetworkSettingError(f"{variable} is not the URL of an HTTP proxy") from None


def trusted_certificates() -> ssl.SSLContext:
    """Those in SSL_CERT_FILE or SSL_CERT_DIR, or else the system's and the usual public ones."""
    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    if not file and not folder:
        context = httpx.create_ssl_context()
        context.load_default_certs()
        return context
    try:
        return ssl.create_default_context(cafile=file or None, capath=folder or None)
    except OSError as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise NetworkSettingError(f"SSL_CERT_FILE cannot be read: {cause}") from None


def _covers(entry: str, url: httpx.URL) -> bool:
    """Whether an entry of NO_PROXY, a domain, an address or a range, is for this URL."""
    port = url.port or (443 if url.scheme == "https" else 80)
    if entry.count(":") == 1 or "]:" in entry:
        entry = entry.removesuffix(f":{port}")
    entry = entry.strip("[]")
    try:
        return ipaddress.ip_address(url.host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return entry == "*" or f".{url.host}".endswith(f".{entry.lstrip('*.')}")
