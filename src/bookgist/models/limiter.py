"""The queue in which every job of this process waits for its turn at an endpoint."""

import sys
import threading
import time
from bisect import insort
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from bookgist.engine import Halt
from bookgist.models.congestion import Admission, CongestionControl
from bookgist.models.endpoint import Endpoint
from bookgist.models.prices import Tokens
from bookgist.models.profile import EndpointProfile
from bookgist.models.replies import ChatReply

MAX_CONCURRENCY = 256
RATE_LIMITED = "waiting for the endpoint's rate limit"

# A model may prove useless, so a job risks this many calls at once, and more for each usable answer.
_FIRST_CEILING, _CEILING_STEP = 64, 32
_NOTICEABLE_SECONDS = 0.5
_POLL_SECONDS = 0.05


@dataclass
class JobQuota:
    """One job's use of a shared limiter: its ceiling, its calls in flight, and why it is waiting."""

    concurrency: int | None  # the ceiling that the user set
    halt: Halt
    on_wait: Callable[[str | None], None]
    in_flight: int = 0
    usable_answers: int = 0
    poller: "Slot | None" = None  # Only this one of its queued calls polls, since thousands may be queued.
    _waiting: int = 0
    _shown: str | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def ceiling(self) -> int:
        return self.concurrency or min(MAX_CONCURRENCY, _FIRST_CEILING + _CEILING_STEP * self.usable_answers)

    def sleep(self, seconds: float, reason: str) -> None:
        if seconds < _NOTICEABLE_SECONDS:
            return self.halt.sleep(seconds)
        with self.waiting(reason):
            return self.halt.sleep(seconds)

    @contextmanager
    def waiting(self, reason: str) -> Iterator[None]:
        self._show(+1, reason)
        try:
            yield
        finally:
            self._show(-1, None)

    def _show(self, change: int, reason: str | None) -> None:
        with self._lock:
            self._waiting += change
            shown = (reason or self._shown) if self._waiting else None
            if shown != self._shown:
                self._shown = shown
                self.on_wait(shown)


@dataclass(eq=False)
class Slot:
    quota: JobQuota
    tokens: int  # what the call counts for against a token rate
    first: bool
    granted: threading.Event = field(default_factory=threading.Event)
    woken: threading.Event = field(default_factory=threading.Event)  # It is granted, or is to poll.
    admission: Admission = field(init=False)
    reply: ChatReply | None = None  # set by the holder, for congestion control to learn from


class Limiter:
    def __init__(self, congestion: CongestionControl) -> None:
        self.congestion = congestion
        self._lock = threading.Lock()
        self._queue: list[Slot] = []
        self._most_sockets = _most_sockets()

    @contextmanager
    def slot(self, quota: JobQuota, tokens: int, *, first: bool) -> Iterator[Slot]:
        """Wait for a turn, at the back of the queue or, if `first`, ahead of all that are not."""
        slot = Slot(quota, tokens, first)
        with self._lock:
            if quota.concurrency:
                self.congestion.trust(quota.concurrency)
            insort(self._queue, slot, key=lambda each: not each.first)
            self._keep_polling(quota)
        try:
            self._await(slot)
            yield slot
        finally:
            with self._lock:
                if slot.granted.is_set():
                    quota.in_flight -= 1
                    self.congestion.finish(time.monotonic(), slot.admission, slot.reply)
                else:
                    self._dequeue(slot)
            self._grant()

    def accepted(self) -> None:
        with self._lock:
            self.congestion.accepted()
        self._grant()

    def deadline(self, slot: Slot, most: Tokens) -> float:
        with self._lock:
            return self.congestion.deadline(slot.admission, most)

    def _await(self, slot: Slot) -> None:
        self._grant()
        slot.woken.wait()
        slot.quota.halt.check()
        with ExitStack() as notice:
            shown = False
            while not slot.granted.is_set():
                closed_for = self._grant()
                granted = slot.granted.wait(min(closed_for or _POLL_SECONDS, _POLL_SECONDS))
                slot.quota.halt.check()
                if granted:
                    return
                if closed_for >= _NOTICEABLE_SECONDS and not shown:
                    notice.enter_context(slot.quota.waiting(RATE_LIMITED))
                    shown = True
                elif shown and not closed_for:
                    notice.close()
                    shown = False

    def _grant(self) -> float:
        """Grant every slot that the limits allow. Return the seconds for which a rate delays the next."""
        with self._lock:
            while self.congestion.in_flight < min(self.congestion.limit, self._most_sockets):
                slot = next((s for s in self._queue if s.quota.in_flight < s.quota.ceiling), None)
                if slot is None:
                    break
                now = time.monotonic()
                if (closed_for := self.congestion.opens_at(slot.tokens) - now) > 0:
                    return closed_for
                self._dequeue(slot)
                slot.quota.in_flight += 1
                slot.admission = self.congestion.start(now, slot.tokens)
                slot.granted.set()
                slot.woken.set()
            return 0

    def _dequeue(self, slot: Slot) -> None:
        self._queue.remove(slot)
        if slot.quota.poller is slot:
            slot.quota.poller = None
            self._keep_polling(slot.quota)

    def _keep_polling(self, quota: JobQuota) -> None:
        """If none of the job's calls polls, wake the one that will be queued the longest."""
        if not quota.poller and (last := next((s for s in reversed(self._queue) if s.quota is quota), None)):
            quota.poller = last
            last.woken.set()


def _most_sockets() -> int:
    """Half of the files that the process may have open. macOS allows only 256 by default."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if files == resource.RLIM_INFINITY else files // 2


_limiters: dict[tuple[str, str], Limiter] = {}


def limiter_for(endpoint: Endpoint, profile: EndpointProfile) -> Limiter:
    """Return the endpoint's shared limiter. The profile is used only to start a new one."""
    fresh = Limiter(CongestionControl(profile.concurrency, profile.seconds_between_calls))
    return _limiters.setdefault((endpoint.url, endpoint.model), fresh)
