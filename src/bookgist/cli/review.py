"""`bookgist review`."""

import getpass
import sys
from pathlib import Path
from typing import Annotated

import click
from typer import Argument, Option

from bookgist.cli import flags
from bookgist.cli.foreground import reporting_stops, run_one
from bookgist.cli.terminal import counted, print_err, print_json, print_out, print_table
from bookgist.cli.wording import describe_ticket
from bookgist.errors import BadInput
from bookgist.jobs import Job, decode, load_file
from bookgist.library import Library


def review(
    name: Annotated[
        str | None, Argument(metavar="[JOB]", help="Without one, the open tickets are listed.")
    ] = None,
    approve: Annotated[
        bool, Option("--approve", help="Approve this text for this target, and go on.")
    ] = False,
    reject: Annotated[bool, Option("--reject", help="Reject it, which ends the job.")] = False,
    reason: Annotated[str | None, Option(metavar="TEXT", help="Kept with the decision.")] = None,
    ticket: Annotated[
        str | None, Option(metavar="ID", help="Decide only if this is still the ticket.")
    ] = None,
    by: Annotated[str | None, Option(metavar="NAME", help="Who decides.  [default: your login]")] = None,
    assign: Annotated[
        str | None, Option(metavar="NAME", help="Hand the ticket on, with a new deadline.")
    ] = None,
    text_of: Annotated[
        str | None, Option(metavar="PART", help="Print `summary`, or a chapter's by its number.")
    ] = None,
    correct: Annotated[
        str | None, Option(metavar="PART", help="Replace that text, in your editor or --from.")
    ] = None,
    source: Annotated[Path | None, Option("--from", metavar="FILE", help="The corrected text.")] = None,
    remind: Annotated[bool, Option("--remind", help="Notify of every overdue ticket; for cron.")] = False,
    json: flags.Json = False,
) -> None:
    """List, read, correct, approve, reject or reassign reports that wait for a person."""
    library, chosen = Library.open(), sum(map(bool, (approve, reject, assign, text_of, correct)))
    if chosen > bool(name) or (source and not correct) or (remind and name):
        raise BadInput(
            "Give a JOB and at most one of --approve, --reject, --assign, --text-of and --correct."
        )
    if name is None:
        return _list(library, remind, json)
    job = library.get(name)
    if text_of:
        return print_out(job.review.text(_part(job, text_of)))
    if correct:
        part = _part(job, correct)
        job.review.correct(part, _corrected(job.review.text(part), source), by or _login())
        run_one(library, job, json, note="corrected")
    if approve or reject:
        with reporting_stops(job, json):
            job.review.decide(approve, by or _login(), reason, ticket)
        run_one(library, job, json, note="approved" if approve else "rejected")
    found = job.review.assign(assign) if assign else job.review.ticket()
    if json:
        return print_json(found.model_dump(mode="json"))
    return print_out("\n".join([found.title, *describe_ticket(found)]))


def _list(library: Library, remind: bool, json: bool) -> None:
    if remind:
        sent = sum(library.get(ticket.job).review.remind() for ticket in library.reviews())
        print_err(f"Sent {counted(sent, 'notification')}.")
    tickets = library.reviews()
    if json:
        print_json([ticket.model_dump(mode="json") for ticket in tickets])
    elif tickets:
        rows = [
            (
                ticket.job,
                f"{ticket.due.astimezone():%Y-%m-%d %H:%M}{' OVERDUE' if ticket.overdue else ''}",
                ticket.assignee or "anyone",
                ticket.title,
                ticket.target or "",
            )
            for ticket in tickets
        ]
        print_table(["Job", "Due", "For", "Title", "Target"], rows)
    else:
        print_err("Nothing waits for a review.")


def _part(job: Job, given: str) -> str:
    """Turn a chapter's number, as `inspect` shows it, into its index."""
    if not given.isdecimal():
        return given.lower()
    if indexes := [entry.chapter for entry in job.outline().chapters if entry.number == int(given)]:
        return str(indexes[0])
    raise BadInput(f"The book has no chapter {given}.")


def _corrected(old: str, source: Path | None) -> str:
    if source:
        return decode(load_file(source), name=source.name)
    if not sys.stdin.isatty():
        raise BadInput("Without a terminal, --correct needs --from FILE.")
    return click.edit(old, extension=".md") or old


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
