"""HTTP, through the openai package. Importing this module is slow, so it waits for the first call.

Requests run on one event loop in the background, where they can be cancelled at any point. A read
timeout would not do: it never fires while an endpoint sends keep-alive bytes.
"""

import asyncio
import concurrent.futures
import threading
import time
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
import openai

from bookgist.engine import Halt
from bookgist.models.endpoint import Endpoint
from bookgist.models.prompt import Json
from bookgist.models.replies import ChatReply, Fault, as_object, parse_json, read_reply

Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_GET_SECONDS = 10
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.UnsupportedProtocol)

_loop = asyncio.new_event_loop()
threading.Thread(target=_loop.run_forever, name="bookgist-http", daemon=True).start()
_clients: dict[str, "_HttpClient"] = {}  # by address, so that jobs share connections


class _HttpClient(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The package would add credentials from the process's environment, whoever the vendor.
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "bookgist"}


def post(endpoint: Endpoint, body: Json, seconds: float, halt: Halt) -> ChatReply:
    return _wait(_post(endpoint, body, seconds), halt, grace=True)


def get(endpoint: Endpoint, paths: list[str], halt: Halt) -> list[Json | None]:
    """Fetch each path. One that is not served gives an empty object, and a failed request gives None."""

    async def get_all() -> list[Json | None]:
        return await asyncio.gather(*(_get(endpoint, path) for path in paths))

    return _wait(get_all(), halt, grace=False)


def _wait(work: Coroutine[Any, Any, Result], halt: Halt, *, grace: bool) -> Result:
    future = asyncio.run_coroutine_threadsafe(work, _loop)
    try:
        while not concurrent.futures.wait([future], 0.1).done:
            if halt.out_of_grace or not grace:
                halt.check()
        return future.result()
    finally:
        future.cancel()


async def _post(endpoint: Endpoint, body: Json, seconds: float) -> ChatReply:
    client, began = _client(endpoint), time.monotonic()
    try:
        async with asyncio.timeout(seconds):
            response = await client.post(
                "/chat/completions", cast_to=httpx2.Response, body=body, options=_options(endpoint)
            )
    except openai.APIStatusError as error:
        response = error.response
    except TimeoutError:
        return ChatReply(Fault.TIMEOUT, f"no answer in {seconds:.0f} seconds", lost=True)
    except (openai.APIError, httpx2.HTTPError) as error:
        cause = error.__cause__ or error
        if isinstance(cause, _NEVER_SENT):
            return ChatReply(Fault.UNREACHABLE, str(cause) or "the connection timed out")
        return ChatReply(Fault.BROKEN, "the connection broke", lost=True)
    took = time.monotonic() - began
    text = response.content.decode("utf-8-sig", "replace")
    return replace(read_reply(response.status_code, dict(response.headers), text), seconds=took)


async def _get(endpoint: Endpoint, path: str) -> Json | None:
    client = _client(endpoint)
    try:
        async with asyncio.timeout(_GET_SECONDS):
            response = await client.get(
                endpoint.origin + path, cast_to=httpx2.Response, options=_options(endpoint)
            )
    except openai.APIStatusError as error:
        return None if error.status_code in (429, 502, 503, 504) else {}
    except (TimeoutError, openai.APIError, httpx2.HTTPError):
        return None
    return as_object(parse_json(response.text))


def _options(endpoint: Endpoint) -> openai.RequestOptions:
    return {"headers": {"Authorization": openai.omit, **endpoint.headers}, "params": dict(endpoint.query)}


def _client(endpoint: Endpoint) -> _HttpClient:
    if endpoint.url not in _clients:
        # Neither a redirect nor a proxy meant for the internet may take a book somewhere else.
        local = urlsplit(endpoint.origin).hostname in ("localhost", "127.0.0.1", "::1")
        transport = httpx2.AsyncHTTPTransport(limits=openai.DEFAULT_CONNECTION_LIMITS) if local else None
        _clients[endpoint.url] = _HttpClient(
            base_url=endpoint.url,
            api_key="unused",
            admin_api_key="",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, transport=transport),
        )
    return _clients[endpoint.url]
