"""Listing, adding and deleting books."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, ValidationError

from bookgist.errors import BadInput
from bookgist.jobs import NotFound, first_problem
from bookgist.library import Library
from bookgist.server.middleware import too_large
from bookgist.server.routes.runs import Choices
from bookgist.server.services import JobDep, JobId, ServicesDep
from bookgist.server.views import JobDetail, ShelfCard

router = APIRouter(prefix="/api/jobs", tags=["library"])


class JobPage(BaseModel):
    jobs: list[ShelfCard]
    total: int = Field(description="Over all pages.")
    damaged: list[str] = Field(description="This page's jobs whose record cannot be read.")
    damaged_files: dict[str, str] = Field(description="The name of each one's file, where it is known.")


@router.get("")
def list_jobs(
    services: ServicesDep,
    q: Annotated[str, Query(max_length=200, description="Words of the title, author or file name.")] = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 30,
) -> JobPage:
    """The most recently added or changed first."""
    ids = services.library.ids(q)
    jobs = services.library.jobs(page := ids[offset : offset + limit])
    damaged = sorted(set(page) - {job.id for job in jobs})
    return JobPage(
        jobs=list(map(services.card, jobs)),
        total=len(ids),
        damaged=damaged,
        damaged_files={job: name for job in damaged if (name := services.library.file_name(job))},
    )


@router.post("", status_code=201, responses={200: {"model": JobDetail, "description": "A known book"}})
async def upload_book(
    services: ServicesDep,
    response: Response,
    file: UploadFile,
    password: Annotated[str | None, Form(description="After `password_needed`. It is not kept.")] = None,
    encoding: Annotated[str | None, Form(description="After `encoding_needed`.")] = None,
    options: Annotated[str | None, Form(description="Choices, as JSON.")] = None,
) -> JobDetail:
    """Add a book, and start nothing. A known book's job is returned unchanged."""
    if (file.size or 0) > services.upload_bytes:
        raise too_large(services.upload_bytes)
    try:
        changes = Choices.model_validate_json(options or "{}").model_dump(exclude_unset=True)
    except ValidationError as error:
        raise BadInput(f"options: {first_problem(error).removeprefix(': ')}.") from error
    changes |= {"encoding": encoding} if encoding else {}
    async with services.uploads_in_memory:
        job, is_new = await services.parsing.run(
            Library.upload, await file.read(), _name(file), password, **changes
        )
    response.status_code = 201 if is_new else 200
    return await run_in_threadpool(lambda: services.detail(services.library.get(job)))


@router.get("/{job}/cover", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def get_cover(job: JobDep) -> Response:
    """For an <img>, once the job's `cover` is true."""
    if not (cover := job.cover()):
        raise NotFound("This book has no cover.")
    # A job's id comes from its file's content, so its cover never changes.
    return Response(cover, headers={"Cache-Control": "private, max-age=86400"}, media_type="image/jpeg")


@router.delete("/{job}", status_code=204)
def delete_job(services: ServicesDep, job: JobId) -> None:
    """Remove the book and all that only it used. A running job must be cancelled first."""
    services.library.delete(job)


def _name(file: UploadFile) -> str:
    """The command line names a folder after it, so it keeps nothing of a path."""
    last = re.split(r"[/\\:]", file.filename or "")[-1].replace("%22", '"')  # as forms escape it
    return "".join(filter(str.isprintable, last))[-200:].lstrip(". ") or "book"
