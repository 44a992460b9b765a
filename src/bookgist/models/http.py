"""HTTP requests to an endpoint. Importing this module is slow, so it waits for the first call.

Requests run on one event loop in the background, where they can be cancelled at any point. A read
timeout would not do: it never fires while an endpoint sends keep-alive bytes.
"""

import asyncio
import concurrent.futures
import threading
import time
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import httpx2

from bookgist.engine import Halt
from bookgist.errors import Cause, Stopped
from bookgist.models.endpoint import Endpoint
from bookgist.models.network import NEVER_SENT, BadNetworkSettings, client_for
from bookgist.models.prompt import Json
from bookgist.models.replies import ChatReply, Fault, as_object, parse_json, read_reply

Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_GET_SECONDS = 10
_POLL_SECONDS = 0.25
_JWT = "eyJ"  # how every JSON Web Token starts

_loop = asyncio.new_event_loop()
threading.Thread(target=_loop.run_forever, name="bookgist-http", daemon=True).start()


def post(endpoint: Endpoint, body: Json, halt: Halt, keep_waiting: Callable[[float], bool]) -> ChatReply:
    """While there is no reply, `keep_waiting` is given the seconds so far, a few times a second."""
    return _wait(_post(endpoint, body, keep_waiting), halt, grace=True)


def get(endpoint: Endpoint, paths: list[str], halt: Halt) -> list[Json | None]:
    """Fetch each path. One that is not served gives an empty object, and a failed request gives None."""

    async def get_all() -> list[Json | None]:
        return await asyncio.gather(*(_get(endpoint, path) for path in paths))

    return _wait(get_all(), halt, grace=False)


def get_page(endpoint: Endpoint, path: str) -> Json | ChatReply:
    """Fetch one path, and return its JSON object or else the fault."""

    async def get_one() -> Json | ChatReply:
        try:
            async with asyncio.timeout(_GET_SECONDS):
                response = await _send(endpoint, "GET", path)
        except (httpx2.HTTPError, OSError) as error:
            return ChatReply(Fault.UNREACHABLE, str(error) or "the connection timed out")
        if response.is_success:
            return as_object(parse_json(response.text))
        return read_reply(response.status_code, dict(response.headers), response.text)

    return _wait(get_one(), Halt(), grace=False)


def _wait(work: Coroutine[Any, Any, Result], halt: Halt, *, grace: bool) -> Result:
    future = asyncio.run_coroutine_threadsafe(work, _loop)
    try:
        while not concurrent.futures.wait([future], _POLL_SECONDS).done:
            if halt.out_of_grace or not grace:
                halt.check()
        return future.result()
    finally:
        future.cancel()


async def _post(endpoint: Endpoint, body: Json, keep_waiting: Callable[[float], bool]) -> ChatReply:
    call = asyncio.ensure_future(_send(endpoint, "POST", f"{endpoint.path}/chat/completions", body))
    began = time.monotonic()
    try:
        while not (await asyncio.wait([call], timeout=_POLL_SECONDS))[0]:
            if not keep_waiting(seconds := time.monotonic() - began):
                return ChatReply(Fault.TIMEOUT, f"no answer in {seconds:.0f} seconds", lost=True)
        response = call.result()
    except NEVER_SENT as error:
        return ChatReply(Fault.UNREACHABLE, str(error) or "the connection timed out")
    except (httpx2.HTTPError, OSError):
        return ChatReply(Fault.BROKEN, "the connection broke", lost=True)
    finally:
        call.cancel()
    took = time.monotonic() - began
    text = response.content.decode("utf-8-sig", "replace")
    return replace(read_reply(response.status_code, dict(response.headers), text), seconds=took)


async def _get(endpoint: Endpoint, path: str) -> Json | None:
    try:
        async with asyncio.timeout(_GET_SECONDS):
            response = await _send(endpoint, "GET", path)
    except (httpx2.HTTPError, OSError):
        return None
    if response.is_success:
        return as_object(parse_json(response.text))
    return None if response.status_code in (429, 502, 503, 504) else {}


async def _send(endpoint: Endpoint, method: str, path: str, body: Json | None = None) -> httpx2.Response:
    return await _client(endpoint.origin).request(
        method, endpoint.origin + path, json=body, headers=_headers(endpoint), params=dict(endpoint.query)
    )


def _headers(endpoint: Endpoint) -> dict[str, str]:
    """Azure's older API and its gateway want a key in `api-key`, and only a sign-in token as a bearer."""
    headers = dict(endpoint.headers)
    scheme, _, key = headers.get("Authorization", "").partition(" ")
    is_azure = "/openai/deployments/" in endpoint.path or endpoint.origin.endswith(".azure-api.net")
    if is_azure and scheme == "Bearer" and not key.startswith(_JWT):
        headers["api-key"] = key
    return headers


@cache
def _client(origin: str) -> httpx2.AsyncClient:
    """Jobs share connections."""
    try:
        return client_for(
            origin,
            httpx2.AsyncClient,
            headers={"Accept": "application/json", "User-Agent": "bookgist"},
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        )
    except BadNetworkSettings as error:
        raise Stopped(str(error), Cause.ENDPOINT) from None
