"""The `bookgist` command. Results go to standard output, progress and errors to standard error."""

import atexit
import gc
import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from bookgist.cli import ask, inspect, jobs, maintenance, review, search, serve, setup, summarize
from bookgist.cli.terminal import print_err
from bookgist.errors import BookgistError
from bookgist.jobs import BadOption

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)

for command in (
    summarize.summarize,
    inspect.inspect,
    jobs.status,
    summarize.resume,
    jobs.cancel,
    jobs.export,
    review.review,
    ask.ask,
    ask.conversations,
    ask.recap,
    search.search,
    maintenance.check,
    maintenance.delete,
    maintenance.gc,
    serve.serve,
    serve.worker,
    serve.mcp,
    setup.init,
    setup.doctor,
):
    app.command()(command)
app.command("list")(jobs.list_jobs)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"bookgist {version('bookgist')}")
        raise typer.Exit


@app.callback()
def _bookgist(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Summarise a whole book. Interrupt it at any time: a saved answer is never bought again."""


def main() -> None:
    # Imports and a book's notes are many small objects that all live on. Collecting less often, and
    # not at all on the way out, saves about a tenth of a run's CPU time.
    gc.set_threshold(50_000)
    sys.setswitchinterval(0.001)  # A thread that saves an answer then waits less for a busy one.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its pool costs more than our small sums.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe gets UTF-8, since Windows would choose an encoding that lacks most scripts.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        app(prog_name="bookgist")
    except BookgistError as error:
        name, _, problem = str(error).partition(":")
        flag = "--" + name.replace("_", "-").replace("formats", "format")
        print_err(f"{flag}:{problem}" if isinstance(error, BadOption) else str(error))
        sys.exit(error.exit_code)
