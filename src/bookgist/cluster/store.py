"""Temporal decides who runs a job, but cannot stop a worker that it has replaced from writing to S3."""

import math
from contextlib import suppress
from typing import Any

from obstore.exceptions import AlreadyExistsError, GenericError, PreconditionError

from bookgist.cluster.lease import Lease, now
from bookgist.cluster.workflow import HEARTBEAT_TIMEOUT
from bookgist.jobs import Halt, StoreError
from bookgist.jobs.lifecycle import HandOver
from bookgist.jobs.paths import is_fact
from bookgist.logs import log
from bookgist.store.s3 import S3Store

_MOMENT = 2.0  # seconds
_OUTAGE = 300.0  # seconds that a run waits for the store before the job is tried afresh
_LANDING = 600.0  # seconds for the calls in flight to land once the job is lost


class Fence(Halt):
    """Stops a run whose lease has ended. A run checks it before every call and every action."""

    def __init__(self) -> None:
        super().__init__()
        self.lease = Lease(HEARTBEAT_TIMEOUT - 1, now(), lambda: self.request(_lost(), _LANDING))

    def check(self) -> None:
        self.lease.holds()
        super().check()

    def require_lease(self) -> None:
        if not self.lease.holds():
            raise _lost()


class FencedStore(S3Store):
    """A worker's store. It retries through an outage. Once the lease has ended, it writes only facts."""

    _failure = HandOver

    def __init__(self, store: S3Store, fence: Fence) -> None:
        super().__init__(store.url, store.bucket)
        self._fence = fence
        self._warned = False

    def put(self, key: str, data: bytes) -> None:
        if is_fact(key):
            super().put(key, data)
            self._fence.lease.holds()  # a reservation is the last thing before a call
        else:
            self._write(key, lambda: self._replace(key, data))

    def put_new(self, key: str, data: bytes) -> bool:
        won = super().put_new(key, data)
        self._before_write(key)  # an intent or a claim is the last thing before a post
        return won

    def _replace(self, key: str, data: bytes) -> None:
        """Replace only the version seen under our lease, so that a delayed write loses to a successor."""
        version = None
        with suppress(FileNotFoundError):
            version = self.bucket.head(key)["e_tag"]
        self._fence.require_lease()
        try:
            self.bucket.put(key, data, mode={"e_tag": version} if version else "create")
        except (AlreadyExistsError, PreconditionError):
            raise GenericError("it has changed") from None

    def _before_write(self, key: str) -> None:
        if not is_fact(key):
            self._fence.require_lease()

    def _keeps_trying(self, key: str, seconds: float, reason: str, passing: bool) -> bool:
        if seconds > _MOMENT and not self._warned:
            self._warned = True
            log("waiting for the store", reason=reason)
        if is_fact(key):  # a refusal may pass too, when credentials are renewed
            return seconds < (_MOMENT if self._fence.out_of_grace else math.inf if passing else _OUTAGE)
        return passing and seconds < (_MOMENT if self._fence.reason else _OUTAGE)


def _lost() -> HandOver:
    return HandOver("This worker lost touch with Temporal, and may have been replaced.")


class HeldStore(S3Store):
    """A client's store. While the lease on one of its locks has ended, it writes only facts."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.holds: set[Lease] = set()
        self._checked = False

    def check_conditional_writes(self) -> None:
        """Check once. A command that only reads never does, so it needs no right to write."""
        if not self._checked:
            super().check_conditional_writes()
            self._checked = True

    def delete(self, key: str) -> None:
        self._require_lease()
        super().delete(key)

    def _before_write(self, key: str) -> None:
        self.check_conditional_writes()
        if not is_fact(key):
            self._require_lease()

    def _require_lease(self) -> None:
        if not all(lease.holds() for lease in self.holds.copy()):
            raise StoreError("Temporal was out of reach for too long to be sure that the job is still ours.")
