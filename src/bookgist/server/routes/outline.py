"""A book's chapters, and trying out edits to them. Edits are saved by the start that is given them."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from bookgist.jobs import Edits, Job, Level, Outline, SourceText
from bookgist.server.routes.reading import RevisionId
from bookgist.server.services import JobDep, ServicesDep

router = APIRouter(prefix="/api/jobs/{job}", tags=["outline"])

Title = Annotated[str, Field(max_length=1000)]


class Describe(BaseModel, extra="forbid"):
    action: Literal["describe"]
    title: Title
    author: Title | None

    def apply(self, job: Job) -> None:
        job.edit.title(self.title).edit.author(self.author)


class Rename(BaseModel, extra="forbid"):
    action: Literal["rename"]
    chapter: int
    title: Title

    def apply(self, job: Job) -> None:
        job.edit.rename(self.chapter, self.title)


class Include(BaseModel, extra="forbid"):
    action: Literal["include"]
    chapter: int
    included: bool

    def apply(self, job: Job) -> None:
        job.edit.include(self.chapter, self.included)


class Join(BaseModel, extra="forbid"):
    action: Literal["join"]
    chapter: int = Field(description="It is joined to the one before it.")

    def apply(self, job: Job) -> None:
        job.edit.join(self.chapter)


class Split(BaseModel, extra="forbid"):
    action: Literal["split"]
    chapter: int
    at: int | Title = Field(description="One of the chapter's `paragraphs`, or a paragraph's first words.")
    title: Title | None = None

    def apply(self, job: Job) -> None:
        job.edit.split(self.chapter, self.at, self.title)


class CutAt(BaseModel, extra="forbid"):
    action: Literal["level"]
    level: Level

    def apply(self, job: Job) -> None:
        job.edit.level(self.level)


class Reset(BaseModel, extra="forbid"):
    action: Literal["reset"]

    def apply(self, job: Job) -> None:
        job.edit.reset()


Change = Annotated[Describe | Rename | Include | Join | Split | CutAt | Reset, Field(discriminator="action")]


class Draft(BaseModel, extra="forbid"):
    """Edits that are not saved yet. A field that is left out is as the job has it."""

    edits: Edits | None = Field(default=None, description="The `edits` of the outline to start from.")
    chapters: str | None = Field(default=None, description="That outline's `choice`.")
    changes: list[Change] = Field(default=[], max_length=1000, description="They are made in this order.")

    def apply(self, job: Job) -> Job:
        job.update(**{name: getattr(self, name) for name in self.model_fields_set - {"changes"}})
        for change in self.changes:
            change.apply(job)
        return job


def _outline(job: Job, draft: Draft) -> Outline:
    return draft.apply(job).outline()


def _source(job: Job, draft: Draft, chapter: int) -> SourceText:
    return draft.apply(job).source(chapter)


@router.get("/outline")
async def get_outline(services: ServicesDep, job: JobDep, revision: RevisionId = None) -> Outline:
    """Every chapter, and the matter that is left out, in reading order."""
    return await services.reading.call(job, Job.outline, revision)


@router.post("/outline")
async def edit_outline(services: ServicesDep, job: JobDep, body: Draft) -> Outline:
    """The outline after these changes. Nothing is saved until a start is given its `edits`."""
    return await services.reading.call(job, _outline, body)


@router.post("/outline/{chapter}")
async def get_edited_source(services: ServicesDep, job: JobDep, chapter: int, body: Draft) -> SourceText:
    """A chapter's text in an outline that is not saved yet."""
    return await services.reading.call(job, _source, body, chapter)
