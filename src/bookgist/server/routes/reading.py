"""The book, and what has been made of it."""

import re
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool

from bookgist.jobs import (
    FORMATS,
    ChaptersSoFar,
    Job,
    NotFound,
    Report,
    Revision,
    SourceText,
)
from bookgist.server.services import JobDep, ServicesDep

router = APIRouter(prefix="/api/jobs/{job}", tags=["reading"])

RevisionId = Annotated[
    str | None, Query(pattern=r"^[0-9a-f]{12}$", description="By default the current one.")
]
UpTo = Annotated[int | None, Query(ge=0, description="The index of the last chapter read.")]
# Should a browser show one of these files, it has an origin of its own and can neither run nor load anything.
_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}


def _file(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}}


@router.get("/source/{chapter}")
async def get_source(
    services: ServicesDep, job: JobDep, chapter: int, revision: RevisionId = None
) -> SourceText:
    """The text that the evidence of that revision's report points into."""
    return await services.reading.call(job, Job.source, chapter, revision)


@router.get("/chapters")
async def get_chapters(services: ServicesDep, job: JobDep) -> ChaptersSoFar:
    """The chapters that are finished, also while the job runs."""
    return await services.reading.call(job, Job.chapters)


def _report_json(job: Job, revision: str | None, up_to: int | None) -> str:
    return job.report(revision, up_to).model_dump_json()


@router.get("/report", response_model=Report)
async def get_report(
    services: ServicesDep, job: JobDep, revision: RevisionId = None, up_to: UpTo = None
) -> Response:
    """With `up_to`, it has nothing from later chapters, and its summary is the story so far."""
    found = await services.reading.call(job, _report_json, revision, up_to)
    return Response(found, media_type="application/json")


@router.get("/mind-map", response_class=Response, responses=_file("image/svg+xml"))
async def get_mind_map(services: ServicesDep, job: JobDep, revision: RevisionId = None) -> Response:
    """For an <img>. Every report has one, whichever formats were chosen."""
    drawn = await services.reading.call(job, Job.render, "svg", revision)
    return Response(drawn, headers=_INERT, media_type="image/svg+xml")


@router.get("/people-map", response_class=Response, responses=_file("image/svg+xml"))
async def get_people_map(services: ServicesDep, job: JobDep, revision: RevisionId = None) -> Response:
    """For an <img>. It is `not_found` if no two of the main people are related."""
    drawn = await services.reading.call(job, Job.people_map, revision)
    if drawn is None:
        raise NotFound("This report has no relations to draw.")
    return Response(drawn, headers=_INERT, media_type="image/svg+xml")


@router.get("/reading-minutes")
async def get_reading_minutes(
    services: ServicesDep, job: JobDep, revision: RevisionId = None
) -> dict[str, int]:
    """For those of `overview`, `summary`, `parts` and `chapters` that the report has."""
    return await services.reading.call(job, Job.reading_minutes, revision)


@router.get("/revisions")
def list_revisions(job: JobDep) -> list[Revision]:
    """Those that have a report, in the order in which they were finished."""
    return job.revisions()


@router.get("/downloads/{format}", response_class=Response, responses=_file("application/octet-stream"))
async def download_report(
    services: ServicesDep, job: JobDep, format: str, revision: RevisionId = None
) -> Response:
    """Any format of any finished revision. One that the job did not choose is made now, with no call."""
    data = await services.reading.call(job, Job.render, format, revision)
    plain, record = FORMATS[format].filename, await run_in_threadpool(lambda: job.record)
    title = " ".join(re.findall(r"\w+", record.title))[:80] or "report"
    version = revision or record.settings.revision
    named = quote(f"{title} {version[:6]}" + plain.removeprefix("report"), safe="")
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{named}"
    return Response(
        data, headers=_INERT | {"Content-Disposition": disposition}, media_type=FORMATS[format].media_type
    )
