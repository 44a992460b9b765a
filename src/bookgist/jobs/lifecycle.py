"""Every change of a job's state. All runners call these functions, and nothing else writes `run.json`.

A run is `submit` and then `execute`, whether it starts a job, resumes it or changes its options.
The caller holds the job's lock, unless a function says otherwise.
"""

import math
import threading
from collections.abc import Callable
from contextlib import suppress

from bookgist.engine import Budget, Halt, Place, Run, Tickets, Totals, fingerprint
from bookgist.engine.facts import Damaged
from bookgist.engine.ledger import OverBudget
from bookgist.errors import Cause, Stopped, as_stop
from bookgist.export import warm_up
from bookgist.jobs.config import Environment
from bookgist.jobs.corrections import current_corrections, with_corrections
from bookgist.jobs.delivery import export
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.pipeline import MIGRATIONS, Runtime, pipeline
from bookgist.jobs.publishing import Publishing
from bookgist.jobs.records import JobRecord, LatestRun, State
from bookgist.jobs.settings import RunOptions
from bookgist.jobs.storage import Storage
from bookgist.jobs.text import cached_text, text_for_run
from bookgist.jobs.tickets import enter_version, leave_version
from bookgist.jobs.upgrade import kept_report, upgraded
from bookgist.models import MAX_CONCURRENCY, Endpoint, EndpointProfile, Model, connect
from bookgist.steps.read import CHAIN_LENGTH
from bookgist.store import StoreError

_SAVE_EVERY = 0.4  # seconds
_WARM_UP_AT = 0.7  # of a run. The reading is then over, and the processor has time while calls are out.
_DROP = b"now"  # In the cancel file, this says not to wait for the calls in flight.
CANCELLED = Stopped("Cancelled.", Cause.CANCELLED)
TOTAL_REACHED = Stopped("The next call could take the books past their total limit.", Cause.TOTAL)


class HandOver(StoreError):
    """This process must leave the job, and another will take it up. The job stays `running`."""


def submit(storage: Storage, record: JobRecord, options: RunOptions, *, queued: bool = False) -> JobRecord:
    """Save the settings and mark the job as running. Return the record with the corrections in force."""
    saved, latest, files = storage.record(record.id), storage.latest_run(record.id), JobPaths(record.id)
    record = with_corrections(storage, record)
    record = record.with_settings(upgraded(storage, record, options.refresh))
    if saved:
        earlier = saved.with_settings(record.settings).earlier_revision
        record = record.model_copy(update={"added": saved.added, "earlier_revision": earlier})
    if latest.ticket and not (saved and saved.settings.same_review(record.settings)):
        leave_version(saved, latest)
        storage.write(files.run, latest)  # This comes first, so that no ticket stands for another text.
    enter_version(record, latest)
    if not saved or saved.settings.revision != record.settings.revision:
        latest.progress = 0.0
    # Until a decision or a reopening has been acted on, filling a gap would change the text that it is about.
    decided = latest.state != "incomplete" and _decided(storage, record.id, latest)
    keep_gaps = not options.spare_model and (decided or _reopened(storage, record.id, latest))
    storage.store.delete(files.cancel)
    storage.write(files.order, options.model_copy(update={"note": None, "keep_gaps": keep_gaps}))
    storage.save(record)
    if options.note:
        latest.log(options.note)
    latest.restored, latest.ran = [], []
    _enter(storage, record.id, latest, "running", cause=Cause.QUEUED if queued else None)
    return record


def return_to(storage: Storage, version: JobRecord) -> None:
    """Make a version that has a ticket the current one, so that the next run acts on that ticket."""
    saved, latest, files = storage.record(version.id), storage.latest_run(version.id), JobPaths(version.id)
    if not saved or not any(each.settings == version.settings for each in latest.other_tickets.values()):
        return
    if latest.state == "waiting" and _decided(storage, saved.id, latest):
        raise Stopped("The decision on another version is not carried out yet. Resume the job.", Cause.LOCK)
    # The spending limit is the job's, and not one version's.
    options = version.settings.options.merged({"max_cost": saved.settings.options.max_cost})
    record = saved.with_settings(
        version.settings.changed(options=options, limit_from=saved.settings.limit_from)
    )
    leave_version(saved, latest)
    storage.write(files.run, latest)
    storage.write(files.order, RunOptions())
    storage.save(record)
    enter_version(record, latest)
    latest.progress, latest.restored, latest.ran = 1.0, [], []
    _enter(storage, record.id, latest, "waiting")


