"""`bookgist serve`, `worker` and `mcp`."""

import sys
import threading
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from typer import Option

from bookgist.cli.terminal import print_err
from bookgist.errors import BadInput, extra
from bookgist.jobs import FILE_BYTES, MB
from bookgist.library import Library
from bookgist.logs import log_as_json


def serve(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8347,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name that the server is reached by; repeatable.")
    ] = None,
    publish: Annotated[
        list[str] | None,
        Option(metavar="[NAME=]TARGET", help="A target that the app may choose; repeatable."),
    ] = None,
    jobs: Annotated[int, Option(metavar="N", min=1, help="The most jobs at once; others queue.")] = 8,
    max_upload: Annotated[
        int, Option(metavar="MB", min=1, max=FILE_BYTES // MB, help="The largest book.")
    ] = FILE_BYTES // MB,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open the app.")] = False,
) -> None:
    """Start the web app and its HTTP API."""
    import webbrowser

    from bookgist.server.access import TOKEN_FILE, TOKEN_VARIABLE, Access, find_token, is_loopback
    from bookgist.server.app import create_app
    from bookgist.server.runner import running_jobs
    from bookgist.server.serving import listen, serve_until_stopped
    from bookgist.server.targets import Targets

    environment = (library := Library.open()).environment
    environment.endpoint()  # A fault in the settings is better found now.
    targets, token = Targets(environment, publish or ()), find_token(environment)
    with listen(host, port) as listener:
        reachable = not is_loopback(listener.getsockname()[0])
        access = Access(token, [host, *(allow_host or ())], any_address=reachable)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"
        if sys.stdout.isatty():
            print(f"{address}/launch?token={quote(token, safe='')}", flush=True)
            print_err("Bookgist is at the link above, which signs you in. Ctrl-C stops it.")
        else:  # most likely a log
            print(
                f"{address}/ (the token is {TOKEN_VARIABLE}, or else in {environment.home / TOKEN_FILE})",
                flush=True,
            )
        if not no_browser:
            link = f"{address}/launch?token={access.one_time_pass()}"
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        log_as_json()
        with running_jobs(library, jobs) as served:
            serve_until_stopped(create_app(served, access, targets, max_upload * MB), listener)


def worker(
    jobs: Annotated[int, Option(metavar="N", min=1, help="The most jobs at once.")] = 4,
    grace: Annotated[
        float, Option(metavar="SECONDS", min=0, max=3600, help="For calls in flight when it is told to stop.")
    ] = 600,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="Serve /healthz and /metrics there.")
    ] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where that port listens.")] = "127.0.0.1",
) -> None:
    """Run a cluster's jobs."""
    library = Library.open()
    library.environment.endpoint()  # A fault in the settings is better found now.
    if not library.runner.remote:
        raise BadInput("A worker needs BOOKGIST_STORE and BOOKGIST_TEMPORAL. One machine needs no worker.")

    from bookgist.cluster.worker import work

    log_as_json()
    work(library.runner, jobs, grace, (host, port) if port is not None else None)


def mcp(
    max_total: Annotated[
        float, Option(metavar="DOLLARS", help="The most that the assistant's runs may cost in all.")
    ] = 0,
    folder: Annotated[
        list[Path] | None,
        Option(metavar="DIR", exists=True, file_okay=False, help="Let it add books from here; repeatable."),
    ] = None,
) -> None:
    """Let an assistant search and read the library, over MCP on standard input and output."""
    if not 0 <= max_total <= 1e6:
        raise BadInput("--max-total: give dollars, from 0 to 1,000,000.")
    try:
        from bookgist.mcp_server import create_server
    except ModuleNotFoundError as error:
        raise BadInput(f"MCP needs {extra('mcp')}.") from error
    create_server(Library.open(), max_total, folder or ()).run()
