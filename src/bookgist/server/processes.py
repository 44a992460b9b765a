"""The server's child processes, and pools of them for work on a whole book."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import cache, partial
from typing import Concatenate, ParamSpec, TypeVar

from bookgist.errors import BookgistError
from bookgist.jobs import Environment, Job, JobRecord
from bookgist.library import Library
from bookgist.logs import log, log_as_json
from bookgist.server.errors import ApiError

Given = ParamSpec("Given")
Made = TypeVar("Made")

SPAWN = multiprocessing.get_context("spawn")  # A fork would copy the locks of the server's threads.
POOL_SIZE = 2


def become_child() -> None:
    """Make this process end with the server, however that ends, and leave signals to the server."""
    if hasattr(os, "setsid"):
        os.setsid()  # This puts it, and its own children, out of the terminal's reach.
    # On Windows, Ctrl-C reaches every child, and with any handler it breaks off a read from a pipe.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: None)
    log_as_json()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class Pool:
    """Runs work in other processes, so that it holds up no request. They start when first needed."""

    def __init__(self, library: Library, size: int = POOL_SIZE) -> None:
        self._library, self._size = library, size
        self._executor: ProcessPoolExecutor | None = None

    async def run(
        self, work: Callable[Concatenate[Library, Given], Made], *args: Given.args, **kwargs: Given.kwargs
    ) -> Made:
        """Call `work` with the other process's library, which is given the settings as they are now."""
        environment = self._library.environment
        self._executor = executor = self._executor or ProcessPoolExecutor(
            self._size, SPAWN, _begin, (environment,)
        )
        try:
            return await asyncio.wrap_future(
                executor.submit(partial(_run, environment, work, *args, **kwargs))
            )
        except BrokenProcessPool:
            if self._executor is executor:
                self._executor = None
            raise ApiError("crash", "The process that worked on this ended suddenly. Try again.") from None

    async def call(
        self,
        job: Job,
        work: Callable[Concatenate[Job, Given], Made],
        *args: Given.args,
        **kwargs: Given.kwargs,
    ) -> Made:
        """Call `work` with the same job in the other process."""
        record = await asyncio.to_thread(lambda: job.record)
        return await self.run(partial(_call, record, job.has_changes, work), *args, **kwargs)

    def close(self) -> None:
        """End the processes without waiting for a parse, which may take an hour. What it saved is kept."""
        if self._executor:
            for process in list(self._executor._processes.values()):
                process.kill()
            self._executor.shutdown(cancel_futures=True)


_library: Callable[[], Library]


def _begin(environment: Environment) -> None:
    global _library
    become_child()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # This is how a broken pool ends its other processes.
    _library = cache(partial(Library.of, environment))


def _call(
    record: JobRecord,
    changed: bool,
    work: Callable[..., Made],
    library: Library,
    *args: object,
    **kwargs: object,
) -> Made:
    return work(library.attach(record) if changed else library.get(record.id), *args, **kwargs)


def _run(environment: Environment, work: Callable[..., Made], /, *args: object, **kwargs: object) -> Made:
    try:
        _library().runner.environment = environment
        return work(_library(), *args, **kwargs)
    except BookgistError as error:
        raise ApiError.of(error) from None
    except Exception as failure:
        log("work failed", failure)
        raise ApiError("internal", f"Unexpected {type(failure).__name__}.") from None
