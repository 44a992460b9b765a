"""`bookgist review`."""

import getpass
import sys
from pathlib import Path
from typing import Annotated

import click
from typer import Argument, Option

from bookgist.books import load_file
from bookgist.cli import flags
from bookgist.cli.following import follow, report_stop
from bookgist.cli.jobs import describe_ticket
from bookgist.cli.terminal import counted, say, show, show_json, show_table
from bookgist.errors import BadInput, Stopped
from bookgist.jobs import corrections, reviews
from bookgist.jobs.advance import Request
from bookgist.jobs.endpoints import endpoint_if_set
from bookgist.jobs.library import Library, open_library
from bookgist.jobs.publishing import Subject
from bookgist.jobs.questions import book_of
from bookgist.jobs.records import Job
from bookgist.jobs.runner import Order
from bookgist.steps.chunk import chosen_units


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
    library, chosen = open_library(), sum(map(bool, (approve, reject, assign, text_of, correct)))
    if chosen > bool(name) or (source and not correct) or (remind and name):
        raise BadInput(
            "Give a JOB and at most one of --approve, --reject, --assign, --text-of and --correct."
        )
    if name is None:
        return _list(library, remind, json)
    job = library.find(name)
    if text_of:
        return show(corrections.editable_text(reviews.report_of(library, job), _part(library, job, text_of)))
    if correct:
        _correct(library, job, _part(library, job, correct), source, by or _login())
        follow(library, job, Request(Order(note="corrected"), endpoint_if_set(job)), json)
    if approve or reject:
        try:
            reviews.decide(library, job, approve, by or _login(), reason, ticket)
        except Stopped as stop:
            report_stop(library, job, stop, json)
        follow(
            library,
            job,
            Request(Order(note="approved" if approve else "rejected"), endpoint_if_set(job)),
            json,
        )
    found = reviews.reassign(library, job, assign) if assign else reviews.ticket_of(library, job)
    if json:
        return show_json({"job": job.id, **found.model_dump(mode="json")})
    return show("\n".join([job.title, *describe_ticket(found)]))


def _list(library: Library, remind: bool, json: bool) -> None:
    if remind:
        sent = sum(reviews.remind(library, job) for job, _ in reviews.inbox(library))
        say(f"Sent {counted(sent, 'notification')}.")
    tickets = sorted(reviews.inbox(library), key=lambda found: found[1].due)
    if json:
        show_json([{"job": job.id, **ticket.model_dump(mode="json")} for job, ticket in tickets])
    elif tickets:
        rows = [
            (
                job.id,
                f"{ticket.due.astimezone():%Y-%m-%d %H:%M}{' OVERDUE' if ticket.overdue else ''}",
                ticket.assignee or "anyone",
                job.title,
                Subject.model_validate(ticket.subject).target or "",
            )
            for job, ticket in tickets
        ]
        show_table(["Job", "Due", "For", "Title", "Target"], rows)
    else:
        say("Nothing waits for a review.")


def _part(library: Library, job: Job, given: str) -> str:
    if given.isdecimal():
        return str(chosen_units(book_of(library, job), given)[0])
    return given.lower()


def _correct(library: Library, job: Job, part: str, source: Path | None, by: str | None) -> None:
    report = reviews.report_of(library, job)
    old = corrections.editable_text(report, part)
    if source:
        text = _text_in(source)
    elif sys.stdin.isatty():
        text = click.edit(old, extension=".md") or old
    else:
        raise BadInput("Without a terminal, --correct needs --from FILE.")
    if text.strip() == old.strip():
        raise BadInput("The text is unchanged.")
    corrections.correct(library, job, report, part, text, by)


def _text_in(path: Path) -> str:
    from bookgist.books import decode

    return decode(load_file(path), name=path.name)


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
