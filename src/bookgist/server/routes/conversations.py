"""Talking with a book, and the reader's place in it."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Path
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from bookgist.errors import Cause, Stopped
from bookgist.jobs import LONGEST_QUESTION, Conversation, Job, Turn
from bookgist.server.errors import ApiError
from bookgist.server.routes.reading import RevisionId
from bookgist.server.services import JobDep, Services, ServicesDep

router = APIRouter(prefix="/api/jobs/{job}", tags=["conversations"])

ConversationId = Annotated[str, Path(description="The conversation's id.")]
_answering: set[asyncio.Task[None]] = set()  # The event loop alone does not keep a task alive.


class Question(BaseModel, extra="forbid"):
    question: str = Field(max_length=LONGEST_QUESTION)
    offline: bool = Field(default=False, description="Only find the best passages, with no call.")
    up_to: int | None = Field(default=None, ge=0, description="The last chapter to draw on, by its index.")


class Place(BaseModel, extra="forbid"):
    chapter: int | None = Field(ge=0, description="The index of the last chapter read, or null for no place.")


async def _begin(job: Job, body: Question, conversation: str | None, revision: str | None) -> Turn:
    return await run_in_threadpool(
        job.conversations.begin,
        body.question,
        conversation,
        up_to=body.up_to,
        offline=body.offline,
        revision=revision,
    )


def _ask(job: Job, turn: Turn) -> Turn:
    return job.conversations.ask(turn)


def _answer(job: Job, turn: Turn) -> Turn:
    return job.conversations.answer(turn)


async def _answer_or_fail(services: Services, job: Job, turn: Turn) -> None:
    try:
        await (services.reading if turn.offline else services.calling).call(job, _answer, turn)
    except ApiError as error:
        await run_in_threadpool(
            job.conversations.fail, turn, Stopped(error.problem.message, error.problem.code)
        )
    except asyncio.CancelledError:
        job.conversations.fail(turn, Stopped("The server was shut down.", Cause.SHUTDOWN))
        raise


async def _start(services: Services, job: Job, turn: Turn) -> Conversation:
    conversation = await run_in_threadpool(job.conversations.get, turn.conversation)
    _answering.add(task := asyncio.create_task(_answer_or_fail(services, job, turn)))
    task.add_done_callback(_answering.discard)
    return conversation


@router.post("/ask")
async def ask_book(services: ServicesDep, job: JobDep, body: Question, revision: RevisionId = None) -> Turn:
    """Starts a conversation and waits for the answer. With a model it is billed to the job."""
    turn = await _begin(job, body, None, revision)
    return await (services.reading if turn.offline else services.calling).call(job, _ask, turn)


@router.get("/conversations")
def list_conversations(job: JobDep) -> list[Conversation]:
    """The one that was last added to comes first."""
    return job.conversations.all()


@router.post("/conversations", status_code=202)
async def start_conversation(
    services: ServicesDep, job: JobDep, body: Question, revision: RevisionId = None
) -> Conversation:
    """Returns at once. Read the conversation until its turn is no longer `asking`."""
    return await _start(services, job, await _begin(job, body, None, revision))


@router.get("/conversations/{conversation}")
def get_conversation(job: JobDep, conversation: ConversationId) -> Conversation:
    return job.conversations.get(conversation)


@router.post("/conversations/{conversation}", status_code=202)
async def continue_conversation(
    services: ServicesDep,
    job: JobDep,
    conversation: ConversationId,
    body: Question,
    revision: RevisionId = None,
) -> Conversation:
    """Returns at once. Earlier turns that drew on chapters after `up_to` are not sent to the model."""
    return await _start(services, job, await _begin(job, body, conversation, revision))


@router.post("/conversations/{conversation}/cancel", status_code=204)
def cancel_question(job: JobDep, conversation: ConversationId) -> None:
    """Drops the turns that are `asking` or `failed`. A conversation that has no other turn is then gone."""
    job.conversations.cancel(conversation)


@router.delete("/conversations/{conversation}", status_code=204)
def delete_conversation(job: JobDep, conversation: ConversationId) -> None:
    job.conversations.delete(conversation)


def _place(job: Job, revision: str | None) -> Place:
    return Place(chapter=job.place.get(revision))


def _set_place(job: Job, place: Place, revision: str | None) -> Place:
    job.place.set(place.chapter, revision)
    return place


@router.get("/place")
async def get_place(services: ServicesDep, job: JobDep, revision: RevisionId = None) -> Place:
    """It is only remembered. Pass it as `up_to` wherever it should apply."""
    return await services.reading.call(job, _place, revision)


@router.put("/place")
async def set_place(services: ServicesDep, job: JobDep, body: Place, revision: RevisionId = None) -> Place:
    return await services.reading.call(job, _set_place, body, revision)
