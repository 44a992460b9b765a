"""Who may come in.

Any web page that the user visits can send requests to a loopback port, and can point a name of its
own at it. So the token is needed even there, the Host must be one of ours, and a change must come
from our own pages. A browser sends a host's cookies to all of its ports, so each port has its own.
"""

import hmac
import secrets
from collections.abc import Collection
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock
from starlette.requests import Request
from starlette.responses import Response

from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs import Environment
from bookgist.server.errors import ApiError

TOKEN_VARIABLE, TOKEN_FILE = "BOOKGIST_TOKEN", ".token"
_SHORTEST_TOKEN = 16
_COOKIE_SECONDS = 30 * 24 * 3600


def find_token(environment: Environment) -> str:
    folder, token = environment.home, environment.variables.get(TOKEN_VARIABLE, "").strip()
    source = TOKEN_VARIABLE if token else folder / TOKEN_FILE
    token = token or _kept_token(folder / TOKEN_FILE)
    if len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        raise BadInput(f"{source} must hold at least {_SHORTEST_TOKEN} printable ASCII characters.")
    return token


def _kept_token(path: Path) -> str:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_name(".token.lock")):
            path.touch(mode=0o600)
            path.chmod(0o600)
            if not (token := path.read_text("utf-8-sig", "replace").strip()):
                path.write_text(token := secrets.token_urlsafe(32))
            return token
    except OSError as error:
        raise Stopped(f"Cannot keep the token in {path}: {error.strerror}.", Cause.STORE) from error


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Access:
    def __init__(self, token: str, hosts: Collection[str] = (), any_address: bool = False) -> None:
        """`hosts` are its names beside loopback's. With `any_address`, every IP address is one too."""
        self._token, self._any_address = token, any_address
        self._hosts = {host.lower() for host in hosts}
        self._passes: set[str] = set()
        # Another name means that a proxy lets other machines in.
        self.loopback_only = not any_address and all(map(is_loopback, self._hosts))

    def one_time_pass(self) -> str:
        """Make a pass for the link that opens the browser, whose command line other users can see."""
        self._passes.add(made := secrets.token_urlsafe(32))
        return made

    def sign_in(self, offered: str, request: Request, response: Response) -> None:
        """Set the cookie, if the token or an unused pass is offered."""
        if _equal(offered, self._token) or offered in self._passes:
            self._passes.discard(offered)
            name, value = self._cookie(request)
            secure = request.scope["scheme"] == "https"
            response.set_cookie(name, value, _COOKIE_SECONDS, httponly=True, samesite="strict", secure=secure)

    def check_host(self, request: Request) -> None:
        try:
            host = _authority(request)[0]
            if is_loopback(host) or host in self._hosts or (self._any_address and ip_address(host)):
                return
        except ValueError:
            pass
        raise ApiError("foreign_host", "This server does not go by that name. `--allow-host` adds one.")

    def check_caller(self, request: Request) -> None:
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        name, value = self._cookie(request)
        by_token = scheme.lower() == "bearer" and _equal(offered.strip(), self._token)
        if not by_token and not _equal(request.cookies.get(name, ""), value):
            raise ApiError("unauthorized", "Open the link that `bookgist serve` shows, or send its token.")
        origin, host = request.headers.get("origin"), request.headers["host"]
        ours = by_token if origin is None else origin in (f"http://{host}", f"https://{host}")
        if request.method not in ("GET", "HEAD") and not ours:
            raise ApiError("foreign_origin", "A change must come from this server's own pages.")

    def _cookie(self, request: Request) -> tuple[str, str]:
        name = f"bookgist-{_authority(request)[1] or 'default'}"
        return name, hmac.new(self._token.encode(), name.encode(), "sha256").hexdigest()


def _authority(request: Request) -> tuple[str, int | None]:
    given = request.headers.get("host", "")
    address = urlsplit(f"//{given}")
    if address.netloc != given or "@" in given:
        raise ValueError("not a host")
    return address.hostname or "", address.port


def _equal(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
