"""The library as a client sees it: jobs run on workers, and Temporal says who may write one.

Only a holder makes a job `running`, and a worker starts on no job that is held. So a hold on a job that
is not running excludes every other writer, as the operating system's lock does on one machine.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bookgist.cluster.fence import FACTS
from bookgist.cluster.lease import Lease, now
from bookgist.cluster.temporal import HOLD_SECONDS, Temporal
from bookgist.cluster.workflow import HEARTBEAT_TIMEOUT
from bookgist.jobs.advance import save_settings, with_corrections
from bookgist.jobs.library import Busy, Library
from bookgist.jobs.records import Job
from bookgist.jobs.runner import QUEUED, Order
from bookgist.store import StoreError
from bookgist.store.s3 import S3Store

_ASK_EVERY = 0.1  # seconds


def connect(store: str, temporal: str) -> "ClusterLibrary":
    bucket = HeldStore.at(store, os.environ)
    return ClusterLibrary(bucket, Temporal(temporal, bucket.url))


class HeldStore(S3Store):
    """While one of this process's holds has lapsed, it may record facts and nothing else."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.holds: set[Lease] = set()

    def delete(self, key: str) -> None:
        self._insist()
        super().delete(key)

    def _before_write(self, key: str) -> None:
        if not FACTS.fullmatch(key):
            self._insist()

    def _insist(self) -> None:
        if not all(lease.holds() for lease in self.holds.copy()):
            raise StoreError("Temporal was out of reach for too long to be sure that the job is still ours.")


class ClusterLibrary(Library):
    store: HeldStore

    def __init__(self, store: HeldStore, temporal: Temporal) -> None:
        super().__init__(store, Path())
        self.temporal, self.workers = temporal, self

    def start(self, job: Job, order: Order) -> None:
        try:
            with self.writing(job.id, patience=0 if self._is_with_workers(job.id) else 5):
                save_settings(self, job)
                self.save_order(job.id, order)
                latest = self.latest_run(job.id)
                if order.note:
                    latest.log(order.note)
                latest.state, latest.message, latest.cause = "running", None, QUEUED
                latest.progress, latest.restored, latest.ran = 0.0, [], []
                latest.log("queued")
                self.save_run(job.id, latest)
                self.temporal.wake(job.id)
        except Busy:
            saved, wanted = self.job(job.id), with_corrections(self, job).settings
            # Each client delivers the report to a folder of its own.
            same = saved and saved.settings == wanted.model_copy(update={"out": saved.settings.out})
            if not (same and self._is_with_workers(job.id)):
                raise

    @contextmanager
    def writing(self, job: str, patience: float = 1.0) -> Iterator[None]:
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

    def hold_up(self, job: str) -> str | None:
        if (turn := self.temporal.turn(job)) is None or turn.heartbeat:
            return None
        if self.temporal.has_workers():
            return "Waiting for a worker."
        return "No worker is polling for this store. Start one with `bookgist worker`."

    def withdraw(self, job: str) -> None:
        """A worker that has the job either sends another heartbeat or, in seconds, counts as lost."""
        first, deadline = self.temporal.turn(job), time.monotonic() + HEARTBEAT_TIMEOUT + 2
        while (turn := self.temporal.turn(job)) and time.monotonic() < deadline:
            if turn.heartbeat and turn != first:
                return
            if not turn.heartbeat:
                with self._holding(job) as held:
                    if held and self.temporal.turn(job) == turn:
                        if (latest := self.latest_run(job)).state == "running":
                            self.temporal.drop(job, turn)
                            latest.enter("cancelled", "Cancelled.", "cancelled")
                            self.save_run(job, latest)
                        return
            time.sleep(_ASK_EVERY)

    def _is_with_workers(self, job: str) -> bool:
        return self.latest_run(job).state == "running" and self.temporal.turn(job) is not None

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
