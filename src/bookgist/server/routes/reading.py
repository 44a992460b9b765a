"""The book, and what has been made of it."""

import re
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from bookgist.export import FORMATS
from bookgist.jobs.exporting import downloads
from bookgist.jobs.questions import LONGEST_QUESTION
from bookgist.jobs.settings import Options
from bookgist.report.content import Report
from bookgist.server import shelf
from bookgist.server.problems import Refusal
from bookgist.server.services import TheJob, Using
from bookgist.steps.ask import Reply
from bookgist.steps.preview import ChaptersSoFar

router = APIRouter(prefix="/api/jobs/{job}", tags=["reading"])

RevisionId = Annotated[
    str | None, Query(pattern=r"^[0-9a-f]{12}$", description="By default the current one.")
]
# Should a browser show one of these files, it has an origin of its own and can neither run nor load anything.
_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}


class Revision(BaseModel):
    revision: str
    current: bool
    options: Options
    endpoint: str | None
    model: str | None
    corrected: bool
    downloads: list[str]


class Question(BaseModel, extra="forbid"):
    question: str = Field(max_length=LONGEST_QUESTION)
    offline: bool = Field(default=False, description="Only find the best passages, with no call.")


def _file(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}}


@router.get("/outline")
async def get_outline(services: Using, job: TheJob) -> shelf.Outline:
    """Every chapter, and the matter that is left out, in reading order."""
    return await services.reading.run(shelf.outline, job)


@router.get("/source/{chapter}")
async def get_source(services: Using, job: TheJob, chapter: int) -> shelf.SourceText:
    return await services.reading.run(shelf.source, job, chapter)


@router.get("/chapters")
async def get_chapters(services: Using, job: TheJob) -> ChaptersSoFar:
    """The chapters that are finished, also while the job runs."""
    return await services.reading.run(shelf.chapters, job)


@router.get("/report", response_model=Report)
async def get_report(services: Using, job: TheJob, revision: RevisionId = None) -> Response:
    return Response(
        await services.reading.run(shelf.report_json, job, revision), media_type="application/json"
    )


@router.get("/mind-map", response_class=Response, responses=_file("image/svg+xml"))
async def get_mind_map(services: Using, job: TheJob, revision: RevisionId = None) -> Response:
    """For an <img>. Every report has one, whichever formats were chosen."""
    drawn = await services.reading.run(shelf.mind_map, job, revision)
    return Response(drawn, headers=_INERT, media_type="image/svg+xml")


@router.get("/revisions")
def list_revisions(services: Using, job: TheJob) -> list[Revision]:
    """Those that have a report, oldest first."""
    return [
        Revision(
            revision=name,
            current=name == job.settings.revision,
            options=settings.options,
            endpoint=settings.writer.endpoint if settings.writer else None,
            model=settings.writer.model if settings.writer else None,
            corrected=bool(settings.corrections),
            downloads=list(files),
        )
        for name, settings in services.library.revisions(job.id).items()
        if (files := downloads(services.library, job, name))
    ]


@router.get("/downloads/{format}", response_class=Response, responses=_file("application/octet-stream"))
def download_report(services: Using, job: TheJob, format: str, revision: RevisionId = None) -> Response:
    key = downloads(services.library, job, revision).get(format)
    if key is None or (data := services.library.store.get(key)) is None:
        raise Refusal("not_found", "The report has not been made in that format.")
    plain = FORMATS[format].filename
    title = " ".join(re.findall(r"\w+", job.title))[:80] or "report"
    named = quote(title + plain.removeprefix("report"), safe="")
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{named}"
    return Response(
        data, headers=_INERT | {"Content-Disposition": disposition}, media_type=FORMATS[format].media_type
    )


@router.post("/ask")
async def ask_book(services: Using, job: TheJob, body: Question) -> Reply:
    """With a model it is billed to the job, and is refused as `busy` while the job runs."""
    pool = services.reading if body.offline or job.settings.writer is None else services.calling
    return await pool.run(shelf.ask, job, body.question, body.offline)
