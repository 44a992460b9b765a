"""Knowing, without asking anyone, that a job is still ours."""

import threading
import time
from collections.abc import Callable


def now() -> tuple[float, float]:
    """Read two clocks. The monotonic one stops while a machine sleeps, and the other can be set back."""
    return time.monotonic(), time.time()


class Lease:
    """Temporal gives a job to nobody else until some seconds after it last heard from us.

    The lease is shorter than that, and is counted from before our request, so it always ends first.
    A lease that has ended is never renewed.
    """

    def __init__(
        self, seconds: float, since: tuple[float, float], on_loss: Callable[[], None] = lambda: None
    ) -> None:
        self._seconds, self._since, self._on_loss = seconds, since, on_loss
        self._lost = threading.Event()

    def holds(self) -> bool:
        if any(later - earlier > self._seconds for later, earlier in zip(now(), self._since, strict=True)):
            self.lose()
        return not self._lost.is_set()

    def renew(self, since: tuple[float, float]) -> None:
        """Temporal has confirmed a request that was made at that moment."""
        self._since = since

    def lose(self) -> None:
        self._lost.set()
        self._on_loss()
