"""`advance` is starting, resuming, changing the style and adding an output: there is no other path."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from bookgist.books import Book
from bookgist.engine import Context, Halt, Run
from bookgist.errors import Stopped, as_stop
from bookgist.jobs.corrections import current_corrections
from bookgist.jobs.endpoints import connect_for
from bookgist.jobs.exporting import export
from bookgist.jobs.intake import parse_book
from bookgist.jobs.library import Busy, Library
from bookgist.jobs.pipeline import MIGRATIONS, Runtime, pipeline
from bookgist.jobs.publishing import Publishing
from bookgist.jobs.records import Job, LatestRun
from bookgist.jobs.runner import Order
from bookgist.jobs.settings import Settings
from bookgist.jobs.status import Status, add_files_and_ticket, describe
from bookgist.models import MAX_CONCURRENCY, Endpoint
from bookgist.report.content import Report
from bookgist.steps.corrections import correction_digest
from bookgist.steps.read import CHAIN_LENGTH
from bookgist.store import StoreError

CANCEL_GRACE = 15.0  # seconds for the calls in flight to land
_WATCH_EVERY, _SAVE_EVERY = 0.1, 0.5


class HandOver(StoreError):
    """This process must leave the job, and another will take it up: it stays `running`."""


@dataclass(frozen=True)
class Request:
    """An order, and what only this process can give it."""

    order: Order = field(default_factory=Order)
    endpoint: Endpoint | None = None
    book: Book | None = None  # if the caller has just read it
    halt: Halt = field(default_factory=Halt)
    watch: Callable[[Status], None] = lambda _: None


def advance(library: Library, job: Job, request: Request) -> Status:
    """Save the job's settings and do whatever is not done. A stop is in the status; bad input is raised."""
    with library.writing(job.id):
        library.save_order(job.id, request.order)
        return advance_saved(library, save_settings(library, job), request)


def advance_saved(library: Library, job: Job, request: Request) -> Status:
    """For the job's writer, once it has saved the settings: a runner may queue the job in between."""
    latest = library.latest_run(job.id)
    try:
        attended = _Attended(library, job, latest, request)
    except HandOver:
        raise
    except Stopped as stop:
        latest.enter("stopped", str(stop), stop.cause)
        library.save_run(job.id, latest)
        raise
    return attended.run()


def with_corrections(library: Library, job: Job) -> Job:
    in_force = {part: correction_digest(each) for part, each in current_corrections(library, job).items()}
    return job.model_copy(update={"settings": job.settings.model_copy(update={"corrections": in_force})})


def save_settings(library: Library, job: Job, *, queued: bool = False) -> Job:
    """With the corrections in force. Call it as the job's writer.

    A cancellation is forgotten, unless the job was `queued` and so it is meant for this very run.
    """
    job = with_corrections(library, job)
    if saved := library.job(job.id):
        old, new = saved.settings, job.settings
        job.added = saved.added
        job.earlier_revision = saved.earlier_revision if old.revision == new.revision else old.revision
    same_review = saved and _under_review(saved.settings) == _under_review(job.settings)
    if not same_review and (latest := library.latest_run(job.id)).ticket:
        latest.ticket = latest.link = None
        library.save_run(job.id, latest)
    if not queued:
        library.store.delete(_cancel_key(job))
    library.save(job)
    return job


def _under_review(settings: Settings) -> object:
    return settings.revision, settings.reviewed, settings.publish, settings.options.slug


def cancel(library: Library, job: Job) -> None:
    """Ask the process that runs the job to stop. With none, an unfinished job is marked as cancelled."""
    try:
        with library.writing(job.id, patience=0.2):
            latest = library.latest_run(job.id)
            if latest.state in ("new", "running", "stopped"):
                latest.enter("cancelled", "Cancelled.", "cancelled")
                library.save_run(job.id, latest)
    except Busy:
        library.store.put(_cancel_key(job), b"")
        library.withdraw(job.id)