def execute(
    storage: Storage, environment: Environment, record: JobRecord, halt: Halt, where: str = ""
) -> LatestRun:
    """Do whatever a submitted job has not done, and record how that ended.

    A stop is in the result, and any other failure is raised too. `where` names a remote machine.
    """
    latest = storage.latest_run(record.id)
    try:
        if latest.cause == Cause.QUEUED:
            _enter(storage, record.id, latest, "running")
        outcome = _MonitoredRun(storage, environment, record, latest, halt).advance()
        _enter(storage, record.id, latest, outcome)
    except HandOver:
        latest.log("handed on")
        with suppress(StoreError):
            storage.write(JobPaths(record.id).run, latest)
        raise
    except Exception as failure:
        stop = as_stop(failure)
        if stop.cause == Cause.ENDPOINT:
            stop = Stopped(f"{where}{stop}", stop.cause)
        with suppress(StoreError):  # The caller still learns the first cause.
            record_stop(storage, record.id, stop, latest)
        if not isinstance(failure, Stopped):
            raise
    return latest


def record_stop(storage: Storage, job: str, stop: Stopped, latest: LatestRun | None = None) -> LatestRun:
    latest = latest or storage.latest_run(job)
    state: State = "cancelled" if stop.cause == Cause.CANCELLED else "stopped"
    _enter(storage, job, latest, state, str(stop), stop.cause)
    return latest


def record_queued(storage: Storage, job: str) -> None:
    _enter(storage, job, storage.latest_run(job), "running", "Waiting for its turn.", Cause.QUEUED)


def record_totals(storage: Storage, job: str, totals: Totals) -> None:
    storage.write(JobPaths(job).run, storage.latest_run(job).model_copy(update={"totals": totals}))


def cancel_idle(storage: Storage, job: str) -> None:
    """Mark a job that nobody runs as cancelled, unless it has finished."""
    if storage.latest_run(job).state in ("new", "running", "stopped"):
        record_stop(storage, job, CANCELLED)


def request_cancel(storage: Storage, job: str, now: bool) -> None:
    """Ask whoever holds the lock to stop. The request outlives a crash, so the job is not revived."""
    if now or not cancel_requested(storage, job):
        storage.store.put(JobPaths(job).cancel, _DROP if now else b"")


def cancel_requested(storage: Storage, job: str) -> bool:
    return storage.store.get(JobPaths(job).cancel) is not None


def obey_cancel(storage: Storage, job: str, halt: Halt) -> None:
    if (request := storage.store.get(JobPaths(job).cancel)) is not None:
        halt.cancel(0 if request == _DROP else math.inf)


def looks_cut_off(storage: Storage, job: str) -> bool:
    """Whether the job's last run did not get to its end. It needs no lock, so the job may be running."""
    latest = storage.latest_run(job)
    if latest.state == "waiting":
        return _decided(storage, job, latest)
    return latest.state == "running" or (latest.state, latest.cause) == ("stopped", Cause.SHUTDOWN)


def resubmit(storage: Storage, job: str) -> JobRecord | None:
    """Submit a job again if it was cut off. A cancellation that its run never saw takes effect instead."""
    if not looks_cut_off(storage, job) or not (record := storage.record(job)):
        return None
    if cancel_requested(storage, job) and storage.latest_run(job).state != "waiting":
        cancel_idle(storage, job)
        return None
    note = "going on after an interruption"
    return submit(storage, record, storage.run_options(job).model_copy(update={"note": note}))


def is_submitted(storage: Storage, record: JobRecord) -> bool:
    """Whether the job is marked as running with these settings. It needs no lock."""
    saved, wanted = storage.record(record.id), with_corrections(storage, record).settings
    if not saved or storage.latest_run(record.id).state != "running":
        return False
    return saved.settings == wanted.changed(out=saved.settings.out)  # Each client has its own folder.


def preload() -> None:
    """Import the slow libraries that a run loads on first use."""
    import langgraph.func  # noqa: F401

    import bookgist.models.http  # noqa: F401


def connect_model(
    storage: Storage,
    record: JobRecord,
    endpoint: Endpoint,
    halt: Halt,
    on_wait: Callable[[str | None], None] = lambda _: None,
) -> Model:
    key, options = profile_key(record, endpoint), record.settings.options
    return connect(
        endpoint,
        halt=halt,
        learned=storage.read(key, EndpointProfile) or EndpointProfile(),
        on_learn=lambda profile: storage.write(key, profile),
        on_wait=on_wait,
        concurrency=options.concurrency,
        context_window=options.context_window,
    )


def profile_key(record: JobRecord, endpoint: Endpoint) -> str:
    return f"{JobPaths(record.id).profiles}/{fingerprint(dict(endpoint.identity))}.json"


