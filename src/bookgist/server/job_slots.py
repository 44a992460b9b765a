"""The bound on how many jobs run at once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CHECK_EVERY = 0.5  # seconds


class JobSlots:
    """First come, first served. A job that runs alone takes every slot."""

    def __init__(self, slots: int) -> None:
        self._slots = self._free = slots
        self._queue: list[threading.Event] = []
        self._lock = threading.Lock()

    @contextmanager
    def slot(self, alone: bool, check: Callable[[], None], on_wait: Callable[[], None]) -> Iterator[None]:
        """Hold a slot. If none is free, call `on_wait` once, and `check` until one is; it may raise."""
        needed, held, wake = self._slots if alone else 1, 0, threading.Event()
        with self._lock:
            self._queue.append(wake)
        try:
            if not (held := self._take(wake, needed)):
                on_wait()
            while not held:
                wake.wait(_CHECK_EVERY)
                wake.clear()
                check()
                held = self._take(wake, needed)
            yield
        finally:
            with self._lock:
                self._leave(wake, held)

    def _take(self, wake: threading.Event, needed: int) -> int:
        with self._lock:
            if self._queue[0] is not wake or self._free < needed:
                return 0
            self._leave(wake, -needed)
            return needed

    def _leave(self, wake: threading.Event, freed: int) -> None:
        self._free += freed
        if wake in self._queue:
            self._queue.remove(wake)
        if self._queue:
            self._queue[0].set()
