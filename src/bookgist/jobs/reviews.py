"""What a person does with a job that waits. Each is only a record: the next `advance` acts on it."""

import os
from collections.abc import Iterator
from contextlib import suppress

from bookgist.engine import Actions, Checkpoint, Receipt, Ticket, Tickets
from bookgist.engine.artifact import parse
from bookgist.engine.facts import Damaged
from bookgist.errors import BadInput, Stopped
from bookgist.jobs.config import load_config
from bookgist.jobs.library import Library
from bookgist.jobs.publishing import Subject
from bookgist.jobs.records import Job
from bookgist.report.content import Report

NOTIFY_URL = "BOOKGIST_NOTIFY_URL"


def ticket_of(library: Library, job: Job, seen: str | None = None) -> Ticket:
    """`seen` is the ticket that the person read, which must still be the current one."""
    if (current := library.latest_run(job.id).ticket) is None:
        raise BadInput(f"Job {job.id} has no review. `summarize --review` or `--publish` asks for one.")
    if seen and seen != current:
        raise Stopped(
            f"The report has changed since ticket {seen}. Read it again: its ticket is {current}.", "decided"
        )
    return Tickets(library.place(job)).get(current)


def inbox(library: Library) -> Iterator[tuple[Job, Ticket]]:
    """A damaged ticket is left to `status` and `check` to name, and holds up no other."""
    for name in library.ids():
        with suppress(Damaged):
            job = library.job(name) if library.latest_run(name).ticket else None
            if job and (ticket := ticket_of(library, job)).decision is None:
                yield job, ticket


def decide(
    library: Library,
    job: Job,
    approved: bool,
    by: str | None,
    reason: str | None = None,
    seen: str | None = None,
) -> Ticket:
    return Tickets(library.place(job)).decide(ticket_of(library, job, seen).id, approved, by, reason)


def reassign(library: Library, job: Job, assignee: str) -> Ticket:
    return Tickets(library.place(job)).reassign(ticket_of(library, job).id, assignee)


def remind(library: Library, job: Job) -> bool:
    """Tell the notification webhook of an overdue ticket, once for each deadline. Whether it did."""
    url, current = os.environ.get(NOTIFY_URL), library.latest_run(job.id).ticket
    tickets, escalate_to = Tickets(library.place(job)), load_config().review.escalate_to
    if current and escalate_to and not url:
        tickets.remind(current, lambda *_: None, escalate_to)
    if not url or not current:
        return False
    from bookgist.publish.web import checked_url
    from bookgist.publish.webhook import deliver

    address = checked_url(url, NOTIFY_URL)

    def notify(ticket: Ticket, successor: str | None) -> None:
        event: dict[str, object] = {
            "type": "review.escalated" if successor else "review.overdue",
            "timestamp": ticket.due.isoformat(timespec="seconds"),
            "data": {
                "job": job.id,
                "title": job.title,
                "ticket": ticket.id,
                "assignee": successor or ticket.assignee,
            },
        }
        deliver(address, f"msg_{ticket.id}_{ticket.round}", event, os.environ)

    return tickets.remind(current, notify, escalate_to)


def settle(library: Library, job: Job, published: bool) -> None:
    """A person's word on a post whose outcome is unknown: it is there, or it may be sent again."""
    post = Subject.model_validate(ticket_of(library, job).subject).post
    with library.writing(job.id):  # a running job's intent is not in doubt
        if not post or (intent := Actions(library.store, post).unsettled()) is None:
            raise BadInput(f"Job {job.id} has no post whose outcome is unknown.")
        Actions(library.store, post).settle(intent, Receipt(done=published))


def report_of(library: Library, job: Job, revision: str | None = None) -> Report:
    checkpoint = Checkpoint.load(library.place(job, revision))
    key = checkpoint.steps["export"].output if checkpoint else None
    if key and (artifact := parse(key, library.store.get(key), Report)):
        return artifact.value
    raise BadInput(f"Job {job.id} has no report yet. `bookgist resume {job.id}` makes it.")
