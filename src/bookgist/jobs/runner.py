"""Where jobs run. The server's child process and a cluster's workers are the other two runners."""

import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Protocol

from filelock import FileLock, Timeout

from bookgist.engine import Halt
from bookgist.errors import Cause, Stopped
from bookgist.jobs import lifecycle
from bookgist.jobs.config import Environment
from bookgist.jobs.records import JobRecord, LatestRun
from bookgist.jobs.settings import RunOptions
from bookgist.jobs.storage import Storage
from bookgist.store import StoreError


class Busy(Stopped):
    """Another run holds the job's lock."""

    def __init__(self, job: str) -> None:
        super().__init__(f"Job {job} is already running. Follow it with `bookgist status {job}`.", Cause.LOCK)


class Runner(Protocol):
    environment: Environment
    storage: Storage
    remote: bool  # Jobs run on other machines, which have their own keys and outlive this process.

    def check_store(self) -> None:
        """Raise if the store is not safe to run jobs in."""

    def start(self, record: JobRecord, options: RunOptions) -> Future[LatestRun] | None:
        """Submit the job and have it executed, or raise Busy. A run in this process has a future."""

    def lock(self, job: str, patience: float = 1.0) -> AbstractContextManager[None]:
        """Become the job's only writer, or raise Busy after `patience` seconds."""

    def is_running(self, job: str) -> bool: ...

    def cancel(self, job: str, now: bool) -> None:
        """Act on a cancellation at once. A run would otherwise find the request in the store."""

    def queue_reason(self, job: str) -> str | None:
        """Say why nobody is at work on a job that is running, if the runner knows."""


class InlineRunner:
    """Runs each job in a thread of this process, under a file lock that ends with the process."""

    remote = False

    def __init__(self, environment: Environment, storage: Storage) -> None:
        self.environment, self.storage = environment, storage
        self.running: dict[str, tuple[Halt, Future[LatestRun]]] = {}

    def check_store(self) -> None:
        pass

    def start(self, record: JobRecord, options: RunOptions) -> Future[LatestRun] | None:
        return self.launch(record.id, lambda: lifecycle.submit(self.storage, record, options))

    def launch(self, job: str, submit: Callable[[], JobRecord | None]) -> Future[LatestRun] | None:
        """Lock the job, call `submit`, and execute the record that it returns, if any."""
        result: Future[LatestRun] = Future()
        halt = Halt()

        def run(record: JobRecord, held: ExitStack) -> None:
            try:
                with held:
                    latest = self.execute(record, halt)
                result.set_result(latest)
            except BaseException as failure:
                result.set_exception(failure)

        with ExitStack() as held:
            held.enter_context(self.lock(job))
            self.running[job] = halt, result
            held.callback(self.running.pop, job)
            if (record := submit()) is None:
                return None
            threading.Thread(target=run, args=(record, held.pop_all()), daemon=True).start()
        return result

    def execute(self, record: JobRecord, halt: Halt) -> LatestRun:
        return lifecycle.execute(self.storage, self.environment, record, halt)

    @contextmanager
    def lock(self, job: str, patience: float = 1.0) -> Iterator[None]:
        folder = self.environment.home / ".locks"
        lock = FileLock(folder / job, thread_local=False)
        try:
            lock.acquire(patience)  # `is_running` holds it for an instant.
        except Timeout:
            raise Busy(job) from None
        except OSError as error:
            raise StoreError(f"Cannot lock the job in {folder}: {error.strerror}.") from error
        try:
            yield
        finally:
            lock.release()

    def is_running(self, job: str) -> bool:
        try:
            with self.lock(job, patience=0):
                return False
        except Busy:
            return True

    def cancel(self, job: str, now: bool) -> None:
        if run := self.running.get(job):
            run[0].cancel(0 if now else math.inf)

    def queue_reason(self, job: str) -> str | None:
        return None
