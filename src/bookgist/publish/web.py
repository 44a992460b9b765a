"""HTTP to a target, with every failure sorted into "certainly not done" and "unknown"."""

from typing import Any
from urllib.parse import urlsplit

import httpx2

from bookgist.engine import NotDone, Unknown
from bookgist.errors import BadInput
from bookgist.models.network import NEVER_SENT, BadNetworkSettings, client_for

TIMEOUT_SECONDS = 30.0

_MAY_BE_UNDER_WAY = (408, 409)


def checked_url(url: str, name: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise BadInput(f"{name} needs a URL that starts with https://.")
    return parts._replace(netloc=parts.netloc.lower(), fragment="").geturl()


def may_hold_a_secret(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.query) or "@" in parts.netloc


def send(method: str, url: str, *, expected: tuple[int, ...] = (), **request: Any) -> httpx2.Response:
    """Returns a response that succeeded or is `expected`. Messages name only the host."""
    host = urlsplit(url).hostname
    try:
        with client_for(url, httpx2.Client, timeout=TIMEOUT_SECONDS) as client:
            response = client.request(method, url, **request)
    except BadNetworkSettings as error:
        raise NotDone(str(error)) from error
    except NEVER_SENT as error:
        raise NotDone(f"{host} cannot be reached ({type(error).__name__}).") from error
    except httpx2.HTTPError as error:
        raise Unknown(f"{host} gave no reply ({type(error).__name__}).") from error
    status = response.status_code
    if response.is_success or status in expected:
        return response
    said = answered(response)
    if status in (401, 403):
        raise NotDone(f"{said}: check the credentials.")
    if response.next_request:
        moved = response.next_request.url  # Its path may hold a secret.
        said = f"{said}, with a redirect to {moved.scheme}://{moved.netloc.decode()} that is not followed"
    # A receiver may answer a POST that it has acted on with a 302 or a 303.
    declined = status in (301, 307, 308) or (400 <= status < 500 and status not in _MAY_BE_UNDER_WAY)
    raise NotDone(f"{said}.") if declined else Unknown(f"{said}.")


def answered(response: httpx2.Response) -> str:
    status = response.status_code
    return f"{response.url.host} answered {status} {httpx2.codes.get_reason_phrase(status)}".rstrip()