def cancel_requested(library: Library, job: Job) -> bool:
    return library.store.get(_cancel_key(job)) is not None


def _cancel_key(job: Job) -> str:
    return f"jobs/{job.id}/cancel"


def _workers(concurrency: int | None) -> int:
    """More chains than calls, taking turns, so that a book's last chains do not run on alone."""
    return 1 + CHAIN_LENGTH * (concurrency - 1) if concurrency else MAX_CONCURRENCY


class _Attended:
    """A run, and the thread that keeps its record current and looks out for a cancellation."""

    def __init__(self, library: Library, job: Job, latest: LatestRun, request: Request) -> None:
        self._library, self._job, self._latest, self._request = library, job, latest, request
        self._finished = threading.Event()
        endpoint, halt, options = request.endpoint, request.halt, job.settings.options
        spare = (
            endpoint.with_model(request.order.spare_model) if endpoint and request.order.spare_model else None
        )
        model, spare_model = [
            connect_for(library, job, each, halt, self._waiting) if each else None
            for each in (endpoint, spare)
        ]
        corrections, publishing = current_corrections(library, job), Publishing(library, job, latest)

        def read_book(context: Context) -> Book:
            return request.book or parse_book(
                library, library.book(job.id), job.settings, None, context.progress
            )

        def render(context: Context, report: Report) -> None:
            export(context, library, job, report)

        self._run = Run(
            pipeline(job.settings, Runtime(read_book, render, publishing, model, spare_model, corrections)),
            library.place(job),
            budget=options.budget,
            halt=halt,
            workers=_workers(options.concurrency),
            log=self._latest.log,
            migrations=MIGRATIONS,
            restart=request.order.restart,
            keep_gaps=spare is None and publishing.decision_is_pending(),
            earlier=library.place(job, job.earlier_revision),
        )

    def run(self) -> Status:
        if self._request.order.note:
            self._latest.log(self._request.order.note)
        self._latest.enter("running")
        self._save()
        attendant = threading.Thread(target=self._attend, daemon=True)
        attendant.start()
        try:
            try:
                outcome = self._run.advance(*filter(None, [self._request.order.until]))
            finally:
                self._finished.set()
                attendant.join()
            if outcome == "paused":
                raise Stopped(f"Stopped after {self._request.order.until}, as asked.", "until")
            self._latest.enter(outcome)
            self._save()
        except HandOver:
            self._latest.log("handed on")
            with suppress(StoreError):
                self._save()
            raise
        except Exception as failure:
            stop = as_stop(failure)
            self._latest.enter("cancelled" if stop.cause == "cancelled" else "stopped", str(stop), stop.cause)
            with suppress(StoreError):  # the caller still learns the first cause
                self._save()
            if not isinstance(failure, Stopped):
                raise
        found = self._status()
        with suppress(StoreError):
            add_files_and_ticket(self._library, self._job, self._latest, found)
        return found

    def _attend(self) -> None:
        saved = time.monotonic()
        while not self._finished.wait(_WATCH_EVERY):
            try:
                self._request.watch(self._status())
                if time.monotonic() - saved >= _SAVE_EVERY:
                    saved = time.monotonic()
                    if cancel_requested(self._library, self._job):
                        self._run.halt.cancel(CANCEL_GRACE)
                    self._run.save()
                    self._save()
            except BaseException as failure:
                self._run.halt.request(failure)

    def _waiting(self, reason: str | None) -> None:
        if not self._finished.is_set():
            self._latest.message = reason

    def _status(self) -> Status:
        self._refresh()
        return describe(self._job, self._latest, self._run.checkpoint)

    def _save(self) -> None:
        self._refresh()
        self._library.save_run(self._job.id, self._latest)

    def _refresh(self) -> None:
        latest, run = self._latest, self._run
        latest.progress, latest.restored, latest.ran = run.progress, run.restored, run.ran
        latest.totals, latest.reused = run.ledger.totals(), run.answers.reused
