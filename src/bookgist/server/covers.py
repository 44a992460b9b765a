"""Makes the covers of books that were not uploaded here, once they are first shown.

It works in the background and on one book at a time, so that no request waits for it.
"""

import asyncio
from collections import deque

from bookgist.jobs import Job
from bookgist.library import Library
from bookgist.logs import log
from bookgist.server.errors import ApiError
from bookgist.server.processes import Pool

_LOOK_EVERY = 0.5  # seconds


class Covers:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._queue: deque[str] = deque()
        self._asked: set[str] = set()  # the jobs that are queued, and those whose cover could not be made

    def has_cover(self, job: Job) -> bool:
        """Whether there is a cover to show now. One that has yet to be made is queued."""
        cover = job.cover()
        if cover is None and job.id not in self._asked:
            self._asked.add(job.id)
            self._queue.append(job.id)
        return bool(cover)

    async def keep_making(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            while self._queue:
                job = self._queue.popleft()
                try:
                    await self._pool.run(_make, job)
                    self._asked.discard(job)
                except ApiError as failure:
                    log("cover failed", failure, job=job)


def _make(library: Library, job: str) -> None:
    library.get(job).make_cover()
