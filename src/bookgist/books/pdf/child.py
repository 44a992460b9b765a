"""Runs PDFium in a process of its own, since it is not thread-safe and a bad file can crash or hang it."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import chain, islice, zip_longest
from typing import IO, Any

from bookgist.books import limits
from bookgist.books.limits import PasswordProtected, Unreadable

_WORTH_SHARING = range(2 * limits.MB, 100 * limits.MB)  # bytes; each child holds a copy


@contextmanager
def ask_for_text(data: bytes, password: str | None) -> Iterator[Iterator[Any]]:
    """Gives the document's metadata, then each page's lines. Two processes share a long document."""
    shares = 2 if len(data) in _WORTH_SHARING and (os.cpu_count() or 1) > 1 else 1
    with ExitStack() as stack:
        jobs = ({"password": password, "share": share, "shares": shares} for share in range(shares))
        children = [
            stack.enter_context(_ask(data, job, limits.PAGE_SECONDS, limits.PDF_MEMORY)) for job in jobs
        ]
        pages = (page for turn in zip_longest(*children) for page in turn if page)
        yield chain(islice(children[0], 1), pages)


def ask_for_ocr(data: bytes, password: str | None, pages: list[int]) -> AbstractContextManager[Iterator[Any]]:
    return _ask(data, {"password": password, "ocr": pages}, limits.OCR_PAGE_SECONDS, limits.OCR_MEMORY)


def ask_for_line_counts(
    data: bytes, password: str | None, pages: list[int]
) -> AbstractContextManager[Iterator[Any]]:
    """Gives the number of lines of print that each of the pages shows when it is drawn."""
    return _ask(data, {"password": password, "count_lines": pages}, limits.PAGE_SECONDS, limits.OCR_MEMORY)


def ask_for_cover(data: bytes, password: str | None) -> AbstractContextManager[Iterator[Any]]:
    """Gives the first page as a picture, with the number of lines of print that it shows."""
    return _ask(data, {"password": password, "cover": True}, limits.PAGE_SECONDS, limits.PDF_MEMORY)


@contextmanager
def _ask(data: bytes, job: dict[str, Any], seconds: float, memory: int) -> Iterator[Iterator[Any]]:
    """Starts a child process and gives its answers one at a time. Leaving the block kills it."""
    request = job | {"size": len(data), "memory": memory}
    command = [sys.executable, "-P", "-m", "bookgist.books.pdf.worker"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # Each thread would reserve memory.
    child = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    )
    assert child.stdin and child.stdout
    deadline = _Deadline(child, seconds)
    # A thread sends the file, so that a second child starts while the first one is still loading.
    sender = threading.Thread(target=_send, args=(child.stdin, request, data), daemon=True)
    sender.start()
    try:
        yield _answers(child.stdout, deadline)
    finally:
        deadline.cancel()
        child.kill()
        child.wait()
        sender.join()
        child.stdout.close()
        with suppress(OSError):
            child.stdin.close()


def _send(pipe: IO[bytes], request: dict[str, Any], data: bytes) -> None:
    """Leaves the pipe open, because the child ends when it is closed."""
    # A child that has died is reported when its answer is missing. Windows gives EINVAL here, not EPIPE.
    with suppress(OSError):
        pipe.write(json.dumps(request).encode() + b"\n")
        pipe.write(data)
        pipe.flush()


class _Deadline:
    """Kills a child that keeps its parent waiting too long for one answer."""

    def __init__(self, child: subprocess.Popen[bytes], seconds: float) -> None:
        self.seconds = seconds
        self.waiting_since: float | None = None
        self.missed = False
        self._cancelled = threading.Event()
        threading.Thread(target=self._watch, args=(child,), daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _watch(self, child: subprocess.Popen[bytes]) -> None:
        while not self._cancelled.wait(min(1, self.seconds)):
            since = self.waiting_since
            if since is not None and time.monotonic() - since > self.seconds:
                self.missed = True
                child.kill()


def _answers(output: IO[bytes], deadline: _Deadline) -> Iterator[Any]:
    while True:
        deadline.waiting_since = time.monotonic()
        line = output.readline()
        deadline.waiting_since = None
        if deadline.missed:
            raise Unreadable(f"one of its pages takes longer than the limit of {deadline.seconds} seconds")
        if not line.endswith(b"\n"):
            raise Unreadable(
                "it is damaged, or needs more than the memory limit: the PDF reader stopped on it"
            )
        answer = json.loads(line)
        if answer is None:
            return
        if "wrong_password" in answer:
            raise PasswordProtected(answer["wrong_password"])
        if "refused" in answer:
            raise Unreadable(answer["refused"])
        yield answer
