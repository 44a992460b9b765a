"""The runner of a cluster's client: jobs run on workers, and Temporal says who may write one.

Only a process that holds a job's lock makes it `running`, and a worker starts on no job that is locked.
So a lock on a job that is not running excludes every other writer, as a file lock does on one machine.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bookgist.cluster.lease import Lease, now
from bookgist.cluster.store import HeldStore
from bookgist.cluster.temporal import HOLD_SECONDS, Temporal
from bookgist.cluster.workflow import HEARTBEAT_TIMEOUT
from bookgist.jobs import Busy, Environment, JobRecord, RunOptions, StoreError, lifecycle
from bookgist.jobs.storage import Storage

_ASK_EVERY = 0.1  # seconds


class TemporalRunner:
    remote = True

    def __init__(self, environment: Environment, store: str, temporal: str) -> None:
        self.store = HeldStore.at(store, environment.variables)
        self.environment, self.storage = environment, Storage(self.store)
        self.temporal = Temporal(temporal, self.store.url, environment.variables)

    def check_store(self) -> None:
        list(self.store.list("nothing"))  # To a plain read, a bucket that does not exist only looks empty.
        self.store.check_conditional_writes()

    def start(self, record: JobRecord, options: RunOptions) -> None:
        """A start is harmless if the job already runs with these settings."""
        try:
            with self.lock(record.id, patience=0 if self._is_with_workers(record.id) else 5):
                lifecycle.submit(self.storage, record, options, queued=True)
                self.temporal.wake(record.id)
        except Busy:
            if not (lifecycle.is_submitted(self.storage, record) and self._is_with_workers(record.id)):
                raise

    @contextmanager
    def lock(self, job: str, patience: float = 1.0) -> Iterator[None]:
        deadline = time.monotonic() + patience
        while True:
            if not self._is_with_workers(job):  # a needless hold would keep a worker waiting
                with self._holding(job) as held:
                    if held and not self._is_with_workers(job):
                        yield
                        return
            if time.monotonic() >= deadline:
                raise Busy(job)
            time.sleep(_ASK_EVERY)

    def is_running(self, job: str) -> bool:
        # In this order, because a holder lets go only after it has queued the job.
        return self.temporal.is_held(job) or self._is_with_workers(job)

    def queue_reason(self, job: str) -> str | None:
        if (turn := self.temporal.turn(job)) is None or turn.heartbeat:
            return None
        if self.temporal.has_workers():
            return "Waiting for a worker."
        return "No worker is polling for this store. Start one with `bookgist worker`."

    def cancel(self, job: str, now: bool) -> None:
        """Take a queued job out of the queue. A worker that has the job, and is alive, sees the request."""
        first, deadline = self.temporal.turn(job), time.monotonic() + HEARTBEAT_TIMEOUT + 2
        while (turn := self.temporal.turn(job)) and time.monotonic() < deadline:
            if turn.heartbeat and turn != first:
                return
            if not turn.heartbeat:
                with self._holding(job) as held:
                    if held and self.temporal.turn(job) == turn:
                        if self.storage.latest_run(job).state == "running":
                            self.temporal.drop(job, turn)
                            lifecycle.cancel_idle(self.storage, job)
                        return
            time.sleep(_ASK_EVERY)

    def _is_with_workers(self, job: str) -> bool:
        return self.storage.latest_run(job).state == "running" and self.temporal.turn(job) is not None

    @contextmanager
    def _holding(self, job: str) -> Iterator[bool]:
        lease, done = Lease(HOLD_SECONDS - 2, now()), threading.Event()
        if (token := self.temporal.hold(job)) is None:
            yield False
            return

        def renew() -> None:
            nonlocal token
            while not done.wait(HOLD_SECONDS / 5) and lease.holds():
                with suppress(StoreError):
                    asked, token = now(), self.temporal.hold(job, again=True)
                    lease.renew(asked)

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        self.store.holds.add(lease)
        try:
            yield True
        finally:
            self.store.holds.remove(lease)
            done.set()
            renewer.join()
            with suppress(StoreError):  # it times out
                if token:
                    self.temporal.let_go(job, token)