def _decided(storage: Storage, job: str, latest: LatestRun) -> bool:
    with suppress(Damaged):  # The review step names a damaged ticket.
        ticket = Tickets(Place(storage.store, job)).find(latest.ticket) if latest.ticket else None
        return bool(ticket and ticket.decision)
    return False


def _reopened(storage: Storage, job: str, latest: LatestRun) -> bool:
    with suppress(Damaged):
        tickets = Tickets(Place(storage.store, job))
        return bool(latest.ticket and tickets.newest(latest.ticket) != latest.ticket)
    return False


def _enter(
    storage: Storage,
    job: str,
    latest: LatestRun,
    state: State,
    message: str | None = None,
    cause: str | None = None,
) -> None:
    latest.state, latest.message, latest.cause = state, message, cause
    latest.log(cause if cause == Cause.QUEUED else f"{state}: {message}" if state == "stopped" else state)
    storage.write(JobPaths(job).run, latest)


class _MonitoredRun:
    """A run of the graph, with a thread that saves its progress and looks for a cancellation."""

    def __init__(
        self, storage: Storage, environment: Environment, record: JobRecord, latest: LatestRun, halt: Halt
    ) -> None:
        self._storage, self._environment, self._record, self._latest = storage, environment, record, latest
        self._options = asked = storage.run_options(record.id)
        self._finished = threading.Event()
        self._waiting_for: str | None = None
        settings, options = record.settings, record.settings.options
        obey_cancel(storage, record.id, halt)

        def connected(endpoint: Endpoint) -> Model:
            return connect_model(storage, record, endpoint, halt, self._set_waiting)

        endpoint, spare = environment.endpoint_if_set(settings.writer), asked.spare_model
        runtime = Runtime(
            read_book=lambda context: text_for_run(storage, record, context.progress),
            export=lambda context, report: export(context, storage, record, report, asked.refresh),
            publishing=Publishing(
                storage, environment, record, latest, lambda: cached_text(storage, record).book
            ),
            model=connected(endpoint) if endpoint else None,
            spare=connected(endpoint.with_model(spare)) if endpoint and spare else None,
            corrections=current_corrections(storage, record),
            kept_report=kept_report(storage, record),
        )
        limit, ceiling = round(options.max_cost * 1e6), asked.ceiling_micros
        self._shares_total = ceiling is not None and ceiling < limit
        self._run = Run(
            pipeline(settings, runtime, asked.refresh),
            storage.place(record),
            budget=Budget(micros=ceiling if self._shares_total else limit),
            halt=halt,
            # Chains outnumber calls and take turns, so that a book's last chains do not run on alone.
            workers=1 + CHAIN_LENGTH * (options.concurrency - 1) if options.concurrency else MAX_CONCURRENCY,
            log=latest.log,
            migrations=MIGRATIONS,
            restart=asked.restart,
            keep_gaps=asked.keep_gaps and not asked.refresh,
            refresh=asked.refresh,
            earlier=storage.place(record, record.earlier_revision),
        )

    def advance(self) -> State:
        monitor = threading.Thread(target=self._monitor, daemon=True)
        monitor.start()
        try:
            outcome = self._run.advance(*filter(None, [self._options.until]))
        except Stopped as stop:
            if isinstance(stop, OverBudget) and self._shares_total:
                raise TOTAL_REACHED from stop
            if stop.cause == Cause.ENDPOINT:  # If the endpoint is not the job's, this says how it differs.
                self._environment.endpoint_of(self._record.settings.writer)
            raise
        finally:
            self._finished.set()
            monitor.join()
            self._refresh()
        if outcome == "paused":
            raise Stopped(f"Stopped after {self._options.until}, as asked.", Cause.UNTIL)
        return outcome

    def _monitor(self) -> None:
        while not self._finished.wait(_SAVE_EVERY):
            try:
                obey_cancel(self._storage, self._record.id, self._run.halt)
                self._run.save()
                self._refresh()
                self._storage.write(JobPaths(self._record.id).run, self._latest)
                if self._latest.totals.in_flight and self._run.progress > _WARM_UP_AT:
                    for format in self._record.settings.options.formats:
                        warm_up(format)
            except BaseException as failure:
                self._run.halt.request(failure)

    def _set_waiting(self, reason: str | None) -> None:
        self._waiting_for = reason

    def _refresh(self) -> None:
        latest, run = self._latest, self._run
        latest.progress, latest.restored, latest.ran = run.progress, run.restored, run.ran
        latest.totals, latest.reused = run.ledger.totals(), run.answers.reused
        latest.message = self._waiting_for
        if run.halt.reason and (calls := latest.totals.in_flight):
            latest.message = f"Stopping: waiting for {calls} {'call' if calls == 1 else 'calls'} in flight."
