"""Builds every HTTP client, for models and for publishing. Importing this module is slow."""

from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2

Client = TypeVar("Client", httpx2.Client, httpx2.AsyncClient)

# After these errors, the server has certainly not received the request.
NEVER_SENT = (
    httpx2.ConnectError,
    httpx2.ConnectTimeout,
    httpx2.ProxyError,
    httpx2.UnsupportedProtocol,
    httpx2.InvalidURL,
)


class BadNetworkSettings(Exception):
    """A proxy or certificate variable cannot be used."""


def is_loopback(url: str) -> bool:
    """Whether a request to this address stays on this machine. One to 0.0.0.0, as vLLM prints it, does."""
    host = urlsplit(url).hostname or ""
    try:
        return (address := ip_address(host)).is_loopback or address.is_unspecified
    except ValueError:
        return host == "localhost"


def client_for(url: str, kind: type[Client], **options: Any) -> Client:
    """Returns a client that follows no redirect, and uses no proxy to reach this machine.

    Either could take a private book or a password elsewhere.
    """
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=32)
    try:
        if is_loopback(url):  # A client that is given a transport ignores the proxy variables.
            transport = httpx2.HTTPTransport if kind is httpx2.Client else httpx2.AsyncHTTPTransport
            # Plain HTTP has no certificate, so the time to load the trusted ones is saved.
            options["transport"] = transport(limits=limits, verify=urlsplit(url).scheme != "http")
        return kind(limits=limits, follow_redirects=False, **options)
    except OSError:
        raise BadNetworkSettings(
            "SSL_CERT_FILE does not name a readable file of certificates. Correct it or unset it."
        ) from None
    except (ValueError, httpx2.InvalidURL):  # The error is not quoted: it may hold the proxy's password.
        raise BadNetworkSettings(
            "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. "
            "It should look like http://HOST:PORT or socks5://HOST:PORT."
        ) from None
