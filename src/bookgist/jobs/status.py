"""The one status of a job: what is done, what it cost, and why a step is stale."""

from contextlib import suppress
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from bookgist.engine import Checkpoint, Ledger, Place, StepStatus, Ticket, Tickets, Usage, explain
from bookgist.engine.facts import Damaged
from bookgist.errors import Cause
from bookgist.jobs import lifecycle
from bookgist.jobs.delivery import downloads
from bookgist.jobs.pipeline import pipeline
from bookgist.jobs.posts import PostStatus, current_link, read_posts
from bookgist.jobs.publishing import Subject
from bookgist.jobs.records import Event, JobRecord, LatestRun, State
from bookgist.jobs.runner import Runner
from bookgist.jobs.settings import Options
from bookgist.jobs.storage import Storage
from bookgist.jobs.tickets import versions


class ReviewTicket(Ticket, Subject):
    job: str
    language: str = Field(description="The report's.")
    current: bool = Field(description="It is about the job's current version.")
    pending: bool = Field(description="Another version was started before its approval was carried out.")


class StepView(BaseModel):
    name: str
    needs: list[str] = Field(description="The graph's edges: the steps that come before it.")
    status: StepStatus | Literal["restored", "interrupted"] = "pending"
    key: str = ""
    done: int = 0
    total: int = 0
    attempts: int = 0
    milliseconds: int = 0
    usage: Usage = Usage()
    stale: str | None = Field(default=None, description="Why a run would have to work on it.")


class JobCard(BaseModel):
    """The part of a status that a list of jobs shows."""

    job: str
    title: str
    author: str | None
    language: str = Field(description="The book's.")
    file_name: str
    added: datetime
    revision: str
    endpoint: str | None = Field(description="Where the book is sent; null for the offline engine.")
    model: str | None
    status: State
    queued: bool = Field(description="It is `running`, but waits for its turn.")
    publishing: bool = Field(description="It is `running`, and has come to sending its post.")
    message: str | None = Field(description="Why it stopped, or what it is waiting for.")
    cause: str | None = Field(description=f"Why it stopped: one of {', '.join(Cause)}.")
    progress: float
    usage: Usage = Field(description="Over all runs and revisions.")
    downloads: list[str] = []
    target: str | None = Field(description="Where an approved report is published.")
    link: str | None = Field(description="The published post.")
    ticket: ReviewTicket | None = None


class Status(JobCard):
    options: Options
    other_tickets: list[ReviewTicket] = Field(default=[], description="Those of its other versions.")
    posts: list[PostStatus] = Field(default=[], description="What its targets last showed, the newest first.")
    restored: list[str]
    ran: list[str]
    in_flight: int = Field(description="Calls that have been sent and not yet answered.")
    cancelling: bool = Field(default=False, description="It is `running`, but has been asked to stop.")
    uncertain: Usage = Field(description="The likely cost of the calls that were lost in flight.")
    reused: Usage = Field(description="What the latest run did not have to buy.")
    damaged_cost_records: list[str]
    steps: list[StepView] = []
    events: list[Event]


def current_run(runner: Runner, job: str) -> LatestRun:
    """Return the job's latest run, corrected if the process that ran it has died."""
    storage = runner.storage
    latest = storage.latest_run(job)
    if latest.state == "running" and not runner.is_running(job):
        latest = storage.latest_run(job)  # It may have ended a moment ago.
        if latest.state == "running":
            latest.state, latest.message, latest.cause = "interrupted", None, None
            if lifecycle.cancel_requested(storage, job):
                latest.state, latest.message, latest.cause = "cancelled", "Cancelled.", Cause.CANCELLED
            latest.totals = Ledger(storage.store, Place(storage.store, job).ledger).totals()
    return latest


def describe(record: JobRecord, latest: LatestRun) -> Status:
    """Make a status from these two records alone, without reading the store."""
    settings, totals, running = record.settings, latest.totals, latest.state == "running"
    return Status(
        job=record.id,
        **record.model_dump(include={"title", "author", "language", "added"}),
        **latest.model_dump(include={"message", "cause", "progress", "restored", "ran", "link"}),
        file_name=settings.file_name,
        revision=settings.revision,
        endpoint=settings.writer.endpoint if settings.writer else None,
        model=settings.writer.model if settings.writer else None,
        options=settings.options,
        target=settings.publish,
        status=latest.state,
        queued=running and latest.cause == Cause.QUEUED,
        publishing=running and "publish" in latest.ran,
        in_flight=totals.in_flight if running else 0,
        usage=totals.billed,
        uncertain=totals.uncertain,
        reused=latest.reused,
        damaged_cost_records=totals.damaged,
        events=latest.events,
    )


def read_status(
    storage: Storage, record: JobRecord, latest: LatestRun, *, steps: bool = True, thorough: bool = False
) -> Status:
    place, thorough = storage.place(record), thorough and latest.state != "running"
    if thorough:
        latest.totals = Ledger(storage.store, place.ledger).totals()
    found = describe(record, latest)
    found.cancelling = latest.state == "running" and lifecycle.cancel_requested(storage, record.id)
    found.downloads = list(downloads(storage, record))
    try:
        found.ticket = review_ticket(storage, record, latest, latest.ticket) if latest.ticket else None
        found.posts = read_posts(storage, record.id) if steps else []
        found.link = found.link and current_link(storage, record.id)
    except Damaged as damage:
        found.message = str(damage)
    found.other_tickets = review_tickets(storage, record, latest.model_copy(update={"ticket": None}))
    if steps:
        found.steps = _steps(place, record, latest, thorough)
    return found


def review_ticket(storage: Storage, record: JobRecord, latest: LatestRun, id: str) -> ReviewTicket:
    ticket, version = Tickets(storage.place(record)).get(id), versions(record, latest)[id]
    other = latest.other_tickets.get(id)
    about = {
        "job": record.id,
        "revision": version.settings.revision,  # Two revisions with the same text share a ticket.
        "language": version.report_language,
        "current": other is None,
        "pending": bool(other and not other.finished and ticket.decision and ticket.decision.approved),
    }
    return ReviewTicket.model_validate(dict(ticket) | ticket.subject | about)


def review_tickets(storage: Storage, record: JobRecord, latest: LatestRun) -> list[ReviewTicket]:
    """Return the job's tickets, the current one first. A damaged one is left out, and `check` names it."""
    found = []
    for id in versions(record, latest):
        with suppress(Damaged):
            found.append(review_ticket(storage, record, latest, id))
    return found


def _steps(place: Place, record: JobRecord, latest: LatestRun, thorough: bool) -> list[StepView]:
    graph, checkpoint, views = pipeline(record.settings), Checkpoint.load(place), []
    reasons = explain(graph, place) if thorough else {}
    running, halted = latest.state == "running", latest.cause in (Cause.CANCELLED, Cause.SHUTDOWN)
    for step in graph.steps:
        saved = checkpoint.steps.get(step.id) if checkpoint else None
        view = StepView(name=step.id, needs=list(step.needs), **saved.model_dump() if saved else {})
        view.usage, view.stale = latest.totals.by_step.get(step.id, Usage()), reasons.get(step.id)
        if not step.enabled:
            view.status = "skipped"
        elif view.status == "skipped" or (running and step.id not in latest.ran + latest.restored):
            view.status = "pending"  # Its record is an earlier run's.
        elif (view.status == "running" and not running) or (view.status == "failed" and halted):
            view.status = "interrupted"
        views.append(view)
    return views
