"""The child process that runs the server's jobs, and takes up those that were cut off.

All jobs share it, so a crash does not say whose fault it was. A job that has been cut off twice
without getting further therefore runs alone, and is given up only if it is cut off then too.
"""

import os
import sys
from concurrent.futures import wait
from contextlib import suppress
from multiprocessing.connection import Connection

from pydantic import BaseModel

from bookgist.errors import BookgistError, Cause, Stopped, as_stop
from bookgist.jobs import Environment, Halt, JobRecord, NotFound, RunOptions, lifecycle
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import LatestRun
from bookgist.jobs.runner import InlineRunner
from bookgist.jobs.storage import Storage
from bookgist.library import Library
from bookgist.logs import log
from bookgist.server.job_slots import JobSlots
from bookgist.server.processes import become_child

_MOST_TRIES = 3


class Tries(BaseModel):
    """It is kept in the store, since a crash may take the whole machine with it."""

    count: int = 0  # runs begun since the job last got further
    furthest: float = 0.0


def serve_runs(link: Connection, environment: Environment, at_once: int) -> None:
    """Answer each request with None, or with a refusal's message and cause, until None is sent."""
    become_child()
    _allow_many_locks()
    runner = _RecoveringRunner(environment, Library.of(environment).runner.storage, at_once)
    with suppress(EOFError, OSError):
        while request := link.recv():
            link.send(request(runner))
        runs = list(runner.running.values())
        for halt, _ in runs:
            halt.request(Stopped("The server was shut down. It goes on at the next start.", Cause.SHUTDOWN))
        while wait([result for _, result in runs], 2).not_done:
            calls = sum(runner.storage.latest_run(job).totals.in_flight for job in list(runner.running))
            log("waiting for calls in flight", calls=calls)
    os._exit(0)


def _allow_many_locks() -> None:
    """Each queued job holds a file open, and the usual limit is as low as 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_240)), hard))


class _RecoveringRunner(InlineRunner):
    """Bounds the jobs that run at once, and counts their tries. A job is locked while it queues too."""

    def __init__(self, environment: Environment, storage: Storage, at_once: int) -> None:
        super().__init__(environment, storage)
        self._slots = JobSlots(at_once)
        self._started_with: dict[str, Environment] = {}  # A queued job keeps the model that it was given.

    def take(
        self, job: str, start: tuple[JobRecord, RunOptions] | None, environment: Environment
    ) -> tuple[str, str] | None:
        """Start the job or, without `start`, take it up if it was cut off."""

        def submit() -> JobRecord | None:
            if record := self._submit(*start) if start else self._resubmit(job):
                self._started_with[job] = environment
            return record

        try:
            self.launch(job, submit)
        except Exception as failure:
            if not isinstance(failure, BookgistError):
                log("job failed", failure, job=job)
            return str(as_stop(failure)), as_stop(failure).cause
        return None

    def _submit(self, record: JobRecord, options: RunOptions) -> JobRecord:
        if self.storage.record(record.id) is None:
            raise NotFound("The job has been deleted.")
        self.storage.write(JobPaths(record.id).tries, Tries())
        return lifecycle.submit(self.storage, record, options)

    def _resubmit(self, job: str) -> JobRecord | None:
        key, progress = JobPaths(job).tries, self.storage.latest_run(job).progress
        record = lifecycle.resubmit(self.storage, job)
        if record and progress > (self.storage.read(key, Tries) or Tries()).furthest:
            self.storage.write(key, Tries(furthest=progress))
        return record

    def execute(self, record: JobRecord, halt: Halt) -> LatestRun:
        storage, job, key = self.storage, record.id, JobPaths(record.id).tries
        environment, tries = self._started_with.pop(job), storage.read(key, Tries) or Tries()

        def check() -> None:
            lifecycle.obey_cancel(storage, job, halt)
            halt.check()

        try:
            if tries.count >= _MOST_TRIES:
                raise Stopped(
                    f"The process that ran this job ended suddenly {tries.count} times at the same point, "
                    "perhaps for lack of memory. It goes on only when you resume it.",
                    Cause.CRASH,
                )
            with self._slots.slot(
                tries.count == _MOST_TRIES - 1, check, lambda: lifecycle.record_queued(storage, job)
            ):
                log("job started", job=job)
                storage.write(key, tries.model_copy(update={"count": tries.count + 1}))
                latest = lifecycle.execute(storage, environment, record, halt)
        except Exception as failure:
            if not isinstance(failure, BookgistError):
                log("job failed", failure, job=job)
            latest = lifecycle.record_stop(storage, job, as_stop(failure))
        if latest.cause == Cause.SHUTDOWN:
            storage.write(key, tries)  # This try does not count against the job.
        else:
            storage.store.delete(key)
        log("job ended", job=job, status=latest.state, cause=latest.cause)
        return latest
