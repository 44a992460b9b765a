"""Listening on a port until told to stop."""

import signal
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from bookgist.errors import BadInput
from bookgist.logs import log

_REQUEST_GRACE = 3  # seconds


def listen(host: str, port: int) -> socket.socket:
    """Call this first: a server that cannot have its port must not take up any job."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or "it is no address"
        raise BadInput(
            f"Cannot listen on {host} port {port}: {reason}. Choose another --port or --host."
        ) from None
    # Connections inherit it. Without it, each answer on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve_until_stopped(app: FastAPI, listener: socket.socket) -> None:
    """Return at Ctrl-C, SIGTERM or a closed terminal. A second signal raises KeyboardInterrupt."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # it would hold the launch link
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_REQUEST_GRACE,
    )
    # uvicorn raises the signal again once it has stopped, and the runner has yet to wind down.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _on_closed_terminal)
    log("listening", port=listener.getsockname()[1])
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    log("stopping")


def _on_closed_terminal(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # It often comes twice.
    signal.raise_signal(signal.SIGTERM)
