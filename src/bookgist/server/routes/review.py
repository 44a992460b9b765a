"""What a person does with a report that waits. Each action is recorded, and then the job goes on."""

from typing import Annotated

from fastapi import APIRouter, Path
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, StringConstraints

from bookgist.jobs import LONGEST_CORRECTION, Job, ReviewTicket
from bookgist.library import Library
from bookgist.server.services import JobDep, ServicesDep
from bookgist.server.views import JobDetail, ticket_for_http

router = APIRouter(prefix="/api", tags=["review"])

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Part = Annotated[str, Path(pattern=r"^(summary|\d{1,6})$", description="`summary`, or a chapter's index.")]


class ReviewRequest(BaseModel, extra="forbid"):
    ticket: str = Field(min_length=1, max_length=64, description="The one that was read; else `decided`.")
    by: Name | None = None


class Verdict(ReviewRequest):
    reason: str | None = Field(default=None, max_length=2000)


class EditableText(BaseModel):
    text: str = Field(description='Paragraphs between blank lines, "## " headings and "- " or "1. " lists.')
    revision: str


class CorrectedText(BaseModel, extra="forbid"):
    text: str = Field(max_length=LONGEST_CORRECTION)
    revision: str | None = Field(
        default=None, description="The one that was edited. If that part has changed since: `decided`."
    )
    by: Name | None = None


class Reassignment(BaseModel, extra="forbid"):
    assignee: Name
    ticket: str | None = Field(default=None, max_length=64, description="Needed if several tickets wait.")


@router.get("/reviews")
async def list_reviews(services: ServicesDep) -> list[ReviewTicket]:
    """The open tickets, the most urgent first."""
    return [ticket_for_http(each, services.targets) for each in await services.reading.run(Library.reviews)]


def _text(job: Job, part: str, revision: str | None) -> EditableText:
    revision = job.review.newest(revision)
    return EditableText(revision=revision, text=job.review.text(part, revision))


@router.get("/jobs/{job}/text/{part}")
async def get_text(
    services: ServicesDep, job: JobDep, part: Part, revision: str | None = None
) -> EditableText:
    """With a `revision`, it is the newest text of that version, such as the original of a translation."""
    return await services.reading.call(job, _text, part, revision)


def _correct(job: Job, part: str, body: CorrectedText) -> None:
    job.review.correct(part, body.text, body.by or None, body.revision)


@router.put("/jobs/{job}/text/{part}", status_code=202)
async def correct_text(services: ServicesDep, job: JobDep, part: Part, body: CorrectedText) -> JobDetail:
    """Makes a new revision, with a new ticket. What was built on a chapter's summary is written again."""
    await services.reading.call(job, _correct, part, body)
    return await services.start(job, note="corrected")


@router.post("/jobs/{job}/approve", status_code=202)
async def approve_report(services: ServicesDep, job: JobDep, body: Verdict) -> JobDetail:
    await run_in_threadpool(job.review.decide, True, body.by or None, body.reason, body.ticket)
    return await services.start(job, note="approved")


@router.post("/jobs/{job}/reject", status_code=202)
async def reject_report(services: ServicesDep, job: JobDep, body: Verdict) -> JobDetail:
    await run_in_threadpool(job.review.decide, False, body.by or None, body.reason, body.ticket)
    return await services.start(job, note="rejected")


@router.post("/jobs/{job}/reopen", status_code=202)
async def reopen_review(services: ServicesDep, job: JobDep, body: ReviewRequest) -> JobDetail:
    """Opens a new ticket for a report that was approved or rejected."""
    await run_in_threadpool(job.review.reopen, body.by or None, body.ticket)
    return await services.start(job, note="new review requested")


@router.post("/jobs/{job}/reassign")
def reassign_review(services: ServicesDep, job: JobDep, body: Reassignment) -> JobDetail:
    job.review.assign(body.assignee, body.ticket)
    return services.detail(job)


@router.post("/jobs/{job}/resend", status_code=202)
async def resend_post(services: ServicesDep, job: JobDep) -> JobDetail:
    """After the cause `unknown`: the webhook did not get the post, so send it again. A site is asked."""
    await run_in_threadpool(job.review.settle, False)
    return await services.start(job, note="resend requested")


@router.post("/jobs/{job}/mark-published", status_code=202)
async def mark_published(services: ServicesDep, job: JobDep) -> JobDetail:
    """After the cause `unknown`: the webhook got the post, so only record that. A site is asked."""
    await run_in_threadpool(job.review.settle, True)
    return await services.start(job, note="marked as published")


@router.post("/jobs/{job}/posts/check")
def check_posts(services: ServicesDep, job: JobDep) -> JobDetail:
    """Asks the target what has become of the job's posts, and changes nothing there."""
    job.posts.check()
    return services.detail(job)
