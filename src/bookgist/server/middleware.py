"""What every request passes, before any of its body is read."""

import time

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bookgist.jobs import MB
from bookgist.logs import log
from bookgist.server.access import Access
from bookgist.server.errors import ApiError
from bookgist.server.metrics import Metrics

_OPEN = ("/", "/launch", "/healthz")  # and the app's own files, which show how to sign in
_BODY_BYTES = 2 * MB
_FORM_BYTES = 64 * 1024  # an upload's other fields and boundaries
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def refused(refusal: ApiError) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
    return JSONResponse(refusal.problem.model_dump(), refusal.status, headers)


def too_large(limit: int) -> ApiError:
    return ApiError("too_large", f"This is larger than the server's limit of {limit / MB:g} MB.")


class AccessMiddleware:
    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics, upload_bytes: int) -> None:
        self._app, self._access, self._metrics, self._upload_bytes = app, access, metrics, upload_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send) if scope["type"] == "lifespan" else None
        began, status, path = time.monotonic(), 0, scope["path"]

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                if path.startswith("/assets/") and status == 200:  # their names hold their hashes
                    headers["Cache-Control"] = "max-age=31536000, immutable"
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            request = Request(scope)
            self._access.check_host(request)
            if path not in _OPEN and not path.startswith("/assets/"):
                self._access.check_caller(request)
            await self._app(scope, self._capped(request, receive), send_guarded)
        except ClientDisconnect:
            pass
        except Exception as failure:
            if not isinstance(failure, ApiError):
                log("request failed", failure)
            if not status:
                refusal = (
                    failure
                    if isinstance(failure, ApiError)
                    else ApiError("internal", "Something went wrong.")
                )
                await refused(refusal)(scope, receive, send_guarded)
        self._record(scope, status, time.monotonic() - began)
        return None

    def _capped(self, request: Request, receive: Receive) -> Receive:
        is_upload = request.scope["path"] == "/api/jobs"
        limit, slack = (self._upload_bytes, _FORM_BYTES) if is_upload else (_BODY_BYTES, 0)
        if int(request.headers.get("content-length", 0)) > limit + slack:
            raise too_large(limit)
        received = 0

        async def receive_capped() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit + slack:
                raise too_large(limit)
            return message

        return receive_capped

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's name: a path or a query may hold the token, or words from a book."""
        route = getattr(scope.get("route"), "name", None) or "none"
        self._metrics.count_request(route, status, seconds)
        if status >= 400 or scope["method"] not in ("GET", "HEAD"):  # polls would drown the rest
            job = scope.get("state", {}).get("job")
            log("request", route=route, job=job, status=status, milliseconds=round(seconds * 1000))
