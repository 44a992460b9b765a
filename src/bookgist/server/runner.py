"""Running jobs on this machine, in one child process that is replaced if it dies."""

import threading
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from operator import methodcaller

from bookgist.errors import Cause, Stopped
from bookgist.jobs import Busy, JobRecord, RunOptions, lifecycle
from bookgist.jobs.runner import InlineRunner
from bookgist.library import Library
from bookgist.logs import log
from bookgist.server.processes import SPAWN
from bookgist.server.recovery import serve_runs

_RESTART_AFTER = 0.5  # seconds before a child is replaced


@contextmanager
def running_jobs(library: Library, at_once: int) -> Iterator[Library]:
    """Give the library a runner that outlives requests. Leaving the block lets the calls in flight land."""
    library.runner.check_store()
    if library.runner.remote:
        yield library
        return
    runner = ChildRunner(library, at_once)
    try:
        yield Library(runner)
    finally:
        runner.close()


class ChildRunner(InlineRunner):
    """Hands every job to the child, where they share an endpoint's limit."""

    def __init__(self, library: Library, at_once: int) -> None:
        super().__init__(library.environment, library.runner.storage)
        self._at_once, self._talking, self._closing = at_once, threading.Lock(), threading.Event()
        self._given: set[str] = set()  # the jobs that the present child has been sent
        self._due: Container[str] | None = None  # the jobs to take up if they were cut off; None for all
        self._spawn()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._supervisor.start()

    def close(self) -> None:
        self._closing.set()
        try:
            with self._talking, suppress(OSError):
                self._link.send(None)
            while self._supervisor.is_alive():
                self._supervisor.join(0.2)  # On Windows, Ctrl-C cannot break into a wait.
        finally:  # A second Ctrl-C comes here too, and drops the calls.
            self._child.kill()

    def start(self, record: JobRecord, options: RunOptions) -> None:
        """A start is harmless if the job already runs with these settings."""
        refusal = self._give(record.id, (record, options))
        if refusal and refusal[1] != Cause.LOCK:
            raise Stopped(*refusal)
        if refusal and not lifecycle.is_submitted(self.storage, record):
            raise Busy(record.id)

    def cancel(self, job: str, now: bool) -> None:
        with self._talking:
            self._call("cancel", job, now)

    def is_running(self, job: str) -> bool:
        """A job that is about to be taken up again counts as running, since it needs nobody to resume it."""
        # The order matters: a job is locked again before it stops being due, and unlocked by a death.
        return self._is_due(job) or super().is_running(job) or self._is_due(job)

    def _is_due(self, job: str) -> bool:
        due = self._due
        return due is None or job in due

    def _spawn(self) -> None:
        self._link, theirs = SPAWN.Pipe()
        self._child = SPAWN.Process(target=serve_runs, args=(theirs, self.environment, self._at_once))
        self._child.start()
        theirs.close()
        log("runner started", pid=self._child.pid)

    def _give(self, job: str, start: tuple[JobRecord, RunOptions] | None) -> tuple[str, str] | None:
        with self._talking:
            self._given.add(job)
            return self._call("take", job, start, self.environment)

    def _call(self, method: str, *arguments: object) -> tuple[str, str] | None:
        """Call a method of the child's runner, and return its refusal. The caller holds `_talking`."""
        if self._closing.is_set():
            return "The server is shutting down.", Cause.SHUTDOWN
        try:
            self._link.send(methodcaller(method, *arguments))
            refusal: tuple[str, str] | None = self._link.recv()
        except (EOFError, OSError):
            return "The process that runs the jobs ended suddenly. Try again.", Cause.CRASH
        return refusal

    def _supervise(self) -> None:
        self._recover()
        while True:
            wait([self._child.sentinel])
            self._due = self._given
            with self._talking:
                self._child.join()
                if self._closing.wait(_RESTART_AFTER):
                    return
                log("runner died", exit_code=self._child.exitcode)
                self._link.close()
                self._spawn()
                self._given = set()
            self._recover()

    def _recover(self) -> None:
        """Take up those of the due jobs that were cut off. The oldest goes first."""
        try:
            for job in reversed(self.storage.ids()):
                if self._is_due(job) and lifecycle.looks_cut_off(self.storage, job):
                    self._give(job, None)
        except Stopped as failure:
            log("recovery failed", failure)
        self._due = ()
