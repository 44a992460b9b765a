"""What the routes work with."""

import asyncio
import re
from typing import Annotated, Any

from fastapi import Depends, Path, Request

from bookgist.jobs import Job, NotFound, RunOptions
from bookgist.library import Library
from bookgist.server import views
from bookgist.server.access import Access
from bookgist.server.covers import Covers
from bookgist.server.metrics import Metrics
from bookgist.server.processes import POOL_SIZE, Pool
from bookgist.server.targets import Targets

_MOST_QUESTIONS = 8  # at once; each has a process, which mostly waits for the model


class Services:
    def __init__(self, library: Library, access: Access, targets: Targets, upload_bytes: int) -> None:
        self.library, self.access, self.targets, self.upload_bytes = library, access, targets, upload_bytes
        self.metrics, self._time_left = Metrics(), views.TimeLeft()
        # The pools are apart, so that neither a long scan nor a slow model keeps a reader waiting.
        self.parsing, self.reading = Pool(library), Pool(library)
        self.calling = Pool(library, _MOST_QUESTIONS)
        self.uploads_in_memory = asyncio.Semaphore(POOL_SIZE)
        self.covers = Covers(self.parsing)

    def card(self, job: Job) -> views.ShelfCard:
        found = views.for_http(job.status(steps=False), self.targets)
        return views.ShelfCard(**dict(found), cover=self.covers.has_cover(job))

    @property
    def shared(self) -> bool:
        """Whether other machines can reach this server, or run its jobs."""
        return not self.access.loopback_only or self.library.runner.remote

    @property
    def can_connect(self) -> bool:
        """Whether a request may choose the endpoint."""
        return not self.shared and not self.library.connection.overridden_by()

    def detail(self, job: Job) -> views.JobDetail:
        found = views.for_http(job.status(), self.targets)
        return views.JobDetail(
            **dict(found), cover=self.covers.has_cover(job), seconds_left=self._time_left.seconds(found)
        )

    async def start(self, job: Job, **options: Any) -> views.JobDetail:
        prepared = await self.reading.call(job, Job.prepare, asked := RunOptions(**options))
        await asyncio.to_thread(job.submit, prepared, asked)
        return await asyncio.to_thread(self.detail, job)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


ServicesDep = Annotated[Services, Depends(_services)]


def _job_id(request: Request, job: Annotated[str, Path(description="The job's id.")]) -> str:
    if not re.fullmatch(r"[0-9a-f]{16}", job):
        raise NotFound("There is no such job.")
    request.state.job = job
    return job


JobId = Annotated[str, Depends(_job_id)]


def _job(services: ServicesDep, job: JobId) -> Job:
    return services.library.get(job)


JobDep = Annotated[Job, Depends(_job)]
