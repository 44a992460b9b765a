"""`bookgist review`."""

import getpass
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import click
from typer import Argument, Option

from bookgist.cli import flags
from bookgist.cli.foreground import reporting_stops, run_one
from bookgist.cli.terminal import counted, print_err, print_json, print_out, print_table
from bookgist.cli.wording import describe_ticket
from bookgist.errors import BadInput, BookgistError
from bookgist.jobs import Busy, Job, decode, load_file
from bookgist.library import Library


def review(
    name: Annotated[
        str | None, Argument(metavar="[JOB]", help="Without one, the open tickets are listed.")
    ] = None,
    approve: Annotated[
        bool, Option("--approve", help="Approve this text for this target, and go on.")
    ] = False,
    reject: Annotated[bool, Option("--reject", help="Reject it, which ends the job.")] = False,
    reopen: Annotated[
        bool, Option("--reopen", help="Ask for a new review of an approved or rejected report.")
    ] = False,
    reason: Annotated[str | None, Option(metavar="TEXT", help="Kept with the decision.")] = None,
    ticket: Annotated[
        str | None, Option(metavar="ID", help="The ticket that you read. Needed if several wait.")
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
    """List, read, correct, approve, reject, reassign or reopen reports under review."""
    library = Library.open()
    chosen = sum(map(bool, (approve, reject, reopen, assign is not None, text_of, correct)))
    if chosen > bool(name) or (source and not correct) or (remind and name):
        raise BadInput(
            "Give a JOB and at most one of --approve, --reject, --reopen, --assign, --text-of and --correct."
        )
    if name is None:
        return _list(library, remind, json)
    job = library.get(name)
    if part := text_of or correct:
        revision = job.review.ticket(ticket).revision if ticket else job.record.settings.revision
        part = _part(job, part, revision)
        if text_of:
            return print_out(job.review.text(part, revision))
        _correct(job, part, revision, source, by or _login())
        run_one(library, job, json, note="corrected")
    if approve or reject:
        with reporting_stops(job, json):
            job.review.decide(approve, by or _login(), reason, ticket)
        run_one(library, job, json, note="approved" if approve else "rejected")
    if reopen:
        with reporting_stops(job, json):
            job.review.reopen(by or _login(), ticket)
        run_one(library, job, json, note="new review requested")
    if assign is not None:
        shown = [job.review.assign(assign, ticket)]
    else:
        shown = ([] if ticket else job.review.tickets()) or [job.review.ticket(ticket)]
    if json:
        return print_json(shown[0].model_dump(mode="json"))
    return print_out("\n".join([shown[0].title, *(line for each in shown for line in describe_ticket(each))]))


def _list(library: Library, remind: bool, json: bool) -> None:
    if remind:
        sent = sum(job.review.remind() for job in library.jobs({each.job for each in library.reviews()}))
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
                ticket.language,
                ticket.target or "",
            )
            for ticket in tickets
        ]
        print_table(["Job", "Due", "For", "Title", "Language", "Target"], rows)
    else:
        print_err("Nothing waits for a review.")


def _part(job: Job, given: str, revision: str) -> str:
    """Turn a chapter's number, as `inspect` shows it, into its index."""
    if not given.isdecimal():
        return given.lower()
    if indexes := [entry.chapter for entry in job.outline(revision).chapters if entry.number == int(given)]:
        return str(indexes[0])
    raise BadInput(f"The book has no chapter {given}.")


def _correct(job: Job, part: str, revision: str, source: Path | None, by: str | None) -> None:
    old = job.review.text(part, revision)
    if source:
        text = decode(load_file(source), name=source.name)
    elif sys.stdin.isatty():
        text = click.edit(old, extension=".md") or old
    else:
        raise BadInput("Without a terminal, --correct needs --from FILE.")
    try:
        try:
            job.review.correct(part, text, by, revision)
        except Busy:
            print_err("The job is running. Your text is saved when that run ends.")
            job.wait()
            job.review.correct(part, text, by, revision)
    except (BookgistError, KeyboardInterrupt):
        if not source and text.strip() != old.strip():
            with tempfile.NamedTemporaryFile(prefix="correction-", suffix=".md", delete=False) as kept:
                kept.write(text.encode())
            print_err(f"Your text is kept. To try it again, add --from {kept.name}")
        raise


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
